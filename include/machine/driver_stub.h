/* NVIDIA's wheels lack the stub of libcuda, without which CMake has no CUDA::cuda_driver. */
#pragma once

#include "base/text.h"

/* Builds libcuda.so in the directory, with every function that the headers in `include` name.
 * Without a C compiler it does nothing. */
void make_driver_stub(const char *directory, const char *include);
