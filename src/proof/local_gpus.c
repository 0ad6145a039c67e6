#include "proof/local_gpus.h"

#include "toolchain/arch_support.h"

LocalGpus local_gpus_for(const Driver *driver, Targets targets) {
    LocalGpus local_gpus = {0};
    Archs taken = {0};
    for (size_t i = 0; driver->state == DRIVER_READY && i < driver->gpus.count; i++) {
        const Gpu *gpu = &driver->gpus.items[i];
        bool is_wanted = false;
        EACH (const Target, target, targets)
            is_wanted |= image_runs_on(IMAGE_MACHINE_CODE, target->arch, gpu->arch);
        if (is_wanted && !archs_contain(taken, gpu->arch))
            PUSH(local_gpus, (LocalGpu){(int)i, gpu, {gpu->arch, driver->cuda}});
        archs_insert(&taken, gpu->arch);
    }
    return local_gpus;
}

const char *why_no_local_gpu(const Driver *driver) {
    const char *why = why_no_gpu(driver);
    return why ? why : "no GPU of this machine is a target";
}
