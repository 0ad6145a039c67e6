/* The arithmetic of sharing memory between compiles. It does no I/O, and every amount is in MiB. */
#pragma once

#include "build/ledger.h"

typedef struct {
    Claims claims;       /* of the running compiles, with their usage */
    const char *build;   /* the one that asks */
    int available;       /* what the system reports, or 0 if it does not */
    int cap;             /* on that build's compiles together, or 0 */
    int cores, runnable; /* as os_cores and os_runnable_threads report them */
    int others_waiting;  /* the build's other compiles that have yet to start */
} Budget;

/* What is kept free, so that there is time to stop a compile before the system has to. */
int budget_reserve(const Budget *budget);

/* What is left for new threads once every running compile has reached its expected peak. */
int64_t budget_spare(const Budget *budget);

/* What one thread of an unknown compile is expected to need. `recent` is the highest peak among the
 * build's latest compiles, or 0 if none has finished. */
int budget_estimate(const Budget *budget, int recent);

/* Whether the system has about as many runnable threads as we have cores. */
bool budget_has_busy_cores(const Budget *budget);

/* Whether the build's own compiles keep them busy, so that holding another back costs no time. */
bool budget_fills_cores(const Budget *budget);

/* Whether the compile may start now. A build that has none running may always start one. */
bool budget_admits(const Budget *budget, const Claim *wanted);

/* The compile of the build that must give way because memory is running out, or NULL. */
const Claim *budget_claim_to_stop(const Budget *budget);
