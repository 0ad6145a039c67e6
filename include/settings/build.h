/* The whole build that a step belongs to. A direct call is a build with one step, and has all
 * zeros.
 *
 * A build may clear the environment, so exec leaves this in its directory, together with the
 * variables that matter. It is one of the settings' sources, and reaches other code with them. */
#pragma once

#include "base/record.h"
#include "base/version.h"

typedef struct {
    const char *directory; /* exec's private one; NULL outside exec */
    const char *profile;   /* the project profile that exec found, or NULL */
    const char *tree;      /* the directory in which exec was started */
    const char *root;      /* of the toolkit that exec put on PATH, or NULL */
    Version pinned;        /* its release, if toolkit.nvcc names it */
    bool is_interactive;   /* the command is a shell for the user, so messages cannot wait */
    /* exec's options and command, quoted for the user's shell. NULL if they cannot be shown. */
    const char *arguments;
    Strings cmake_options; /* NAME=VALUE, which --fix gives to each configure step */
    bool is_fixing;
    const char *nvcc; /* the one that the build called for this step, or NULL */
} Build;

/* Call once, first. Under exec, it restores the saved variables that are missing, and takes this
 * process's children out from under exec. */
Build build_join(void);

/* For exec itself. */
bool build_save(Build build, Record variables);

/* Whether exec keeps warnings and notes for its summary. */
bool build_has_summary(Build build);
