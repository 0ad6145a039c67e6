#include "proof/judge.h"

#include "base/releases.h"
#include "toolchain/arch_support.h"

static const Version first_driver_with_zstd = {12, 4};

/* Past the end of the table, CUDA and PTX versions are assumed to rise together, as since 13.0. */
static Version release_of_ptx(Version isa) {
    Releases known = releases();
    EACH (const Release, release, known)
        if (version_compare(release->ptx_isa, isa) >= 0)
            return release->version;
    Release last = LAST(known);
    return (Version){last.version.major + isa.major - last.ptx_isa.major, isa.minor};
}

static bool is_driver_older(Version driver, Version needed) {
    return version_known(driver) && version_compare(driver, needed) < 0;
}

static bool is_ptx_too_new(const Image *image, Version driver) {
    return image->kind == IMAGE_PTX && is_driver_older(driver, release_of_ptx(image->ptx_isa));
}

static bool is_compression_too_new(const Image *image, Version driver) {
    return image->compression == COMPRESSION_ZSTD &&
           is_driver_older(driver, first_driver_with_zstd);
}

/* The image that a new enough driver would choose: machine code before PTX, then the nearest arch.
 * LTO code becomes machine code at the device link, and is of no use after it. */
static const Image *image_for(const Container *container, Arch gpu) {
    static const int ranks[] = {[IMAGE_MACHINE_CODE] = 2, [IMAGE_LTO] = 1, [IMAGE_PTX] = 0};
    const Image *best = NULL;
    EACH (const Image, image, container->images) {
        if (!image_runs_on(image->kind, image->arch, gpu) ||
            (image->kind == IMAGE_LTO && !container->relocatable))
            continue;
        if (!best || ranks[image->kind] > ranks[best->kind] ||
            (image->kind == best->kind && image->arch.sm > best->arch.sm))
            best = image;
    }
    return best;
}

static const Image *usable_image(const Container *container, GpuTarget gpu) {
    const Image *image = image_for(container, gpu.arch);
    if (!image || is_ptx_too_new(image, gpu.driver) || is_compression_too_new(image, gpu.driver))
        return NULL;
    return image;
}

static bool has_image_for(const Container *container, Arch arch) {
    EACH (const Image, image, container->images)
        if (image_runs_on(image->kind, image->arch, arch_plain(arch)))
            return true;
    return false;
}

/* nvlink skips an input that has no code for its target, and only warns. That matters only if the
 * GPU uses the link's machine code. We cannot tell which container is the link's output, so an
 * input counts as lost only if it could not have gone into any of them. */
static Containers lost_in_link(const DeviceCode *code, Arch gpu) {
    Archs taken = {0};
    EACH (const Container, container, code->containers) {
        const Image *image = image_for(container, gpu);
        if (image && image->kind == IMAGE_MACHINE_CODE && !container->leftover &&
            !container->relocatable)
            archs_insert(&taken, image->arch);
    }
    Containers lost = {0};
    EACH (const Container, container, code->containers) {
        bool is_lost = container->leftover && container->images.count > 0 && taken.count > 0;
        EACH (const Arch, arch, taken)
            is_lost &= !has_image_for(container, *arch);
        if (is_lost)
            PUSH(lost, container);
    }
    return lost;
}

bool has_image_in_every_container(const DeviceCode *code, GpuTarget gpu) {
    Containers in_use = containers_in_use(code);
    EACH (const Container *, container, in_use)
        if (!usable_image(*container, gpu))
            return false;
    return lost_in_link(code, gpu.arch).count == 0;
}

typedef struct {
    const DeviceCode *code;
    GpuTarget gpu;
    Containers leftovers;
    bool can_relink; /* the driver can link the device link's inputs again for this GPU */
} FileOnGpu;

static bool needs_relink(const FileOnGpu *file, const Container *container) {
    return container->leftover || (container->device_link && !usable_image(container, file->gpu));
}

static Fit fit_of(const FileOnGpu *file, const Container *container) {
    if (!driver_runs_toolkit(file->gpu.driver, file->code->toolkit))
        return FIT_WILL_NOT_RUN;
    if (needs_relink(file, container))
        return file->can_relink ? FIT_BY_JIT : FIT_WILL_NOT_RUN;
    const Image *image = usable_image(container, file->gpu);
    if (!image)
        return FIT_WILL_NOT_RUN;
    return image->kind == IMAGE_PTX ? FIT_BY_JIT : FIT_MACHINE_CODE;
}

/* Drops the leading containers that have nothing to run, such as nvcc's link stub. Relocatable code
 * is always kept, because another file may call its functions. */
static Containers from_first_kernel(Containers containers, LacksKernels lacks_kernels) {
    Containers rest = {0};
    EACH (const Container *, container, containers)
        if (rest.count > 0 || (*container)->relocatable || !lacks_kernels(*container))
            PUSH(rest, *container);
    return rest;
}

const char *toolkits_for_gpu(Arch gpu, Version used) {
    Chip chip = chip_of(gpu);
    if (version_known(used) && version_compare(used, chip.first_toolkit) < 0)
        return text_format("CUDA %s or later", version_text(chip.first_toolkit));
    if (version_known(chip.last_toolkit) && version_compare(used, chip.last_toolkit) > 0)
        return text_format("CUDA %s or older", version_text(chip.last_toolkit));
    return NULL;
}

static const char *rebuild_advice(const FileOnGpu *file) {
    Arch arch = file->gpu.arch;
    const char *toolkits = toolkits_for_gpu(arch, file->code->toolkit);
    return text_format(
        "rebuild with %s-gencode=arch=%s,code=%s", toolkits ? text_format("%s and ", toolkits) : "",
        image_name(IMAGE_PTX, virtual_arch(arch)), image_name(IMAGE_MACHINE_CODE, arch));
}

