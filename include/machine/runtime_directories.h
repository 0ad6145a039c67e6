/* Finds which CUDA runtime release a header or library directory holds. Only its files are read and
 * nothing is run, so this works the same for symlinks, wheels and layouts without an nvcc. */
#pragma once

#include "facts/facts.h"

RuntimeDirectories find_runtime_directories(const Question *question);

/* The first that a host compiler or a linker would find, given these directories. Its path is NULL
 * if there is none, and for the headers that a compiler finds with no -I. */
RuntimeDirectory first_runtime_headers(Strings named);
RuntimeDirectory first_runtime_libraries(const Toolkit *toolkit, Strings directories);

#define RUNTIME_HEADER "cuda_runtime_api.h"

/* The release that a copy of that header belongs to. */
Version version_of_header(const char *path);
/* The release whose headers a host compiler finds with no -I. Unknown if there is none. */
Version version_of_implicit_headers(void);
