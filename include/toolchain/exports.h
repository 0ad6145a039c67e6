/* A toolchain's choices, as the variables that other tools read. */
#pragma once

#include "toolchain/toolchain.h"

/* `quote` quotes a flag as one word, and `inherited` returns a variable's current value or NULL.
 * Variables that would be empty are left out. `root` replaces the toolkit's own unless it is NULL,
 * and `pytorch` may be NULL too. */
Variables toolchain_exports(const Toolchain *toolchain, const char *root, const PyTorch *pytorch,
                            const char *(*quote)(const char *flag),
                            const char *(*inherited)(const char *name));

/* Adds TORCH_CUDA_ARCH_LIST. A list that the user has set is kept. */
void export_pytorch_archs(Variables *variables, Gencodes gencodes, const PyTorch *pytorch,
                          const char *(*inherited)(const char *name));

/* Flags for a host compiler that uses the toolkit without nvcc. They link the same runtime as nvcc
 * would, so that the program starts without a library path being set. */
Strings toolkit_header_directories(const Toolkit *toolkit);
Strings toolkit_header_flags(const Toolkit *toolkit);
Strings toolkit_search_flags(const Toolkit *toolkit);
Strings toolkit_runtime_flags(const Toolkit *toolkit);
/* From CUDA 13 on, nvcc's objects call the C++ library, which gcc and gfortran do not link. NULL if
 * no flag is needed. */
const char *toolkit_cxx_library_flag(const Toolkit *toolkit);
