/* The command that runs the real nvcc, with its launcher and its temporary directory. */
#pragma once

#include "steps/step.h"

/* `scratch` is the call's temporary directory. `rewritten` gets the options files to write. */
Command nvcc_command(const Step *step, Edits edits, const char *scratch, Rewritten *rewritten);

/* Writes those options files, runs the command, and reports a failure to start it. */
Outcome start_nvcc(const Step *step, Command command, const Rewritten *rewritten);

/* Whether nvcc can start with the temporary directory that the user has. */
bool nvcc_can_use_users_temp(void);
