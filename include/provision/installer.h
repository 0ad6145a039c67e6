/* The program that installs conda packages: micromamba, mamba or conda. */
#pragma once

#include "os/process.h"
#include "provision/package_table.h"

/* Creates the prefix, or adds to it, from conda-forge only. The command shows its progress, and
 * never prompts. */
/* The path of the program that installs from this source, or NULL. */
const char *find_installer(InstallSource source);

Command installer_command(const char *installer, const Package *package, const char *prefix);
