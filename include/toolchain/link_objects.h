/* Checks that the objects of a link are compatible with the runtime of a major release. */
#pragma once

#include "facts/facts.h"

typedef struct {
    const char *name;     /* "p.o" or "libp.a(p.o)"; NULL if every object is compatible */
    const char *evidence; /* a phrase to follow the name */
    /* It is an archive member: the linker fails if it is needed, and otherwise it is harmless. */
    bool is_left_to_linker;
    bool may_be_older;   /* the headers of an older, compatible release would give the same calls */
    bool is_only_a_name; /* it calls a function that is gone, and may have read any headers */
} Mismatch;

/* Finds an object that works with the `expected` major's runtime, but not the `linked` one's. */
Mismatch find_mismatch(LinkFiles files, int linked, int expected);

/* An error about the first object that was not compiled for the runtime, or a warning if that is
 * uncertain. */
Messages judge_link_runtime(const char *output, LinkFiles files, RuntimeDirectory runtime);

/* A format for two major versions. */
#define ONE_TOOLKIT_FIX                                                                            \
    "clean the build, and take its -I and -L paths and its nvcc from one toolkit, either CUDA %d " \
    "or CUDA %d; build.repair = off allows the mix"
