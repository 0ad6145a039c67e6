/* Chooses the targets: supplies a missing list, keeps one that works, or repairs it. */
#include "../passes.h"
#include "device_link.h"
#include "missing.h"
#include "unspecified.h"

#include "base/message_table.h"

static bool leave_as_asked(Planner *planner, const char *reason) {
    const RequestedGencodes *asked = &planner->job->asked;
    Strings names = STRINGS(asked->keyword ? call_last(planner->call, ROLE_ARCH)->value : NULL);
    strings_extend(&names, gencodes_names(asked->gencodes));
    return !has_refused(planner->chooser) &&
           record_choice(planner->chooser, TOPIC_TARGETS,
                         asked->understood && !asked->has_blank ? strings_join(names, ", ")
                                                                : "as written",
                         reason, asked->origin->source->name);
}

static bool let_nvcc_reject(Planner *planner, const PrunedTargets *pruned) {
    if (pruned->too_new.count > 0 && !planner->job->is_compiler_test)
        PUSH(planner->chooser->decisions.if_failed,
             message_note(NVS_STALE_TARGET, pruned_fault(planner, pruned), pruned_fix(pruned)));
    return leave_as_asked(planner,
                          "nvcc will reject these targets, and the build needs to see that error");
}

/* The rejected entry whose code the GPUs would have run: the newest that is not above them. */
static Arch replaced_entry(const Planner *planner, const PrunedTargets *pruned) {
    Archs rejected = {0};
    EACH (const Gencode, gencode, planner->job->asked.gencodes)
        if (archs_contain(pruned->rejected, gencode->from))
            archs_insert(&rejected, arch_plain(gencode->from));
    Targets targets = spec_targets(&planner->toolchain->spec, planner->toolkit);
    Arch entry = rejected.count > 0 ? rejected.items[0] : (Arch){0};
    EACH (const Arch, arch, rejected)
        if (targets.count > 0 && arch->sm <= LAST(targets).arch.sm)
            entry = *arch;
    return entry;
}

static bool replace_list(Planner *planner, const PrunedTargets *pruned) {
    Archs archs = supported_archs(planner->toolchain->supports);
    const char *instead = archs.count > 0 ? archs_phrase(archs) : "nvcc's default";
    if (try_repair(planner->chooser, NVS_STALE_TARGET, pruned_fault(planner, pruned),
                   text_format("building for %s instead", instead), pruned_fix(pruned)))
        return plan_unspecified_targets(planner, pruned->edits, replaced_entry(planner, pruned));
    return leave_as_asked(planner, "the build lists its own targets");
}

static const char *missing_target_fault(const Planner *planner, const TargetAdditions *added,
                                        Strings gpus) {
    const char *fault =
        text_format("the build's targets would not run on %s", strings_phrase(gpus, "or"));
    if (added->skipped_object)
        return text_format("%s, since %s", fault, added->skipped_object);
    if (!added->by_unreadable_ptx)
        return fault;
    return text_format("%s, since a driver for CUDA %s cannot read PTX from CUDA %s", fault,
                       version_text(planner->toolchain->spec.driver),
                       version_text(planner->toolkit->version));
}

static void report_not_added(Planner *planner, const TargetAdditions *added) {
    if (added->not_added.count == 0)
        return;
    warn_unrepaired(
        planner->chooser, NVS_TARGET_NOT_ADDED,
        text_format("%s; no target was added, because %s",
                    missing_target_fault(planner, added, added->not_added), added->obstacle),
        text_format("if the source supports that GPU, build every file with %s", added->fix));
}

static bool propose_repair(Planner *planner, const PrunedTargets *pruned,
                           const TargetAdditions *added, Strings flags) {
    const char *adding = text_format("adding %s", strings_join(flags, " "));
    if (pruned->edits.replaced.count == 0)
        return try_repair(planner->chooser, NVS_MISSING_TARGET,
                          missing_target_fault(planner, added, added->added_for), adding,
                          "make the same addition to the build's flags, or remove its arch flags");
    const char *action =
        pruned->renamings.count > 0 ? "correcting the list" : "dropping the unsupported targets";
    return try_repair(planner->chooser, NVS_STALE_TARGET, pruned_fault(planner, pruned),
                      flags.count > 0 ? text_format("%s, and %s", action, adding) : action,
                      pruned_fix(pruned));
}

/* If another object calls into the one that nvlink skips, the original targets cannot link. */
static void offer_linkable_targets(Planner *planner, const TargetAdditions *added) {
    RetryOffer offer = {RETRY_LINKABLE_TARGETS, NVS_LINK_MISSES_TARGET,
                        text_format("linking only for %s",
                                    strings_phrase(gencodes_names(added->replacements), "and")),
                        "compile and link every file with the same targets"};
    if (!plan_retry(planner, offer))
        return;
    planner->targets = edits_merge(without_target_flags(planner),
                                   (Edits){.added = gencodes_flags(added->replacements)});
    planner->keeps_listed_targets = false;
}

