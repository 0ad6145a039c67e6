/* The working state that the passes of planning share. It is private to src/plan. */
#pragma once

#include "plan/plan.h"
#include "plan/targets/spec.h"

typedef struct {
    const Call *call;
    const Job *job;
    const Settings *settings;
    const Facts *facts;
    Retries retries;
    Plan plan;

    TargetSpec spec;
    ArchSupports supports;     /* one for each target that the toolkit can build for */
    Gencodes gencodes;         /* what the call will build, where that is known */
    bool keeps_listed_targets; /* `gencodes` is the whole of the build's own list, after repair */
    bool is_cross;

    const char *requested_ccbin; /* named by the build or the settings, or NULL */
    const char *requested_origin;
    bool is_pinned;
    const char *processor; /* the processor that the host compiler builds for */

    Edits host, targets, extras;
    Edits requested_host; /* replaces `host` when the requested compiler is used */
    Edits *extra_link;    /* replaces `host` in the plan's extra link */
} Planner;

/* These two return false, which stops the plan. */
bool plan_ask(Planner *planner, Question question);
bool plan_refuse(Planner *planner, MessageCode code, const char *text, const char *fix);

/* Records a decision for `explain`, and returns true. */
bool plan_choose(Planner *planner, Topic topic, const char *value, const char *reason,
                 const char *origin);

bool repair_is(const Planner *planner, Keyword mode);

/* Proposes to override what the build asked for, which cannot work because of `fault`. If
 * build.repair is on, this warns and returns true. If it is off, this returns false. If it is
 * strict, this adds an error to the plan and returns false. */
bool plan_repair(Planner *planner, MessageCode code, const char *fault, const char *repair,
                 const char *fix);

/* Warns about a problem that cannot be repaired, unless build.repair is off. */
void plan_warn(Planner *planner, MessageCode code, const char *text, const char *fix);

/* Returns true if the call is being retried in this way. Otherwise the plan offers the retry. */
bool plan_retry(Planner *planner, RetryOffer offer);

/* Offers a retry that can be taken several times, and returns the values that it was taken with. */
Strings plan_retry_values(Planner *planner, RetryOffer offer);

/* Whether to offer the retries that make a failed source build. A build system's test of the
 * compiler must get the true answer. */
bool may_repair_source(const Planner *planner);

/* Fills in `spec`, or returns false after asking for the driver. */
bool plan_target_spec(Planner *planner, bool may_detect, TargetSpec *spec);
