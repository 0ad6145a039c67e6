/* The libraries of conf/libraries.tsv, which are named by its first cells: which ones a toolkit
 * has, and the package that adds others. */
#pragma once

#include "facts/facts.h"
#include "provision/package_table.h"

Strings libraries_in(const Toolkit *toolkit);

/* The library that a user means by a name such as cublas or profiler, or NULL. */
const char *library_named(const char *name);
Strings library_short_names(void);

/* What `provision --libraries` installs for this release. */
Strings usual_libraries(const Catalog *catalog, InstallSource source, Version version);

Strings libraries_lacking(Strings wanted, Strings present);

/* The package that adds the wanted libraries, and those that they need, to a toolkit that has the
 * `present` ones. It has no libraries if none is lacking, and is NULL if the source lacks one. */
const Package *libraries_package(const Catalog *catalog, const Package *toolkit, Strings wanted,
                                 Strings present);
