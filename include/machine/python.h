/* The Python environment that a build would use, and the PyTorch that is installed in it. */
#pragma once

#include "base/message.h"
#include "facts/facts.h"

/* The environment that is activated, or else the one of the first python on PATH. NULL if there is
 * neither. */
const Python *find_active_python(void);

/* The environment that a command builds in, or NULL if the command names no Python tool. */
const Python *find_python_of_command(Strings command);

/* The PyTorch in these directories of a sys.path, or NULL. */
const PyTorch *find_pytorch(Strings search_path);

/* A warning if the interpreter gave no answer. `python` may be NULL. */
Messages python_warnings(const Python *python);
