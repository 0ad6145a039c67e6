/* Runs nvcc or its launcher, and reports a failure to start it. */
#pragma once

#include "os/process.h"

Outcome run_or_report(Command command);
