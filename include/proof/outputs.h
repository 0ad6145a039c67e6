/* Which outputs of a call hold device code, and which of that code is not from a library. */
#pragma once

#include "args/job.h"
#include "objfile/device_code.h"

Strings outputs_with_device_code(const Call *call, const Job *job);

/* How nvcc or a host linker made an output. */
typedef struct {
    Mode mode;
    Strings inputs;
    const char *language; /* of -x, or NULL */
    bool names_libraries, is_relocatable, has_device_link;
} OutputOrigin;

OutputOrigin output_origin_of(const Call *call, const Job *job);

/* The output without the code that the link took from archives. A vendor's library holds kernels
 * for every GPU and chooses among them at run time, so some are expected not to fit this GPU. */
DeviceCode output_without_archives(OutputOrigin origin, const DeviceCode *output);
