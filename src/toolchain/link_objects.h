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
