#include "plan/plan.h"

#include "passes.h"

bool plan_ask(Planner *planner, Question question) {
    question.toolkit = planner->plan.toolkit;
    planner->plan.question = question;
    return false;
}

bool plan_refuse(Planner *planner, MessageCode code, const char *text, const char *fix) {
    PUSH(planner->plan.messages, message_error(code, text, fix));
    return false;
}

bool plan_choose(Planner *planner, Topic topic, const char *value, const char *reason,
                 const char *origin) {
    PUSH(planner->plan.choices, (Choice){topic, value, reason, origin});
    return true;
}

bool repair_is(const Planner *planner, Keyword mode) {
    return setting_is(planner->settings, SETTING_BUILD_REPAIR, mode);
}

Choice plan_choice(const Plan *plan, Topic topic) {
    EACH (const Choice, choice, plan->choices)
        if (choice->topic == topic)
            return *choice;
    return (Choice){.topic = topic};
}

void plan_warn(Planner *planner, MessageCode code, const char *text, const char *fix) {
    if (!repair_is(planner, KEYWORD_OFF))
        PUSH(
            planner->plan.messages,
            message_warning(code, text,
                            text_format("%s; build.silence = NVS%03d hides this", fix, (int)code)));
}

bool plan_repair(Planner *planner, MessageCode code, const char *fault, const char *repair,
                 const char *fix) {
    if (repair_is(planner, KEYWORD_OFF))
        return false;
    if (repair_is(planner, KEYWORD_STRICT))
        return plan_refuse(planner, code, fault,
                           text_format("%s; or set build.repair = on to allow %s", fix, repair));
    PUSH(planner->plan.messages,
         message_warning(code, text_format("%s; %s", fault, repair),
                         text_format("%s; build.repair = off disables this repair", fix)));
    return true;
}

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
    return !repair_is(planner, KEYWORD_OFF) && !planner->job->is_compiler_test &&
           !planner->call->why_unreadable;
}

bool plan_target_spec(Planner *planner, bool may_detect, TargetSpec *spec) {
    bool detects = may_detect && target_spec_needs_driver(planner->settings);
    if (detects && !planner->facts->driver)
        return plan_ask(planner, (Question){.kind = ASK_DRIVER});
    *spec = target_spec_of(planner->settings, detects ? planner->facts->driver : NULL);
    return true;
}

/* Returns true if every pass that the call needs has finished. */
static bool run_passes(Planner *planner) {
    if (!plan_toolkit(planner) || !plan_toolkit_consistency(planner))
        return false;
    if (planner->job->mode == MODE_QUERY || !version_known(planner->plan.toolkit->version))
        return true;
    /* A call with no usable input is meant to fail, and CMake reads nvcc's paths from it. */
    if (!planner->job->has_input)
        return plan_requested_compiler(planner) && plan_host(planner);
    return plan_requested_compiler(planner) && plan_coverage(planner) && plan_smoke(planner) &&
           plan_host(planner) && plan_targets(planner) && plan_specific_targets(planner) &&
           plan_older_arch(planner) && plan_narrowing(planner) && plan_thrust_names(planner) &&
           plan_forwarding(planner) && plan_libraries(planner) && plan_old_source(planner) &&
           plan_code_page(planner) && plan_path_workarounds(planner) &&
           plan_gpu_detection(planner) && plan_host_only_call(planner);
}

static Edits with_host(const Planner *planner, Edits host) {
    return edits_merge(edits_merge(host, planner->targets), planner->extras);
}

Plan plan_call(const Call *call, const Job *job, const Settings *settings, const Facts *facts,
               Retries retries) {
    Planner planner = {
        .call = call, .job = job, .settings = settings, .facts = facts, .retries = retries};
    planner.plan.smoke.skipped = "nvcc does not report its version";
    if (!run_passes(&planner) || messages_have_error(planner.plan.messages))
        return planner.plan;
    planner.plan.is_cross = planner.is_cross;
    planner.plan.gencodes = planner.gencodes;
    planner.plan.gpu_gencodes = gencodes_for(planner.supports);
    if (job->mode != MODE_QUERY)
        plan_resources(&planner);
    plan_launcher(&planner);
    plan_dependency_files(&planner);
    (void)plan_retry(&planner, (RetryOffer){.kind = RETRY_FRESH_FACTS});
    planner.plan.edits = with_host(&planner, planner.host);
    if (planner.extra_link) {
        *planner.extra_link = with_host(&planner, *planner.extra_link);
        planner.plan.extra_link = planner.extra_link;
    }
    return planner.plan;
}
