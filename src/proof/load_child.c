#include "proof/load_child.h"

#include "base/cuda_errors.h"
#include "base/record.h"
#include "machine/driver_child.h"
#include "objfile/device_code.h"
#include "os/files.h"
#include "os/resources.h"
#include "settings/launch.h"

#include <stdlib.h>
#include <string.h>

enum {
    REQUEST_BYTE_LIMIT = 64 << 20,
    LOG_SIZE = 1024,
    JIT_ERROR_LOG = 5,
    JIT_ERROR_LOG_SIZE = 6,
    INPUT_CUBIN = 0,
    INPUT_PTX = 1,
    INPUT_FATBIN = 2,
    FUNCTION_SHARED_LIMIT = 8,
};

typedef uintptr_t Address;

typedef struct {
    Libcuda base;
    int(OS_DRIVER_CALL *create_context)(void **context, unsigned flags, int device);
    int(OS_DRIVER_CALL *synchronize)(void);
    int(OS_DRIVER_CALL *load)(void **module, const void *image, unsigned count, int *options,
                              void **values);
    int(OS_DRIVER_CALL *unload)(void *module);
    int(OS_DRIVER_CALL *link_start)(unsigned count, int *options, void **values, void **link);
    int(OS_DRIVER_CALL *link_add)(void *link, int kind, void *bytes, size_t size, const char *name,
                                  unsigned count, int *options, void **values);
    int(OS_DRIVER_CALL *link_finish)(void *link, void **cubin, size_t *size);
    int(OS_DRIVER_CALL *find_function)(void **function, void *module, const char *symbol);
    int(OS_DRIVER_CALL *set_attribute)(void *function, int attribute, int value);
    int(OS_DRIVER_CALL *allocate)(Address *address, size_t size);
    int(OS_DRIVER_CALL *copy_in)(Address to, const void *from, size_t size);
    int(OS_DRIVER_CALL *copy_out)(void *to, Address from, size_t size);
    int(OS_DRIVER_CALL *launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                unsigned block_x, unsigned block_y, unsigned block_z,
                                unsigned shared_bytes, void *stream, void **arguments,
                                void **extra);
} Cuda;

static const Import imports[] = {
    {offsetof(Cuda, create_context), "cuCtxCreate_v2"},
    {offsetof(Cuda, synchronize), "cuCtxSynchronize"},
    {offsetof(Cuda, load), "cuModuleLoadDataEx"},
    {offsetof(Cuda, unload), "cuModuleUnload"},
    {offsetof(Cuda, link_start), "cuLinkCreate_v2 cuLinkCreate"},
    {offsetof(Cuda, link_add), "cuLinkAddData_v2 cuLinkAddData"},
    {offsetof(Cuda, link_finish), "cuLinkComplete"},
    {offsetof(Cuda, find_function), "cuModuleGetFunction"},
    {offsetof(Cuda, set_attribute), "cuFuncSetAttribute"},
    {offsetof(Cuda, allocate), "cuMemAlloc_v2"},
    {offsetof(Cuda, copy_in), "cuMemcpyHtoD_v2"},
    {offsetof(Cuda, copy_out), "cuMemcpyDtoH_v2"},
    {offsetof(Cuda, launch), "cuLaunchKernel"},
};

static Cuda cuda;

/* Where the driver's compiler and linker write their errors. The driver may alter `values`. */
static char jit_log[LOG_SIZE];
static int jit_options[] = {JIT_ERROR_LOG, JIT_ERROR_LOG_SIZE};

static void **jit_values(void) {
    void **values = memory_allocate(COUNT_OF(jit_options), sizeof *values);
    values[0] = jit_log;
    values[1] = (void *)(uintptr_t)(LOG_SIZE - 1); /* NOLINT(performance-no-int-to-ptr) */
    return values;
}

/* Prints the answer, and exits without running the driver's exit handlers, which may hang. */
static _Noreturn void exit_with(const char *field, const char *value) {
    child_print(field, text_until(value, "\r\n"));
    _Exit(0);
}

