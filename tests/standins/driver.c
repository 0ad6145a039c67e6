/* A stand-in for libcuda and NVML, for GPUs and faults that are not available. It lists devices,
 * accepts any module, and computes the one kernel of kernels/vector_add.cu on the host.
 *
 *   STANDIN_GPUS   capabilities in bus order, such as "6.1 9.0"; CUDA numbers them in reverse, as
 *                  it would the faster first
 *   STANDIN_CUDA   the driver's CUDA version, such as 12040
 *   STANDIN_FAULT  what cuInit does: "hang", "crash", an error number, or wait for a file's path
 *   STANDIN_<CALL> the same for CONTEXT, LOAD, LINK and SYNCHRONIZE
 *   STANDIN_COMPUTE_MODE  3 for a GPU in exclusive mode
 *   STANDIN_LOG    a file that gains a line for each of those calls, and for each launch */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum {
    GPU_LIMIT = 16,
    NO_DEVICE = 100,
    UUID_TEXT_SIZE = 41
};

static struct Gpu { int major, minor; } gpus[GPU_LIMIT];
static int gpu_count, visible[GPU_LIMIT], visible_count;

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static void find_gpus(void) {
    char *rest = NULL;
    gpu_count = 0;
    for (const char *at = setting("STANDIN_GPUS"); *at && gpu_count < GPU_LIMIT; at = rest) {
        gpus[gpu_count].major = (int)strtol(at, &rest, 10);
        gpus[gpu_count++].minor = (int)strtol(rest + 1, &rest, 10);
    }
}

/* Every byte of a GPU's UUID is 0xa0 plus the GPU's position on the bus. */
static void write_uuid(char *text, size_t size, int gpu) {
    const char *shape = "GPU-a_a_a_a_-a_a_-a_a_-a_a_-a_a_a_a_a_a_";
    (void)snprintf(text, size, "%s", shape);
    for (char *placeholder = strchr(text, '_'); placeholder; placeholder = strchr(placeholder, '_'))
        *placeholder = "0123456789abcdef"[gpu];
}

static int gpu_named(const char *entry, size_t length) {
    if (strncmp(entry, "MIG-", 4) == 0)
        return gpu_count - 1;
    for (int gpu = 0; gpu < gpu_count && length > 0; gpu++) {
        char uuid[UUID_TEXT_SIZE];
        write_uuid(uuid, sizeof uuid, gpu);
        if (strncmp(entry, uuid, length) == 0 ||
            (length == 1 && *entry - '0' == gpu_count - 1 - gpu))
            return gpu;
    }
    return -1;
}

static void apply_visibility(void) {
    const char *entry = getenv("CUDA_VISIBLE_DEVICES");
    for (visible_count = 0; visible_count < gpu_count; visible_count++) {
        size_t length = entry ? strcspn(entry, ",") : 0;
        int gpu = entry ? gpu_named(entry, length) : gpu_count - 1 - visible_count;
        if (gpu < 0)
            return;
        visible[visible_count] = gpu;
        if (entry)
            entry += length + (entry[length] ? 1 : 0);
    }
}

int cuDriverGetVersion(int *version) {
    *version = (int)strtol(setting("STANDIN_CUDA"), NULL, 10);
    return 0;
}

static void log_line(const char *line) {
    FILE *log = fopen(setting("STANDIN_LOG"), "a");
    if (log) {
        (void)fprintf(log, "%s\n", line);
        (void)fclose(log);
    }
}

/* Logs the call, and does what its variable says. */
static int answer(const char *call, const char *variable) {
    log_line(call);
    const char *fault = setting(variable);
    if (strcmp(fault, "hang") == 0)
        (void)sleep(600);
    if (strcmp(fault, "crash") == 0)
        (void)raise(SIGKILL);
    while (*fault == '/' && access(fault, F_OK) != 0)
        (void)usleep(10000);
    return (int)strtol(fault, NULL, 10);
}

