/* Supplies a toolchain that meets a build's needs: it plans, asks the user, and installs. */
#pragma once

#include "provision/inventory.h"

typedef struct {
    const Toolkit *toolkit; /* NULL after a refusal or a dry run */
    bool has_installed;
    Message refusal; /* an error that has not been printed, or no text */
    TestBuild proof;
} Supplied;

/* Returns a toolkit in the range that supports the targets and the driver, has the libraries, and
 * builds a test program with some host compiler. toolkit.nvcc is ignored. It writes only to stderr,
 * and may be called again. */
Supplied supply_toolchain(Build build, Strings setting_flags, ToolchainNeeds needs,
                          bool is_confirmed);

typedef enum {
    CONSENT_ASK,
    CONSENT_GIVEN,
    CONSENT_DRY_RUN, /* only show the plan */
} Consent;

/* The same, for a caller that goes on to use the provisioner. */
Supplied supply_with(Provisioner *provisioner, ToolchainNeeds needs, Consent consent);
