/* Decides what to install. It is a pure function from an inventory of the machine to a plan.
 *
 * Trying a toolkit costs a build, so the inventory starts with no try-builds. When the plan needs
 * one, it names the toolkit. The caller tries that toolkit and plans again. */
#pragma once

#include "provision/package_table.h"
#include "toolchain/target_spec.h"

typedef struct {
    Version oldest,
        newest;        /* the releases that the build can use, inclusive; unknown is no limit */
    Version preferred; /* if known, this release wins whenever it fits, even as a download */
    const Toolkit *current;     /* the one in use, or NULL; it is kept if it meets the needs */
    Strings libraries;          /* first cells of conf/libraries.tsv */
    bool wants_usual_libraries; /* those of `provision --libraries`, in place of the list */
} ToolchainNeeds;

typedef struct {
    Toolkit toolkit;
    Strings libraries;
    bool is_ours;         /* it is in the store, so libraries may be added to it */
    InstallSource source; /* of one that is ours */
} Installed;

/* A compile and link with an installed toolkit, and the host compiler that a build would use. */
typedef struct {
    const char *nvcc;
    const char *fault; /* NULL if it built */
} TryBuild;

typedef LIST_OF(TryBuild) TryBuilds;

typedef struct {
    ToolchainNeeds needs;
    TargetSpec spec;
    Strings distributions;

    Catalog catalog;
    const char *installers[SOURCE_COUNT]; /* each NULL if this machine has none */
    bool is_offline;

    LIST_OF(Installed) installed; /* with the current one, if there is one, first */
    Compiler requested_compiler;
    Compilers compilers; /* those that build for this machine */
    Strings provisioned; /* the names of the packages that are installed already */
    TryBuilds try_builds;
} Inventory;

typedef struct {
    const Toolkit *to_try; /* unless this is NULL, the rest is unfinished */
    Message refusal;       /* no text if there is none */

    const Toolkit *toolkit; /* the one to build with; it has no paths until it is installed */
    const Package *cuda, *gcc, *libraries; /* each NULL if it is not needed */
    bool gcc_is_optional; /* install it only if no installed compiler passes the test build */
    const char *reason;   /* why anything is needed */
} InstallPlan;

InstallPlan plan_install(const Inventory *inventory);

/* The plan's packages, in the order in which they are installed. */
Packages planned_packages(const InstallPlan *install_plan);

/* Whether the toolkit's programs would run on every target. */
bool toolkit_supports_all(const Toolkit *toolkit, const TargetSpec *spec);

bool needs_allow(const ToolchainNeeds *needs, Version version);
