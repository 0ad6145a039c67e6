/* Chooses the host compiler: the requested one if it passes the trial, or the closest that does. */
#include "../advice.h"
#include "../choices.h"
#include "toolchain/host/msvc.h"
#include "toolchain/host/trials.h"

static HostCandidate requested_candidate(const Chooser *chooser) {
    return (HostCandidate){chooser->requested_ccbin, chooser->facts->requested_compiler, NULL};
}

/* Whether to offer a retry with the compiler exactly as requested. Its objects may link only with
 * it, and the build may have its own fix for a header conflict, or an SDK unknown to us. */
static bool may_build_as_requested(const Chooser *chooser, HostCandidate candidate) {
    const Compiler *requested = chooser->facts->requested_compiler;
    bool has_overlay =
        candidate.trial && candidate.trial->overlay && chooser->request.has_cuda_source;
    bool is_refused_by_nvcc = chooser->request.has_cuda_source &&
                              compiler_is_above_range(requested, chooser->toolchain.toolkit) &&
                              !strings_contain(chooser->request.platform_flags, ALLOW_UNSUPPORTED);
    return requested->path && !is_refused_by_nvcc &&
           (candidate.compiler != requested || requested->environment.count > 0 || has_overlay);
}

/* A compiler can pass the trial, and yet have headers that nvcc cannot read, such as GCC 13's
 * immintrin.h under CUDA 12.4. A file that fails in them is retried with another compiler. */
static bool avoid_failed_compilers(Chooser *chooser, HostCandidate *candidate) {
    Strings failed = chooser->request.failed_compilers;
    Compilers candidates = {0};
    if (failed.count > 0 && !find_candidates(chooser, &candidates))
        return false;
    Compilers others = {0};
    EACH (const Compiler, compiler, candidates)
        if (!strings_contain(failed, compiler_label(compiler)))
            PUSH(others, *compiler);
    HostCandidate other;
    if (!first_passing(chooser, others, trial_flags(&chooser->request), &other))
        return false;
    if (other.trial &&
        try_repair(chooser, NVS_COMPILER_REPLACED,
                   text_format("CUDA %s cannot read a header of %s that the source includes",
                               version_text(chooser->toolchain.toolkit->version),
                               strings_phrase(failed, "or")),
                   text_format("using %s", candidate_label(other)),
                   text_format("use -ccbin %s", chooser->request.traits->quote(other.ccbin))))
        *candidate = other;
    return !has_refused(chooser);
}

/* If a toolkit's headers conflict with the C library's, an overlay of fixed copies is used. */
static void report_overlay(Chooser *chooser, HostCandidate candidate) {
    const char *overlay = candidate.trial ? candidate.trial->overlay : NULL;
    if (!overlay || !chooser->request.has_cuda_source)
        return;
    const Toolkit *toolkit = chooser->toolchain.toolkit;
    const char *fault = text_format(
        "the headers of CUDA %s conflict with this system's headers in their declarations of %s",
        version_text(toolkit->version),
        strings_phrase(conflict_subjects(candidate.trial->fixed), "and"));
    if (try_repair(chooser, NVS_HEADER_CONFLICT, fault,
                   "using a private, corrected copy of the headers", "use a newer toolkit"))
        LAST(chooser->decisions.messages).once = true;
    record_choice(chooser, TOPIC_OVERLAY, overlay, fault, "the trial");
}

static bool use_candidate(Chooser *chooser, HostCandidate candidate, const char *reason) {
    const Compiler *requested = chooser->facts->requested_compiler;
    if (candidate.compiler->is_nvcc_safe)
        return refuse_compiler_loop(chooser);
    if (!avoid_failed_compilers(chooser, &candidate))
        return false;
    chooser->host = candidate;
    chooser->toolchain.host = candidate.compiler;
    Trial *trial = &chooser->toolchain.trial;
    trial->ccbin = candidate.ccbin;
    trial->fingerprint = candidate.compiler->fingerprint;
    trial->setup_flags = msvc_setup_flags(chooser->toolchain.toolkit, candidate.compiler);
    trial->environment = candidate.compiler->environment;
    trial->overlay = candidate.trial ? candidate.trial->overlay : NULL;
    strings_extend(&trial->flags, chooser->request.platform_flags);
    record_choice(chooser, TOPIC_HOST_COMPILER, candidate_label(candidate), reason,
                  candidate.compiler == requested ? chooser->requested_origin
                                                  : "a search of this machine");

    chooser->may_build_as_requested = may_build_as_requested(chooser, candidate);
    if (chooser->may_build_as_requested && chooser->request.keeps_requested_compiler)
        return true;
    report_overlay(chooser, candidate);
    return choose_dialect(chooser) && !has_refused(chooser);
}

