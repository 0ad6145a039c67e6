/* The package managers that a toolkit may have come from. */
#pragma once

#include "base/embedded.h"
#include "machine/machine.h"

/* The path of micromamba, mamba or conda, or NULL. */
const char *find_conda(void);

/* How to add these rows of conf/libraries.tsv to the toolkit, as a phrase that ends in a command.
 * NULL if the toolkit's origin is unknown, or has no such package. */
const char *package_install_command(Machine *machine, const Toolkit *toolkit, Rows libraries,
                                    bool is_static);

bool is_from_conda(const Toolkit *toolkit);
bool is_from_wheels(const Toolkit *toolkit);

/* How to repair a toolkit whose parts are missing, or are from different releases. */
const char *advise_reinstall(const Toolkit *toolkit);
