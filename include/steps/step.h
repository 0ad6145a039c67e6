/* From a call's arguments to its plan. A Step does not change once it is made. */
#pragma once

#include "machine/machine.h"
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

/* When to find the facts again and ignore the cache. A wrapper script for nvcc or g++ can change
 * what it runs without any file changing, so no error is reported from cached facts alone. */
typedef enum {
    FRESH_FOR_REFUSAL, /* before a refusal; if nvcc runs and fails, the retries check the facts */
    FRESH_FOR_ADVICE,  /* also if the plan expects nvcc to fail */
    FRESH_ALWAYS,
} Freshness;

const Step *step_prepare(Build build, Strings arguments, Freshness freshness);

/* These two are never run. Their toolkit follows the PyTorch of `python`, which may be NULL. The
 * first is `nvcc --version`, which chooses only the toolkit, and so needs no trial compile. The
 * second is a plain compile of one CUDA source, which makes every choice. */
const Step *step_query(Build build, const Python *python, Strings setting_flags,
                       Freshness freshness);
const Step *step_ordinary(Build build, const Python *python, Strings setting_flags,
                          Freshness freshness);

/* The same call, planned with these retries. Its messages are those of the new plan alone. */
const Step *step_retry(const Step *failed, Retries retries);

/* The status to exit with instead of running nvcc, or 0. */
int step_refusal(const Step *step);

/* The messages that this call should print: none that is silenced, and a `once` message only once a
 * day. */
Messages messages_to_print(const Step *step, Messages messages);
/* Emits those messages. */
void step_emit(const Step *step, Messages messages);
