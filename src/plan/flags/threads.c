/* nvcc runs its subcommands one after another, and we may run them side by side. Each needs its own
 * memory, so whether the call waits for memory is planned here too. */
#include "../passes.h"

/* Returns the first option under which the dry run may not tell all that nvcc does, or NULL. */
static const Arg *option_beyond_dry_run(const Call *call) {
    EACH (const Arg, arg, call->args)
        if (arg->role == ROLE_BEYOND_DRY_RUN || arg->role == ROLE_KEEP_DIRECTORY ||
            arg->role == ROLE_TIME_FILE || arg->role == ROLE_UNKNOWN)
            return arg;
    return NULL;
}

/* We write the dependency file in nvcc's place, and know its rules only for this case. */
static bool has_simple_dependencies(const Planner *planner) {
    const Job *job = planner->job;
    Strings kinds = {0};
    EACH (const Arg, arg, planner->call->args)
        if (arg->role == ROLE_DEPENDENCIES_WITH_COMPILE)
            strings_add_new(&kinds, arg->option->long_name);
    return kinds.count == 0 ||
           (kinds.count == 1 && job->mode == MODE_COMPILE && job->inputs.count == 1 &&
            !call_last(planner->call, ROLE_OUTPUT_DIRECTORY));
}

static const char *why_nvcc_runs(const Planner *planner) {
    const Job *job = planner->job;
    const Arg *option = option_beyond_dry_run(planner->call);
    if (!planner->call->traits->can_watch_children)
        return "subcommands are overlapped only on Linux";
    if (*planner->settings->values[SETTING_BUILD_LAUNCHER].text)
        return "build.launcher runs nvcc";
    if (option)
        return text_format("the call has %s", option->first->text);
    if (job->is_compiler_test || job->dry_run || job->reads_stdin ||
        planner->call->why_unreadable || !planner->toolchain->host ||
        (job->mode != MODE_COMPILE && job->mode != MODE_LINK) ||
        call_last(planner->call, ROLE_FATBIN) || call_last(planner->call, ROLE_CUDA) ||
        (job->lto && job->links_device_code))
        return "it is not an ordinary compile";
    if (planner->toolchain->host->family != FAMILY_GCC &&
        planner->toolchain->host->family != FAMILY_CLANG)
        return "the host compiler is neither GCC nor clang";
    if (!has_simple_dependencies(planner))
        return "it has -MD with a link, -odir or several sources";
    return version_compare(planner->toolkit->version, (Version){11, 2}) < 0
               ? "subcommands are overlapped only from CUDA 11.2"
               : NULL;
}

static void plan_threads(Planner *planner) {
    ResourcePlan *resources = &planner->plan.resources;
    const Value *setting = &planner->settings->values[SETTING_BUILD_THREADS];
    const Arg *written = call_last(planner->call, ROLE_THREADS);
    bool is_set = setting->keyword == KEYWORD_NONE;
    bool has_threads = version_compare(planner->toolkit->version, (Version){11, 2}) >= 0;
    if (written || (is_set && has_threads))
        resources->nvcc_threads = written ? text_number(written->value) : setting->number;
    if (!written && resources->nvcc_threads != 1)
        PUSH(planner->extras.added, text_format("--threads=%d", setting->number));
    if (!planner->job->has_cuda_source)
        return;

    const char *why_not = is_set && setting->number == 1            ? "build.threads is 1"
                          : written && resources->nvcc_threads == 1 ? "the call asks for one thread"
                                                                    : why_nvcc_runs(planner);
    resources->overlaps =
        !why_not && !plan_retry(planner, (RetryOffer){.kind = RETRY_WITHOUT_THREADS});

    /* nvcc's own threads have no more to do at once than a run of cicc or ptxas for each target. */
    int sources = 0;
    EACH (const Input, input, planner->job->inputs)
        sources += input->kind == INPUT_CUDA;
    int targets = parallel_steps(planner->gencodes);
    int most = (targets > 1 ? targets : 1) * (sources > 1 ? sources : 1);
    int threads = resources->nvcc_threads;
    bool is_taken_whole = resources->overlaps && !written;
    resources->own_threads = threads > 0 && (threads < most || is_taken_whole) ? threads : most;
    record_choice(planner->chooser, TOPIC_THREADS, why_not ? PLAIN_NVCC : "overlapped subcommands",
                  why_not        ? why_not
                  : threads == 1 ? "as many run at once as there are idle cores"
                  : threads == 0 ? "as many run at once as there are cores"
                                 : text_format("up to %d run at once", threads),
                  setting->origin);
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
    ResourcePlan *resources = &planner->plan.resources;
    *resources = (ResourcePlan){1, 1, .waits_for_memory = waits_for_memory(planner)};
    resources->is_alone =
        resources->waits_for_memory && plan_retry(planner, (RetryOffer){.kind = RETRY_ALONE});
    if (resources->is_alone)
        edits_drop_role(&planner->extras, planner->call, ROLE_THREADS);
    else
        plan_threads(planner);
}
