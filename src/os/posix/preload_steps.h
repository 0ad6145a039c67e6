/* Tells the preloaded library which programs are steps of a CUDA build. Like the rest of that
 * library, these functions allocate on the stack alone. */
#pragma once

#include <alloca.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

/* A new string that lasts until the calling function returns. */
#define JOIN(a, b, c) join(alloca(strlen(a) + strlen(b) + strlen(c) + 1), a, b, c)
char *join(char *room, const char *a, const char *b, const char *c);

/* The last part of a path. */
const char *name_of(const char *path);

/* The value in an entry of the form NAME=VALUE, or NULL if it has another name. */
const char *value_in(const char *entry, const char *name);
const char *variable(char *const *environment, const char *name, const char *if_unset);

/* The path that execvp() would run. It is the name itself if nothing is found. */
#define SEARCH_PATH() variable(environ, "PATH", "/bin:/usr/bin")
#define FIND_ON_PATH(name)                                                                         \
    find_on_path(alloca(strlen(SEARCH_PATH()) + strlen(name) + sizeof "./"), SEARCH_PATH(), name)
const char *find_on_path(char *room, const char *path, const char *name);

/* Such a program starts nothing. They are most of a build's processes, so they are spared the load.
 */
bool is_leaf_program(const char *path);

/* Whether this is the loader as ldd runs it. Packaging tools copy every library that it lists. */
bool lists_libraries(const char *path, char *const *arguments, char *const *environment);

/* The flag with which nvcc-safe takes this program's place, or NULL. `directory` is exec's. */
const char *redirection(const char *directory, const char *path, char *const *arguments,
                        char *const *environment);

/* The same for a toolkit's program that does not exist. NULL for any other path. */
const char *redirection_if_missing(const char *directory, const char *path);
