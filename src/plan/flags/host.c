/* Gives nvcc the chosen host compiler, and offers the retries with another. */
#include "../passes.h"
#include "os/system.h"
#include "toolchain/host/msvc.h"
#include "toolchain/host/trials.h"

#define CMAKE_TEST "CMakeCUDACompilerId"

static void msvc_set_up_call(const Planner *planner, const Compiler *compiler, Edits *edits) {
    /* MSBuild sets up a toolset without vcvars, and nvcc would run vcvars on top of that. */
    bool nvcc_keeps_setup =
        !planner->facts->is_outside_vs_prompt || call_last(planner->call, ROLE_MSVC_SETUP);
    bool is_as_written = compiler == planner->facts->requested_compiler &&
                         compiler->environment.count == 0 && nvcc_keeps_setup;
    if (compiler->family != FAMILY_MSVC || is_as_written)
        return;
    edits_drop_role(edits, planner->call, ROLE_MSVC_SETUP);
    strings_extend(&edits->added, msvc_setup_flags(planner->toolkit, compiler));
    PUSH_ALL(edits->environment, compiler->environment);
}

static Edits requested_edits(const Planner *planner) {
    Edits edits = {0};
    if (planner->chooser->must_pass_ccbin) {
        edits_drop_role(&edits, planner->call, ROLE_CCBIN);
        edits.added = STRINGS("-ccbin", planner->chooser->requested_ccbin);
    }
    return edits;
}

static Edits candidate_edits(const Planner *planner, HostCandidate candidate) {
    Edits edits = requested_edits(planner);
    if (candidate.compiler != planner->facts->requested_compiler) {
        edits_drop_role(&edits, planner->call, ROLE_CCBIN);
        edits.added = STRINGS("-ccbin", candidate.ccbin);
    }
    msvc_set_up_call(planner, candidate.compiler, &edits);
    if (candidate.trial && candidate.trial->overlay && planner->job->has_cuda_source)
        edits_include_first(&edits, planner->call, candidate.trial->overlay);
    return edits;
}

/* Headers in bits/ have no original in the toolkit, so any permanent file can replace them. */
static void hide_overlay_in_dependencies(Planner *planner, const Trial *trial) {
    Renames *renames = &planner->plan.workarounds.in_dependencies;
    const char *overlay = text_for_make(trial->overlay);
    const char *original = text_for_make(planner->toolkit->include_directory);
    EACH_STRING (name, conflict_headers(trial->fixed))
        PUSH(*renames, (Rename){text_format("%s/bits/%s", overlay, name),
                                os_path_join(original, "cuda_runtime.h")});
    PUSH(*renames, (Rename){overlay, original});
}

static void offer_newer_compiler(Planner *planner, HostCandidate newer) {
    RetryOffer offer = {
        RETRY_NEWER_COMPILER, NVS_COMPILER_REPLACED,
        text_format("using %s", candidate_label(newer)),
        text_format("use -ccbin %s for the whole build, and link with that compiler", newer.ccbin)};
    if (plan_retry(planner, offer)) {
        planner->host = candidate_edits(planner, newer);
        planner->chooser->toolchain.dialect = planner->job->dialect;
    }
}

static void offer_cxx_driver(Planner *planner, HostCandidate candidate) {
    const char *driver = candidate.ccbin ? cxx_driver_name(candidate.ccbin) : NULL;
    if (text_equal(driver, candidate.ccbin) || !compiler_may_be_replaced(planner->chooser))
        return;
    Compiler same = *candidate.compiler;
    RetryOffer offer = {RETRY_CXX_DRIVER, NVS_COMPILER_REPLACED,
                        text_format("linking with %s, because %s does not link the C++ library",
                                    driver, candidate.ccbin),
                        text_format("use -ccbin %s", text_quote(driver))};
    if (plan_retry(planner, offer))
        planner->host = candidate_edits(planner, (HostCandidate){driver, &same, candidate.trial});
}

/* A call that compiles CUDA cannot retry with the requested compiler, which built the other objects
 * of the link. It can still link against that compiler's C++ library. */
static void offer_requested_library(Planner *planner, HostCandidate candidate) {
    const Compiler *requested = planner->facts->requested_compiler;
    if (planner->job->has_cuda_source && requested->library_directory &&
        candidate.compiler->library < requested->library &&
        plan_retry(planner, (RetryOffer){.kind = RETRY_REQUESTED_LIBRARY}))
        PUSH(planner->host.added, text_format("-L%s", requested->library_directory));
}

/* CMake takes its CUDA linker from the last link that its identification test prints, and adds that
 * compiler's library directory to every C++ link too. An older compiler's C++ library would then
 * hide the project's own. So the test ends with one more link, by the requested compiler. */
static void relink_cmake_test(Planner *planner, HostCandidate candidate) {
    const Job *job = planner->job;
    const Compiler *requested = planner->facts->requested_compiler;
    const Arg *kept = call_last(planner->call, ROLE_KEEP_DIRECTORY);
    if (job->mode != MODE_LINK || job->inputs.count != 1 || !kept || requested->defect ||
        candidate.compiler->library >= requested->library)
        return;
    const Arg *source = job->inputs.items[0].arg;
    if (!text_equal(os_path_name(source->value), CMAKE_TEST ".cu"))
        return;

    Edits edits = requested_edits(planner);
    edits_replace(&edits, source, STRINGS(os_path_join(kept->value, CMAKE_TEST ".o")));
    edits_drop_role(&edits, planner->call, ROLE_OUTPUT);
    strings_extend(&edits.added, STRINGS("-o", os_path_join(kept->value, "relinked")));
    planner->extra_link = NEW(Edits);
    *planner->extra_link = edits;
}

void plan_host_compiler(Planner *planner) {
    const Chooser *chooser = planner->chooser;
    const Job *job = planner->job;
    HostCandidate candidate = chooser->host;
    planner->host = candidate_edits(planner, candidate);
    strings_extend(&planner->extras.added, chooser->host_flags);
    if (may_repair_source(planner) && job->has_cuda_source &&
        compiler_may_be_replaced(planner->chooser))
        (void)plan_retry_values(planner, (RetryOffer){.kind = RETRY_OTHER_COMPILER});
    if (chooser->may_build_as_requested &&
        plan_retry(planner, (RetryOffer){.kind = RETRY_REQUESTED_COMPILER})) {
        planner->host = requested_edits(planner);
        return;
    }
    if (candidate.trial && candidate.trial->overlay && job->has_cuda_source)
        hide_overlay_in_dependencies(planner, candidate.trial);
    relink_cmake_test(planner, candidate);
    if (job->mode >= MODE_LINK && !job->is_compiler_test &&
        repair_is(planner->chooser, KEYWORD_ON)) {
        offer_cxx_driver(planner, candidate);
        offer_requested_library(planner, candidate);
    }
    if (chooser->newer_host.trial)
        offer_newer_compiler(planner, chooser->newer_host);
}
