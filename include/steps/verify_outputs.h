/* The proofs that follow a compile: each output is checked, loaded and launched. */
#pragma once

#include "steps/step.h"

/* Call once nvcc has succeeded, with the files that it wrote. Silent if all is well. Returns the
 * status to exit with, which is 0 unless smoke.mode is require. A fault that `printed` has warned
 * of is not reported again. */
int verify_outputs(const Step *step, Strings written, Messages printed, bool has_device_link);

/* Call before nvcc runs. It starts the driver in the background, if the output will be loaded. */
void verify_outputs_prepare(const Step *step);
