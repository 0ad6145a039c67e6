/* Which CUDA headers each object of a build tree was compiled with.
 *
 * Two major versions lay out structs such as cudaDeviceProp differently, and an object that only
 * passes one along shows no sign of its version. So exec notes the version when the object is made,
 * under a hash of its contents. The note then holds in an archive, and in a later run of the build.
 */
#pragma once

#include "base/version.h"
#include "machine/cache.h"

typedef struct {
    const char *name; /* the object, as a link names it */
    int major;
    /* For the object of a C or C++ source, the compile and its directory. The version counts only
     * if that compile really reads the headers, which is worth finding out only if versions differ.
     */
    Strings command;
    const char *directory;
} ObjectOrigin;
typedef LIST_OF(ObjectOrigin) ObjectOrigins;

/* Outside exec, these do nothing. */
void note_object_origin(const Cache *cache, ObjectOrigin origin);
/* The origins of these objects, libraries and their members, as far as they were noted. To save
 * hashing them, it returns none if all notes and the `known` inputs have the same major version. */
ObjectOrigins find_object_origins(const Cache *cache, Strings paths, ObjectOrigins known);

bool tree_has_object_origins(const Cache *cache, const char *tree);
