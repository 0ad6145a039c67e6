#include "toolchain/pytorch.h"

#include "base/releases.h"
#include "os/platform_traits.h"
#include "toolchain/rank.h"
#include "toolchain/remedy.h"

const PyTorch *cuda_pytorch(const Python *python) {
    return python && python->pytorch && version_known(python->pytorch->cuda) ? python->pytorch
                                                                             : NULL;
}

const char *pytorch_phrase(const PyTorch *pytorch) {
    return text_format("PyTorch %s is built for CUDA %s", pytorch->version,
                       version_text(pytorch->cuda));
}

bool pytorch_rejects(const Python *python, const Toolkit *toolkit) {
    return cuda_pytorch(python) &&
           (!toolkit || (version_known(toolkit->version) &&
                         toolkit->version.major != python->pytorch->cuda.major));
}

bool pytorch_builds_differ(const PyTorch *a, const PyTorch *b) {
    return version_compare(version_read(a->version), version_read(b->version)) != 0 ||
           a->cuda.major != b->cuda.major;
}

bool pytorch_refuses(const PyTorch *pytorch, const Toolkit *toolkit, const Compiler *compiler) {
    EACH (const Rename, limit, pytorch->gcc_limits)
        if (compiler->family == FAMILY_GCC &&
            text_equal(limit->from, version_text(toolkit->version)))
            return version_compare(compiler->version, version_read(limit->to)) >= 0;
    return false;
}

/* An extension runs with PyTorch's copy of the runtime, so the very same release is preferred. */
const Toolkit *toolkit_for_pytorch(const Python *python, const Toolkits *toolkits,
                                   const TargetSpec *spec) {
    if (!cuda_pytorch(python))
        return NULL;
    Toolkits accepted = {0};
    EACH (const Toolkit, toolkit, *toolkits)
        if (!pytorch_rejects(python, toolkit) &&
            (spec->kind == TARGETS_FALLBACK ||
             toolkit_rank(toolkit, spec) != TOOLKIT_LACKS_TARGETS))
            PUSH(accepted, *toolkit);
    const Toolkit *best = best_toolkit(&accepted, spec);
    EACH (const Toolkit, toolkit, accepted)
        if (version_compare(toolkit->version, python->pytorch->cuda) == 0 &&
            toolkit_rank(toolkit, spec) == toolkit_rank(best, spec))
            return toolkit;
    return best;
}

/* The headers of the libraries are installed with PyTorch already. */
static const char *advise_install(const Python *python) {
    Version cuda = python->pytorch->cuda;
    if (cuda.major >= FIRST_WHEEL_MAJOR)
        return text_format("run: %s",
                           wheels_install_command(platform_traits()->quote(python->interpreter),
                                                  python->has_pip, WHEEL_COMPILER_EXTRAS, cuda));
    if (version_compare(cuda, FIRST_PROVISIONED_RELEASE) >= 0)
        return text_format("run: nvcc-safe provision --safe-toolkit-nvcc=%s", version_text(cuda));
    return text_format("install CUDA %s from NVIDIA's archive", version_text(cuda));
}

PyTorchMismatch pytorch_mismatch(const Facts *facts, const Settings *settings,
                                 const TargetSpec *spec, const Toolkit *chosen) {
    const PyTorch *pytorch = facts->python->pytorch;
    const Toolkit *match = toolkit_for_pytorch(facts->python, facts->toolkits, spec);
    const Value *pin = &settings->values[SETTING_TOOLKIT_NVCC];
    bool is_pinned = pin->keyword == KEYWORD_NONE;
    bool is_automatic = match && !is_pinned && !facts->hints->pinned &&
                        setting_is(settings, SETTING_BUILD_REPAIR, KEYWORD_ON);

    const char *found = chosen ? text_format("the toolkit is %s, from %s", toolkit_label(chosen),
                                             is_pinned ? pin->origin : chosen->found_by)
                               : "no toolkit was found";
    const char *fix = advise_install(facts->python);
    Toolkit own = toolkit_of_release(pytorch->cuda);
    if (!match && own.archs.count > 0 && spec->kind != TARGETS_FALLBACK &&
        toolkit_rank(&own, spec) == TOOLKIT_LACKS_TARGETS)
        fix =
            text_format("CUDA %s does not suit your GPUs or their driver, so install another build "
                        "of PyTorch; nvcc-safe doctor says which",
                        version_text(pytorch->cuda));
    else if (!match && (is_pinned || (chosen && facts->hints->pinned)))
        fix = text_format("unset %s, and %s", is_pinned ? "toolkit.nvcc" : chosen->found_by, fix);
    else if (match)
        fix =
            text_format("%s%s",
                        is_automatic ? "nvcc-safe exec -- pip and nvcc-safe env switch toolkit by "
                                       "themselves; for any other build, "
                                     : "",
                        advise_switch(settings, match));
    const char *text = text_format("%s, so its extensions need a CUDA %d toolkit, but %s",
                                   pytorch_phrase(pytorch), pytorch->cuda.major, found);
    return (PyTorchMismatch){message_warning(NVS_PYTORCH_TOOLKIT, text, fix), is_automatic};
}
