/* Checks that the toolkit and the driver support each GPU. An unsupported GPU is an error if it is
 * declared in gpu.targets, and a warning if it was only detected in this machine. */
#include "../passes.h"
#include "../toolkit/advice.h"
#include "base/releases.h"
#include "plan/toolkit/rank.h"

static Message unsupported_message(const Planner *planner, MessageCode code, const char *text,
                                   const char *fix) {
    if (planner->spec.kind == TARGETS_DECLARED)
        return message_error(code, text, fix);
    return message_warning(
        code, text, text_format("%s; to build for other GPUs only, name them in gpu.targets", fix));
}

static const char *unknown_gpu_text(const Toolkit *toolkit, const Target *target,
                                    SupportLevel verdict) {
    Chip chip = chip_of(target->arch);
    Version first = first_toolkit_for(target->arch);
    const char *bound = "";
    if (verdict == UNSUPPORTED_GPU_TOO_OLD && version_known(chip.last_toolkit))
        bound = text_format(": %s is the last toolkit that supports it",
                            version_text(chip.last_toolkit));
    else if (target->arch.suffix && version_known(first))
        bound = text_format(": %s is the first toolkit that supports it", version_text(first));
    return text_format("CUDA %s cannot build for %s%s", version_text(toolkit->version),
                       target->label, bound);
}

static bool driver_branch_supports(Targets targets, int branch) {
    EACH (const Target, target, targets) {
        int last = chip_of(target->arch).last_driver_branch;
        if (last != 0 && last < branch)
            return false;
    }
    return true;
}

static Message old_driver_message(const Planner *planner) {
    const Toolkit *toolkit = planner->plan.toolkit;
    const TargetSpec *spec = &planner->spec;
    Version needed = {toolkit->version.major, 0};
    if (driver_runs_toolkit(spec->driver, toolkit->version) ||
        !driver_runs_toolkit(needed, toolkit->version))
        needed = toolkit->version;
    int branch = release_of(needed).driver_branch;

    const char *fix = advise_toolkit(planner);
    if (driver_branch_supports(spec->targets, branch))
        fix = text_format("update the driver%s, or %s",
                          branch ? text_format(" to %d or later", branch) : "", fix);
    return unsupported_message(
        planner, NVS_DRIVER_TOO_OLD,
        text_format(
            "programs from CUDA %s need a driver for CUDA %s, but the driver supports only %s (%s)",
            version_text(toolkit->version), version_text(needed), version_text(spec->driver),
            spec->driver_origin),
        fix);
}

static void report(Planner *planner, Message message) {
    const Job *job = planner->job;
    if (message.severity == SEVERITY_ERROR ||
        (job->has_cuda_source && job->mode != MODE_PREPROCESS))
        PUSH(planner->plan.messages, message);
}

static bool report_unsupported(Planner *planner, Targets targets) {
    const Toolkit *toolkit = planner->plan.toolkit;
    bool driver_reported = false;
    EACH (const Target, target, targets) {
        SupportLevel verdict = target_support(toolkit, &planner->spec, target).verdict;
        /* gpu.fallback is only a guess, so a toolkit need not support all of it. */
        bool is_ignored = verdict == UNSUPPORTED_DRIVER_TOO_OLD
                              ? driver_reported
                              : planner->spec.kind == TARGETS_FALLBACK;
        if (verdict <= SUPPORTED_BY_PTX || is_ignored)
            continue;
        if (!planner->facts->toolkits)
            return plan_ask(planner, (Question){.kind = ASK_TOOLKITS});
        driver_reported |= verdict == UNSUPPORTED_DRIVER_TOO_OLD;
        MessageCode code = verdict == UNSUPPORTED_GPU_TOO_OLD ? NVS_GPU_TOO_OLD : NVS_GPU_TOO_NEW;
        report(planner,
               verdict == UNSUPPORTED_DRIVER_TOO_OLD
                   ? old_driver_message(planner)
                   : unsupported_message(planner, code, unknown_gpu_text(toolkit, target, verdict),
                                         advise_toolkit(planner)));
    }
    return !messages_have_error(planner->plan.messages);
}

