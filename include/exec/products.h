/* Finds the files of a build tree that an earlier toolchain may have made. */
#pragma once

#include "base/text.h"

typedef struct {
    Strings rebuildable;  /* objects and libraries whose sources are in the tree */
    Strings programs;     /* likewise, but the build may need to run them */
    Strings uncertain;    /* other objects, CUDA libraries and device code; any may be prebuilt */
    Strings configured;   /* CMake's and Meson's build directories */
    Strings source_names; /* sorted, each with and without its suffix */
} Products;

/* The paths are absolute. It follows no link, and passes over environments and toolkits. */
Products find_products(const char *tree, bool is_recursive);

/* The same for one file outside the trees, which is judged by the sources of one of them. */
Products product_outside(const Products *of_tree, const char *path);

size_t product_count(const Products *products);
