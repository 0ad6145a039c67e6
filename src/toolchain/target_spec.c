#include "toolchain/target_spec.h"

#include "base/cuda_errors.h"
#include "os/system.h"

static Targets targets_from(Archs archs) {
    Targets targets = {0};
    EACH (const Arch, arch, archs)
        PUSH(targets, (Target){*arch, image_name(IMAGE_MACHINE_CODE, *arch)});
    return targets;
}

Targets spec_targets(const TargetSpec *spec, const Toolkit *toolkit) {
    return spec->all_major ? targets_from(all_major(toolkit->archs)) : spec->targets;
}

Strings target_labels(Targets targets) {
    Strings labels = {0};
    EACH (const Target, target, targets)
        PUSH(labels, target->label);
    return labels;
}

ArchSupport target_support(const Toolkit *toolkit, const TargetSpec *spec, const Target *target) {
    return arch_support(toolkit->archs, toolkit->version, spec->driver, target->arch);
}

static void use_setting(TargetSpec *spec, TargetSource kind, const Value *setting) {
    spec->kind = kind;
    spec->all_major = setting->keyword != KEYWORD_NONE;
    spec->targets = targets_from(setting->archs);
    spec->origin = setting->origin;
}

static void use_local_gpus(TargetSpec *spec, const Driver *driver) {
    Archs seen = {0};
    EACH (const Gpu, gpu, driver->gpus) {
        if (!archs_contain(seen, gpu->arch))
            PUSH(spec->targets,
                 (Target){gpu->arch, text_format("%s (sm_%d)", gpu->name, gpu->arch.sm)});
        archs_insert(&seen, gpu->arch);
    }
    spec->kind = TARGETS_DETECTED;
    spec->origin = driver->state == DRIVER_READY ? "libcuda" : "NVML";
}

/* The local driver counts only if a target GPU is installed here. A login node's driver says
 * nothing about the cluster that it builds for. */
static bool has_target_gpu(const TargetSpec *spec, const Driver *driver) {
    EACH (const Gpu, gpu, driver->gpus)
        EACH (const Target, target, spec->targets)
            if (target->arch.sm == gpu->arch.sm)
                return true;
    return false;
}

bool target_spec_needs_driver(const Settings *settings) {
    return setting_is(settings, SETTING_GPU_TARGETS, KEYWORD_AUTO) ||
           setting_is(settings, SETTING_GPU_DRIVER, KEYWORD_AUTO);
}

TargetSpec target_spec_of(const Settings *settings, const Driver *driver) {
    const Value *values = settings->values;
    TargetSpec spec = {0};
    if (!setting_is(settings, SETTING_GPU_TARGETS, KEYWORD_AUTO))
        use_setting(&spec, TARGETS_DECLARED, &values[SETTING_GPU_TARGETS]);
    else if (driver && driver->gpus.count > 0)
        use_local_gpus(&spec, driver);
    else
        use_setting(&spec, TARGETS_FALLBACK, &values[SETTING_GPU_FALLBACK]);

    if (!setting_is(settings, SETTING_GPU_DRIVER, KEYWORD_AUTO)) {
        spec.driver = version_read(values[SETTING_GPU_DRIVER].text);
        spec.driver_origin = values[SETTING_GPU_DRIVER].origin;
    } else if (driver && has_target_gpu(&spec, driver)) {
        spec.driver = driver->cuda;
        spec.driver_origin = "this machine";
    }
    return spec;
}

const char *why_no_gpu(const Driver *driver) {
    if (driver->state == DRIVER_ABSENT)
        return "there is no GPU driver";
    if (driver->state == DRIVER_FAILED)
        return cuda_error_text(driver->error);
    /* A runtime that finds no libcuda would report that the driver is too old. */
    if (driver->is_off_path)
        return "programs do not find the driver";
    return driver->state == DRIVER_READY ? NULL : "the driver does not respond";
}

Messages driver_warnings(const Settings *settings, const Driver *driver) {
    Messages warnings = {0};
    const char *trouble = NULL;
    const char *fix = cuda_error(driver->error).fix;
    /* On a build machine with no GPU, a stub libcuda or one that finds no device is normal. */
    bool is_ordinary = driver->error == CUDA_NO_DEVICE || driver->error == CUDA_STUB_LIBRARY;
    if (driver->state == DRIVER_HUNG) {
        trouble = text_format("the driver did not answer in %s s",
                              settings->values[SETTING_SMOKE_TIMEOUT].text);
        fix = text_format("%s; if it is only slow, raise smoke.timeout", fix);
    } else if (driver->state == DRIVER_CRASHED) {
        trouble = "the driver's library crashed";
    } else if (driver->state == DRIVER_ABSENT && driver->gpus.count > 0) {
        trouble = "there is a GPU but no libcuda";
        fix = "install the driver's CUDA library; in a container, add compute to "
              "NVIDIA_DRIVER_CAPABILITIES";
    } else if (driver->state == DRIVER_FAILED && (driver->gpus.count > 0 || !is_ordinary)) {
        trouble = text_format("%s gives %s", driver->library, cuda_error_text(driver->error));
    } else if (driver->is_off_path && driver->gpus.count > 0) {
        const char *variable = os_library_search_variable();
        trouble = text_format("the loader does not find %s", driver->library);
        fix = text_format(RUN "export %s=%s\"${%s:+:$%s}\"", variable,
                          text_quote(os_path_parent(driver->library)), variable, variable);
    }
    if (trouble)
        PUSH(warnings, message_once(message_warning(
                           NVS_DRIVER_BROKEN,
                           text_format("CUDA programs will not run here: %s", trouble), fix)));
    if (driver->bad_device)
        PUSH(warnings, message_once(message_warning(
                           NVS_VISIBLE_DEVICES,
                           text_format("CUDA_VISIBLE_DEVICES=%s: '%s' names no GPU, so CUDA "
                                       "ignores it and every later entry",
                                       driver->visible_devices, driver->bad_device),
                           "list indices from 0, or UUIDs as nvidia-smi -L prints them")));
    return warnings;
}
