#include "doctor/child.h"

#include "base/cuda_errors.h"
#include "doctor/properties.h"
#include "machine/driver_child.h"

void child_list_properties(void) {
    Libcuda cuda;
    int count = 0;
    if (!libcuda_load(&cuda) || !cuda.device_attribute || cuda.init(0) != CUDA_OK ||
        cuda.device_count(&count) != CUDA_OK)
        return;
    int(OS_DRIVER_CALL * total_memory)(size_t * bytes, int device) = NULL;
    (void)library_import(PATHS_CUDA_LIBRARY, &(Import){0, "cuDeviceTotalMem_v2"}, 1, &total_memory);

    int device = 0;
    for (int ordinal = 0; ordinal < count && cuda.device(&device, ordinal) == CUDA_OK; ordinal++) {
        size_t bytes = 0;
        if (total_memory && total_memory(&bytes, device) == CUDA_OK)
            child_print(text_format("%d.memory", ordinal), text_format("%zu", bytes));
        for (int attribute = 1, value = 0; attribute <= LAST_ATTRIBUTE_SHOWN; attribute++)
            if (cuda.device_attribute(&value, attribute, device) == CUDA_OK)
                child_print(text_format("%d.%d", ordinal, attribute), text_format("%d", value));
    }
}

void child_find_library(const char *name, const char *function) {
    void *library = os_library_open(name);
    const char *path = library ? os_library_path(library, function) : NULL;
    if (path)
        child_print("path", path);
}
