/* The working state that the passes of planning share. It is private to src/plan. */
#pragma once

#include "plan/plan.h"
#include "toolchain/chooser.h"

typedef struct {
    const Call *call;
    const Job *job;
    Retries retries;
    Chooser *chooser; /* it has chosen the toolchain, and takes the plan's decisions too */

    /* These are the chooser's. */
    const Settings *settings;
    const Facts *facts;
    const Toolchain *toolchain;
    const Toolkit *toolkit;

    Plan plan;
    Gencodes gencodes;         /* what the call will build, where that is known */
    bool keeps_listed_targets; /* `gencodes` is the whole of the build's own list, after repair */
    Edits host, targets, extras;
    Edits *extra_link; /* replaces `host` in the plan's extra link */
} Planner;

/* Returns true if the call is being retried in this way. Otherwise the plan offers the retry. */
bool plan_retry(Planner *planner, RetryOffer offer);

/* Offers a retry that can be taken several times, and returns the values that it was taken with. */
Strings plan_retry_values(Planner *planner, RetryOffer offer);

/* Whether to offer the retries that make a failed source build. A build system's test of the
 * compiler must get the true answer. */
bool may_repair_source(const Planner *planner);
