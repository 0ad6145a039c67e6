/* Carries out an install plan. Builds cannot see the new packages until a test build passes. */
#pragma once

#include "os/process.h"
#include "provision/inventory.h"

/* The path of the program that installs from this source, or NULL. */
const char *find_installer(InstallSource source);

/* Creates the prefix, or adds to it. conda takes packages from conda-forge only. The command shows
 * its progress, and never prompts. */
Command installer_command(const char *installer, const Package *package, const char *prefix);

typedef struct {
    const Provisioner *provisioner;
    const char *directory; /* the user's data directory */
    const char *installer;
    InstallPlan install_plan;
} Installation;

/* Returns true and sets `proof` to the test build that passed, or prints an error. */
bool installation_run(const Installation *installation, TestBuild *proof);
