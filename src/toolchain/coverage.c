/* Checks that the toolkit and the driver support each GPU. An unsupported GPU is an error if it is
 * declared in gpu.targets, and a warning if it was only detected in this machine. */
#include "advice.h"
#include "base/releases.h"
#include "choices.h"
#include "toolchain/rank.h"

static Message unsupported_message(const Chooser *chooser, MessageCode code, const char *text,
                                   const char *fix) {
    if (chooser->toolchain.spec.kind == TARGETS_DECLARED)
        return message_with_remedy(message_error(code, text, fix), REMEDY_TOOLCHAIN, NULL);
    return message_warning(code, text,
                           fix_with(fix, "to build for other GPUs only, name them in gpu.targets"));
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

static Message old_driver_message(const Chooser *chooser) {
    const Toolkit *toolkit = chooser->toolchain.toolkit;
    const TargetSpec *spec = &chooser->toolchain.spec;
    Version needed = {toolkit->version.major, 0};
    if (driver_runs_toolkit(spec->driver, toolkit->version) ||
        !driver_runs_toolkit(needed, toolkit->version))
        needed = toolkit->version;
    int branch = release_of(needed).driver_branch;

    const char *fix = advise_toolkit(chooser);
    if (driver_branch_supports(spec->targets, branch))
        fix = text_format("update the driver%s, or %s",
                          branch ? text_format(" to %d or later", branch) : "", fix);
    return unsupported_message(
        chooser, NVS_DRIVER_TOO_OLD,
        text_format(
            "programs from CUDA %s need a driver for CUDA %s, but the driver supports only %s (%s)",
            version_text(toolkit->version), version_text(needed), version_text(spec->driver),
            spec->driver_origin),
        fix);
}

static void report(Chooser *chooser, Message message) {
    if (message.severity == SEVERITY_ERROR || chooser->request.makes_device_code)
        PUSH(chooser->decisions.messages, message);
}

static bool report_unsupported(Chooser *chooser, Targets targets) {
    const Toolkit *toolkit = chooser->toolchain.toolkit;
    bool driver_reported = false;
    EACH (const Target, target, targets) {
        SupportLevel verdict = target_support(toolkit, &chooser->toolchain.spec, target).verdict;
        /* gpu.fallback is only a guess, so a toolkit need not support all of it. */
        bool is_ignored = verdict == UNSUPPORTED_DRIVER_TOO_OLD
                              ? driver_reported
                              : chooser->toolchain.spec.kind == TARGETS_FALLBACK;
        if (verdict <= SUPPORTED_BY_PTX || is_ignored)
            continue;
        if (!chooser->facts->toolkits)
            return ask_fact(chooser, (Question){.kind = ASK_TOOLKITS});
        driver_reported |= verdict == UNSUPPORTED_DRIVER_TOO_OLD;
        MessageCode code = verdict == UNSUPPORTED_GPU_TOO_OLD ? NVS_GPU_TOO_OLD : NVS_GPU_TOO_NEW;
        report(chooser,
               verdict == UNSUPPORTED_DRIVER_TOO_OLD
                   ? old_driver_message(chooser)
                   : unsupported_message(chooser, code, unknown_gpu_text(toolkit, target, verdict),
                                         advise_toolkit(chooser)));
    }
    return !has_refused(chooser);
}

/* JIT-compiled PTX works, but a toolkit that has machine code for the GPU would be better. */
static bool report_better_toolkit(Chooser *chooser) {
    const Toolkit *toolkit = chooser->toolchain.toolkit;
    const TargetSpec *spec = &chooser->toolchain.spec;
    if (spec->kind != TARGETS_DETECTED || toolkit_rank(toolkit, spec) != TOOLKIT_NEEDS_JIT)
        return true;
    if (!chooser->facts->toolkits)
        return ask_fact(chooser, (Question){.kind = ASK_TOOLKITS});
    report(chooser, message_once(message_note(
                        NVS_GPU_TOO_NEW,
                        text_format("a GPU in this machine is newer than CUDA %s, so it gets PTX, "
                                    "which the driver compiles at startup",
                                    version_text(toolkit->version)),
                        advise_toolkit(chooser))));
    return true;
}

static void record_targets(Chooser *chooser, Targets targets) {
    const TargetSpec *spec = &chooser->toolchain.spec;
    static const char *const reasons[] = {
        [TARGETS_DECLARED] = "declared in gpu.targets",
        [TARGETS_DETECTED] = "found in this machine",
        [TARGETS_FALLBACK] = "gpu.fallback, since no GPU was found or listed in gpu.targets",
    };
    record_choice(chooser, TOPIC_GPUS, strings_join(target_labels(targets), ", "),
                  reasons[spec->kind], spec->origin);
    if (version_known(spec->driver))
        record_choice(chooser, TOPIC_DRIVER, text_format("CUDA %s", version_text(spec->driver)),
                      "the newest CUDA that the target GPUs' driver supports", spec->driver_origin);
}

bool choose_gpu_targets(Chooser *chooser) {
    if (!require_target_spec(chooser, !chooser->toolchain.is_cross, &chooser->toolchain.spec))
        return false;
    const Toolkit *toolkit = chooser->toolchain.toolkit;
    Targets targets = spec_targets(&chooser->toolchain.spec, toolkit);
    record_targets(chooser, targets);
    if (chooser->facts->driver && !chooser->toolchain.is_cross &&
        chooser->toolchain.spec.kind != TARGETS_DECLARED)
        messages_extend(&chooser->decisions.messages,
                        driver_warnings(chooser->settings, chooser->facts->driver));
    EACH (const Target, target, targets) {
        ArchSupport support = target_support(toolkit, &chooser->toolchain.spec, target);
        /* A driver can be updated without a rebuild, so such a GPU still gets its code. */
        if (support.arch.sm != 0)
            PUSH(chooser->toolchain.supports, support);
    }
    return report_unsupported(chooser, targets) && report_better_toolkit(chooser);
}

/* The code that the user's own program will run on this GPU, or NULL. */
static const ArchSupport *support_for(const Chooser *chooser, const Gpu *gpu) {
    const ArchSupport *best = NULL;
    EACH (const ArchSupport, support, chooser->toolchain.supports) {
        ImageKind kind = support->ptx_only ? IMAGE_PTX : IMAGE_MACHINE_CODE;
        if (is_supported(*support) && image_runs_on(kind, support->arch, gpu->arch) &&
            (!best || support->arch.sm >= best->arch.sm))
            best = support;
    }
    return best;
}

static const char *choose_smoke_gpus(Chooser *chooser, const Driver *driver) {
    SmokePlan *smoke = &chooser->toolchain.smoke;
    if (why_no_gpu(driver))
        return why_no_gpu(driver);
    ArchSupports used = {0};
    for (size_t ordinal = 0; ordinal < driver->gpus.count; ordinal++) {
        const Gpu *gpu = &driver->gpus.items[ordinal];
        const ArchSupport *support = support_for(chooser, gpu);
        if (support) {
            PUSH(smoke->ordinals, (int)ordinal);
            PUSH(used, *support);
        } else if (chooser->toolchain.spec.kind == TARGETS_DETECTED &&
                   setting_is(chooser->settings, SETTING_SMOKE_MODE, KEYWORD_REQUIRE)) {
            return text_format("the toolkit and driver do not support %s", gpu->name);
        }
    }
    chooser->toolchain.trial.gencodes = gencodes_for(used);
    return used.count > 0 ? NULL : "the build targets no GPU in this machine";
}

/* Which GPUs the smoke kernel runs on, and what it is built for. */
bool choose_smoke_test(Chooser *chooser) {
    SmokePlan *smoke = &chooser->toolchain.smoke;
    const Driver *driver = chooser->facts->driver;
    if (setting_is(chooser->settings, SETTING_SMOKE_MODE, KEYWORD_OFF))
        smoke->skipped = "smoke.mode is off";
    else if (chooser->toolchain.is_cross)
        smoke->skipped = "this is a cross build";
    else if (!driver)
        return ask_fact(chooser, (Question){.kind = ASK_DRIVER});
    else
        smoke->skipped = choose_smoke_gpus(chooser, driver);
    return true;
}

void note_fallback_targets(Chooser *chooser) {
    const Driver *driver = chooser->facts->driver;
    if (chooser->toolchain.spec.kind != TARGETS_FALLBACK || !chooser->request.has_cuda_source)
        return;
    const char *cause = "no GPU was found";
    if (chooser->toolchain.is_cross)
        cause = "this is a cross build";
    else if (driver && driver->visible_devices)
        cause =
            text_format("no GPU is visible with CUDA_VISIBLE_DEVICES=%s", driver->visible_devices);
    PUSH(chooser->decisions.messages,
         message_once(message_note(
             NVS_NO_GPU,
             text_format("%s, so building for gpu.fallback: %s", cause,
                         archs_phrase(supported_archs(chooser->toolchain.supports))),
             "name the GPUs that will run the program, as in NVCC_SAFE_GPU_TARGETS=8.6")));
}
