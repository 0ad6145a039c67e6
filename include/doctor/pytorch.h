/* Whether the active environment's PyTorch runs on the GPU targets, and can build extensions. */
#pragma once

#include "build/setup.h"

typedef struct {
    const Python *python;
    Strings images;    /* of its own kernels */
    Messages faults;   /* PyTorch or an extension will not run, or no extension will build */
    Messages warnings; /* all others */
} PyTorchFindings;

/* NULL if there is no PyTorch. */
const PyTorchFindings *examine_pytorch(const Setup *setup, const Python *python);
