/* A call of gcc, clang or gfortran under exec that shows a sign of CUDA. It gets the build's
 * toolkit and dialect, and a failure is diagnosed and repaired as nvcc's is. */
#pragma once

#include "machine/object_origins.h"

/* `command` may start with a compiler cache. Returns only if the call is refused. */
int run_host_compile(Build build, Strings command);

/* Whether the compile that made the object really reads the runtime's types. */
bool origin_is_confirmed(ObjectOrigin origin);

/* Below a host compiler that compiles and links at once: the major version of its sources, or 0. */
int major_of_sources_being_linked(void);
