/* The arithmetic of sharing memory between compiles. It does no I/O, and every amount is in MiB.
 *
 * Compiles start as the build asks, for as long as memory is free. Only once one has had to give
 * way is each expected to need as much as the others have. */
#pragma once

#include "build/ledger.h"

typedef struct {
    Claims claims;     /* of the running compiles, with their usage */
    const char *build; /* the one that asks */
    int available;     /* what the system reports, or 0 if it does not */
    int cap;           /* on that build's compiles together, or 0 */
    int cores;
    int estimate; /* what each thread of that build is expected to need */
} Budget;

/* What is kept free, so that there is time to stop a compile before the system has to. */
int budget_reserve(const Budget *budget);

/* The most that one thread of the build's running compiles has held. */
int budget_highest_peak(const Budget *budget);

/* What is left for new threads once every running compile has what it is expected to need. */
int64_t budget_spare(const Budget *budget);

/* Whether the compile may start now. A build that has none running may always start one. */
bool budget_admits(const Budget *budget, const Claim *wanted);

/* How much must be freed for the reserve and the cap to hold. */
int64_t budget_shortfall(const Budget *budget);

/* Whether the compile in this slot must give way to make up for that. */
bool budget_stops(const Budget *budget, int slot);
