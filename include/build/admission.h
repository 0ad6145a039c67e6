/* When a compile may start, and how many threads it may run. Under exec it waits until there is
 * memory for it. Anywhere, it may borrow idle cores. Both go by one ledger. */
#pragma once

#include "build/ledger.h"
#include "os/process.h"

typedef struct {
    int own_threads;  /* that it may run however busy the machine is */
    int most_threads; /* with borrowed ones */

    bool waits_for_memory; /* and can be run again; the other members need this */
    bool is_alone;
    int cap;      /* build.memory in MiB, or 0 */
    int at_least; /* MiB for each thread that a stopped run has shown the need for */
} Demand;

typedef struct {
    Demand demand;
    Cache cache;
    Claim claim;
    OsLock *slot; /* NULL if the compile is not in the ledger */
    int reserve;
    int waited_ms;
    bool has_borrowed;
    const char *jobserver;
} Admission;

Admission admission_wait(const Cache *cache, Demand demand);

/* Borrows cores or gives them back, and returns how many threads the compile may now run. That is
 * fewer than are running if memory is running out. */
int admission_threads(Admission *admission, int wanted, int running);

/* For Command's `must_stop`. True if memory is running out, and this compile must give way. */
bool admission_must_stop(const void *admission);

/* Gives the share back, and learns from the outcome. */
void admission_end(const Admission *admission, Outcome outcome);

/* How many compiles of the exec that has this directory are waiting to start. */
int admission_waiting(const char *build);
