/* Which GPUs, and which driver, the build is for. */
#pragma once

#include "facts/facts.h"
#include "settings/settings.h"
#include "toolchain/arch_support.h"

typedef struct {
    Arch arch;
    const char *label; /* "NVIDIA H100 (sm_90)" or "sm_90" */
} Target;

typedef LIST_OF(Target) Targets;

typedef enum {
    TARGETS_DECLARED,
    TARGETS_DETECTED,
    TARGETS_FALLBACK,
} TargetSource;

typedef struct {
    TargetSource kind;
    bool all_major; /* the list depends on the toolkit: see spec_targets() */
    Targets targets;
    const char *origin;
    Version driver; /* unknown if it is neither set nor detected */
    const char *driver_origin;
    const Compilers *compilers; /* if known, they break a tie between toolkits */
} TargetSpec;

/* Whether the GPUs or the driver version must be detected on this machine. */
bool target_spec_needs_driver(const Settings *settings);
/* `driver` is NULL if this machine's GPUs do not count, as in a cross build. */
TargetSpec target_spec_of(const Settings *settings, const Driver *driver);
Targets spec_targets(const TargetSpec *spec, const Toolkit *toolkit);
Strings target_labels(Targets targets);
ArchSupport target_support(const Toolkit *toolkit, const TargetSpec *spec, const Target *target);

/* Warnings about a driver that does not work, and about a bad CUDA_VISIBLE_DEVICES. */
Messages driver_warnings(const Settings *settings, const Driver *driver);
/* Why no GPU can be used, or NULL if the driver works. */
const char *why_no_gpu(const Driver *driver);
