/* What a process knows of the `nvcc-safe exec` that it runs under. A build may clear the
 * environment, so exec leaves this in its directory, together with the variables that matter. */
#pragma once

#include "base/record.h"
#include "base/version.h"

typedef struct {
    const char *directory; /* NULL outside exec */
    const char *profile;   /* the project profile that exec found, or NULL */
    const char *tree;      /* the directory in which exec was started */
    const char *root;      /* of the toolkit that exec put on PATH, or NULL */
    Version pinned;        /* its release, if toolkit.nvcc names it */
    bool is_interactive;   /* the command is a shell for the user, so messages cannot wait */
    /* exec's options and command, quoted for the user's shell. NULL if they cannot be shown. */
    const char *arguments;
    const char *nvcc; /* the one that the build called, or NULL */
} UnderExec;

const UnderExec *under_exec(void);

/* Call first. Under exec, it restores the saved variables that are missing, and takes this
 * process's children out from under exec. */
void under_exec_join(void);

void under_exec_name_nvcc(const char *path);

/* For exec itself. */
bool under_exec_save(UnderExec state, Record variables);
