#include "machine/driver_child.h"

#include "base/cuda_errors.h"

#include <stdio.h>
#include <string.h>

enum {
    NAME_SIZE = 256
};

static const Import cuda_imports[] = {
    {offsetof(Libcuda, init), "cuInit"},
    {offsetof(Libcuda, driver_version), "cuDriverGetVersion"},
    {offsetof(Libcuda, device_count), "cuDeviceGetCount"},
    {offsetof(Libcuda, device), "cuDeviceGet"},
    {offsetof(Libcuda, device_name), "cuDeviceGetName"},
    {offsetof(Libcuda, device_attribute), "cuDeviceGetAttribute"},
    {offsetof(Libcuda, device_capability), "cuDeviceComputeCapability"},
    {offsetof(Libcuda, device_uuid), "cuDeviceGetUuid_v2 cuDeviceGetUuid"},
};

const char *library_import(StandardPaths places, const Import *imports, size_t count,
                           void *functions) {
    void *library = NULL;
    EACH_STRING (candidate, os_standard_paths(places))
        if (!library)
            library = os_library_open(candidate);

    const char *path = NULL;
    for (size_t i = 0; library && i < count; i++) {
        EACH_STRING (name, text_split(imports[i].names, " ")) {
            OsFunction function = os_library_function(library, name);
            if (function) {
                memcpy((char *)functions + imports[i].offset, &function, sizeof function);
                path = path ? path : os_library_path(library, name);
                break;
            }
        }
    }
    return path;
}

bool libcuda_load(Libcuda *cuda) {
    *cuda = (Libcuda){0};
    cuda->path = library_import(PATHS_CUDA_LIBRARY, cuda_imports, COUNT_OF(cuda_imports), cuda);
    return cuda->init && cuda->driver_version && cuda->device_count && cuda->device;
}

void child_print(const char *name, const char *value) {
    printf("\n" CHILD_PREFIX "%s=%s\n", name, value);
    (void)fflush(stdout);
}

static void print_version(int version) {
    if (version > 0)
        child_print("cuda", text_format("%d.%d", version / 1000, version % 1000 / 10));
}

static void print_gpu(int major, int minor, const char *uuid, const char *name) {
    child_print("gpu", text_format("%d.%d %s %s", major, minor, *uuid ? uuid : "-", name));
}

static const char *cuda_uuid(const Libcuda *cuda, int device) {
    unsigned char bytes[CUDA_UUID_SIZE];
    if (!cuda->device_uuid || cuda->device_uuid(bytes, device) != CUDA_OK)
        return "";
    Buffer text = {0};
    for (size_t i = 0; i < sizeof bytes; i++) {
        bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        buffer_add_text(&text, text_format("%s%02x", starts_group ? "-" : "", bytes[i]));
    }
    return text_format("GPU%s", buffer_text(text));
}

/* These attributes were added in CUDA 5.0. The deprecated call is for older drivers. */
static int cuda_capability(const Libcuda *cuda, int device, int *major, int *minor) {
    if (cuda->device_attribute &&
        cuda->device_attribute(major, CUDA_ATTRIBUTE_CAPABILITY_MAJOR, device) == CUDA_OK)
        return cuda->device_attribute(minor, CUDA_ATTRIBUTE_CAPABILITY_MINOR, device);
    return cuda->device_capability ? cuda->device_capability(major, minor, device)
                                   : CUDA_INVALID_DEVICE;
}

static int print_cuda_device(const Libcuda *cuda, int ordinal) {
    int device = 0;
    int major = 0;
    int minor = 0;
    int error = cuda->device(&device, ordinal);
    if (error == CUDA_OK)
        error = cuda_capability(cuda, device, &major, &minor);
    if (error != CUDA_OK)
        return error;
    char name[NAME_SIZE] = "GPU";
    if (cuda->device_name)
        (void)cuda->device_name(name, NAME_SIZE - 1, device);
    print_gpu(major, minor, cuda_uuid(cuda, device), name);
    return CUDA_OK;
}

