/* CMake finds the native archs by building a small program that lists this machine's GPUs. If the
 * build is for other GPUs, or there is none, that program is made to list the targets instead. */
#include "../passes.h"
#include "os/system.h"

typedef struct {
    const char *source;
    bool is_dotted;      /* it prints "8.0 9.0", and not "80;90a" */
    bool needs_some_gpu; /* with no GPU, the build stops instead of using a default list */
} Detector;

static const Detector detectors[] = {
    {"CMakeCUDACompilerABI.cu", false, true},
    /* From FindCUDA's cuda_select_nvcc_arch_flags(Auto), and PyTorch's copy of it. */
    {"detect_cuda_compute_capabilities.cu", true, false},
};

/* The program ends before its main(), so this does not depend on how that asks for the GPUs. */
#define HEADER                                                                                     \
    "#include <stdio.h>\n"                                                                         \
    "#include <stdlib.h>\n"                                                                        \
    "static struct NvccSafeTargets {\n"                                                            \
    "    NvccSafeTargets() { fputs(\"%s\", stdout); exit(0); }\n"                                  \
    "} nvcc_safe_targets;\n"

static const Detector *detector_of(const Job *job) {
    for (size_t i = 0; i < COUNT_OF(detectors) && job->is_compiler_test; i++)
        if (text_equal(os_path_name(job->inputs.items[0].arg->value), detectors[i].source))
            return &detectors[i];
    return NULL;
}

static bool lists_targets(const Planner *planner, const Detector *detector) {
    if (planner->toolchain->spec.kind == TARGETS_FALLBACK)
        return detector->needs_some_gpu && !repair_is(planner->chooser, KEYWORD_OFF);
    return planner->toolchain->spec.kind == TARGETS_DECLARED;
}

static const char *target_list(const Detector *detector, Archs archs) {
    Strings names = {0};
    EACH (const Arch, arch, archs)
        strings_add_new(&names, detector->is_dotted
                                    ? text_format("%d.%d", arch_major(*arch), arch->sm % 10)
                                    : arch_text(*arch));
    return strings_join(names, detector->is_dotted ? " " : ";");
}

bool plan_gpu_detection(Planner *planner) {
    const Detector *detector = detector_of(planner->job);
    /* sccache runs the steps of a dry run later, when the header would be gone. */
    if (!detector || !lists_targets(planner, detector) || planner->toolchain->supports.count == 0 ||
        planner->job->dry_run)
        return true;
    const PathFacts *path_facts = planner->facts->path_facts;
    if (!path_facts)
        return ask_fact(planner->chooser, (Question){.kind = ASK_PATH_FACTS});
    if (!path_facts->scratch)
        return true;

    const char *list = target_list(detector, supported_archs(planner->toolchain->supports));
    const char *path = os_path_join(path_facts->scratch, "nvcc_safe_targets.h");
    PUSH(planner->plan.workarounds.wrapper_sources, (FileCopy){path, text_format(HEADER, list)});
    strings_extend(&planner->extras.added, STRINGS("-include", path));
    return true;
}
