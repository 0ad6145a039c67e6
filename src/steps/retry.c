#include "steps/retry.h"

#include "build/events.h"
#include "diagnose/retry_kinds.h"
#include "machine/probe.h"

enum {
    ATTEMPT_BUDGET = 8,
    KILL_SIGNAL = 9,
};

bool ended_in_error(Outcome outcome) {
    bool has_failed =
        outcome.end == END_EXITED
            ? outcome.code != 0
            : outcome.end == END_SIGNALLED && outcome.code == KILL_SIGNAL && outcome.memory_ran_out;
    return has_failed && !os_interrupted();
}

/* nvcc stops at the first source that fails, so each further source may cost one more attempt. */
static size_t budget_for(const ToolCall *call) {
    size_t sources = 0;
    EACH (const InputFile, input, call->inputs)
        sources += input->kind == INPUT_CUDA || input->kind == INPUT_HOST_SOURCE;
    return ATTEMPT_BUDGET + (sources > 1 ? sources - 1 : 0);
}

static const char *fix_of(const Cause *cause) {
    Strings fixes = STRINGS(cause->message.fix);
    strings_extend(&fixes, STRINGS(cause->retry->fix));
    return strings_join(fixes, "; or ");
}

static bool is_exact(const Cause *cause) {
    return cause->retry && retry_kinds[cause->retry->kind].is_exact;
}

static Message retry_warning(const Cause *cause, Outcome failed) {
    if (is_exact(cause))
        return message_warning(cause->retry->code,
                               text_format("%s; %s", cause->message.text, cause->retry->action),
                               fix_with(fix_of(cause), "build.repair = off disables this repair"));
    return message_warning(
        cause->retry->code,
        text_format("%s%s; %s", cause->message.text,
                    outcome_ok(failed) ? "" : text_format(" (%s)", summarize_error(failed)),
                    cause->retry->action),
        fix_of(cause));
}

static Message strict_refusal(const Cause *cause) {
    return message_error(cause->retry->code, cause->message.text,
                         fix_with(fix_of(cause), text_format("or set build.repair = on to allow %s",
                                                             cause->retry->action)));
}

/* A retry that is taken again, for one more file, replaces its earlier warning. */
static void add_warning(Messages *messages, Message warning) {
    EACH (Message, earlier, *messages)
        if (earlier->code == warning.code && warning.code == NVS_CUDA_IN_HOST_FILE) {
            *earlier = warning;
            return;
        }
    PUSH(*messages, warning);
}

/* A tool only warns about some faults that break the program. Every known cause is a toolkit's. */
static bool needs_diagnosis(const Attempt *attempt) {
    return attempt->call.toolchain && (ended_in_error(attempt->outcome) ||
                                       (outcome_ok(attempt->outcome) && *attempt->diagnostics));
}

/* Plans the cause's retry, and records its warning. */
static Replan take_retry(RetrySteps steps, const Cause *cause, RetryResult *result) {
    Attempt *attempt = &result->attempt;
    if (cause->retry->code && steps.is_strict) {
        PUSH(result->after, strict_refusal(cause));
        return REPLAN_REFUSED;
    }
    Messages messages = {0};
    Replan replan = steps.replan(steps.context, cause->retries, attempt, &messages);
    if (replan == REPLAN_REFUSED)
        result->after = messages;
    if (replan != REPLAN_CHANGED)
        return replan;
    if (cause->retry->code && !attempt->call.is_compiler_test)
        add_warning(&result->before, retry_warning(cause, attempt->outcome));
    messages_extend(&result->before, messages);
    return replan;
}

RetryResult run_with_retries(RetrySteps steps) {
    RetryResult result = {.attempt = steps.run(steps.context)};
    Attempt *attempt = &result.attempt;
    Retries taken = steps.taken;
    for (size_t runs = 1; !os_interrupted();) {
        attempt->can_repeat &= runs < budget_for(&attempt->call);
        Cause cause = needs_diagnosis(attempt) ? find_cause(attempt, taken) : (Cause){0};
        if (!cause.retry && outcome_ok(attempt->outcome) && steps.review) {
            Cause fault = steps.review(steps.context, attempt, taken);
            cause = fault.name ? fault : cause;
        }
        if (!cause.retry) {
            if (cause.name)
                PUSH(result.after, cause.message);
            else if (ended_in_error(attempt->outcome))
                result.after = attempt->call.if_failed;
            break;
        }
        taken = cause.retries;
        Replan replan = take_retry(steps, &cause, &result);
        if (replan == REPLAN_SAME_COMMAND)
            continue;
        /* One attempt may show several faults, and the next should have none of them. */
        while (replan != REPLAN_REFUSED && is_exact(&cause) && needs_diagnosis(attempt)) {
            cause = find_cause(attempt, taken);
            if (is_exact(&cause)) {
                taken = cause.retries;
                replan = take_retry(steps, &cause, &result);
            }
        }
        if (replan == REPLAN_REFUSED)
            break;
        *attempt = steps.run(steps.context);
        runs++;
    }
    EACH (Message, message, result.after)
        message->is_about_test = attempt->call.is_compiler_test;
    result.is_refused = outcome_ok(attempt->outcome) && messages_have_error(result.after);
    if (result.is_refused) {
        attempt->outcome.code = EXIT_REFUSED;
        result.before = (Messages){0};
    }
    /* The retries did not help, so do not advise the user to make the same change by hand. */
    EACH (Message, message, result.before)
        if (!outcome_ok(attempt->outcome))
            message->fix =
                "the build still failed after this change, so correct the errors that follow";
    return result;
}

void log_new_retries(const Settings *settings, const Retries *before, const Retries *now) {
    for (RetryKind kind = 0; kind < RETRY_COUNT; kind++)
        if (now->is_taken[kind] > before->is_taken[kind] ||
            now->values[kind].count > before->values[kind].count)
            event_retry(settings, retry_kinds[kind].name, now->values[kind]);
}
