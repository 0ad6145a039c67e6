/* The GPU targets that a file is checked for, and the local GPUs on which it can be tried. */
#pragma once

#include "machine/machine.h"
#include "proof/judge.h"
#include "toolchain/target_spec.h"

/* The targets and the driver, as a build would choose them. */
TargetSpec find_target_spec(Machine *machine, bool may_detect);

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
