/* Gives a link the right C++ library. */
#include "../passes.h"
#include "os/system.h"

#define CMAKE_TEST "CMakeCUDACompilerId"

static void offer_cxx_driver(Planner *planner, HostCandidate candidate) {
    const char *driver = candidate.ccbin ? cxx_driver_name(candidate.ccbin) : NULL;
    if (text_equal(driver, candidate.ccbin) || !compiler_may_be_replaced(planner))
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

    Edits edits = edits_merge(planner->requested_host, (Edits){0});
    edits_replace(&edits, source, STRINGS(os_path_join(kept->value, CMAKE_TEST ".o")));
    edits_drop_role(&edits, planner->call, ROLE_OUTPUT);
    strings_extend(&edits.added, STRINGS("-o", os_path_join(kept->value, "relinked")));
    planner->extra_link = NEW(Edits);
    *planner->extra_link = edits;
}

void plan_host_link(Planner *planner, HostCandidate candidate) {
    relink_cmake_test(planner, candidate);
    if (planner->job->mode < MODE_LINK || planner->job->is_compiler_test ||
        !repair_is(planner, KEYWORD_ON))
        return;
    offer_cxx_driver(planner, candidate);
    offer_requested_library(planner, candidate);
}
