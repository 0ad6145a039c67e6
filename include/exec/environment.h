/* The environment in which `exec` runs its command. */
#pragma once

#include "steps/step.h"

typedef struct {
    const char *directory; /* this exec's own; NULL if none could be made */
    Variables variables;
    const char *root; /* of the toolkit that was put on PATH, or NULL */
    Messages messages;
} ExecEnvironment;

/* `query` is a plan of `nvcc --version`, which has chosen the toolkit and nothing else. */
ExecEnvironment exec_environment(const Step *query, Strings options, Strings command,
                                 bool is_interactive);

/* The nvcc that the environment names for builds to use, or NULL. */
const char *nvcc_in_variables(void);
