/* From a call's arguments to its plan. A Step does not change once it is made. */
#pragma once

#include "build/setup.h"
#include "diagnose/known_failures.h"
#include "plan/plan.h"

typedef struct {
    Call call;
    Job job;
    Settings settings;
    Retries retries;
    Machine *machine; /* the call's retries share it, and add to its facts */
    Plan plan;
    const char *launcher; /* its path, or NULL */
    Messages messages;    /* all that is known before nvcc runs */
    bool is_bad_input;    /* the arguments or settings are wrong, so there is no plan */
} Step;

const Step *step_prepare(Build build, Strings arguments, Freshness freshness);

/* The same call, planned with these retries. Its messages are those of the new plan alone. */
const Step *step_retry(const Step *failed, Retries retries);

/* What a diagnosis needs to know of a planned call. */
ToolCall nvcc_tool_call(const Job *job, const Plan *plan);

/* The status to exit with instead of running nvcc, or 0. */
int step_refusal(const Step *step);

/* The messages that this call should print: none that is silenced, and a `once` message only once a
 * day. */
Messages messages_to_print(const Step *step, Messages messages);
/* Emits those messages. */
void step_emit(const Step *step, Messages messages);
