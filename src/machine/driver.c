#include "machine/driver.h"

#include "base/cuda_errors.h"
#include "machine/probe.h"
#include "os/standard_paths.h"
#include "os/system.h"

enum {
    NVML_SECONDS_AFTER_A_HANG = 5,
    NVML_SECONDS_FOR_A_PREDICTION = 1,
};

static DriverState state_of(Record answer, bool hung) {
    if (!record_get(answer, "done"))
        return hung ? DRIVER_HUNG : DRIVER_CRASHED;
    if (!record_get(answer, "library"))
        return DRIVER_ABSENT;
    return record_number(answer, "error") == CUDA_OK ? DRIVER_READY : DRIVER_FAILED;
}

static Record query_driver(Machine *machine) {
    int seconds = machine->settings->values[SETTING_SMOKE_TIMEOUT].number;
    Outcome outcome = run_driver_child(machine, STRINGS("cuda"), seconds);
    bool hung = outcome.end == END_TIMED_OUT;
    Record record = driver_child_answer(outcome);
    DriverState state = state_of(record, hung);
    record_add_number(&record, "state", (int)state);
    if (record_get(record, "library"))
        cache_watch(&record, record_get(record, "library"));
    if (state == DRIVER_READY)
        return record;

    if (hung && seconds > NVML_SECONDS_AFTER_A_HANG)
        seconds = NVML_SECONDS_AFTER_A_HANG;
    outcome = run_driver_child(machine, STRINGS("nvml"), seconds);
    Record nvml = driver_child_answer(outcome);
    record_add_all(&record, "nvml_gpu", record_all(nvml, "gpu"));
    record_add(&record, "cuda", record_get(nvml, "cuda"));
    /* A driver that is installed but failing may recover without any file changing. */
    if (state != DRIVER_ABSENT || outcome.end == END_TIMED_OUT)
        cache_expire(&record, 10 * CACHE_MINUTE);
    return record;
}

/* Each line is "CAPABILITY UUID NAME". */
static Gpus gpus_from(Strings lines) {
    Gpus gpus = {0};
    EACH_STRING (line, lines) {
        Gpu gpu = {0};
        const char *uuid = text_after_first(line, " ");
        gpu.name = uuid ? text_after_first(uuid, " ") : NULL;
        if (gpu.name && arch_parse(text_until(line, " "), &gpu.arch)) {
            gpu.uuid = text_until(uuid, " ");
            PUSH(gpus, gpu);
        }
    }
    return gpus;
}

static Strings entries_of(const char *value) {
    Strings entries = {0};
    for (; value; value = text_after_first(value, ","))
        PUSH(entries, text_trim(text_until(value, ",")));
    return entries;
}

static bool entry_may_mean(const char *entry, Gpus all, size_t index, bool in_bus_order) {
    /* A MIG instance's own UUID does not tell which GPU it is a part of. */
    if (text_starts_with(entry, "MIG-") && !text_starts_with(entry, "MIG-GPU-"))
        return true;
    if (text_starts_with(entry, "MIG-"))
        entry = text_until(text_after(entry, "MIG-"), "/");
    if (text_starts_with(entry, "GPU-"))
        return text_starts_with(all.items[index].uuid, entry);

    /* By default CUDA numbers the fastest GPU first, and NVML cannot tell which one that is. */
    int number = 0;
    return text_read_number(&entry, &number) && (size_t)number < all.count &&
           (!in_bus_order || (size_t)number == index);
}

Gpus visible_gpus(Gpus all, const char *value, bool in_bus_order, size_t *entries_used) {
    *entries_used = 0;
    if (!value)
        return all;
    bool *shown = memory_allocate(all.count, sizeof *shown);
    Strings entries = entries_of(value);
    for (; *entries_used < entries.count; ++*entries_used) {
        bool named_any = false;
        for (size_t i = 0; i < all.count; i++)
            if (entry_may_mean(entries.items[*entries_used], all, i, in_bus_order))
                named_any = shown[i] = true;
        if (!named_any)
            break;
    }
    Gpus visible = {0};
    for (size_t i = 0; i < all.count; i++)
        if (shown[i])
            PUSH(visible, all.items[i]);
    return visible;
}

const char *visible_bad_entry(const char *value, size_t entries_used) {
    Strings entries = entries_of(value);
    if (entries_used >= entries.count)
        return NULL;
    /* Slurm sets NoDevFiles for a job that has no GPU. */
    const char *entry = entries.items[entries_used];
    return strings_contain(STRINGS("", "-1", "none", "nodevfiles"), text_lower(entry)) ? NULL
                                                                                       : entry;
}

static Gpus visible_nvml_gpus(Gpus all, size_t *entries_used) {
    bool in_bus_order = text_equal(os_variable("CUDA_DEVICE_ORDER"), "PCI_BUS_ID");
    return visible_gpus(all, os_variable("CUDA_VISIBLE_DEVICES"), in_bus_order, entries_used);
}

static Driver driver_from(Record record) {
    Driver driver = {
        .state = (DriverState)record_number(record, "state"),
        .error = record_number(record, "error"),
        .library = record_get(record, "library"),
        .is_off_path = record_get(record, "off_path") != NULL,
        .cuda = version_read(record_get(record, "cuda")),
        .gpus = gpus_from(record_all(record, "gpu")),
        .visible_devices = os_variable("CUDA_VISIBLE_DEVICES"),
    };
    size_t entries_used = driver.gpus.count;
    if (driver.state != DRIVER_READY) {
        Gpus all = gpus_from(record_all(record, "nvml_gpu"));
        driver.gpus = visible_nvml_gpus(all, &entries_used);
        if (all.count == 0)
            return driver;
    }
    driver.bad_device = visible_bad_entry(driver.visible_devices, entries_used);
    return driver;
}

Driver find_driver(Machine *machine) {
    Strings key = STRINGS("driver", machine->settings->values[SETTING_SMOKE_TIMEOUT].text);
    strings_extend(&key, os_driver_stamp());
    cache_key_variables(&key, STRINGS("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
                                      "NVIDIA_VISIBLE_DEVICES", "CUDA_MPS_PIPE_DIRECTORY"));
    Record record;
    if (!cache_find(&machine->cache, key, &record)) {
        record = query_driver(machine);
        cache_store(&machine->cache, key, record);
    }
    return driver_from(record);
}

Driver predict_driver(Machine *machine) {
    Record nvml = driver_child_answer(
        run_driver_child(machine, STRINGS("nvml"), NVML_SECONDS_FOR_A_PREDICTION));
    size_t entries_used = 0;
    return (Driver){.state = DRIVER_READY,
                    .cuda = version_read(record_get(nvml, "cuda")),
                    .gpus = visible_nvml_gpus(gpus_from(record_all(nvml, "gpu")), &entries_used)};
}
