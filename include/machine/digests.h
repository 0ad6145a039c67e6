/* Identifies programs by their contents, so that machines can share a compiler cache. */
#pragma once

#include "machine/machine.h"

const char *file_digest(Cache *cache, const char *path);

/* The tools that turn a source into an object, apart from where they are installed. */
typedef struct {
    Strings digests;            /* of the toolkit's programs and the host compiler's */
    Strings header_directories; /* those that they search without being told to */
} ToolIdentity;

ToolIdentity find_tool_identity(Machine *machine, const Toolkit *toolkit, const char *compiler);

/* This one is not cached. Notes about objects hold it, and they outlast an upgrade. */
const char *file_part_digest(const char *path, uint64_t offset, uint64_t size);
