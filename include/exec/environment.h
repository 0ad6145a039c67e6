/* The environment in which `exec` runs its command. */
#pragma once

#include "build/setup.h"

typedef struct {
    const char *directory; /* this exec's own; NULL if none could be made */
    Variables variables;
    const char *root; /* of the toolkit that was put on PATH, or NULL */
    Messages messages;
} ExecEnvironment;

ExecEnvironment exec_environment(const Setup *setup, Strings options, Strings command,
                                 bool is_interactive);

/* The nvcc that the environment names for builds to use, or NULL. */
const char *nvcc_in_variables(void);
