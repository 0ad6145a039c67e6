/* The proofs that follow a compile: each output is checked, loaded and launched. */
#pragma once

#include "proof/outputs.h"
#include "steps/step.h"

/* The files that a tool has written, as far as they may hold device code. */
typedef struct {
    const Toolchain *toolchain;
    Strings paths;
    OutputOrigin origin;
    Messages printed; /* a fault that these warn of is not reported again */
} Outputs;

/* Silent if all is well. Returns the status to exit with, which is 0 unless smoke.mode is require.
 * Under build.run, it runs a linked program too. */
int verify_outputs(Machine *machine, Outputs outputs);

/* Call before nvcc runs. It starts the driver in the background, if the output will be loaded. */
void verify_outputs_prepare(const Step *step);
