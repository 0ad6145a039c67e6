/* The smoke test: build kernels/smoke.cu with the toolchain's choices, and run it on each GPU. */
#pragma once

#include "machine/machine.h"
#include "toolchain/toolchain.h"

typedef enum {
    SMOKE_NOT_RUN,
    SMOKE_PASSED,
    SMOKE_FAILED,
    SMOKE_SKIPPED,
} SmokeVerdict;

typedef struct {
    int ordinal;
    const Gpu *gpu;
    SmokeVerdict verdict;
    const char *cause, *fix; /* NULL if it passed */
} SmokeResult;

typedef LIST_OF(SmokeResult) SmokeResults;

/* The cached results for the toolchain's GPUs. */
SmokeResults smoke_cached_results(Machine *machine, const Toolchain *toolchain);

/* The results for the toolchain's GPUs, after running the kernel on each that has none cached. */
SmokeResults smoke_prove(Machine *machine, const Toolchain *toolchain);

/* Whether smoke_prove() would have to run the kernel. */
bool smoke_is_due(Machine *machine, const Toolchain *toolchain);

/* Builds the kernel's program without running it. */
Outcome smoke_build(Machine *machine, const Toolchain *toolchain, const char *program);

/* The messages that a build prints for these results. */
Messages smoke_messages(const Settings *settings, const Toolchain *toolchain, SmokeResults results);