int cuInit(unsigned flags) {
    (void)flags;
    int error = answer("cuInit", "STANDIN_FAULT");
    if (error != 0)
        return error;
    find_gpus();
    apply_visibility();
    return visible_count > 0 ? 0 : NO_DEVICE;
}

int cuDeviceGetCount(int *count) {
    *count = visible_count;
    return 0;
}

int cuDeviceGet(int *device, int ordinal) {
    *device = visible[ordinal];
    return 0;
}

int cuDeviceGetName(char *name, int size, int device) {
    (void)snprintf(name, (size_t)size, "Stand-in %d.%d", gpus[device].major, gpus[device].minor);
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    if (attribute == 20) {
        *value = (int)strtol(setting("STANDIN_COMPUTE_MODE"), NULL, 10);
        return 0;
    }
    *value = attribute == 75 ? gpus[device].major : attribute == 76 ? gpus[device].minor : 0;
    return 0;
}

int cuDeviceGetUuid(unsigned char *uuid, int device) {
    memset(uuid, 0xa0 + device, 16);
    return 0;
}

/* Callers pass more arguments than these declare, which C's calling conventions allow. */
int cuCtxCreate_v2(void) {
    return answer("cuCtxCreate", "STANDIN_CONTEXT");
}

int cuModuleLoadDataEx(const void **module, const void *image) {
    *module = image;
    return answer("cuModuleLoad", "STANDIN_LOAD");
}

int cuModuleUnload(void) {
    return 0;
}

int cuLinkCreate_v2(void) {
    return 0;
}

int cuLinkAddData_v2(void) {
    return 0;
}

int cuLinkComplete(void) {
    return answer("cuLinkComplete", "STANDIN_LINK");
}

int cuModuleGetFunction(const char **function, void *module, const char *symbol) {
    (void)module;
    *function = symbol;
    return 0;
}

int cuMemAlloc_v2(void **address, size_t size) {
    *address = malloc(size);
    return 0;
}

int cuMemcpyHtoD_v2(void *to, const void *from, size_t size) {
    memcpy(to, from, size);
    return 0;
}

int cuMemcpyDtoH_v2(void *to, const void *from, size_t size) {
    return cuMemcpyHtoD_v2(to, from, size);
}

int cuLaunchKernel(const char *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   void *stream, void **arguments) {
    (void)stream;
    char line[256];
    (void)snprintf(line, sizeof line, "cuLaunchKernel %s %ux%ux%u %ux%ux%u %u", function, grid_x,
                   grid_y, grid_z, block_x, block_y, block_z, shared_bytes);
    log_line(line);
    if (strcmp(function, "_Z3addPKiS0_Pii") != 0)
        return 0;
    const int *a = *(int **)arguments[0];
    const int *b = *(int **)arguments[1];
    int *sums = *(int **)arguments[2];
    for (unsigned i = 0; i < grid_x * block_x && i < *(unsigned *)arguments[3]; i++)
        sums[i] = a[i] + b[i];
    return 0;
}

int cuCtxSynchronize(void) {
    return answer("cuCtxSynchronize", "STANDIN_SYNCHRONIZE");
}

int nvmlInit_v2(void) {
    find_gpus();
    return 0;
}

int nvmlSystemGetCudaDriverVersion(int *version) {
    return cuDriverGetVersion(version);
}

int nvmlDeviceGetCount_v2(unsigned *count) {
    *count = (unsigned)gpu_count;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, struct Gpu **gpu) {
    *gpu = &gpus[index];
    return 0;
}

int nvmlDeviceGetCudaComputeCapability(const struct Gpu *gpu, int *major, int *minor) {
    *major = gpu->major;
    *minor = gpu->minor;
    return 0;
}

int nvmlDeviceGetName(const struct Gpu *gpu, char *name, unsigned size) {
    return cuDeviceGetName(name, (int)size, (int)(gpu - gpus));
}

int nvmlDeviceGetUUID(const struct Gpu *gpu, char *uuid, unsigned size) {
    write_uuid(uuid, size, (int)(gpu - gpus));
    return 0;
}