static void exit_on_error(int error) {
    if (error == CUDA_OK)
        return;
    if (*jit_log)
        child_print("log", text_until(jit_log, "\r\n"));
    exit_with("error", text_format("%d", error));
}

static void print_stage(LoadStage stage) {
    child_print("stage", text_format("%d", (int)stage));
}

static int find_device(int ordinal) {
    (void)library_import(PATHS_CUDA_LIBRARY, imports, COUNT_OF(imports), &cuda);
    if (!libcuda_load(&cuda.base) || !cuda.create_context || !cuda.load || !cuda.launch)
        exit_with("unable", "the driver is older than CUDA 4.0");
    int device = 0;
    exit_on_error(cuda.base.init(0));
    exit_on_error(cuda.base.device(&device, ordinal));
    return device;
}

static void create_context(int device) {
    void *context = NULL;
    exit_on_error(cuda.create_context(&context, 0, device));
}

static Buffer bytes_at(const char *location) {
    char *rest = NULL;
    Container container = {.offset = strtoull(location, &rest, 10)};
    container.size = strtoull(rest, &rest, 10);
    container.file = rest + 1;
    Buffer bytes = {0};
    const char *problem = container_bytes(&container, IMAGE_SIZE_LIMIT, &bytes);
    if (problem)
        exit_with("unable", text_format("it %s", problem));
    return bytes;
}

static int input_kind(Buffer bytes) {
    if (text_starts_with(bytes.data, "\177ELF"))
        return INPUT_CUBIN;
    return text_starts_with(bytes.data, "\x50\xed\x55\xba") ? INPUT_FATBIN : INPUT_PTX;
}

static int load(void **module, const void *image) {
    return cuda.load(module, image, COUNT_OF(jit_options), jit_options, jit_values());
}

static _Noreturn void exit_unlinked(int error) {
    exit_with("unlinked",
              text_format("its code has not been device-linked yet (%s)",
                          *jit_log ? text_until(jit_log, "\r\n") : cuda_error_text(error)));
}

/* A PTX file may be meant for a later link, or for OptiX, which supplies functions of its own. */
static void *load_alone(const char *location) {
    Buffer bytes = bytes_at(location);
    void *module = NULL;
    int error = load(&module, bytes.data);
    if (error != CUDA_OK && input_kind(bytes) == INPUT_PTX &&
        (strstr(jit_log, "Unresolved extern") || strstr(bytes.data, " _optix_")))
        exit_unlinked(error);
    exit_on_error(error);
    return module;
}

static void *load_linked(Strings locations, bool may_lack_symbols) {
    if (!cuda.link_start)
        exit_with("unable", "the driver is older than CUDA 5.5, and cannot link");
    void *link = NULL;
    void *cubin = NULL;
    size_t size = 0;
    int error = cuda.link_start(COUNT_OF(jit_options), jit_options, jit_values(), &link);
    EACH_STRING (location, locations) {
        Buffer bytes = bytes_at(location);
        if (error == CUDA_OK)
            error = cuda.link_add(link, input_kind(bytes), bytes.data, bytes.size, "input", 0, NULL,
                                  NULL);
    }
    if (error == CUDA_OK)
        error = cuda.link_finish(link, &cubin, &size);
    if (error != CUDA_OK && may_lack_symbols)
        exit_unlinked(error);
    exit_on_error(error);
    void *module = NULL;
    exit_on_error(load(&module, cubin));
    return module;
}

static Launch launch_of(Record request) {
    Settings settings = settings_initial();
    for (SettingId id = SETTING_LAUNCH_KERNEL; id <= SETTING_LAUNCH_TOLERANCE; id++)
        settings.values[id].text = record_get(request, setting_table[id].name);
    return launch_read(&settings, &settings.messages);
}

