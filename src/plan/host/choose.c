/* Chooses the host compiler: the requested one if it passes the trial, or the closest that does. */
#include "../passes.h"
#include "../toolkit/advice.h"
#include "msvc.h"
#include "os/system.h"

static HostCandidate requested_candidate(const Planner *planner) {
    return (HostCandidate){planner->requested_ccbin, planner->facts->requested_compiler, NULL};
}

/* Whether to offer a retry with the compiler exactly as requested. Its objects may link only with
 * it, and the build may have its own fix for a header conflict, or an SDK unknown to us. */
static bool may_build_as_requested(const Planner *planner, HostCandidate candidate) {
    const Compiler *requested = planner->facts->requested_compiler;
    bool has_overlay = candidate.trial && candidate.trial->overlay && planner->job->has_cuda_source;
    bool is_refused_by_nvcc = planner->job->has_cuda_source &&
                              compiler_is_above_range(requested, planner->plan.toolkit) &&
                              !strings_contain(planner->job->platform_flags, ALLOW_UNSUPPORTED);
    return requested->path && !is_refused_by_nvcc &&
           (candidate.compiler != requested || requested->environment.count > 0 || has_overlay);
}

/* A compiler can pass the trial, and yet have headers that nvcc cannot read, such as GCC 13's
 * immintrin.h under CUDA 12.4. A file that fails in them is retried with another compiler. */
static bool plan_other_compiler(Planner *planner, HostCandidate *candidate) {
    if (!may_repair_source(planner) || !planner->job->has_cuda_source ||
        !compiler_may_be_replaced(planner))
        return true;
    Strings failed = plan_retry_values(planner, (RetryOffer){.kind = RETRY_OTHER_COMPILER});
    Compilers candidates = {0};
    if (failed.count > 0 && !find_candidates(planner, &candidates))
        return false;
    Compilers others = {0};
    EACH (const Compiler, compiler, candidates)
        if (!strings_contain(failed, compiler_label(compiler)))
            PUSH(others, *compiler);
    HostCandidate other;
    if (!first_passing(planner, others, trial_flags(planner->job), &other))
        return false;
    if (other.trial &&
        plan_repair(planner, NVS_COMPILER_REPLACED,
                    text_format("CUDA %s cannot read a header of %s that the source includes",
                                version_text(planner->plan.toolkit->version),
                                strings_phrase(failed, "or")),
                    text_format("using %s", candidate_label(other)),
                    text_format("use -ccbin %s", planner->call->traits->quote(other.ccbin))))
        *candidate = other;
    return !messages_have_error(planner->plan.messages);
}

/* If a toolkit's headers conflict with the C library's, an overlay of fixed copies is used. */
static void plan_overlay(Planner *planner, HostCandidate candidate) {
    const char *overlay = candidate.trial ? candidate.trial->overlay : NULL;
    if (!overlay || !planner->job->has_cuda_source)
        return;
    const Toolkit *toolkit = planner->plan.toolkit;
    const char *fault = text_format(
        "the headers of CUDA %s conflict with this system's headers in their declarations of %s",
        version_text(toolkit->version),
        strings_phrase(conflict_subjects(candidate.trial->fixed), "and"));
    if (plan_repair(planner, NVS_HEADER_CONFLICT, fault,
                    "using a private, corrected copy of the headers", "use a newer toolkit"))
        LAST(planner->plan.messages).once = true;
    plan_choose(planner, TOPIC_OVERLAY, overlay, fault, "the trial");

    /* Headers in bits/ have no original in the toolkit, so any permanent file can replace them. */
    Renames *renames = &planner->plan.workarounds.in_dependencies;
    overlay = text_for_make(overlay);
    const char *original = text_for_make(toolkit->include_directory);
    EACH_STRING (name, conflict_headers(candidate.trial->fixed))
        PUSH(*renames, (Rename){text_format("%s/bits/%s", overlay, name),
                                os_path_join(original, "cuda_runtime.h")});
    PUSH(*renames, (Rename){overlay, original});
}

