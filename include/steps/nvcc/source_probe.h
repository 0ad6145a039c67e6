/* Runs nvcc on one source of a call with the call's own flags, but for another phase or arch. None
 * of the call's files is written. */
#pragma once

#include "steps/step.h"

typedef struct {
    const Step *step;
    const char *input; /* the file that holds our stdin, or NULL */
} SourceProbe;

/* The call's C++ and CUDA sources are counted in their order. */
size_t probe_source_count(SourceProbe probe, bool only_cuda);

typedef struct {
    bool is_ok;
    const char *text; /* what the phase made, as far as it got */
    const char *diagnostics;
} ProbeResult;

/* `flags` come last. A -std among them replaces the call's. */
ProbeResult probe_preprocessed(SourceProbe probe, size_t source, Strings flags);
/* Counts only CUDA sources. The toolkit need not have this arch, which is then only pretended. */
ProbeResult probe_ptx(SourceProbe probe, size_t source, Arch arch);
