/* Runs the real nvcc for a step, and retries it when a failure has a known cause. */
#pragma once

#include "steps/retry.h"
#include "steps/step.h"

/* Afterwards `*step` is that of the last attempt. */
RetryResult run_nvcc(const Step **step);

/* Prints nvcc's output between our messages, and returns the outcome to exit with. */
Outcome show_result(const Step *step, RetryResult result);
