#include "plan/plan.h"

#include "passes.h"

bool plan_retry(Planner *planner, RetryOffer offer) {
    if (!planner->retries.is_taken[offer.kind])
        PUSH(planner->plan.retries, offer);
    return planner->retries.is_taken[offer.kind];
}

Strings plan_retry_values(Planner *planner, RetryOffer offer) {
    PUSH(planner->plan.retries, offer);
    return planner->retries.values[offer.kind];
}

Retries retries_with(Retries retries, RetryKind kind, Strings values) {
    Strings all = {0};
    strings_extend(&all, retries.values[kind]);
    strings_extend(&all, values);
    retries.values[kind] = all;
    retries.is_taken[kind] = true;
    return retries;
}

bool may_repair_source(const Planner *planner) {
    return !repair_is(planner->chooser, KEYWORD_OFF) && !planner->job->is_compiler_test &&
           !planner->call->why_unreadable;
}

/* Returns true if every pass that the call needs has finished. */
static bool run_passes(Planner *planner) {
    if (!planner->toolchain->host)
        return true;
    plan_host_compiler(planner);
    return !planner->job->has_input ||
           (plan_targets(planner) && plan_specific_targets(planner) && plan_older_arch(planner) &&
            plan_narrowing(planner) && plan_thrust_names(planner) && plan_forwarding(planner) &&
            plan_libraries(planner) && plan_old_source(planner) && plan_code_page(planner) &&
            plan_path_workarounds(planner) && plan_gpu_detection(planner) &&
            plan_host_only_call(planner));
}

static Edits with_host(const Planner *planner, Edits host) {
    return edits_merge(edits_merge(host, planner->targets), planner->extras);
}

static void plan_edits(Planner *planner) {
    if (!run_passes(planner) || has_refused(planner->chooser))
        return;
    planner->plan.gencodes = planner->gencodes;
    if (planner->job->mode != MODE_QUERY)
        plan_resources(planner);
    plan_launcher(planner);
    plan_dependency_files(planner);
    (void)plan_retry(planner, (RetryOffer){.kind = RETRY_FRESH_FACTS});
    planner->plan.edits = with_host(planner, planner->host);
    if (planner->extra_link) {
        *planner->extra_link = with_host(planner, *planner->extra_link);
        planner->plan.extra_link = planner->extra_link;
    }
}

Plan plan_call(const Call *call, const Job *job, const Settings *settings, const Facts *facts,
               Retries retries) {
    Chooser chooser = {request_of_call(call, job), settings, .facts = facts};
    chooser.request.failed_compilers = retries.values[RETRY_OTHER_COMPILER];
    chooser.request.keeps_requested_compiler = retries.is_taken[RETRY_REQUESTED_COMPILER];
    bool is_chosen = choose_toolchain(&chooser);
    Planner planner = {call,
                       job,
                       retries,
                       &chooser,
                       settings,
                       facts,
                       &chooser.toolchain,
                       .toolkit = chooser.toolchain.toolkit};
    if (is_chosen)
        plan_edits(&planner);
    planner.plan.decisions = chooser.decisions;
    planner.plan.toolchain = chooser.toolchain;
    return planner.plan;
}
