#include "stale.h"

#include "base/releases.h"

typedef enum {
    ARCH_KNOWN,
    ARCH_RENAMED,
    ARCH_REMOVED,
    ARCH_TOO_NEW,
    ARCH_INVALID, /* no toolkit has it: a typo, which nvcc will report */
} ArchStatus;

static Arch other_name(Arch arch) {
    return (Arch){chip_of(arch).other_name, arch.suffix};
}

static ArchStatus status_of(const Toolkit *toolkit, Arch arch) {
    Chip chip = chip_of(arch);
    if (archs_contain(toolkit->archs, arch))
        return ARCH_KNOWN;
    if (archs_contain(toolkit->archs, other_name(arch)))
        return ARCH_RENAMED;
    if (chip.sm == 0)
        return arch.sm > LAST(toolkit->archs).sm ? ARCH_TOO_NEW : ARCH_INVALID;
    if (arch.suffix && !version_known(first_toolkit_for(arch)))
        return ARCH_INVALID;
    return arch.sm < toolkit->archs.items[0].sm ||
                   (version_known(chip.last_toolkit) &&
                    version_compare(chip.last_toolkit, toolkit->version) < 0)
               ? ARCH_REMOVED
               : ARCH_TOO_NEW;
}

/* Records any problem with the arch, renames it if needed, and returns whether it is usable. */
static bool check_arch(const Toolkit *toolkit, Arch *arch, PrunedTargets *pruned) {
    ArchStatus status = status_of(toolkit, *arch);
    if (status == ARCH_RENAMED) {
        strings_add_new(&pruned->renamings, text_format("sm_%s is called sm_%s", arch_text(*arch),
                                                        arch_text(other_name(*arch))));
        *arch = other_name(*arch);
    }
    if (status == ARCH_REMOVED || status == ARCH_TOO_NEW) {
        archs_insert(status == ARCH_REMOVED ? &pruned->removed : &pruned->too_new, *arch);
        archs_insert(&pruned->rejected, *arch);
    }
    pruned->must_fail |= status == ARCH_INVALID;
    return status <= ARCH_RENAMED;
}

static void prune_request(const Planner *planner, const GencodeRequest *request,
                          PrunedTargets *pruned) {
    const Toolkit *toolkit = planner->toolkit;
    Gencodes kept = {0};
    bool is_unchanged = !request->is_blank;
    if (request->is_blank)
        strings_add_new(&pruned->blanks, strings_join(arg_words(request->arg), " "));
    EACH (const Gencode, written, request->gencodes) {
        Gencode gencode = *written;
        bool has_source = check_arch(toolkit, &gencode.from, pruned);
        bool is_usable = check_arch(toolkit, &gencode.arch, pruned) && has_source;
        is_unchanged &= is_usable && arch_equal(gencode.arch, written->arch) &&
                        arch_equal(gencode.from, written->from);
        if (is_usable && !request->is_overridden) {
            gencodes_add(&kept, gencode);
            gencodes_add(&pruned->gencodes, gencode);
        }
    }
    if (is_unchanged)
        return;

    /* -dlto and -cubin accept -arch, but not the equivalent -gencode. */
    bool is_shorthand = request->arg->role == ROLE_ARCH && !call_last(planner->call, ROLE_CODE);
    if (is_shorthand && kept.count > 0 && kept.count == request->gencodes.count)
        edits_replace(&pruned->edits, request->arg,
                      STRINGS(text_format("-arch=%s", gencodes_names(kept).items[0])));
    else if (request->is_overridden)
        edits_drop(&pruned->edits, request->arg);
    else {
        /* Otherwise an earlier -arch, which this one overrode, would take effect. */
        if (request->arg->role == ROLE_ARCH) {
            edits_drop_role(&pruned->edits, planner->call, ROLE_ARCH);
            edits_drop_role(&pruned->edits, planner->call, ROLE_CODE);
        }
        edits_replace(&pruned->edits, request->arg, gencodes_flags(kept));
    }
}

static void expand_keyword(const Planner *planner, Gencodes *gencodes) {
    ArchKeyword keyword = planner->job->asked.keyword;
    Archs archs = planner->toolkit->archs;
    if (keyword != ARCH_ALL && keyword != ARCH_ALL_MAJOR)
        return;
    Archs majors = all_major(archs);
    EACH (const Arch, arch, archs)
        if (keyword == ARCH_ALL ? !arch->suffix : archs_contain(majors, *arch))
            gencodes_add(gencodes, (Gencode){virtual_arch(*arch), IMAGE_MACHINE_CODE, *arch});
    gencodes_add(gencodes, (Gencode){LAST(majors), IMAGE_PTX, LAST(majors)});
}

static bool names_a_target(const Planner *planner, Archs archs) {
    if (planner->toolchain->spec.kind == TARGETS_FALLBACK)
        return false;
    EACH (const Target, target, planner->toolchain->spec.targets)
        EACH (const Arch, arch, archs)
            if (image_runs_on(IMAGE_MACHINE_CODE, *arch, target->arch))
                return true;
    return false;
}

PrunedTargets prune_targets(const Planner *planner) {
    const Job *job = planner->job;
    PrunedTargets pruned = {
        .must_fail = !job->asked.understood ||
                     (job->asked.has_blank && job->compiler_test == COMPILER_TEST_FEATURE)};
    if (planner->toolkit->archs.count == 0)
        return pruned;
    EACH (const GencodeRequest, request, job->asked.requests)
        prune_request(planner, request, &pruned);
    expand_keyword(planner, &pruned.gencodes);

    bool is_only_too_new = pruned.gencodes.count == 0 && pruned.removed.count == 0 &&
                           !job->asked.keyword && !names_a_target(planner, pruned.too_new);
    if (pruned.too_new.count > 0 &&
        (is_only_too_new || job->compiler_test == COMPILER_TEST_FEATURE))
        pruned.must_fail = true;
    return pruned;
}

const char *pruned_fault(const Planner *planner, const PrunedTargets *pruned) {
    const char *version = version_text(planner->toolkit->version);
    Strings parts = {0};
    if (pruned->rejected.count > 0)
        PUSH(parts,
             text_format("CUDA %s cannot build for %s", version, archs_phrase(pruned->rejected)));
    if (pruned->blanks.count > 0)
        PUSH(parts,
             text_format("there is no architecture in %s", strings_phrase(pruned->blanks, "or")));
    if (pruned->renamings.count > 0)
        PUSH(parts,
             text_format("in CUDA %s, %s", version, strings_phrase(pruned->renamings, "and")));
    return strings_join(parts, ", and ");
}

const char *pruned_fix(const PrunedTargets *pruned) {
    Version needed = {0};
    EACH (const Arch, arch, pruned->too_new) {
        Version first = first_toolkit_for(*arch);
        needed = version_compare(first, needed) > 0 ? first : needed;
    }
    if (version_known(needed))
        return text_format("correct the build's list of targets, or use CUDA %s or later",
                           version_text(needed));
    return "correct the build's list of targets, or remove the list";
}