/* A pointer to a scalar's bytes or to an array's device address, as cuLaunchKernel takes it. */
static void *kernel_argument(const Argument *argument) {
    if (!argument->is_array)
        return argument_bytes(argument).data;
    Address *address = NEW(Address);
    MemoryMark mark = memory_mark();
    Buffer bytes = argument_bytes(argument);
    if (bytes.size > 0) {
        exit_on_error(cuda.allocate(address, bytes.size));
        exit_on_error(cuda.copy_in(*address, bytes.data, bytes.size));
    }
    memory_release(mark);
    return address;
}

static void compare(const Argument *array, Address address, double tolerance) {
    char *bytes = memory_allocate(array->count, array->type->size);
    exit_on_error(cuda.copy_out(bytes, address, array->count * array->type->size));
    const char *mismatch = argument_mismatch(array, bytes, tolerance);
    if (mismatch)
        child_print("wrong", mismatch);
}

static void run(void *module, const char *symbol, Launch launch) {
    void *function = NULL;
    exit_on_error(cuda.find_function(&function, module, symbol));
    /* Shared memory above 48 KiB must be requested. If the request fails, so will the launch. */
    if (launch.shared_bytes > 0 && cuda.set_attribute)
        (void)cuda.set_attribute(function, FUNCTION_SHARED_LIMIT, (int)launch.shared_bytes);
    void **passed = memory_allocate(launch.arguments.count, sizeof *passed);
    for (size_t i = 0; i < launch.arguments.count; i++)
        passed[i] = kernel_argument(&launch.arguments.items[i]);

    print_stage(STAGE_RUN);
    exit_on_error(cuda.launch(function, launch.grid[0], launch.grid[1], launch.grid[2],
                              launch.block[0], launch.block[1], launch.block[2],
                              launch.shared_bytes, NULL, passed, NULL));
    exit_on_error(cuda.synchronize());
    for (size_t i = 0; i < launch.arguments.count; i++)
        if (launch.arguments.items[i].expected.bytes.size > 0)
            compare(&launch.arguments.items[i], *(Address *)passed[i], launch.tolerance);
}

static Record read_request(const char *request_path) {
    Buffer bytes = {0};
    Record request = {0};
    if (os_read_file(request_path, REQUEST_BYTE_LIMIT, &bytes) != READ_OK ||
        !record_decode(bytes, &request))
        exit_with("unable", "its temporary file cannot be read");
    return request;
}

static void serve(Record request) {
    print_stage(STAGE_LOAD);
    void *module = NULL;
    Strings together = record_all(request, "link");
    EACH_STRING (location, record_all(request, "load")) {
        /* One at a time, so that a large library does not fill the GPU. */
        if (module)
            exit_on_error(cuda.unload(module));
        MemoryMark mark = memory_mark();
        module = load_alone(location);
        memory_release(mark);
    }
    if (together.count > 0)
        module = load_linked(together, record_get(request, "may_lack_symbols") != NULL);
    if (record_get(request, "symbol"))
        run(module, record_get(request, "symbol"), launch_of(request));
    print_stage(STAGE_DONE);
}

void child_load(const char *request_path) {
    Record request = read_request(request_path);
    create_context(find_device(record_number(request, "ordinal")));
    serve(request);
}

void child_load_early(const char *request_path, int ordinal) {
    int device = find_device(ordinal);
    /* On a GPU in exclusive mode, our context would keep the user's programs out. */
    int mode = 0;
    if (!cuda.base.device_attribute ||
        cuda.base.device_attribute(&mode, CUDA_ATTRIBUTE_COMPUTE_MODE, device) != CUDA_OK ||
        mode != 0)
        return;
    create_context(device);
    int64_t deadline_ms = os_clock_ms() + (int64_t)EARLY_LOAD_WAIT_SECONDS * 1000;
    while (os_file_kind(request_path) == FILE_MISSING && os_clock_ms() < deadline_ms)
        os_pause(EARLY_LOAD_POLL_MS);
    serve(read_request(request_path));
    (void)os_create_file(text_format("%s" EARLY_LOAD_PASSED_SUFFIX, request_path), "", 0);
}
