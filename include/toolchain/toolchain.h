/* The toolkit, the host compiler, the C++ dialect and the GPU targets of a build. */
#pragma once

#include "toolchain/target_spec.h"

typedef struct {
    const char *skipped;   /* why it will not run, or NULL */
    LIST_OF(int) ordinals; /* of the GPUs to run it on */
} SmokePlan;

typedef struct {
    const Toolkit *toolkit;

    const Compiler *host; /* NULL if none was asked for */
    Trial trial; /* how nvcc is given that compiler; the smoke kernel is built in the same way */
    const char *processor; /* the one that the host compiler builds for */
    bool is_cross;
    /* The C++ standard that nvcc's files get, and that of the build's others. NULL if unknown. */
    const char *dialect, *build_dialect;

    TargetSpec spec;
    ArchSupports supports; /* one for each target that the toolkit can build for */
    SmokePlan smoke;
} Toolchain;
