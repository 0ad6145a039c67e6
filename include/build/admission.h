/* When a compile may start, and with how many threads. Under exec it waits until there is memory
 * for it. Anywhere, it may borrow idle cores for nvcc's --threads. Both go by one ledger. */
#pragma once

#include "build/ledger.h"
#include "os/process.h"

typedef struct {
    int own_threads;    /* that nvcc uses as the call stands */
    int useful_threads; /* the most that are worth using, if cores can be borrowed */

    bool waits_for_memory; /* and can be run again; the other members need this */
    bool is_alone;
    bool may_be_cache_hit; /* so its peak may not be that of a compile */
    int cap;               /* build.memory in MiB, or 0 */
    int at_least;          /* MiB for each thread that a stopped run has shown the need for */
    Strings name;          /* tells this compile from others, also in a later build */
} Demand;

typedef struct {
    Demand demand;
    Cache cache;
    Claim claim;
    OsLock *slot; /* NULL if the compile is not in the ledger */
    int remembered, reserve;
    int borrowed_threads;
    int64_t arrived_ms;
    bool are_cores_busy; /* when it last tried to start */
    int waited_ms;       /* at the head of the queue, while cores were idle */
    const char *jobserver;
    Buffer tokens;
} Admission;

Admission admission_wait(const Cache *cache, Demand demand);

/* For Command's `must_stop`. True if memory is running out, and this is the compile to give way. */
bool admission_must_stop(const void *admission);

/* Gives the share back, and learns from the outcome. */
void admission_end(const Admission *admission, Outcome outcome);

/* How many compiles of the exec that has this directory are waiting to start. */
int admission_waiting(const char *build);
