/* Checks that a link has one toolkit, and verifies the links that nvcc-safe does not plan. */
#pragma once

#include "steps/step.h"

/* Whether the inputs of nvcc's link match its runtime and, under exec, each other. */
Messages check_nvcc_link(const Step *step);
/* The same for a link by ld with these arguments. */
Messages check_host_link(const Settings *settings, const char *output, Strings arguments);
/* Under exec, notes the toolkit of the objects and libraries that nvcc wrote, for later links. */
void note_nvcc_outputs(const Step *step, Strings written);

/* Verifies a file that was linked without nvcc, and returns the exit status. The objects show which
 * kernels came from the project, and which from archives. */
int verify_linked_file(const Setup *setup, const char *output, Strings objects);
