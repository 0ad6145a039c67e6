/* Searching for files and programs. */
#pragma once

#include "base/text.h"

/* Expands patterns from os_standard_paths(). A pattern gives no paths if its variable is unset or
 * is not an absolute path. */
Strings search_expand(Strings patterns);

/* Returns the paths under `directory` that match a relative pattern. `directory` is literal. */
Strings search_under(const char *directory, const char *pattern);

Strings path_directories(void);

/* Returns every program with this name in the directories, in order. A name that includes a
 * directory is checked as it is, without a search. */
Strings search_program(const char *name, Strings directories);

/* Whether this is a symlink that makes ccache or a similar tool act as a compiler. */
bool is_compiler_cache_link(const char *path);

/* Returns the first of these files in the first directory that has one, or NULL. */
const char *first_file(Strings directories, Strings names);

/* Returns the first `limit` bytes of a file as text, or "" if it cannot be read. */
const char *file_head(const char *path, size_t limit);

bool is_elf_file(const char *path);

/* Whether os_backdate() has given the file its date. */
bool is_backdated(const char *path);

/* The size of one file, and of several together. A file that cannot be opened counts as empty. */
uint64_t file_size(const char *path);
int megabytes_of(Strings paths);
