/* Which code runs on which GPU, and how well a toolkit and a driver support a GPU. */
#pragma once

#include "args/gencodes.h"
#include "base/version.h"

typedef enum {
    SUPPORTED_BY_MACHINE_CODE,
    SUPPORTED_BY_PTX,
    UNSUPPORTED_DRIVER_TOO_OLD,
    UNSUPPORTED_GPU_TOO_OLD,
    UNSUPPORTED_GPU_TOO_NEW,
} SupportLevel;

typedef struct {
    SupportLevel verdict;
    Arch arch;     /* the arch to build, under this toolkit's name for it; 0 if there is none */
    bool ptx_only; /* the toolkit has no machine code for the GPU */
} ArchSupport;

typedef LIST_OF(ArchSupport) ArchSupports;

/* An unknown driver version is assumed to be new enough. */
ArchSupport arch_support(Archs toolkit_archs, Version toolkit, Version driver, Arch target);

static inline bool is_supported(ArchSupport support) {
    return support.verdict <= SUPPORTED_BY_PTX;
}

bool image_runs_on(ImageKind kind, Arch image, Arch gpu);

/* Sets of ImageKind values, with one bit for each. */
enum {
    KINDS_MACHINE_CODE = 1 << IMAGE_MACHINE_CODE,
    KINDS_PTX = 1 << IMAGE_PTX,
    KINDS_ALL = KINDS_MACHINE_CODE | KINDS_PTX | 1 << IMAGE_LTO,
};

/* Of the entries of these kinds that run on the GPU, the first with the nearest arch; or NULL. */
const Gencode *gencode_for_gpu(Gencodes gencodes, unsigned kinds, Arch gpu);

bool driver_runs_toolkit(Version driver, Version toolkit);
bool driver_reads_ptx(Version driver, Version toolkit);

/* The lowest arch of each major version, as in -arch=all-major. */
Archs all_major(Archs toolkit_archs);

/* The compute_NN from which this architecture's machine code is made. */
Arch virtual_arch(Arch arch);

Archs virtual_archs(Gencodes gencodes);
/* The archs as __CUDA_ARCH_LIST__ numbers them, such as "800,900". */
const char *arch_list_text(Archs archs, const char *separator);
Archs archs_of_kind(Gencodes gencodes, ImageKind kind);
/* How many runs of cicc, or of ptxas, one source needs. With threads they run at once. */
int parallel_steps(Gencodes gencodes);
Archs supported_archs(ArchSupports supports);
/* Machine code for each GPU, and PTX for the highest and for any that has no machine code. */
Gencodes gencodes_for(ArchSupports supports);
