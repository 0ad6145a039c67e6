/* Finds out what builds do on this machine, by planning and running them as compile() would. */
#pragma once

#include "provision/install_plan.h"
#include "steps/step.h"

typedef struct {
    Strings flags; /* the user's --safe-... words */
    Settings settings;
    Machine machine;
    const char *source;    /* the smoke kernel, in the temporary directory */
    const char *directory; /* the user's data directory, or NULL */
    bool is_aside;         /* stdout belongs to a build, so everything is said on stderr */
} Provisioner;

/* Returns an error in the settings or the temporary directory, or no text. */
Message provisioner_open(Provisioner *provisioner, Build build, Strings flags);

/* Prints a line at once, because the next step may take long. */
void provisioner_say(const Provisioner *provisioner, const char *line);

/* Returns an error, or no text. */
Message take_inventory(Provisioner *provisioner, ToolchainNeeds needs, Inventory *inventory);

/* The toolkit that a build would use now, or NULL. */
const Toolkit *current_toolkit(const Provisioner *provisioner);

/* A real compile and link of the smoke kernel. */
typedef struct {
    const Step *step;
    const char *fault;  /* NULL if it built */
    bool overrode_host; /* it built only after host.compiler and build.repair were reset */
} TestBuild;

/* `toolkit` is an nvcc or its root. `compiler_prefix` is added to host.search, unless NULL. */
TestBuild run_test_build(const Provisioner *provisioner, const char *toolkit,
                         const char *compiler_prefix);
