/* gpu.only keeps, of the build's own list of targets, the entries that the target GPUs would use.
 *
 * The source still sees the whole list in __CUDA_ARCH_LIST__. That macro names Thrust's namespace,
 * and some libraries choose their kernels by it. So a narrowed object has the same kernels as the
 * whole one, and links with any file that the whole one links with. */
#include "../passes.h"
#include "device_link.h"
#include "plan/flags/launcher.h"
#include "unspecified.h"

#define ARCH_LIST_MACRO "__CUDA_ARCH_LIST__"

static const Version first_with_arch_list = {11, 5};

/* Adds the newest entries of this kind that run on the GPU, and returns whether there are any. The
 * driver chooses among entries of one SM, such as sm_90 and sm_90a, so all of those are kept. */
static bool keep_newest(Gencodes *kept, Gencodes listed, ImageKind kind, Arch gpu) {
    const Gencode *newest = gencode_for_gpu(listed, 1U << kind, gpu);
    if (!newest)
        return false;
    EACH (const Gencode, entry, listed)
        if (entry->kind == kind && image_runs_on(kind, entry->arch, gpu) &&
            entry->arch.sm == newest->arch.sm)
            gencodes_add(kept, *entry);
    return true;
}

/* Adds the newest entry of this kind that is not newer than the GPU, or else the oldest. */
static void keep_nearest(Gencodes *kept, Gencodes listed, ImageKind kind, Arch gpu) {
    const Gencode *below = NULL;
    const Gencode *oldest = NULL;
    EACH (const Gencode, entry, listed) {
        if (entry->kind != kind)
            continue;
        if (entry->arch.sm <= gpu.sm && (!below || entry->arch.sm > below->arch.sm))
            below = entry;
        if (!oldest || entry->arch.sm < oldest->arch.sm)
            oldest = entry;
    }
    if (oldest)
        gencodes_add(kept, below ? *below : *oldest);
}

/* An input whose own list was longer may have kept only sm_86, where this link has only sm_80.
 * nvlink would skip it in silence, so the link is made for the GPU's own arch instead. */
static void follow_link_inputs(const Planner *planner, const Target *target, Gencodes *kept) {
    Arch own = arch_plain(target_support(planner->toolkit, &planner->toolchain->spec, target).arch);
    LinkUnits units = link_units(planner);
    EACH (Gencode, entry, *kept)
        EACH (const LinkUnit, unit, units)
            if (entry->kind == IMAGE_MACHINE_CODE && entry->arch.sm < own.sm &&
                !entry->from.suffix && !gencode_for_gpu(unit->gencodes, KINDS_ALL, entry->arch) &&
                gencode_for_gpu(unit->gencodes, KINDS_ALL, own))
                entry->arch = own;
}

/* Every file of a device link must have the targets of that link. */
static bool is_device_linked(const Planner *planner) {
    const Job *job = planner->job;
    bool is_linked = job->relocatable || !job->has_cuda_source || link_units(planner).count > 0;
    EACH (const Arg, arg, planner->call->args)
        is_linked |= arg->option && text_equal(arg->option->long_name, "extensible-whole-program");
    return is_linked;
}

static Gencodes entries_for(const Planner *planner, const Target *target) {
    const Job *job = planner->job;
    Gencodes listed = planner->gencodes;
    Gencodes kept = {0};
    bool has_machine_code = keep_newest(&kept, listed, IMAGE_MACHINE_CODE, target->arch);
    (void)keep_newest(&kept, listed, IMAGE_LTO, target->arch);
    /* The link's own list is not known here, and it may ask for any kind of code. */
    bool needs_ptx = !has_machine_code || (job->relocatable && !job->links_device_code);
    bool has_ptx = needs_ptx && keep_newest(&kept, listed, IMAGE_PTX, target->arch);
    /* The link must still make machine code, which the driver then links again from PTX. */
    if (is_device_linked(planner) && has_ptx && !has_machine_code)
        keep_nearest(&kept, listed, IMAGE_MACHINE_CODE, target->arch);
    follow_link_inputs(planner, target, &kept);
    return kept;
}

static Gencodes entries_in_use(const Planner *planner, Targets targets) {
    Gencodes listed = planner->gencodes;
    Gencodes kept = {0};
    EACH (const Target, target, targets) {
        Gencodes entries = entries_for(planner, target);
        EACH (const Gencode, entry, entries)
            gencodes_add(&kept, *entry);
    }
    /* A file for other GPUs, such as one of kernels for Blackwell, must still build and link. */
    static const ImageKind kinds[] = {IMAGE_MACHINE_CODE, IMAGE_LTO, IMAGE_PTX};
    for (size_t i = 0; i < COUNT_OF(kinds) && kept.count == 0; i++)
        keep_nearest(&kept, listed, kinds[i], targets.items[0].arch);
    return kept;
}

/* nvcc takes the host's half of each kernel from the newest virtual arch that it compiles. */
static void keep_newest_virtual_arch(Gencodes *kept, Gencodes listed) {
    const Gencode *newest = listed.items;
    EACH (const Gencode, entry, listed)
        newest = entry->from.sm > newest->from.sm ? entry : newest;
    Gencodes with_newest = {0};
    EACH (const Gencode, entry, *kept)
        gencodes_add(&with_newest, *entry);
    gencodes_add(&with_newest, *newest);
    *kept = with_newest;
}

/* Adds the machine code that the driver would make from the PTX, which stays for a program that
 * reads it. Every GPU gets its code or none does, or one could load what was made for another. */
