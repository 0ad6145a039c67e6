/* The Python environment that a build would use, and the PyTorch that is installed in it. */
#pragma once

#include "base/message.h"
#include "facts/facts.h"

/* The environment that is activated, or else the one of the first python on PATH. NULL if there is
 * neither. */
const Python *find_active_python(void);

/* These ask the interpreter, which may be NULL. The second leaves out pip's isolated packages. */
const Python *find_python_at(const char *interpreter);
const Python *find_python_outside_isolation(const char *interpreter);

/* For an interpreter whose search path is known already. It is not started. */
Python *python_with_path(const char *interpreter, Strings search_path);

/* The interpreter that runs a command which is Python or pip; or NULL. */
const char *interpreter_of_command(Strings command);

/* The same, or else the one that uv or a script would most likely install packages for. */
const char *interpreter_to_install_for(Strings command);

/* The standard, such as "c++20", that the PyTorch with these headers compiles extensions with. NULL
 * if none of the directories is PyTorch's. */
const char *dialect_of_pytorch_in(Strings include_directories);

/* The files that the text of a package's RECORD lists, in UTF-8. */
Strings paths_in_pip_record(const char *text);

/* A warning if the interpreter gave no answer. `python` may be NULL. */
Messages python_warnings(const Python *python);
