/* The local GPUs on which a file can be tried. */
#pragma once

#include "machine/machine.h"
#include "proof/judge.h"
#include "toolchain/target_spec.h"

typedef struct {
    int ordinal;
    const Gpu *gpu;
    GpuTarget target;
} LocalGpu;

typedef LIST_OF(LocalGpu) LocalGpus;

/* One GPU of each arch that can run the machine code of some target. */
LocalGpus local_gpus_for(const Driver *driver, Targets targets);

/* The reason why local_gpus_for() found none. */
const char *why_no_local_gpu(const Driver *driver);
