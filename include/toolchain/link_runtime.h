/* Whether the objects of a link were compiled for the CUDA runtime that it takes. */
#pragma once

#include "facts/facts.h"

/* An error about the first object that was not, or a warning if that is uncertain. */
Messages judge_link_runtime(const char *output, LinkFiles files, RuntimeDirectory runtime);

/* A format for two major versions. */
#define ONE_TOOLKIT_FIX                                                                            \
    "clean the build, and take its -I and -L paths and its nvcc from one toolkit, either CUDA %d " \
    "or CUDA %d; build.repair = off allows the mix"