/* CMake repeats the targets that we chose in its test, if the project asks for none. */
static bool may_be_our_list(const Planner *planner) {
    Archs ours = virtual_archs(gencodes_for(planner->toolchain->supports));
    EACH (const Gencode, gencode, planner->gencodes)
        if (!archs_contain(ours, gencode->from))
            return false;
    return planner->job->built_by == BUILT_BY_CMAKE && planner->toolkit->archs.count > 0;
}

static bool repair_list(Planner *planner, const PrunedTargets *pruned) {
    TargetAdditions added;
    if (!find_target_additions(planner, pruned, &added))
        return false;
    Edits needed = edits_merge(pruned->edits, (Edits){.added = gencodes_flags(added.replacements)});
    Edits all = edits_merge(needed, (Edits){.added = gencodes_flags(added.additions)});
    bool is_changed = all.replaced.count + all.added.count > 0;
    bool is_repaired = is_changed && propose_repair(planner, pruned, &added, all.added);
    report_not_added(planner, &added);
    if (!is_changed && may_be_our_list(planner)) {
        planner->plan.substitution = (ArchSubstitution){virtual_archs(planner->gencodes),
                                                        default_arch(planner->toolkit), true};
        if (plan_old_intrinsics(planner, without_target_flags(planner)))
            return true;
    }
    planner->keeps_listed_targets = is_repaired || pruned->edits.replaced.count == 0;
    if (!is_repaired)
        return leave_as_asked(planner, "the build lists its own targets");

    planner->targets = all;
    if (added.additions.count > 0 &&
        plan_retry(planner,
                   (RetryOffer){RETRY_WITHOUT_ADDED_TARGETS, NVS_TARGET_NOT_ADDED,
                                text_format("leaving out %s, so the program will not run there",
                                            strings_phrase(added.added_for, "and")),
                                "build for other GPUs"})) {
        planner->targets = needed;
        added.additions.count = 0;
    }
    if (added.skipped_object && added.replacements.count > 0 && !planner->job->has_cuda_source)
        offer_linkable_targets(planner, &added);
    if (pruned->removed.count > 0)
        planner->plan.substitution = (ArchSubstitution){
            virtual_archs(added.replacements), .original = replaced_entry(planner, pruned)};
    EACH (const Gencode, gencode, added.replacements)
        gencodes_add(&planner->gencodes, *gencode);
    EACH (const Gencode, gencode, added.additions)
        gencodes_add(&planner->gencodes, *gencode);
    return record_choice(
        planner->chooser, TOPIC_TARGETS, strings_join(gencodes_names(planner->gencodes), ", "),
        "the build's list of targets, after repair", planner->job->asked.origin->source->name);
}

bool plan_targets(Planner *planner) {
    const RequestedGencodes *asked = &planner->job->asked;
    if (planner->call->why_unreadable)
        return record_choice(planner->chooser, TOPIC_TARGETS, "as written",
                             planner->call->why_unreadable, "the build");
    if (!asked->origin)
        return plan_unspecified_targets(planner, (Edits){0}, (Arch){0});

    PrunedTargets pruned = prune_targets(planner);
    planner->gencodes = pruned.gencodes;
    planner->plan.has_listed_targets = pruned.gencodes.count > 0;
    bool is_stale = pruned.edits.replaced.count > 0;
    if (pruned.must_fail)
        return let_nvcc_reject(planner, &pruned);
    if (asked->keyword == ARCH_NATIVE) {
        Edits edits = {0};
        if (is_stale && propose_repair(planner, &pruned, NULL, (Strings){0}))
            edits = pruned.edits;
        edits_drop_role(&edits, planner->call, ROLE_ARCH);
        return plan_unspecified_targets(planner, edits, (Arch){0});
    }
    return is_stale && pruned.gencodes.count == 0 ? replace_list(planner, &pruned)
                                                  : repair_list(planner, &pruned);
}

static bool is_target_warning(Message message) {
    return message.severity != SEVERITY_ERROR && message_has_class(message, MESSAGE_TARGET_CHOICE);
}

static bool compiles_device_code(const Job *job) {
    bool has_device_input = job->has_cuda_source || job->has_kernel_image;
    EACH (const Input, input, job->inputs)
        has_device_input |=
            input->kind == INPUT_INTERMEDIATE && text_matches_any(input->arg->value, "*.ptx *.gpu");
    return has_device_input && job->mode != MODE_PREPROCESS;
}

/* Builds pass the same arch flags to every call. A call that makes no device code still has them
 * repaired, because nvcc checks them, but the warning is left to the calls that it affects. */
bool plan_host_only_call(Planner *planner) {
    Messages others = {0};
    EACH (const Message, message, planner->chooser->decisions.messages)
        if (!is_target_warning(*message))
            PUSH(others, *message);
    if (others.count == planner->chooser->decisions.messages.count ||
        compiles_device_code(planner->job))
        return true;
    if (!plan_link_units(planner))
        return false;
    if (link_units(planner).count == 0)
        planner->chooser->decisions.messages = others;
    return true;
}