static bool use_candidate(Planner *planner, HostCandidate candidate, const char *reason) {
    const Compiler *requested = planner->facts->requested_compiler;
    if (candidate.compiler->is_nvcc_safe)
        return refuse_compiler_loop(planner);
    if (!plan_other_compiler(planner, &candidate))
        return false;
    planner->host = candidate_edits(planner, candidate);
    planner->plan.host = candidate.compiler;
    Trial *trial = &planner->plan.trial;
    trial->ccbin = candidate.ccbin;
    trial->fingerprint = candidate.compiler->fingerprint;
    trial->setup_flags = msvc_setup_flags(planner->plan.toolkit, candidate.compiler);
    trial->environment = candidate.compiler->environment;
    trial->overlay = candidate.trial ? candidate.trial->overlay : NULL;
    strings_extend(&trial->flags, planner->job->platform_flags);
    plan_choose(planner, TOPIC_HOST_COMPILER, candidate_label(candidate), reason,
                candidate.compiler == requested ? planner->requested_origin
                                                : "a search of this machine");

    if (may_build_as_requested(planner, candidate) &&
        plan_retry(planner, (RetryOffer){.kind = RETRY_REQUESTED_COMPILER})) {
        planner->host = planner->requested_host;
        return true;
    }
    plan_overlay(planner, candidate);
    plan_host_link(planner, candidate);
    return plan_dialect(planner, candidate) && !messages_have_error(planner->plan.messages);
}

/* The user's source may build even though the trial failed, so the error waits for nvcc to fail. */
static bool keep_failing(Planner *planner, MessageCode code, const char *text, const char *fix) {
    if (planner->job->has_cuda_source || planner->facts->requested_compiler->defect)
        PUSH(planner->plan.if_failed, message_error(code, text, fix));
    planner->plan.smoke.skipped = "the host compiler fails the trial compile";
    return use_candidate(planner, requested_candidate(planner), text);
}

static bool replace_requested(Planner *planner, HostCandidate candidate, const char *fault) {
    const char *fix = text_format("use -ccbin %s", planner->call->traits->quote(candidate.ccbin));
    /* Given any compiler of an MSVC toolset, nvcc itself selects the one for the processor. */
    const Compiler *requested = planner->facts->requested_compiler;
    bool is_sibling = requested->family == FAMILY_MSVC &&
                      version_compare(requested->version, candidate.compiler->version) == 0;
    if (planner->requested_ccbin && candidate.compiler != requested && !is_sibling &&
        !plan_repair(planner, NVS_COMPILER_REPLACED, fault,
                     text_format("using %s", candidate_label(candidate)), fix))
        return !messages_have_error(planner->plan.messages) &&
               keep_failing(planner, NVS_COMPILER_FAILS, fault, fix);
    return use_candidate(
        planner, candidate,
        text_format("the closest compiler that passes the trial compile, because %s", fault));
}

/* Tries the compilers that are too new for the toolkit: the requested one, then oldest first. */
static bool find_unsupported(Planner *planner, Compilers candidates, HostCandidate *candidate) {
    const Toolkit *toolkit = planner->plan.toolkit;
    Strings flags = trial_flags(planner->job);
    *candidate = (HostCandidate){0};
    if (strings_contain(flags, ALLOW_UNSUPPORTED) || repair_is(planner, KEYWORD_OFF))
        return true;
    PUSH(flags, ALLOW_UNSUPPORTED);

    HostCandidate requested = requested_candidate(planner);
    if (!requested.compiler->defect && compiler_is_above_range(requested.compiler, toolkit)) {
        if (!try_candidate(planner, &requested, flags))
            return false;
        if (requested.trial->result == TRIAL_PASSED) {
            *candidate = requested;
            return true;
        }
    }
    Compilers above = {0};
    for (size_t i = candidates.count; i > 0 && compiler_may_be_replaced(planner); i--)
        if (compiler_is_above_range(&candidates.items[i - 1], toolkit))
            PUSH(above, candidates.items[i - 1]);
    return first_passing(planner, above, flags, candidate);
}

static bool use_unsupported(Planner *planner, HostCandidate candidate, const char *fault) {
    if (planner->job->has_cuda_source) {
        if (!plan_repair(planner, NVS_UNSUPPORTED_COMPILER, fault,
                         text_format("using %s with -allow-unsupported-compiler, which passes a "
                                     "trial compile although NVIDIA has not tested it",
                                     candidate_label(candidate)),
                         advise_compiler(planner)))
            return false;
        PUSH(planner->extras.added, ALLOW_UNSUPPORTED);
    }
    PUSH(planner->plan.trial.flags, ALLOW_UNSUPPORTED);
    return use_candidate(
        planner, candidate,
        "no supported compiler works, and this unsupported one passes the trial compile");
}