/* The user's source may build even though the trial failed, so the error waits for nvcc to fail. */
static bool keep_failing(Chooser *chooser, MessageCode code, const char *text, const char *fix) {
    if (chooser->request.has_cuda_source || chooser->facts->requested_compiler->defect)
        PUSH(chooser->decisions.if_failed,
             message_with_remedy(message_error(code, text, fix),
                                 code == NVS_NO_COMPILER_FITS ? REMEDY_TOOLCHAIN : REMEDY_NONE,
                                 NULL));
    chooser->toolchain.smoke.skipped = "the host compiler fails the trial compile";
    return use_candidate(chooser, requested_candidate(chooser), text);
}

static bool replace_requested(Chooser *chooser, HostCandidate candidate, const char *fault) {
    const char *fix = text_format("use -ccbin %s", chooser->request.traits->quote(candidate.ccbin));
    /* Given any compiler of an MSVC toolset, nvcc itself selects the one for the processor. */
    const Compiler *requested = chooser->facts->requested_compiler;
    bool is_sibling = requested->family == FAMILY_MSVC &&
                      version_compare(requested->version, candidate.compiler->version) == 0;
    if (chooser->requested_ccbin && candidate.compiler != requested && !is_sibling &&
        !try_repair(chooser, NVS_COMPILER_REPLACED, fault,
                    text_format("using %s", candidate_label(candidate)), fix))
        return !has_refused(chooser) && keep_failing(chooser, NVS_COMPILER_FAILS, fault, fix);
    return use_candidate(
        chooser, candidate,
        text_format("the closest compiler that passes the trial compile, because %s", fault));
}

/* Tries the compilers that are too new for the toolkit: the requested one, then oldest first. */
static bool find_unsupported(Chooser *chooser, Compilers candidates, HostCandidate *candidate) {
    const Toolkit *toolkit = chooser->toolchain.toolkit;
    Strings flags = trial_flags(&chooser->request);
    *candidate = (HostCandidate){0};
    if (strings_contain(flags, ALLOW_UNSUPPORTED) || repair_is(chooser, KEYWORD_OFF))
        return true;
    PUSH(flags, ALLOW_UNSUPPORTED);

    HostCandidate requested = requested_candidate(chooser);
    if (!requested.compiler->defect && compiler_is_above_range(requested.compiler, toolkit)) {
        if (!try_candidate(chooser, &requested, flags))
            return false;
        if (requested.trial->result == TRIAL_PASSED) {
            *candidate = requested;
            return true;
        }
    }
    Compilers above = {0};
    for (size_t i = candidates.count; i > 0 && compiler_may_be_replaced(chooser); i--)
        if (compiler_is_above_range(&candidates.items[i - 1], toolkit))
            PUSH(above, candidates.items[i - 1]);
    return first_passing(chooser, above, flags, candidate);
}

static bool use_unsupported(Chooser *chooser, HostCandidate candidate, const char *fault) {
    if (chooser->request.has_cuda_source) {
        if (!try_repair(chooser, NVS_UNSUPPORTED_COMPILER, fault,
                        text_format("using %s with -allow-unsupported-compiler, which passes a "
                                    "trial compile although NVIDIA has not tested it",
                                    candidate_label(candidate)),
                        advise_compiler(chooser)))
            return false;
        PUSH(chooser->host_flags, ALLOW_UNSUPPORTED);
    }
    PUSH(chooser->toolchain.trial.flags, ALLOW_UNSUPPORTED);
    return use_candidate(
        chooser, candidate,
        "no supported compiler works, and this unsupported one passes the trial compile");
}

