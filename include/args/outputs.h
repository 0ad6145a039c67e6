/* The names of the files that a call of nvcc writes. */
#pragma once

#include "args/job.h"

/* Returns the objects, program, library or device code that the call writes, omitting streams. */
Strings outputs_of(const Call *call, const Job *job);

/* Returns the files that -M, -MD and -MF write. */
Strings dependency_files_of(const Call *call, const Job *job);

/* Each path with its stamp, taken before a tool runs. Our reading of a command line can be wrong,
 * so only a file whose stamp has changed since is checked or removed as that tool's output. */
typedef Renames Stamps;
Stamps stamps_of(Strings paths);
Strings files_written_since(Stamps before);
void remove_files_written_since(Stamps before);

/* Whether the path, which may be NULL, can be read or written only once. */
bool is_pipe(const char *path);

/* Whether the path is "-", /dev/stdout or another name for stdout. */
bool names_stdout(const char *path);

/* Returns a file's name without its directory and suffix. */
const char *stem_of(const char *path);

/* Returns a suffix such as ".cu", or "" if there is none or it is unsafe to give to a shell. */
const char *suffix_of(const char *path);
