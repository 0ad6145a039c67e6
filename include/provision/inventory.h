/* Finds out what builds do on this machine, by planning and running them as compile() would. */
#pragma once

#include "provision/install_plan.h"
#include "steps/step.h"

typedef struct {
    Strings flags; /* the user's --safe-... words */
    Settings settings;
    Machine machine;
    const char *source; /* the smoke kernel, in the temporary directory */
} Provisioner;

/* Prints what is wrong with the settings or the temporary directory. Returns the status to exit
 * with, or 0. */
int provisioner_open(Provisioner *provisioner, Build build, Strings flags);

Inventory take_inventory(Provisioner *provisioner, const char *data_directory);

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
