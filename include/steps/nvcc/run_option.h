/* nvcc's --run, as two calls: one builds, and one runs the program.
 *
 * So a failure of the program is never taken for a failure of the compile, its output is not held
 * back, and it sees the user's own temporary directory. */
#pragma once

#include "steps/step.h"

/* False for a call with no --run, and for one that only runs a program that is built already. */
bool runs_program_separately(const Step *step);

Outcome run_built_program(const Step *step);
