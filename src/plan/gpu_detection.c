#include "plan/gpu_detection.h"

#include "os/system.h"
#include "passes.h"

typedef struct {
    const char *source;
    bool is_dotted;      /* it prints "8.0 9.0", and not "80;90a" */
    bool needs_some_gpu; /* with no GPU, the build stops instead of using a default list */
} Detector;

static const Detector detectors[] = {
    {"CMakeCUDACompilerABI.cu", false, true},
    /* From FindCUDA's cuda_select_nvcc_arch_flags(Auto), and PyTorch's copy of it. */
    {"detect_cuda_compute_capabilities.c*", true, false},
};

/* The program ends before its main(), so this does not depend on how that asks for the GPUs. */
#define HEADER                                                                                     \
    "#include <stdio.h>\n"                                                                         \
    "#include <stdlib.h>\n"                                                                        \
    "static struct NvccSafeTargets {\n"                                                            \
    "    NvccSafeTargets() { fputs(\"%s\", stdout); exit(0); }\n"                                  \
    "} nvcc_safe_targets;\n"

static const Detector *detector_of(const char *source) {
    for (size_t i = 0; i < COUNT_OF(detectors); i++)
        if (text_matches(os_path_name(source), detectors[i].source))
            return &detectors[i];
    return NULL;
}

bool detects_gpus(const char *source) {
    return detector_of(source) != NULL;
}

static const char *target_list(const Detector *detector, Archs archs) {
    Strings names = {0};
    EACH (const Arch, arch, archs)
        strings_add_new(&names, detector->is_dotted
                                    ? text_format("%d.%d", arch_major(*arch), arch->sm % 10)
                                    : arch_text(*arch));
    return strings_join(names, detector->is_dotted ? " " : ";");
}

const char *gpu_detection_header(const char *source, const Toolchain *toolchain,
                                 const Settings *settings) {
    const Detector *detector = detector_of(source);
    if (!detector || toolchain->supports.count == 0 || toolchain->spec.kind == TARGETS_DETECTED ||
        (toolchain->spec.kind == TARGETS_FALLBACK &&
         (!detector->needs_some_gpu || setting_is(settings, SETTING_BUILD_REPAIR, KEYWORD_OFF))))
        return NULL;
    return text_format(HEADER, target_list(detector, supported_archs(toolchain->supports)));
}

bool plan_gpu_detection(Planner *planner) {
    const Job *job = planner->job;
    /* sccache runs the steps of a dry run later, when the header would be gone. */
    const char *header = job->is_compiler_test && !job->dry_run
                             ? gpu_detection_header(job->inputs.items[0].arg->value,
                                                    planner->toolchain, planner->settings)
                             : NULL;
    if (!header)
        return true;
    const PathFacts *path_facts = planner->facts->path_facts;
    if (!path_facts)
        return ask_fact(planner->chooser, (Question){.kind = ASK_PATH_FACTS});
    if (!path_facts->scratch)
        return true;

    const char *path = os_path_join(path_facts->scratch, "nvcc_safe_targets.h");
    PUSH(planner->plan.workarounds.wrapper_sources, (FileCopy){path, header});
    strings_extend(&planner->extras.added, STRINGS("-include", path));
    return true;
}
