/* Decides what to install. It is a pure function from an inventory of the machine to a plan.
 *
 * Trying a toolkit costs a build, so the inventory starts with no try-builds. When the plan needs
 * one, it names the toolkit. The caller tries that toolkit and plans again. */
#pragma once

#include "provision/package_table.h"
#include "toolchain/target_spec.h"

/* A compile and link with an installed toolkit, and the host compiler that a build would use. */
typedef struct {
    const char *nvcc;
    const char *fault; /* NULL if it built */
} TryBuild;

typedef struct {
    const char *platform;
    InstallSource source;
    Strings distributions;
    TargetSpec spec;

    Toolkits toolkits;
    const Toolkit *current;      /* the one that builds use now, or NULL */
    const char *missing_version; /* a version in toolkit.nvcc that is not installed, or NULL */
    Compiler requested_compiler;
    Compilers compilers; /* those that build for this machine */
    Strings provisioned; /* the names of the packages that are installed already */
    LIST_OF(TryBuild) try_builds;
} Inventory;

typedef struct {
    const Toolkit *to_try; /* unless this is NULL, the rest is unfinished */
    Message refusal;       /* no text if there is none */

    const Toolkit *toolkit;    /* the one to build with; it has no paths until it is installed */
    const Package *cuda, *gcc; /* each NULL if it is not needed */
    const Package *libraries;  /* NULL unless the user asked for them, and some are missing */
    bool gcc_is_optional;      /* install it only if no installed compiler passes the test build */
    const char *reason;        /* why anything is needed */
} InstallPlan;

InstallPlan plan_install(const Inventory *inventory);

/* Where the plan's packages come from. It must have one. */
InstallSource install_plan_source(const InstallPlan *install_plan);

/* Whether the toolkit's programs would run on every target. */
bool toolkit_supports_all(const Toolkit *toolkit, const TargetSpec *spec);

/* "sm_61 and NVIDIA H100 (sm_90) on a driver for CUDA 12.4". */
const char *target_spec_phrase(const TargetSpec *spec);
