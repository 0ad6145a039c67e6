/* A link that the build makes without nvcc, under exec. A failure is diagnosed as nvcc's is, and
 * the output is checked as nvcc's is. */
#pragma once

#include "settings/build.h"

/* Returns only if the output is refused. */
int run_host_link(Build build, Strings command);
