/* What exec does for PyTorch's extension builds, besides choosing their toolkit. */
#pragma once

#include "build/events.h"
#include "build/setup.h"

/* Adds only what PyTorch would not find by itself, and keeps what the user has set. */
void add_pytorch_variables(Variables *variables, const Setup *setup);

/* The warnings for the summary, once the command has ended. */
Messages pytorch_warnings(const Setup *setup, const ExecLog *log, bool has_failed);
