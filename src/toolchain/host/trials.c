#include "toolchain/host/trials.h"

#include "toolchain/host/msvc.h"

Strings trial_flags(const ToolchainRequest *request) {
    Strings flags = {0};
    strings_extend(&flags, request->platform_flags);
    strings_extend(&flags, request->dialect_flags);
    return flags;
}

static const Trial *known_trial(const Facts *facts, Trial wanted) {
    EACH (const Trial, trial, facts->trials)
        if (text_equal(trial->ccbin, wanted.ccbin) && trial->fixed == wanted.fixed &&
            text_equal(strings_join(trial->flags, "\n"), strings_join(wanted.flags, "\n")))
            return trial;
    return NULL;
}

bool try_candidate(Chooser *chooser, HostCandidate *candidate, Strings flags) {
    Trial wanted = {.ccbin = candidate->ccbin,
                    .fingerprint = candidate->compiler->fingerprint,
                    .flags = flags,
                    .setup_flags =
                        msvc_setup_flags(chooser->toolchain.toolkit, candidate->compiler),
                    .environment = candidate->compiler->environment,
                    .gencodes = chooser->toolchain.trial.gencodes};
    bool may_fix = !repair_is(chooser, KEYWORD_OFF);
    for (;;) {
        candidate->trial = known_trial(chooser->facts, wanted);
        if (!candidate->trial)
            return ask_fact(chooser, (Question){.kind = ASK_TRIAL, .trial = wanted});
        if (!may_fix || !(candidate->trial->shown & ~wanted.fixed))
            return true;
        wanted.fixed |= candidate->trial->shown;
    }
}

bool first_passing(Chooser *chooser, Compilers candidates, Strings flags,
                   HostCandidate *candidate) {
    EACH (const Compiler, compiler, candidates) {
        if (why_msvc_unusable(chooser, compiler))
            continue;
        *candidate = (HostCandidate){compiler_ccbin(compiler), compiler, NULL};
        if (!try_candidate(chooser, candidate, flags))
            return false;
        if (candidate->trial->result == TRIAL_PASSED)
            return true;
    }
    *candidate = (HostCandidate){0};
    return true;
}

bool compiler_may_be_replaced(const Chooser *chooser) {
    return !chooser->is_compiler_pinned &&
           !(chooser->requested_ccbin && compiler_is_wrapper(chooser->requested_ccbin));
}

bool refuse_compiler_loop(Chooser *chooser) {
    const char *text =
        text_format("%s: %s, so it cannot be the host compiler", chooser->requested_origin,
                    chooser->facts->requested_compiler->defect);
    return refuse_call(
        chooser, NVS_COMPILER_IS_SELF, text,
        "name a real C++ compiler instead, such as /usr/bin/g++; nvcc-safe replaces only nvcc");
}

bool find_candidates(Chooser *chooser, Compilers *candidates) {
    if (!chooser->facts->compilers)
        return ask_fact(chooser, (Question){.kind = ASK_COMPILERS});
    /* If the requested compiler is missing, the default one will do the final link. */
    const Compiler *linker = chooser->facts->requested_compiler;
    if (!linker->path && !chooser->toolchain.is_cross && chooser->requested_ccbin)
        linker = chooser->facts->default_compiler;
    if (!linker)
        return ask_fact(chooser, (Question){.kind = ASK_DEFAULT_COMPILER});
    *candidates =
        compilers_to_try(linker, chooser->toolchain.processor, *chooser->facts->compilers);
    return true;
}

const char *candidate_label(HostCandidate candidate) {
    const char *name = candidate.ccbin ? candidate.ccbin : candidate.compiler->path;
    const char *label = compiler_label(candidate.compiler);
    if (!name)
        return "the default compiler";
    return label ? text_format("%s (%s)", name, label) : name;
}
