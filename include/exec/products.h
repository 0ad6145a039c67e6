/* Finds the files of a build tree that an earlier toolchain may have made. */
#pragma once

#include "base/text.h"

typedef struct {
    Strings rebuildable; /* objects whose sources are in the tree */
    Strings uncertain;   /* other objects, libraries and device code; any may be prebuilt */
    Strings configured;  /* CMake's and Meson's build directories */
} Products;

/* The paths are absolute. It follows no link, and passes over environments and toolkits. */
Products find_products(const char *tree, bool is_recursive);
