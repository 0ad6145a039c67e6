#include "steps/nvcc/smoke_test.h"

#include "proof/smoke.h"

bool smoke_test_applies(const Step *step) {
    const Job *job = &step->job;
    /* Nobody sees the warnings of a compiler test, so a configure step need not wait for them. */
    bool is_heard =
        !job->is_compiler_test || setting_is(&step->settings, SETTING_SMOKE_MODE, KEYWORD_REQUIRE);
    return !step_refusal(step) && job->has_cuda_source && job->mode > MODE_PREPROCESS &&
           !job->dry_run && is_heard;
}

static void run_into_cache(const void *step) {
    (void)smoke_test_run(step);
}

OsTask *smoke_test_start(const Step *step) {
    /* A required test must end before nvcc starts, and a --run program gets the GPU to itself. */
    bool may_overlap = smoke_test_applies(step) && step->machine->cache.directory &&
                       step->job.mode != MODE_RUN &&
                       !setting_is(&step->settings, SETTING_SMOKE_MODE, KEYWORD_REQUIRE);
    return may_overlap && smoke_is_due(step->machine, &step->plan.toolchain)
               ? os_task_start(run_into_cache, step)
               : NULL;
}

Messages smoke_test_run(const Step *step) {
    if (!smoke_test_applies(step))
        return (Messages){0};
    return smoke_messages(&step->settings, &step->plan.toolchain,
                          smoke_prove(step->machine, &step->plan.toolchain));
}
