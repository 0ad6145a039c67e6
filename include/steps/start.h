/* Runs nvcc or its launcher, and reports a failure to start it. */
#pragma once

#include "os/process.h"
#include "settings/settings.h"

Outcome run_or_report(const Settings *settings, Command command);