static bool keep_requested(Chooser *chooser, HostCandidate working, const char *fault) {
    if (working.trial && chooser->is_compiler_pinned)
        return keep_failing(chooser, NVS_COMPILER_FAILS, fault,
                            text_format("set host.compiler = %s, or auto", working.ccbin));
    if (working.trial)
        return keep_failing(
            chooser, NVS_COMPILER_FAILS, fault,
            text_format(
                "make the compiler wrapper call %s: set OMPI_CXX or MPICH_CXX, or load a module",
                working.ccbin));
    EACH (const Trial, trial, chooser->facts->trials)
        if (trial->result == TRIAL_INCONCLUSIVE)
            return keep_failing(chooser, NVS_NO_COMPILER_FITS,
                                text_format("%s, and the trial compile with %s did not finish: %s",
                                            fault,
                                            trial->ccbin ? trial->ccbin : "the default compiler",
                                            trial->error_summary),
                                "fix what stopped the trial compile, such as a full disk or a low "
                                "ulimit, and build again");
    return keep_failing(chooser, NVS_NO_COMPILER_FITS,
                        text_format("no installed host compiler works: %s", fault),
                        advise_compiler(chooser));
}

static bool find_replacement(Chooser *chooser, const char *fault) {
    Compilers candidates;
    HostCandidate working;
    if (!find_candidates(chooser, &candidates) ||
        !first_passing(chooser, candidates, trial_flags(&chooser->request), &working))
        return false;
    if (working.trial && compiler_may_be_replaced(chooser))
        return replace_requested(chooser, working, fault);

    /* A flag that nvcc rejects fails every trial, and nvcc's own error explains that best. */
    HostCandidate requested = requested_candidate(chooser);
    if (!working.trial && !requested.compiler->defect &&
        !why_msvc_unusable(chooser, requested.compiler) &&
        trial_flags(&chooser->request).count > 0) {
        if (!try_candidate(chooser, &requested, (Strings){0}))
            return false;
        if (requested.trial->result != TRIAL_FAILED)
            return use_candidate(chooser, requested_candidate(chooser),
                                 "it passes the trial compile without this call's flags, and no "
                                 "compiler passes with them");
    }

    HostCandidate unsupported;
    if (!find_unsupported(chooser, candidates, &unsupported))
        return false;
    if (!chooser->facts->distributions)
        return ask_fact(chooser, (Question){.kind = ASK_DISTRIBUTIONS});
    if (!chooser->facts->toolkits)
        return ask_fact(chooser, (Question){.kind = ASK_TOOLKITS});
    return unsupported.trial ? use_unsupported(chooser, unsupported, fault)
                             : keep_requested(chooser, working, fault);
}

bool choose_host_compiler(Chooser *chooser) {
    const ToolchainRequest *request = &chooser->request;
    HostCandidate requested = requested_candidate(chooser);
    const Compiler *compiler = requested.compiler;
    if (request->why_unreadable)
        return use_candidate(chooser, requested, request->why_unreadable);
    /* nvcc checks a compiler's version only when it compiles CUDA. MSVC is still checked, because a
     * link needs the libraries of the toolset that compiled the objects. */
    bool is_unchecked =
        !request->has_cuda_source && !compiler->defect && compiler->family != FAMILY_MSVC;
    if (is_unchecked && requested.ccbin)
        return use_candidate(chooser, requested,
                             "it was requested, and this call compiles no CUDA");
    /* C++ that needs a new compiler can fail in unpredictable ways with an older one. */
    if (is_unchecked && request->has_other_source && !request->links &&
        compiler_is_above_range(compiler, chooser->toolchain.toolkit))
        return use_candidate(chooser, requested,
                             "this call compiles no CUDA, so nvcc accepts any version");

    const char *error = compiler->defect ? compiler->defect : why_msvc_unusable(chooser, compiler);
    if (!error) {
        if (!try_candidate(chooser, &requested, trial_flags(request)))
            return false;
        error = requested.trial->error_summary;
        if (requested.trial->result == TRIAL_PASSED)
            return use_candidate(chooser, requested, "it passes the trial compile");
        if (requested.trial->result == TRIAL_INCONCLUSIVE)
            return use_candidate(chooser, requested,
                                 text_format("the trial compile did not finish: %s", error));
    }
    const char *cuda = version_text(chooser->toolchain.toolkit->version);
    return find_replacement(chooser, text_format("CUDA %s cannot build with %s: %s", cuda,
                                                 candidate_label(requested), error));
}
