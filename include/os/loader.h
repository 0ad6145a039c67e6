/* The dynamic loader. */
#pragma once

#include "base/text.h"

/* Lists the libraries that a program needs but would not find, without running it. The list is
 * empty for a script, or if the system cannot tell. */
Strings os_missing_libraries(const char *program);

/* Returns a text_matches() pattern for the run-time names of a library such as "cudart". */
const char *os_shared_library_pattern(const char *stem);

/* Returns the file name of the static version of that library. */
const char *os_static_library_name(const char *stem);

/* Whether the loader finds this shared library by default, in any version. */
bool os_loader_knows(const char *path);

/* The paths in glibc's ld.so.cache, and the directories that it searches after them. Other systems
 * have neither. */
Strings os_known_libraries(void);
Strings os_default_library_directories(void);
