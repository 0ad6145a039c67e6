/* How `nvcc-safe exec` gets under a build. On Linux, a preloaded library sends each start of nvcc,
 * and each host compile or link that may use CUDA, to nvcc-safe. Elsewhere there is only PATH.
 *
 * Each exec has a private directory. The macros are all that the library and nvcc-safe share. */
#pragma once

#include "os/process.h"

/* Names that directory. The library leaves a child alone if this names another, or is empty. */
#define EXEC_VARIABLE "UNDER_NVCC_SAFE"

#define EXEC_LIBRARY "nvcc-safe-preload.so"
#define EXEC_PROGRAM "nvcc-safe" /* a link to this executable */
#define EXEC_PYTORCH_WATCHER "watch_pytorch.py"
#define EXEC_LOG "log" /* it exists once the build is known to use CUDA */

/* If this file exists, every host compile needs nvcc-safe, whether or not it shows a sign of CUDA.
 */
#define EXEC_EVERY_COMPILE "every-compile"
/* If this one does, there is a toolkit to stand in for one that the build names and that is
 * missing. */
#define EXEC_SERVES_MISSING "serves-missing"
/* If this one does, that toolkit stands in for every other. */
#define EXEC_PINNED "pinned"

/* These are set below a program that nvcc-safe has started, so that it is not wrapped twice. */
#define EXEC_CMAKE_VARIABLE "UNDER_NVCC_SAFE_CMAKE"
#define EXEC_COMPILER_VARIABLE "UNDER_NVCC_SAFE_COMPILER"

/* The library runs `nvcc-safe FLAG PROGRAM ARGUMENTS...` in place of the program. */
#define EXEC_NVCC_FLAG "--safe-exec-nvcc"
#define EXEC_LINKER_FLAG "--safe-exec-linker"
#define EXEC_COMPILER_FLAG "--safe-exec-compiler"
#define EXEC_CMAKE_FLAG "--safe-exec-cmake"
#define EXEC_TOOL_FLAG "--safe-exec-tool"     /* a toolkit's other programs, such as ptxas */
#define EXEC_CCACHE_FLAG "--safe-exec-ccache" /* ccache, in front of what may call nvcc */
/* That watcher runs `nvcc-safe FLAG QUESTION WORDS...`. */
#define EXEC_PYTHON_FLAG "--safe-exec-python"

/* ccache takes settings of the form KEY=VALUE before the compiler. */
#define CCACHE_KEY_LETTERS "abcdefghijklmnopqrstuvwxyz_"

bool os_has_preloading(void);

/* Puts the library into the directory, and adds the variables that load it. False if the loader
 * could not use it there, as on a file system that is mounted noexec. */
bool os_preload_from(const char *directory, Variables *variables);

/* Keeps the library out of this process's children, so that no call is wrapped twice. */
void os_stop_preloading(void);
/* The variables that put one child back under the exec that has this directory. */
Variables os_preload_variables(const char *directory);

/* Makes `path` another name for this executable, in place of any earlier one. */
bool os_alias_self(const char *path);
