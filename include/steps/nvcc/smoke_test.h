/* The smoke test's part in a compile. It runs once for each GPU, toolkit and compiler. */
#pragma once

#include "steps/step.h"

bool smoke_test_applies(const Step *step);

/* Starts the test in parallel with nvcc, if it is due and that is safe. Otherwise returns NULL. */
OsTask *smoke_test_start(const Step *step);

/* Runs it unless its result is cached, and returns what there is to report. */
Messages smoke_test_run(const Step *step);
