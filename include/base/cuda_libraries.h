/* The names of NVIDIA's libraries. conf/libraries.tsv has the packages that install them. */
#pragma once

typedef enum {
    /* Its headers, and its libraries without "lib", in a directory that holds other software. */
    CUDA_LIBRARY_FILES,
    /* The -l names that are looked for in the toolkit. */
    CUDA_LIBRARY_LINKED,
    /* The -l names that come with a program's own toolkit, so linking them mixes no toolkits. */
    CUDA_LIBRARY_NEUTRAL,
    /* The -l names that must come from the pinned toolkit, and never from another major version. */
    CUDA_LIBRARY_PINNED,
    /* Its files that have separate kernels for each GPU, and choose among them at run time. A name
     * is in lower case, without "lib", and ends before its first dot or dash. */
    CUDA_LIBRARY_KERNELS,
    /* The same, for one made only for recent GPUs. Frameworks call it only on those. */
    CUDA_LIBRARY_OPTIONAL_KERNELS,
} CudaLibraryNames;

/* Those names of every library, as patterns for text_matches_any(). */
const char *cuda_library_patterns(CudaLibraryNames names);
