/* The review of a run that has succeeded: did a choice or a repair of ours change the program?
 *
 * Each check first looks for a sign that costs nothing to see, and runs nvcc again only after one.
 */
#pragma once

#include "diagnose/known_failures.h"
#include "steps/nvcc/project_sources.h"
#include "steps/nvcc/source_probe.h"

typedef struct {
    const Step *first; /* before any retry */
    const Step *step;
    const char *input; /* the file that holds our stdin, or NULL */
    Strings written;   /* the files of this run; none before the first */
    const ProjectSources *(*sources)(void *context);
    void *context;
} Review;

/* Returns a cause with a retry or an error, or one with no name if all is well. */
Cause review_run(Review review, const Attempt *attempt);

/* The retries that a call needs from its first run on. `can_repeat` says that it will be reviewed
 * and can be run again, so that most checks can wait for its output. */
Retries review_before_running(Review review, bool can_repeat, Messages *messages);

/* Call after RETRY_DROP_LIBRARY. A shared library links with undefined symbols, so nothing else
 * shows that it needed what was dropped. */
Cause review_dropped_libraries(Strings written, Question inputs);
/* Whether a link has only one input, and that makes no use of CUDA. A build that tests for a
 * library in this way may go on to use it where no repair reaches, so it must get the true answer.
 */
bool may_be_library_test(Strings inputs);