/* JIT-compiled PTX works, but a toolkit that has machine code for the GPU would be better. */
static bool report_better_toolkit(Planner *planner) {
    const Toolkit *toolkit = planner->plan.toolkit;
    const TargetSpec *spec = &planner->spec;
    if (spec->kind != TARGETS_DETECTED || toolkit_rank(toolkit, spec) != TOOLKIT_NEEDS_JIT)
        return true;
    if (!planner->facts->toolkits)
        return plan_ask(planner, (Question){.kind = ASK_TOOLKITS});
    report(planner, message_once(message_note(
                        NVS_GPU_TOO_NEW,
                        text_format("a GPU in this machine is newer than CUDA %s, so it gets PTX, "
                                    "which the driver compiles at startup",
                                    version_text(toolkit->version)),
                        advise_toolkit(planner))));
    return true;
}

static void record_targets(Planner *planner, Targets targets) {
    const TargetSpec *spec = &planner->spec;
    static const char *const reasons[] = {
        [TARGETS_DECLARED] = "declared in gpu.targets",
        [TARGETS_DETECTED] = "found in this machine",
        [TARGETS_FALLBACK] = "gpu.fallback, since no GPU was found or listed in gpu.targets",
    };
    plan_choose(planner, TOPIC_GPUS, strings_join(target_labels(targets), ", "),
                reasons[spec->kind], spec->origin);
    if (version_known(spec->driver))
        plan_choose(planner, TOPIC_DRIVER, text_format("CUDA %s", version_text(spec->driver)),
                    "the newest CUDA that the target GPUs' driver supports", spec->driver_origin);
}

bool plan_coverage(Planner *planner) {
    if (!plan_target_spec(planner, !planner->is_cross, &planner->spec))
        return false;
    const Toolkit *toolkit = planner->plan.toolkit;
    Targets targets = spec_targets(&planner->spec, toolkit);
    record_targets(planner, targets);
    if (planner->facts->driver && !planner->is_cross && planner->spec.kind != TARGETS_DECLARED)
        messages_extend(&planner->plan.messages,
                        driver_warnings(planner->settings, planner->facts->driver));
    EACH (const Target, target, targets) {
        ArchSupport support = target_support(toolkit, &planner->spec, target);
        /* A driver can be updated without a rebuild, so such a GPU still gets its code. */
        if (support.arch.sm != 0)
            PUSH(planner->supports, support);
    }
    return report_unsupported(planner, targets) && report_better_toolkit(planner);
}

/* The code that the user's own program will run on this GPU, or NULL. */
static const ArchSupport *support_for(const Planner *planner, const Gpu *gpu) {
    const ArchSupport *best = NULL;
    EACH (const ArchSupport, support, planner->supports) {
        ImageKind kind = support->ptx_only ? IMAGE_PTX : IMAGE_MACHINE_CODE;
        if (is_supported(*support) && image_runs_on(kind, support->arch, gpu->arch) &&
            (!best || support->arch.sm >= best->arch.sm))
            best = support;
    }
    return best;
}

static const char *choose_smoke_gpus(Planner *planner, const Driver *driver) {
    SmokePlan *smoke = &planner->plan.smoke;
    if (why_no_gpu(driver))
        return why_no_gpu(driver);
    ArchSupports used = {0};
    for (size_t ordinal = 0; ordinal < driver->gpus.count; ordinal++) {
        const Gpu *gpu = &driver->gpus.items[ordinal];
        const ArchSupport *support = support_for(planner, gpu);
        if (support) {
            PUSH(smoke->ordinals, (int)ordinal);
            PUSH(used, *support);
        } else if (planner->spec.kind == TARGETS_DETECTED &&
                   setting_is(planner->settings, SETTING_SMOKE_MODE, KEYWORD_REQUIRE)) {
            return text_format("the toolkit and driver do not support %s", gpu->name);
        }
    }
    planner->plan.trial.gencodes = gencodes_for(used);
    return used.count > 0 ? NULL : "the build targets no GPU in this machine";
}

/* Which GPUs the smoke kernel runs on, and what it is built for. */
bool plan_smoke(Planner *planner) {
    SmokePlan *smoke = &planner->plan.smoke;
    const Driver *driver = planner->facts->driver;
    if (setting_is(planner->settings, SETTING_SMOKE_MODE, KEYWORD_OFF))
        smoke->skipped = "smoke.mode is off";
    else if (planner->is_cross)
        smoke->skipped = "this is a cross build";
    else if (!driver)
        return plan_ask(planner, (Question){.kind = ASK_DRIVER});
    else
        smoke->skipped = choose_smoke_gpus(planner, driver);
    return true;
}
