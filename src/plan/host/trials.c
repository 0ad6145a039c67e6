#include "trials.h"

#include "msvc.h"

Strings trial_flags(const Job *job) {
    Strings flags = {0};
    strings_extend(&flags, job->platform_flags);
    strings_extend(&flags, job->dialect_flags);
    return flags;
}

static const Trial *known_trial(const Facts *facts, Trial wanted) {
    EACH (const Trial, trial, facts->trials)
        if (text_equal(trial->ccbin, wanted.ccbin) && trial->fixed == wanted.fixed &&
            text_equal(strings_join(trial->flags, "\n"), strings_join(wanted.flags, "\n")))
            return trial;
    return NULL;
}

bool try_candidate(Planner *planner, HostCandidate *candidate, Strings flags) {
    Trial wanted = {.ccbin = candidate->ccbin,
                    .fingerprint = candidate->compiler->fingerprint,
                    .flags = flags,
                    .setup_flags = msvc_setup_flags(planner->plan.toolkit, candidate->compiler),
                    .environment = candidate->compiler->environment,
                    .gencodes = planner->plan.trial.gencodes};
    bool may_fix = !repair_is(planner, KEYWORD_OFF);
    for (;;) {
        candidate->trial = known_trial(planner->facts, wanted);
        if (!candidate->trial)
            return plan_ask(planner, (Question){.kind = ASK_TRIAL, .trial = wanted});
        if (!may_fix || !(candidate->trial->shown & ~wanted.fixed))
            return true;
        wanted.fixed |= candidate->trial->shown;
    }
}

bool first_passing(Planner *planner, Compilers candidates, Strings flags,
                   HostCandidate *candidate) {
    EACH (const Compiler, compiler, candidates) {
        if (why_msvc_unusable(planner, compiler))
            continue;
        *candidate = (HostCandidate){compiler_ccbin(compiler), compiler, NULL};
        if (!try_candidate(planner, candidate, flags))
            return false;
        if (candidate->trial->result == TRIAL_PASSED)
            return true;
    }
    *candidate = (HostCandidate){0};
    return true;
}

bool compiler_may_be_replaced(const Planner *planner) {
    return !planner->is_pinned &&
           !(planner->requested_ccbin && compiler_is_wrapper(planner->requested_ccbin));
}

bool refuse_compiler_loop(Planner *planner) {
    const char *text =
        text_format("%s: %s, so it cannot be the host compiler", planner->requested_origin,
                    planner->facts->requested_compiler->defect);
    return plan_refuse(
        planner, NVS_COMPILER_IS_SELF, text,
        "name a real C++ compiler instead, such as /usr/bin/g++; nvcc-safe replaces only nvcc");
}

bool find_candidates(Planner *planner, Compilers *candidates) {
    if (!planner->facts->compilers)
        return plan_ask(planner, (Question){.kind = ASK_COMPILERS});
    /* If the requested compiler is missing, the default one will do the final link. */
    const Compiler *linker = planner->facts->requested_compiler;
    if (!linker->path && !planner->is_cross && planner->requested_ccbin)
        linker = planner->facts->default_compiler;
    if (!linker)
        return plan_ask(planner, (Question){.kind = ASK_DEFAULT_COMPILER});
    *candidates = compilers_to_try(linker, planner->processor, *planner->facts->compilers);
    return true;
}

const char *candidate_label(HostCandidate candidate) {
    const char *name = candidate.ccbin ? candidate.ccbin : candidate.compiler->path;
    const char *label = compiler_label(candidate.compiler);
    if (!name)
        return "the default compiler";
    return label ? text_format("%s (%s)", name, label) : name;
}

Edits candidate_edits(const Planner *planner, HostCandidate candidate) {
    Edits edits = {0};
    if (candidate.compiler == planner->facts->requested_compiler) {
        edits = edits_merge(edits, planner->requested_host);
    } else {
        edits_drop_role(&edits, planner->call, ROLE_CCBIN);
        edits.added = STRINGS("-ccbin", candidate.ccbin);
    }
    msvc_set_up_call(planner, candidate.compiler, &edits);
    if (candidate.trial && candidate.trial->overlay && planner->job->has_cuda_source)
        edits_include_first(&edits, planner->call, candidate.trial->overlay);
    return edits;
}
