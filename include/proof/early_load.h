/* The driver takes about half a second to start, so the child of a load test can be started while
 * nvcc still runs, which saves a fifth of a small program's build. That child reports only a pass.
 * Any other result is found again the usual way. */
#pragma once

#include "machine/machine.h"

/* At most one of this user's calls holds a GPU context in this way, and only for a few seconds. */
void early_load_start(Machine *machine, int ordinal);

typedef enum {
    EARLY_LOAD_PASSED,
    EARLY_LOAD_TIMED_OUT,
    EARLY_LOAD_NO_RESULT,
} EarlyLoadResult;

/* Gives the request to the waiting child, if there is one for this GPU. It takes only one. */
EarlyLoadResult early_load_finish(Machine *machine, int ordinal, Buffer request);
