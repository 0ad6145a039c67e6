/* Ranks toolkits for a set of GPU targets, and describes them. */
#pragma once

#include "toolchain/target_spec.h"

typedef enum {
    TOOLKIT_LACKS_TARGETS,    /* some target will not run */
    TOOLKIT_NEEDS_JIT,        /* all will run, some through the JIT */
    TOOLKIT_HAS_MACHINE_CODE, /* machine code for all */
} ToolkitRank;

ToolkitRank toolkit_rank(const Toolkit *toolkit, const TargetSpec *spec);

/* Prefers the higher rank, then more supported targets, then a toolkit that accepts an installed
 * compiler, then one whose PTX the driver can read, then the newest. */
const Toolkit *best_toolkit(const Toolkits *toolkits, const TargetSpec *spec);

/* "CUDA 12.4 at /usr/local/cuda-12.4". */
const char *toolkit_label(const Toolkit *toolkit);

/* "GCC 6 to 13 or clang up to 17"; NULL if neither is known. */
const char *compiler_range(Version gcc_min, Version gcc_max, Version clang_max);

/* A release as it would be once installed, and the same for every release in the table. */
Toolkit toolkit_of_release(Version version);
Toolkits released_toolkits(void);
