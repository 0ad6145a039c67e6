/* What the dynamic loader reads from an ELF program or shared library. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *library, *version; /* "libstdc++.so.6" and "GLIBCXX_3.4.32" */
} VersionNeed;

typedef struct {
    uint64_t machine;   /* its processor and word size; only equal ones load together */
    const char *soname; /* or NULL */
    Strings needed;
    /* The loader ignores an RPATH beside a RUNPATH, so this is the one that counts. */
    Strings rpath;
    bool is_runpath;
    bool binds_now; /* so even a lazy load needs every function */

    /* The members below are set only if symbols were asked for. Weak needs are left out. */
    LIST_OF(VersionNeed) version_needs;
    Strings versions; /* those that it defines */
    Strings undefined;
    LIST_OF(uint64_t) defined; /* sorted hashes, because the names may take many megabytes */
} SharedObject;

/* NULL if the file is not ELF, is damaged, or is not linked dynamically. */
const SharedObject *shared_object_read(const char *path, bool with_symbols);

bool shared_object_defines(const SharedObject *object, const char *symbol);