static bool keep_requested(Planner *planner, HostCandidate working, const char *fault) {
    if (working.trial && planner->is_pinned)
        return keep_failing(planner, NVS_COMPILER_FAILS, fault,
                            text_format("set host.compiler = %s, or auto", working.ccbin));
    if (working.trial)
        return keep_failing(
            planner, NVS_COMPILER_FAILS, fault,
            text_format(
                "make the compiler wrapper call %s: set OMPI_CXX or MPICH_CXX, or load a module",
                working.ccbin));
    EACH (const Trial, trial, planner->facts->trials)
        if (trial->result == TRIAL_INCONCLUSIVE)
            return keep_failing(planner, NVS_NO_COMPILER_FITS,
                                text_format("%s, and the trial compile with %s did not finish: %s",
                                            fault,
                                            trial->ccbin ? trial->ccbin : "the default compiler",
                                            trial->error_summary),
                                "fix what stopped the trial compile, such as a full disk or a low "
                                "ulimit, and build again");
    return keep_failing(planner, NVS_NO_COMPILER_FITS,
                        text_format("no installed host compiler works: %s", fault),
                        advise_compiler(planner));
}

static bool find_replacement(Planner *planner, const char *fault) {
    Compilers candidates;
    HostCandidate working;
    if (!find_candidates(planner, &candidates) ||
        !first_passing(planner, candidates, trial_flags(planner->job), &working))
        return false;
    if (working.trial && compiler_may_be_replaced(planner))
        return replace_requested(planner, working, fault);

    /* A flag that nvcc rejects fails every trial, and nvcc's own error explains that best. */
    HostCandidate requested = requested_candidate(planner);
    if (!working.trial && !requested.compiler->defect &&
        !why_msvc_unusable(planner, requested.compiler) && trial_flags(planner->job).count > 0) {
        if (!try_candidate(planner, &requested, (Strings){0}))
            return false;
        if (requested.trial->result != TRIAL_FAILED)
            return use_candidate(planner, requested_candidate(planner),
                                 "it passes the trial compile without this call's flags, and no "
                                 "compiler passes with them");
    }

    HostCandidate unsupported;
    if (!find_unsupported(planner, candidates, &unsupported))
        return false;
    if (!planner->facts->distributions)
        return plan_ask(planner, (Question){.kind = ASK_DISTRIBUTIONS});
    if (!planner->facts->toolkits)
        return plan_ask(planner, (Question){.kind = ASK_TOOLKITS});
    return unsupported.trial ? use_unsupported(planner, unsupported, fault)
                             : keep_requested(planner, working, fault);
}

bool plan_host(Planner *planner) {
    const Job *job = planner->job;
    HostCandidate requested = requested_candidate(planner);
    const Compiler *compiler = requested.compiler;
    if (planner->call->why_unreadable)
        return use_candidate(planner, requested, planner->call->why_unreadable);
    /* nvcc checks a compiler's version only when it compiles CUDA. MSVC is still checked, because a
     * link needs the libraries of the toolset that compiled the objects. */
    bool is_unchecked =
        !job->has_cuda_source && !compiler->defect && compiler->family != FAMILY_MSVC;
    if (is_unchecked && requested.ccbin)
        return use_candidate(planner, requested,
                             "it was requested, and this call compiles no CUDA");
    /* C++ that needs a new compiler can fail in unpredictable ways with an older one. */
    if (is_unchecked && job->has_other_source && job->mode < MODE_DEVICE_LINK &&
        compiler_is_above_range(compiler, planner->plan.toolkit))
        return use_candidate(planner, requested,
                             "this call compiles no CUDA, so nvcc accepts any version");

    const char *error = compiler->defect ? compiler->defect : why_msvc_unusable(planner, compiler);
    if (!error) {
        if (!try_candidate(planner, &requested, trial_flags(job)))
            return false;
        error = requested.trial->error_summary;
        if (requested.trial->result == TRIAL_PASSED)
            return use_candidate(planner, requested, "it passes the trial compile");
        if (requested.trial->result == TRIAL_INCONCLUSIVE)
            return use_candidate(planner, requested,
                                 text_format("the trial compile did not finish: %s", error));
    }
    const char *cuda = version_text(planner->plan.toolkit->version);
    return find_replacement(planner, text_format("CUDA %s cannot build with %s: %s", cuda,
                                                 candidate_label(requested), error));
}
