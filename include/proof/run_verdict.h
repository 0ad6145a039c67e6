/* Turns the result of a run into messages. No I/O. */
#pragma once

#include "proof/run.h"

/* Why this driver cannot log errors, or NULL if it can. */
const char *why_no_error_log(const Driver *driver);

/* If any message is an error, the run failed. The caller handles the program's exit status. */
Messages run_verdict(const Settings *settings, const Run *run);

/* run.allow lists the errors that the program handles, since the driver's log cannot show that.
 * An entry is `usual`, ERROR or ERROR:CALL. docs/commands.md describes the syntax. */
bool run_allows(Strings entries, const Failure *failure);

/* The entry that allows only this failure: "INVALID_VALUE:cuLaunchKernel". */
const char *run_allow_entry(const Failure *failure);
