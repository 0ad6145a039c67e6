/* Puts one package into a directory, with conda, pip or curl. */
#pragma once

#include "provision/inventory.h"

/* The path of the program that installs from this source, or NULL. */
const char *find_installer(InstallSource source);

/* For conda and pip. conda takes packages from conda-forge only. The command shows its progress,
 * and never prompts. */
Command installer_command(const char *installer, const Package *package, const char *prefix);

/* Returns an error, or no text. Only conda can add to a directory that exists. */
Message run_installer(const Provisioner *provisioner, const Inventory *inventory,
                      const Package *package, const char *prefix);
