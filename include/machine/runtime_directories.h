/* Finds which CUDA runtime release a header or library directory holds. Only its files are read and
 * nothing is run, so this works the same for symlinks, wheels and layouts without an nvcc. */
#pragma once

#include "facts/facts.h"

RuntimeDirectories find_runtime_directories(const Question *question);

#define RUNTIME_HEADER "cuda_runtime_api.h"

/* The release that a copy of that header belongs to. */
Version version_of_header(const char *path);
/* The release whose headers a host compiler finds with no -I. Unknown if there is none. */
Version version_of_implicit_headers(void);
