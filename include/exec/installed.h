/* Whether the Python packages that a build has compiled and installed will import. */
#pragma once

#include "exec/run.h"

/* For a run that has succeeded, and that began this many seconds ago. */
Messages faults_of_installed(Strings command, const BuildRun *run, int64_t seconds);
