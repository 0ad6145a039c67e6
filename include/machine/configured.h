/* The toolkit that CMake or Meson found at configure time. The project's C++ files and links keep
 * using that toolkit, whichever nvcc is first on PATH now. */
#pragma once

#include "args/job.h"
#include "base/version.h"

typedef struct {
    Version version;  /* unknown if there is no such build directory */
    const char *root; /* NULL if the build directory does not record it */
    const char *by;
} Configured;

Configured find_configured(BuildSystem system);

/* The files that mark a configured build directory. */
#define CMAKE_CACHE "CMakeCache.txt"
#define MESON_DATA "meson-private/coredata.dat"

/* The CMake or Meson build directory that holds this directory, or NULL. */
const char *find_configured_tree(BuildSystem system, const char *directory);

bool cmake_has_cached(const char *tree, const char *name);

/* Whether CMake has recorded there that it found no CUDA compiler. */
bool cmake_has_cached_no_cuda(const char *tree);

/* Where the list of architectures of the CMake build in the working directory came from. */
typedef enum {
    CMAKE_LIST_REQUESTED, /* the user set it */
    CMAKE_LIST_UNCERTAIN, /* the project names the variable, and may or may not have set it */
    CMAKE_LIST_DEFAULT,   /* CMake took it from the compiler, and so from nvcc-safe */
} CmakeList;

CmakeList find_cmake_list(void);
