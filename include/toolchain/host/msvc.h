/* Special handling of MSVC as nvcc's host compiler. */
#pragma once

#include "toolchain/chooser.h"

/* The flags that make nvcc use PATH, INCLUDE and LIB as they are. None for other compilers. */
Strings msvc_setup_flags(const Toolkit *toolkit, const Compiler *compiler);

/* nvcc, and not the compiler, decides between 32 and 64 bits. */
const char *msvc_wanted_processor(const Chooser *chooser);

/* Why the compiler cannot build this call, if that is known without a trial; or NULL. */
const char *why_msvc_unusable(const Chooser *chooser, const Compiler *compiler);

/* "MSVC 19.10 to 19.29", or NULL if that is unknown. */
const char *msvc_range(int lowest, int highest);

/* How to install the newest toolset that the toolkit supports. */
const char *msvc_advice(const Toolkit *toolkit);
