/* build.run: runs the program that a call has linked. */
#pragma once

#include "steps/verify_outputs.h"

/* Returns the status to exit with. */
int run_linked_program(Machine *machine, Outputs outputs);
