#include "doctor/properties.h"

#include "base/cuda_errors.h"
#include "machine/driver_child.h"

#include <stdlib.h>

/* `sources` has one CUdevice_attribute number for each of the property's values. */
static const struct {
    const char *key, *label;
    Unit unit;
    const char *sources;
} table[] = {
    {"memory_bytes", "memory", UNIT_BYTES, "memory"},
    {"multiprocessors", "SMs", UNIT_COUNT, "16"},
    {"cores", "cores", UNIT_COUNT, "cores"},
    {"clock_khz", "clock", UNIT_KILOHERTZ, "13"},
    {"memory_clock_khz", "memory clock", UNIT_KILOHERTZ, "36"},
    {"memory_bus_bits", "bus bits", UNIT_COUNT, "37"},
    {"l2_cache_bytes", "L2", UNIT_BYTES, "38"},
    {"constant_memory_bytes", "constant", UNIT_BYTES, "9"},
    {"shared_bytes_per_block", "shared/block", UNIT_BYTES, "8"},
    {"shared_bytes_per_block_opt_in", "shared/block by opt-in", UNIT_BYTES, "97"},
    {"shared_bytes_per_multiprocessor", "shared/SM", UNIT_BYTES, "81"},
    {"registers_per_block", "registers/block", UNIT_COUNT, "12"},
    {"warp_size", "warp", UNIT_COUNT, "10"},
    {"threads_per_block", "threads/block", UNIT_COUNT, "1"},
    {"threads_per_multiprocessor", "threads/SM", UNIT_COUNT, "39"},
    {"max_block", "block", UNIT_COUNT, "2 3 4"},
    {"max_grid", "grid", UNIT_COUNT, "5 6 7"},
    {"max_texture_1d", "1D texture", UNIT_COUNT, "21"},
    {"max_texture_2d", "2D texture", UNIT_COUNT, "22 23"},
    {"max_texture_3d", "3D texture", UNIT_COUNT, "24 25 26"},
    {"max_texture_1d_layered", "layered 1D", UNIT_COUNT, "42 43"},
    {"max_texture_2d_layered", "layered 2D", UNIT_COUNT, "27 28 29"},
    {"max_pitch_bytes", "pitch", UNIT_BYTES, "11"},
    {"texture_alignment_bytes", "texture alignment", UNIT_BYTES, "14"},
    {"surface_alignment_bytes", "surface alignment", UNIT_BYTES, "30"},
    {"copy_engines", "copy engines", UNIT_COUNT, "40"},
    {"concurrent_kernels", "concurrent kernels", UNIT_FLAG, "31"},
    {"kernel_time_limit", "kernel time limit", UNIT_FLAG, "17"},
    {"integrated", "integrated", UNIT_FLAG, "18"},
    {"maps_host_memory", "maps host memory", UNIT_FLAG, "19"},
    {"ecc", "ECC", UNIT_FLAG, "32"},
    {"unified_addressing", "unified addressing", UNIT_FLAG, "41"},
    {"managed_memory", "managed memory", UNIT_FLAG, "83"},
    {"compute_preemption", "preemption", UNIT_FLAG, "90"},
    {"cooperative_launch", "cooperative launch", UNIT_FLAG, "95"},
    {"compute_mode", "compute mode", UNIT_COMPUTE_MODE, "20"},
    {"pci_address", "PCI", UNIT_PCI_ADDRESS, "50 33 34"},
};

/* The driver does not report this. Each row applies up to `last_sm`; newer GPUs show no cores. */
static const struct {
    int last_sm, cores;
} cores_per_sm[] = {
    {13, 8}, {20, 32}, {21, 48}, {37, 192}, {53, 128}, {60, 64}, {62, 128}, {80, 64}, {121, 128},
};

static const char *look_up(Record answer, int ordinal, Arch arch, const char *source) {
    if (!text_equal(source, "cores"))
        return record_get(answer, text_format("%d.%s", ordinal, source));
    const char *sms = look_up(answer, ordinal, arch, "16");
    for (size_t i = 0; sms && i < COUNT_OF(cores_per_sm); i++)
        if (arch.sm <= cores_per_sm[i].last_sm)
            return text_format("%lld", (long long)text_number(sms) * cores_per_sm[i].cores);
    return NULL;
}

Properties properties_of(Record answer, int ordinal, Arch arch) {
    Properties properties = {0};
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        Property property = {.key = table[i].key, .label = table[i].label, .unit = table[i].unit};
        Strings sources = text_split(table[i].sources, " ");
        EACH_STRING (source, sources) {
            const char *value = look_up(answer, ordinal, arch, source);
            if (value)
                property.values[property.count++] = strtoll(value, NULL, 10);
        }
        if (property.count == sources.count)
            PUSH(properties, property);
    }
    return properties;
}

static const char *bytes_text(long long bytes) {
    if (bytes >= 1 << 24)
        return text_format("%lld MiB", bytes >> 20);
    return bytes >= 1 << 10 ? text_format("%lld KiB", bytes >> 10) : text_format("%lld B", bytes);
}

const char *property_text(const Property *property) {
    static const char *const modes[] = {"default", "exclusive-thread", "prohibited",
                                        "exclusive-process"};
    const long long *values = property->values;
    switch (property->unit) {
    case UNIT_BYTES:
        return bytes_text(values[0]);
    case UNIT_KILOHERTZ:
        return text_format("%lld MHz", values[0] / 1000);
    case UNIT_FLAG:
        return values[0] ? "yes" : "no";
    case UNIT_COMPUTE_MODE:
        return (size_t)values[0] < COUNT_OF(modes) ? modes[values[0]] : "unknown";
    case UNIT_PCI_ADDRESS:
        return text_format("%04llx:%02llx:%02llx", values[0], values[1], values[2]);
    case UNIT_COUNT:
        break;
    }
    Strings extents = {0};
    for (size_t i = 0; i < property->count; i++)
        PUSH(extents, text_format("%lld", values[i]));
    return strings_join(extents, "x");
}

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