/* On Linux, programs ask for libcuda by its name alone. Once it is loaded, that always succeeds. */
static bool loader_misses_libcuda(void) {
    const char *name = os_standard_paths(PATHS_CUDA_LIBRARY).items[0];
    return text_equal(name, "libcuda.so.1") && !os_library_open(name);
}

void child_list_cuda_devices(void) {
    bool is_off_path = loader_misses_libcuda();
    Libcuda cuda;
    if (libcuda_load(&cuda)) {
        child_print("library", cuda.path ? cuda.path : "libcuda");
        if (is_off_path && cuda.path)
            child_print("off_path", "1");
        int version = 0;
        int count = 0;
        int error = cuda.driver_version(&version);
        if (error == CUDA_OK) {
            print_version(version);
            error = cuda.init(0);
        }
        if (error == CUDA_OK)
            error = cuda.device_count(&count);
        for (int ordinal = 0; error == CUDA_OK && ordinal < count; ordinal++)
            error = print_cuda_device(&cuda, ordinal);
        /* Before CUDA 11, the stub library returns -1 from every function. */
        if (error < 0)
            error = CUDA_STUB_LIBRARY;
        child_print("error",
                    text_format("%d", error == CUDA_OK && count == 0 ? CUDA_NO_DEVICE : error));
    }
    child_print("done", "1");
}

typedef struct {
    int (*init)(void);
    int (*cuda_version)(int *version);
    int (*device_count)(unsigned *count);
    int (*device)(unsigned index, void **device);
    int (*device_capability)(void *device, int *major, int *minor);
    int (*device_name)(void *device, char *name, unsigned size);
    int (*device_uuid)(void *device, char *uuid, unsigned size);
} Nvml;

static const Import nvml_imports[] = {
    {offsetof(Nvml, init), "nvmlInit_v2 nvmlInit"},
    {offsetof(Nvml, cuda_version),
     "nvmlSystemGetCudaDriverVersion nvmlSystemGetCudaDriverVersion_v2"},
    {offsetof(Nvml, device_count), "nvmlDeviceGetCount_v2 nvmlDeviceGetCount"},
    {offsetof(Nvml, device), "nvmlDeviceGetHandleByIndex_v2 nvmlDeviceGetHandleByIndex"},
    {offsetof(Nvml, device_capability), "nvmlDeviceGetCudaComputeCapability"},
    {offsetof(Nvml, device_name), "nvmlDeviceGetName"},
    {offsetof(Nvml, device_uuid), "nvmlDeviceGetUUID"},
};

static void print_nvml_device(const Nvml *nvml, unsigned index) {
    void *device = NULL;
    int major = 0;
    int minor = 0;
    if (nvml->device(index, &device) != 0 || nvml->device_capability(device, &major, &minor) != 0)
        return;
    char name[NAME_SIZE] = "GPU";
    char uuid[NAME_SIZE] = "";
    if (nvml->device_name)
        (void)nvml->device_name(device, name, NAME_SIZE - 1);
    if (nvml->device_uuid)
        (void)nvml->device_uuid(device, uuid, NAME_SIZE - 1);
    print_gpu(major, minor, uuid, name);
}

void child_list_nvml_devices(void) {
    Nvml nvml = {0};
    (void)library_import(PATHS_NVML_LIBRARY, nvml_imports, COUNT_OF(nvml_imports), &nvml);
    unsigned count = 0;
    if (!nvml.init || !nvml.device_count || !nvml.device || !nvml.device_capability ||
        nvml.init() != 0 || nvml.device_count(&count) != 0)
        return;
    int version = 0;
    if (nvml.cuda_version && nvml.cuda_version(&version) == 0)
        print_version(version);
    for (unsigned index = 0; index < count; index++)
        print_nvml_device(&nvml, index);
}
