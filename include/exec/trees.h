/* Which directories a build belongs to. exec may be started above them, as in a home directory. */
#pragma once

#include "base/text.h"

/* The build directories that a command names, as in `make -C DIR`, or else the working directory.
 * Each is absolute. */
Strings directories_named_by(Strings command);

/* The trees in which these steps of the command have run. */
Strings trees_of_build(Strings command, Strings step_directories);

/* Whether `path` is `directory`, or is below it. */
bool is_within(const char *path, const char *directory);

/* The path of its Makefile or other build file, or NULL. */
const char *build_file_in(const char *directory);

/* Whether it has a build file, and is not the home directory. */
bool is_project(const char *directory);
