/* Runs a call until it succeeds, or fails for a cause that no retry removes.
 *
 * The last attempt is the one that counts: its output, its status and its files are the call's. */
#pragma once

#include "diagnose/known_failures.h"

typedef enum {
    REPLAN_CHANGED,
    REPLAN_SAME_COMMAND, /* so running it again would only fail again */
    REPLAN_REFUSED,
} Replan;

/* The loop reaches the tool and its plan only through these, so that a test can replace both. */
typedef struct {
    void *context;
    /* Discards the previous attempt's files, and runs the latest plan. */
    Attempt (*run)(void *context);
    /* Plans again. It updates the attempt's call, and adds that plan's new messages. */
    Replan (*replan)(void *context, Retries retries, Attempt *attempt, Messages *messages);
    /* Examines a run that has succeeded. Its cause, if any, has a retry or else an error. May be
     * NULL. */
    Cause (*review)(void *context, const Attempt *attempt, Retries taken);
    bool is_strict;
    Retries taken; /* those that the first plan has already */
} RetrySteps;

typedef struct {
    Attempt attempt;
    Messages before, after; /* our messages, to print before and after the tool's output */
    bool is_refused;        /* the tool succeeded, but the caller must remove what it wrote */
} RetryResult;

RetryResult run_with_retries(RetrySteps steps);

/* Whether the tool reported a failure or was killed for memory, and no signal has interrupted us.
 */
bool ended_in_error(Outcome outcome);

void log_new_retries(const Settings *settings, const Retries *before, const Retries *now);
