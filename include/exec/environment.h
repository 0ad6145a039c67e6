/* The environment in which `exec` runs its command. */
#pragma once

#include "exec/run.h"

typedef struct {
    const char *directory; /* this exec's own; NULL if none could be made */
    Variables variables;
    const char *root;      /* of the toolkit that was put on PATH, or NULL */
    const char *arguments; /* as in Build */
    Messages messages;
} ExecEnvironment;

ExecEnvironment exec_environment(const Setup *setup, const BuildRequest *request,
                                 bool is_interactive);

/* Adds what gives a build the chosen toolkit, and what PyTorch needs. `path` goes first on PATH. */
void add_toolkit_variables(ExecEnvironment *environment, const Setup *setup, Strings path);

/* The nvcc that the environment names for builds to use, or NULL. */
const char *nvcc_in_variables(void);
