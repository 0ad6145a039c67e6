#include "toolchain/arch_support.h"

#include "base/releases.h"

/* From CUDA 11.0 on, machine code runs on any driver of the toolkit's major version. */
static const int first_major_with_minor_compatibility = 11;

static bool is_same_chip(Arch a, Arch b) {
    return a.sm == b.sm || chip_of(a).other_name == b.sm;
}

bool image_runs_on(ImageKind kind, Arch image, Arch gpu) {
    if (is_same_chip(image, gpu))
        return true;
    if (image.suffix == 'a' || image.sm > gpu.sm)
        return false;
    if (kind != IMAGE_MACHINE_CODE && !image.suffix)
        return true;
    return arch_major(image) == arch_major(gpu) && !chip_of(image).is_tegra &&
           !chip_of(gpu).is_tegra;
}

const Gencode *gencode_for_gpu(Gencodes gencodes, unsigned kinds, Arch gpu) {
    const Gencode *best = NULL;
    EACH (const Gencode, entry, gencodes)
        if ((kinds & 1U << entry->kind) && image_runs_on(entry->kind, entry->arch, gpu) &&
            (!best || entry->arch.sm > best->arch.sm))
            best = entry;
    return best;
}

bool driver_reads_ptx(Version driver, Version toolkit) {
    return !version_known(driver) || version_compare(driver, toolkit) >= 0;
}

bool driver_runs_toolkit(Version driver, Version toolkit) {
    return driver_reads_ptx(driver, toolkit) ||
           (toolkit.major >= first_major_with_minor_compatibility && driver.major == toolkit.major);
}

/* The toolkit's closest arch whose image of this kind runs on the target. */
static Arch closest(Archs archs, ImageKind kind, Arch target) {
    Arch best = {0};
    EACH (const Arch, arch, archs) {
        if (arch->suffix != target.suffix || !image_runs_on(kind, *arch, target))
            continue;
        if (is_same_chip(*arch, target))
            return *arch;
        /* A target with a suffix needs the features of exactly that arch. */
        if (!target.suffix)
            best = *arch;
    }
    return best;
}

ArchSupport arch_support(Archs toolkit_archs, Version toolkit, Version driver, Arch target) {
    ArchSupport support = {SUPPORTED_BY_MACHINE_CODE,
                           closest(toolkit_archs, IMAGE_MACHINE_CODE, target), false};
    if (support.arch.sm == 0)
        support = (ArchSupport){SUPPORTED_BY_PTX, closest(toolkit_archs, IMAGE_PTX, target), true};

    if (support.arch.sm == 0) {
        bool is_below = toolkit_archs.count > 0 && target.sm < toolkit_archs.items[0].sm;
        support.verdict = is_below ? UNSUPPORTED_GPU_TOO_OLD : UNSUPPORTED_GPU_TOO_NEW;
    } else if (!driver_runs_toolkit(driver, toolkit) ||
               (support.ptx_only && !driver_reads_ptx(driver, toolkit))) {
        support.verdict = UNSUPPORTED_DRIVER_TOO_OLD;
    }
    return support;
}

Archs all_major(Archs toolkit_archs) {
    Archs majors = {0};
    EACH (const Arch, arch, toolkit_archs)
        if (majors.count == 0 || arch_major(LAST(majors)) != arch_major(*arch))
            PUSH(majors, *arch);
    return majors;
}

Arch virtual_arch(Arch arch) {
    int sm = chip_of(arch).virtual_sm;
    return sm ? (Arch){sm, 0} : arch;
}

Archs virtual_archs(Gencodes gencodes) {
    Archs archs = {0};
    EACH (const Gencode, gencode, gencodes)
        archs_insert(&archs, gencode->from);
    return archs;
}

const char *arch_list_text(Archs archs, const char *separator) {
    Strings numbers = {0};
    EACH (const Arch, arch, archs)
        strings_add_new(&numbers, text_format("%d0", arch->sm));
    return strings_join(numbers, separator);
}

Archs archs_of_kind(Gencodes gencodes, ImageKind kind) {
    Archs archs = {0};
    EACH (const Gencode, gencode, gencodes)
        if (gencode->kind == kind)
            archs_insert(&archs, gencode->arch);
    return archs;
}

int parallel_steps(Gencodes gencodes) {
    size_t front_ends = virtual_archs(gencodes).count;
    size_t back_ends = archs_of_kind(gencodes, IMAGE_MACHINE_CODE).count;
    return (int)(front_ends > back_ends ? front_ends : back_ends);
}

Archs supported_archs(ArchSupports supports) {
    Archs archs = {0};
    EACH (const ArchSupport, support, supports)
        archs_insert(&archs, support->arch);
    return archs;
}

Gencodes gencodes_for(ArchSupports supports) {
    Archs machine_code = {0};
    Archs ptx = {0};
    Archs all = supported_archs(supports);
    EACH (const ArchSupport, support, supports)
        archs_insert(support->ptx_only ? &ptx : &machine_code, support->arch);

    Gencodes gencodes = {0};
    EACH (const Arch, arch, all) {
        /* nvcc rejects sm_100 together with sm_100f, and sm_100f runs wherever sm_100 does. */
        if (!arch->suffix && archs_contain(machine_code, (Arch){arch->sm, 'f'}))
            continue;
        Arch from = virtual_arch(*arch);
        if (archs_contain(machine_code, *arch))
            gencodes_add(&gencodes, (Gencode){from, IMAGE_MACHINE_CODE, *arch});
        if (archs_contain(ptx, *arch) || arch->sm == LAST(all).sm)
            gencodes_add(&gencodes, (Gencode){from, IMAGE_PTX, from});
    }
    return gencodes;
}