static Gencodes with_machine_code(Planner *planner, Targets targets, Gencodes kept) {
    /* A program may give a fatbin to the driver's linker, which needs the PTX. */
    if (is_device_linked(planner) || planner->job->lto || call_last(planner->call, ROLE_FATBIN))
        return kept;
    Gencodes all = {0};
    EACH (const Gencode, entry, kept) {
        if (entry->kind == IMAGE_LTO || (entry->kind == IMAGE_PTX && entry->arch.suffix))
            return kept;
        gencodes_add(&all, *entry);
    }
    EACH (const Target, target, targets) {
        Arch gpu = arch_plain(target->arch);
        const Gencode *ptx = gencode_for_gpu(kept, KINDS_PTX, gpu);
        if (!ptx || gencode_for_gpu(kept, KINDS_MACHINE_CODE, gpu))
            continue;
        if (!archs_contain(planner->toolkit->archs, gpu))
            return kept;
        gencodes_add(&all, (Gencode){ptx->from, IMAGE_MACHINE_CODE, gpu});
    }
    /* A dry run may be that of an sccache in front of nvcc-safe. */
    const char *launcher = planner->settings->values[SETTING_BUILD_LAUNCHER].text;
    bool is_for_sccache = launcher_kind(launcher) == LAUNCHER_SCCACHE || planner->job->dry_run;
    if (all.count == kept.count || (is_for_sccache && !sccache_can_build(all)))
        return kept;
    RetryOffer offer = {RETRY_WITHOUT_ADDED_TARGETS, NVS_TARGET_NOT_ADDED,
                        "keeping only its PTX, which the driver may reject too",
                        "update the source"};
    return plan_retry(planner, offer) ? kept : all;
}

/* nvcc puts each -U before the -Ds, and splits a -D at any comma that is not escaped. */
static Strings arch_list_flags(Gencodes listed) {
    const char *list = arch_list_text(virtual_archs(listed), "\\,");
    return STRINGS("-U" ARCH_LIST_MACRO, text_format("-D" ARCH_LIST_MACRO "=%s", list));
}

/* Returns none if nvcc has no way to name these entries. A compile with -dlto takes no -gencode. */
static Strings flags_for(const Job *job, Gencodes kept) {
    if (!job->lto || !job->has_cuda_source)
        return gencodes_flags(kept);
    Archs archs = virtual_archs(kept);
    bool is_one_arch = job->asked.keyword && archs.count == 1;
    return STRINGS(is_one_arch ? text_format("-arch=sm_%s", arch_text(archs.items[0])) : NULL);
}

static bool is_same_list(Gencodes kept, Gencodes listed) {
    Gencodes both = {0};
    EACH (const Gencode, entry, listed)
        gencodes_add(&both, *entry);
    EACH (const Gencode, entry, kept)
        gencodes_add(&both, *entry);
    return both.count == listed.count && both.count == kept.count;
}

/* Each target costs about as much as the host code does. */
static int percent_saved(Gencodes listed, Gencodes kept) {
    return 100 * (parallel_steps(listed) - parallel_steps(kept)) / (parallel_steps(listed) + 1);
}

static void note_once(Planner *planner, MessageCode code, const char *text, const char *fix) {
    PUSH(planner->chooser->decisions.messages, message_once(message_note(code, text, fix)));
}

static void narrow(Planner *planner, Targets targets, Gencodes kept, Strings flags) {
    if (planner->job->has_cuda_source &&
        version_compare(planner->toolkit->version, first_with_arch_list) >= 0)
        strings_extend(&flags, arch_list_flags(planner->gencodes));
    planner->plan.arch_list = virtual_archs(planner->gencodes);
    replace_target_flags(planner, kept, flags);

    const char *gpus = strings_phrase(target_labels(targets), "and");
    EACH (Choice, choice, planner->chooser->decisions.choices)
        if (choice->topic == TOPIC_TARGETS)
            *choice = (Choice){TOPIC_TARGETS, strings_join(gencodes_names(kept), ", "),
                               text_format("the entries of the build's list that serve %s", gpus),
                               planner->settings->values[SETTING_GPU_ONLY].origin};
    note_once(planner, NVS_NARROWED,
              text_format("gpu.only is on, so the result of this build may run only on %s", gpus),
              "to use it on other GPUs or distribute it, clean and rebuild without gpu.only and "
              "--only-my-gpu");
}

bool plan_narrowing(Planner *planner) {
    const Job *job = planner->job;
    bool is_on = setting_is(planner->settings, SETTING_GPU_ONLY, KEYWORD_ON);
    bool makes_device_code =
        (job->has_cuda_source && job->mode >= MODE_COMPILE) || job->links_device_code;
    if (!planner->keeps_listed_targets || planner->gencodes.count == 0 || job->is_compiler_test ||
        !makes_device_code)
        return true;
    if (planner->toolchain->spec.kind == TARGETS_FALLBACK) {
        if (is_on && planner->gencodes.count > 1)
            note_once(planner, NVS_NOT_NARROWED,
                      "gpu.only is on, but no GPU was found or named, so the build keeps all of "
                      "its targets",
                      "name the GPUs that will run the program, as in NVCC_SAFE_GPU_TARGETS=8.6");
        return true;
    }

    Targets targets = spec_targets(&planner->toolchain->spec, planner->toolkit);
    Gencodes kept = targets.count > 0 ? entries_in_use(planner, targets) : planner->gencodes;
    if (planner->retries.is_taken[RETRY_KEEP_NEWEST])
        keep_newest_virtual_arch(&kept, planner->gencodes);
    if (is_on)
        kept = with_machine_code(planner, targets, kept);
    Strings flags = flags_for(job, kept);
    if (is_same_list(kept, planner->gencodes) || flags.count == 0)
        return true;
    if (is_on)
        narrow(planner, targets, kept, flags);
    else
        planner->plan.percent_for_other_gpus = percent_saved(planner->gencodes, kept);
    return true;
}
