#include "missing.h"

#include "device_link.h"

static bool runs_on(const Planner *planner, Gencodes gencodes, Arch gpu, ArchSupport support) {
    /* If the toolkit can build only PTX for this GPU, an old driver has been reported already. */
    bool reads_ptx = support.ptx_only ||
                     driver_reads_ptx(planner->toolchain->spec.driver, planner->toolkit->version);
    return gencode_for_gpu(gencodes, reads_ptx ? KINDS_ALL : KINDS_ALL ^ KINDS_PTX, gpu) != NULL;
}

static Arch highest_plain_virtual_arch(Gencodes gencodes, Arch ceiling) {
    Arch best = {0};
    EACH (const Gencode, gencode, gencodes)
        if (!gencode->from.suffix && gencode->from.sm <= ceiling.sm && gencode->from.sm > best.sm)
            best = gencode->from;
    return best;
}

static bool has_lto(Gencodes gencodes) {
    return archs_of_kind(gencodes, IMAGE_LTO).count > 0;
}

/* Why machine code for the GPU cannot be added, or NULL if it can. */
static const char *obstacle_to(const Planner *planner, Gencodes gencodes, Arch from, Arch gpu) {
    const Job *job = planner->job;
    if (job->mode == MODE_SINGLE_TARGET)
        return "this kind of output holds only one target";
    if (job->has_cuda_source && (job->relocatable || job->lto || has_lto(gencodes)))
        return "relocatable code must have the same targets as everything that it is linked with";
    if (job->has_cuda_source ? !link_inputs_support(planner, gpu) : !link_inputs_hold(planner, gpu))
        return "an input of the link has no code for that GPU";
    if (from.sm == 0)
        return "the build lists no usable virtual arch at or below that GPU's, and under a new one "
               "a test of __CUDA_ARCH__ could leave kernels empty";
    return NULL;
}

static void add_target(const Planner *planner, const PrunedTargets *pruned, const Target *target,
                       ArchSupport support, TargetAdditions *added) {
    const Job *job = planner->job;
    Arch arch = arch_plain(support.arch);
    Arch from = highest_plain_virtual_arch(pruned->gencodes, arch);
    ImageKind kind = support.ptx_only ? IMAGE_PTX : IMAGE_MACHINE_CODE;

    /* This toolkit rejects the removed arch in every file, so all get the same replacement. */
    bool was_supported = pruned->removed.count > 0 && pruned->removed.items[0].sm <= arch.sm;
    if (from.sm == 0 && was_supported && job->mode != MODE_SINGLE_TARGET &&
        link_inputs_support(planner, arch)) {
        gencodes_add(
            &added->replacements,
            (Gencode){virtual_arch(arch), has_lto(pruned->gencodes) ? IMAGE_LTO : kind, arch});
        PUSH(added->added_for, target->label);
        return;
    }

    bool makes_device_code =
        job->has_cuda_source ? job->mode != MODE_PREPROCESS : link_units(planner).count > 0;
    if (!makes_device_code)
        return;
    const char *obstacle = obstacle_to(planner, pruned->gencodes, from, arch);
    if (obstacle) {
        PUSH(added->not_added, target->label);
        added->obstacle = obstacle;
        added->fix =
            gencodes_flags((Gencodes){&(Gencode){virtual_arch(arch), kind, arch}, 1, 1}).items[0];
    } else {
        gencodes_add(&added->additions, (Gencode){from, kind, support.ptx_only ? from : arch});
        PUSH(added->added_for, target->label);
    }
}

/* The list entry that the GPU would use: the nearest machine code, or else the nearest PTX. */
static Arch entry_for(Gencodes gencodes, Arch gpu) {
    const Gencode *entry = gencode_for_gpu(gencodes, KINDS_MACHINE_CODE, gpu);
    if (!entry)
        entry = gencode_for_gpu(gencodes, KINDS_ALL, gpu);
    return entry ? entry->arch : (Arch){0};
}

/* nvlink skips an object that has no code for a target, and that object's kernels are lost. */
static void add_link_target(const Planner *planner, const PrunedTargets *pruned,
                            const Target *target, Arch arch, TargetAdditions *added) {
    const Job *job = planner->job;
    Arch from = job->has_cuda_source ? highest_plain_virtual_arch(pruned->gencodes, arch)
                                     : virtual_arch(arch);
    if (from.sm != 0 && !(job->lto && job->has_cuda_source) && link_inputs_support(planner, arch)) {
        gencodes_add(&added->replacements, (Gencode){from, IMAGE_MACHINE_CODE, arch});
        PUSH(added->added_for, target->label);
    } else {
        PUSH(added->not_added, target->label);
        added->obstacle = "some inputs cannot be linked for that GPU";
        added->fix = text_format("-arch=%s", image_name(IMAGE_MACHINE_CODE, arch));
    }
}

bool find_target_additions(Planner *planner, const PrunedTargets *pruned, TargetAdditions *added) {
    *added = (TargetAdditions){0};
    /* The user did not ask for the fallback targets, so none is added. */
    if (planner->toolchain->spec.kind == TARGETS_FALLBACK)
        return true;
    if (!plan_link_units(planner))
        return false;

    const Toolkit *toolkit = planner->toolkit;
    Targets targets = spec_targets(&planner->toolchain->spec, toolkit);
    EACH (const Target, target, targets) {
        ArchSupport support = target_support(toolkit, &planner->toolchain->spec, target);
        if (support.arch.sm == 0)
            continue;
        Arch entry = entry_for(pruned->gencodes, target->arch);
        const char *lacking = entry.sm != 0 ? link_object_lacking(planner, entry) : NULL;
        if (lacking) {
            added->skipped_object =
                text_format("%s has no code for sm_%s", lacking, arch_text(entry));
            add_link_target(planner, pruned, target, support.arch, added);
        } else if (!runs_on(planner, pruned->gencodes, target->arch, support)) {
            added->by_unreadable_ptx |= entry.sm != 0;
            add_target(planner, pruned, target, support, added);
        }
    }
    return true;
}