const char *driver_update_advice(Version needed) {
    int branch = release_of(needed).driver_branch;
    return branch ? text_format("update the driver to %d or later", branch) : "update the driver";
}

static void blame_driver(const FileOnGpu *file, Judgement *judgement, const char *subject,
                         Version needed, const char *other_fix) {
    judgement->reason =
        text_format("%s needs a driver for CUDA %s, and the driver supports only %s", subject,
                    version_text(needed), version_text(file->gpu.driver));
    judgement->fix = text_format("%s, or %s", other_fix, driver_update_advice(needed));
    judgement->needed_driver = needed;
}

/* The container to blame: the one that is left out, or an input that prevents relinking it. */
static const Container *container_to_blame(const FileOnGpu *file, const Container *left_out) {
    if (needs_relink(file, left_out))
        EACH (const Container *, leftover, file->leftovers)
            if (!usable_image(*leftover, file->gpu))
                return *leftover;
    return left_out;
}

static void explain_loss(const FileOnGpu *file, Judgement *judgement) {
    Version toolkit = file->code->toolkit;
    Version driver = file->gpu.driver;
    const Image *image =
        image_for(container_to_blame(file, judgement->left_out.items[0]), file->gpu.arch);
    if (!driver_runs_toolkit(driver, toolkit)) {
        Version major = {toolkit.major, 0};
        blame_driver(file, judgement, text_format("code from CUDA %s", version_text(toolkit)),
                     driver_runs_toolkit(major, toolkit) ? major : toolkit,
                     text_format("rebuild with CUDA %s or older", version_text(driver)));
    } else if (image && is_compression_too_new(image, driver)) {
        blame_driver(file, judgement, "its compression", first_driver_with_zstd,
                     "rebuild without --compress-mode");
    } else if (image) {
        blame_driver(file, judgement, text_format("its %s PTX", image_name(IMAGE_PTX, image->arch)),
                     release_of_ptx(image->ptx_isa), rebuild_advice(file));
    } else {
        judgement->reason = text_format(
            "%s kernels are built only for %s", judgement->fit == FIT_PARTLY ? "some" : "its",
            strings_phrase(containers_image_names(judgement->left_out), "and"));
        judgement->fix = rebuild_advice(file);
    }
}

static void add_runnable(const FileOnGpu *file, Judgement *judgement, Containers containers) {
    bool relinks = false;
    EACH (const Container *, container, containers) {
        if (needs_relink(file, *container))
            relinks = true;
        else if ((*container)->relocatable)
            PUSH(judgement->linkable, *container);
        else
            PUSH(judgement->loadable, *container);
    }
    if (relinks)
        judgement->linkable = file->leftovers;
}

static void add_jit_work(Judgement *judgement, Containers containers, Arch gpu) {
    EACH (const Container *, container, containers) {
        const Image *image = image_for(*container, gpu);
        if (image->kind != IMAGE_PTX)
            continue;
        judgement->jit_size += image->decompressed_size;
        if (version_compare(release_of_ptx(image->ptx_isa), judgement->jit_driver) > 0)
            judgement->jit_driver = release_of_ptx(image->ptx_isa);
    }
}

Judgement judge(const DeviceCode *code, GpuTarget gpu, LacksKernels lacks_kernels) {
    FileOnGpu file = {.code = code, .gpu = gpu, .can_relink = true};
    EACH (const Container, container, code->containers)
        if (container->leftover) {
            PUSH(file.leftovers, container);
            file.can_relink &= usable_image(container, gpu) != NULL;
        }
    Containers by_fit[FIT_WILL_NOT_RUN + 1] = {0};
    Containers in_use = containers_in_use(code);
    EACH (const Container *, container, in_use) {
        Fit fit = fit_of(&file, *container);
        PUSH(by_fit[fit], *container);
    }
    Containers native = from_first_kernel(by_fit[FIT_MACHINE_CODE], lacks_kernels);
    Containers compiled = from_first_kernel(by_fit[FIT_BY_JIT], lacks_kernels);

    Judgement judgement = {.left_out = from_first_kernel(by_fit[FIT_WILL_NOT_RUN], lacks_kernels)};
    add_runnable(&file, &judgement, native);
    add_runnable(&file, &judgement, compiled);
    add_jit_work(&judgement, judgement.loadable, gpu.arch);
    add_jit_work(&judgement, judgement.linkable, gpu.arch);

    Fit loss = native.count + compiled.count > 0 ? FIT_PARTLY : FIT_WILL_NOT_RUN;
    Containers lost = from_first_kernel(lost_in_link(code, gpu.arch), lacks_kernels);
    if (judgement.left_out.count > 0) {
        judgement.fit = loss;
        explain_loss(&file, &judgement);
    } else if (lost.count > 0) {
        judgement.fit = loss;
        judgement.left_out = lost;
        judgement.reason = text_format("its device link left out code that was built only for %s",
                                       strings_phrase(containers_image_names(lost), "and"));
        judgement.fix = "compile and link every file with the same targets";
    } else if (compiled.count > 0) {
        judgement.fit = FIT_BY_JIT;
        judgement.reason = text_format(
            "%s kernels are PTX, which a driver for CUDA %s or later must first compile",
            native.count > 0 ? "some" : "its", version_text(judgement.jit_driver));
        judgement.fix = rebuild_advice(&file);
    } else if (native.count > 0) {
        judgement.fit = FIT_MACHINE_CODE;
    }
    return judgement;
}

const char *fit_name(Fit fit) {
    static const char *const names[] = {"no kernels", "machine code", "by JIT", "partly",
                                        "will not run"};
    return names[fit];
}
