/* Under exec, leads the paths of a toolkit that the build hard-codes to the toolkit that it gets.
 * That is any other toolkit under a pin, and otherwise one that does not exist. */
#pragma once

#include "args/search_paths.h"
#include "settings/settings.h"

/* Returns the word with such paths replaced, or the same pointer. Each toolkit that is replaced
 * gets a warning. */
const char *word_in_own_toolkit(const Settings *settings, const char *word);

/* The same for a toolkit's program. It returns NULL if the program stays. */
const char *program_in_own_toolkit(const Settings *settings, const char *path);

/* A directory that holds other software too cannot be replaced. Under a pin, these return the flags
 * that put the pinned toolkit's directory before it. The paths are those after the replacing.
 * `searches_system` is false for nvcc, which puts its own directories before the system's. */
Strings flags_for_own_headers(const Settings *settings, SearchPaths paths, bool searches_system);
Strings flags_for_own_libraries(const Settings *settings, SearchPaths paths, bool searches_system);

/* Whether the build has meant one of these directories to be a toolkit's, although it may be
 * missing or lack the files. */
bool names_toolkit_directory(Strings directories);

/* The root of the first of these directories that is in a missing toolkit, or NULL. */
const char *missing_toolkit_of(Strings directories);
