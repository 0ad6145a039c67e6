/* Writes the file of -MD or -MMD as nvcc does, from the line markers of the preprocessed files. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *path, *target;
    bool skips_system_headers; /* -MMD */
    bool has_header_targets;   /* -MP */
} DependencyFile;

/* Also fails for a header whose name the preprocessor had to escape. */
bool write_dependency_file(DependencyFile file, Strings preprocessed);
