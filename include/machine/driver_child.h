/* Calls into NVIDIA's libraries. They run in a child process, because they can hang or crash. */
#pragma once

#include "os/standard_paths.h"
#include "os/system.h"

#include <stddef.h>

/* `nvcc-safe --safe-child cuda` or `nvml` prints lines of the form CHILD_PREFIX name=value. */
#define CHILD_FLAG "--safe-child"
#define CHILD_PREFIX "nvcc-safe says "

/* Prints one field of the answer at once, so that it arrives even if the next call hangs. */
void child_print(const char *name, const char *value);

void child_list_cuda_devices(void);
void child_list_nvml_devices(void);

enum {
    CUDA_ATTRIBUTE_COMPUTE_MODE = 20, /* 0 lets several processes share the GPU */
    CUDA_ATTRIBUTE_CAPABILITY_MAJOR = 75,
    CUDA_ATTRIBUTE_CAPABILITY_MINOR = 76,
    CUDA_UUID_SIZE = 16,
};

/* The CUDA driver API, loaded at run time. A function that the driver lacks is NULL. */
typedef struct {
    const char *path;
    int(OS_DRIVER_CALL *driver_version)(int *version);
    int(OS_DRIVER_CALL *init)(unsigned flags);
    int(OS_DRIVER_CALL *device_count)(int *count);
    int(OS_DRIVER_CALL *device)(int *device, int ordinal);
    int(OS_DRIVER_CALL *device_name)(char *name, int size, int device);
    int(OS_DRIVER_CALL *device_attribute)(int *value, int attribute, int device);
    int(OS_DRIVER_CALL *device_capability)(int *major, int *minor, int device);
    int(OS_DRIVER_CALL *device_uuid)(unsigned char *uuid, int device);
} Libcuda;

/* False if there is no libcuda, or if it lacks a function that every driver exports. */
bool libcuda_load(Libcuda *cuda);

/* A function pointer's offset in a struct like Libcuda, and the symbols to try, in order. */
typedef struct {
    size_t offset;
    const char *names;
} Import;

/* Fills `functions` from the first library that loads. Returns that library's path, or NULL. */
const char *library_import(StandardPaths places, const Import *imports, size_t count,
                           void *functions);
