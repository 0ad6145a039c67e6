/* The device code inside a file: which images it holds, for which GPUs, with which kernels.
 *
 * device_code_read() reads only headers. The functions that need a payload open the file again, and
 * decompress it if necessary. */
#pragma once

#include "base/arch.h"
#include "base/text.h"
#include "base/version.h"

/* The largest image that is loaded into memory, whether compressed or not. */
#define IMAGE_SIZE_LIMIT ((uint64_t)256 << 20)

typedef enum {
    COMPRESSION_NONE,
    COMPRESSION_LZ4,
    COMPRESSION_ZSTD,
    COMPRESSION_UNKNOWN, /* a scheme that this reader cannot decompress */
} Compression;

typedef struct {
    ImageKind kind;
    Arch arch;
    Version ptx_isa; /* of PTX images only */
    Version toolkit; /* set only for cubin and PTX files; see image_toolkit() */
    Compression compression;
    uint64_t offset, size; /* the payload, in the container's file */
    uint64_t decompressed_size;
    /* nvcc -concat compresses several images as one payload. These are the size of that payload
     * once it is decompressed, or 0 for any other image, and this image's offset in it. */
    uint64_t concat_size, concat_offset;
} Image;

/* The code of one translation unit or one device link, in each form that was requested. The driver
 * loads one image from each container. A cubin or PTX file is a container with one image.
 *
 * The driver never loads a leftover directly. But a device link keeps no PTX, so if none of its
 * machine code fits the GPU, the driver may link the PTX of the leftovers again. */
typedef struct {
    const char *file;      /* holds the bytes: the file that was read, or a thin archive's member */
    const char *member;    /* the archive member's name, or NULL */
    bool relocatable;      /* from -dc, -rdc or -dlto, and still awaits a device link */
    bool leftover;         /* an input of a device link that has been done */
    bool device_link;      /* a device link's output; set by device_code_inspect() */
    uint64_t offset, size; /* the bytes to hand to cuModuleLoadData */
    LIST_OF(Image) images;
    bool has_unknown_images; /* of kinds that `images` leaves out, such as Tile IR */
} Container;

typedef LIST_OF(const Container *) Containers;

typedef enum {
    DEVICE_FILE_UNKNOWN,
    DEVICE_FILE_PROGRAM,
    DEVICE_FILE_SHARED_LIBRARY,
    DEVICE_FILE_OBJECT,
    DEVICE_FILE_ARCHIVE,
    DEVICE_FILE_FATBIN,
    DEVICE_FILE_CUBIN,
    DEVICE_FILE_PTX,
} DeviceFileKind;

/* The undefined symbols of one object that start with the requested prefix. */
typedef struct {
    const char *member; /* the same pointer as its containers have */
    Strings names;
    size_t first_container; /* the index of the object's first container, if it has any */
} Imports;

/* A valid host file without device code has no containers, and its `problem` is NULL. */
typedef struct {
    const char *path;
    DeviceFileKind kind;
    LIST_OF(Container) containers; /* none if there is a problem */
    const char *problem;           /* NULL, or a phrase to follow the path: "is empty" */
    Version toolkit;               /* the release that made it; set by device_code_inspect() */
    bool is_inspected;
    LIST_OF(Imports) imports; /* set only by device_code_read_with_imports() */
} DeviceCode;

DeviceCode device_code_read(const char *path);

/* Also lists the undefined symbols that start with `prefix`, for each object that has such symbols
 * or device code. What was read before a problem is kept. */
DeviceCode device_code_read_with_imports(const char *path, const char *prefix);

/* Where the bytes of one object are. */
typedef struct {
    const char *file, *member; /* as in Container */
    uint64_t offset, size;
} ObjectExtent;
typedef LIST_OF(ObjectExtent) ObjectExtents;

/* The members of an archive, or else the whole file. Their contents are not read. */
ObjectExtents object_extents(const char *path);

enum {
    DEVICE_CODE_HEAD_SIZE = 16 * 1024
};

/* Whether a file that starts with these bytes is in a format that can hold device code. It needs
 * DEVICE_CODE_HEAD_SIZE bytes, or the whole file. A thin archive only names other files. */
bool may_hold_device_code(Buffer head);

/* Fills in the fields that need payloads, by sampling a few images. A second call does nothing. */
void device_code_inspect(DeviceCode *code);

/* A name such as "program" or "shared library". */
const char *device_file_kind_name(DeviceFileKind kind);

/* The containers whose code the file runs. This leaves out empty containers, and leftovers whose
 * kernels are also in a device link. */
Containers containers_in_use(const DeviceCode *code);
bool containers_include(Containers containers, const Container *container);

/* The distinct names of their images, in order, such as "sm_80", "sm_90a" and "compute_75". */
Strings containers_image_names(Containers containers);

/* The cheapest image to list kernels from, or NULL if there is only LTO code. */
const Image *container_smallest_image(const Container *container);

/* The bytes that are decompressed in order to read the image. */
uint64_t image_size_in_memory(const Image *image);

/* Whether listing the image's kernels would take too much memory for a quick check. */
bool image_is_large(const Image *image);

/* The functions below return NULL, or a problem worded like DeviceCode's. */

/* The bytes to hand to cuModuleLoadData, if there are no more than `limit`. */
const char *container_bytes(const Container *container, uint64_t limit, Buffer *bytes);

/* The cubin or the PTX text, decompressed. */
const char *image_bytes(const Container *container, const Image *image, Buffer *bytes);

/* Lists the mangled kernel names, and keeps nothing else in memory. Fails for an LTO image. */
const char *image_kernels(const Container *container, const Image *image, Strings *kernels);

/* The size in bytes of each parameter of a kernel that the image has. */
typedef LIST_OF(size_t) Sizes;
const char *image_parameters(const Container *container, const Image *image, const char *kernel,
                             Sizes *sizes);

/* A kernel or a device function that PTX defines. */
typedef struct {
    const char *name;
    bool is_kernel;
    int parameters, parameters_read; /* the second counts no further than 64 */
    bool has_effect;                 /* it does more than return or trap */
    bool reads_memory, traps;
    uint64_t code_hash; /* of its instructions, without the names that differ between compiles */
} PtxFunction;
typedef LIST_OF(PtxFunction) PtxFunctions;
PtxFunctions ptx_functions(const char *text);

/* The release that made the image. Unknown for LTO, for PTX in a fatbin, and on any problem. */
Version image_toolkit(const Container *container, const Image *image);

/* True for nvcc's link stub and for files with only data or device functions. False if unsure. For
 * a container that has kernels, this usually reads only its smallest image. */
bool container_lacks_kernels(const Container *container);
