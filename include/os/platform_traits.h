/* How nvcc differs between systems. This is plain data, so tests can use any system's traits. */
#pragma once

#include "base/memory.h"

typedef struct {
    bool uses_msvc;
    bool uses_shell;            /* nvcc pastes paths into commands for a POSIX shell */
    bool has_code_page;         /* nvcc cannot open a path that is outside the code page */
    bool installer_sets_root;   /* the installer sets CUDA_PATH, so it is not a user's choice */
    bool can_watch_children;    /* we can measure a child's memory, and stop its descendants */
    const char *safe_in_path;   /* the safe characters, besides ASCII letters and digits */
    const char *object_suffix;  /* ".o" */
    const char *program_suffix; /* the linker adds this to a name that has no suffix */
    const char *default_program, *default_archive;
    const char *archive_format;             /* "lib%s.a" */
    size_t command_limit;                   /* in bytes; 0 if options files would not help */
    const char *(*quote)(const char *word); /* quotes a word for the system's command prompt */
} PlatformTraits;

/* `system` is a name that os_system_name() returns. */
const PlatformTraits *platform_traits_of(const char *system);
const PlatformTraits *platform_traits(void);

/* Where nvcc puts a path in the shell commands that it runs. */
typedef enum {
    PASTED_IN_QUOTES,   /* its own directory, and the temporary one */
    PASTED_AS_COMPILER, /* -ccbin: the directory is in quotes, and the file's name is not */
    PASTED_IN_LIST,     /* -I and -L */
} Pasting;

#define SAFE_PATH_FIX                                                                              \
    "move it to a plain path, or set cache.dir to a plain path so that a symlink can go there"

/* Whether nvcc's shell would run part of the path as a command, or would see a different path. */
bool nvcc_mangles_path(const PlatformTraits *traits, const char *path, Pasting pasting);
