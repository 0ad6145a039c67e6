/* How each retry is named in conf/failures.ini, and when it may be taken. */
#pragma once

#include "plan/retries.h"

typedef struct {
    const char *name;
    bool hides_errors; /* it compiles different code, so it is taken only if it fixes every error */
    /* It gives the source exactly what that meant. Several such retries can follow one attempt, and
     * the warning is the same for every file, so that exec's summary has it once. */
    bool is_exact;
} RetryTraits;

extern const RetryTraits retry_kinds[RETRY_COUNT];
