/* build.run: runs the program that a call has linked. */
#pragma once

#include "steps/step.h"

/* `outputs` are the files that the call wrote. Returns the status to exit with. */
int run_linked_program(const Step *step, Strings outputs);
