/* nvcc builds for one target after another, unless it is given --threads. Each thread runs a step
 * that needs its own memory, so whether the call waits for memory is planned here too. */
#include "../passes.h"

/* A compiler cache would hash the flag, and build tools parse the output of a dry run or a compiler
 * test line by line. nvlink's threads have been known to race. */
static bool may_borrow_cores(const Planner *planner) {
    const Job *job = planner->job;
    return job->has_cuda_source &&
           (job->mode == MODE_COMPILE || (job->mode == MODE_LINK && !job->relocatable)) &&
           !job->dry_run && !job->is_compiler_test && !planner->call->why_unreadable &&
           !*planner->settings->values[SETTING_BUILD_LAUNCHER].text;
}

static void plan_threads(Planner *planner) {
    ResourcePlan *resources = &planner->plan.resources;
    const Value *threads = &planner->settings->values[SETTING_BUILD_THREADS];
    const Arg *written = call_last(planner->call, ROLE_THREADS);
    int targets = parallel_steps(planner->gencodes);
    if (version_compare(planner->toolkit->version, (Version){11, 2}) < 0)
        return;
    if (written) {
        resources->own_threads = text_number(written->value);
    } else if (threads->keyword == KEYWORD_NONE) {
        resources->own_threads = threads->number;
        PUSH(planner->extras.added, text_format("--threads=%d", threads->number));
        record_choice(planner->chooser, TOPIC_THREADS, threads->text, "set by build.threads",
                      threads->origin);
    } else if (targets > 1 && may_borrow_cores(planner) &&
               !plan_retry(planner, (RetryOffer){.kind = RETRY_WITHOUT_THREADS})) {
        resources->steps = targets;
        resources->borrows_cores = true;
        record_choice(planner->chooser, TOPIC_THREADS, text_format("up to %d", targets),
                      "one for each target, if cores are idle when nvcc starts", threads->origin);
    }
}

/* cicc and ptxas take the memory, and so does nvlink when it compiles LTO code. */
static bool waits_for_memory(const Planner *planner) {
    const Job *job = planner->job;
    bool is_heavy = (job->has_cuda_source && job->mode > MODE_PREPROCESS) ||
                    (job->lto && job->links_device_code);
    return is_heavy && planner->facts->is_under_exec && !job->dry_run && !job->is_compiler_test &&
           !setting_is(planner->settings, SETTING_BUILD_MEMORY, KEYWORD_OFF);
}

void plan_resources(Planner *planner) {
    int sources = 0;
    EACH (const Input, input, planner->job->inputs)
        sources += input->kind == INPUT_CUDA;
    int targets = parallel_steps(planner->gencodes);
    ResourcePlan *resources = &planner->plan.resources;
    *resources = (ResourcePlan){.steps = (targets > 1 ? targets : 1) * (sources > 1 ? sources : 1),
                                .own_threads = 1,
                                .waits_for_memory = waits_for_memory(planner)};
    resources->is_alone =
        resources->waits_for_memory && plan_retry(planner, (RetryOffer){.kind = RETRY_ALONE});
    if (resources->is_alone)
        edits_drop_role(&planner->extras, planner->call, ROLE_THREADS);
    else
        plan_threads(planner);
}
