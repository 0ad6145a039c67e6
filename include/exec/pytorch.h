/* What exec does for PyTorch's extension builds, besides choosing their toolkit. */
#pragma once

#include "build/events.h"
#include "build/setup.h"
#include "exec/python_questions.h"

/* Adds only what PyTorch would not find by itself, and keeps what the user has set. */
void add_pytorch_variables(Variables *variables, const Setup *setup);

/* Adds the messages for the summary, once the command has ended. */
void add_pytorch_messages(ExecLog *log, const Setup *setup, PyTorchUse use, bool has_failed);
