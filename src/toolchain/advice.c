#include "advice.h"

#include "base/releases.h"
#include "toolchain/host/compilers.h"
#include "toolchain/host/msvc.h"
#include "toolchain/rank.h"
#include "toolchain/remedy.h"

static const char *supported_compilers_phrase(Release release, bool on_windows) {
    if (on_windows) {
        const char *range = msvc_range(release.msvc_min, release.msvc_max);
        return range ? text_format("; it supports %s", range) : "";
    }
    Strings parts = STRINGS(compiler_range(release.gcc_min, release.gcc_max, release.clang_max));
    if (release.msvc_max)
        PUSH(parts, text_format("on Windows MSVC up to %d.%02d", release.msvc_max / 100,
                                release.msvc_max % 100));
    return parts.count > 0 ? text_format("; it supports %s", strings_join(parts, ", and ")) : "";
}

static const char *advise_for_each(const Toolkits *installed, const Toolkits *released,
                                   TargetSpec spec) {
    Strings pairs = {0};
    Targets targets = spec.targets;
    EACH (Target, target, targets) {
        spec.targets = (Targets){target, 1, 1};
        const Toolkit *here = best_toolkit(installed, &spec);
        const Toolkit *best = best_toolkit(released, &spec);
        const char *toolkit = "none";
        if (here && toolkit_rank(here, &spec) != TOOLKIT_LACKS_TARGETS)
            toolkit = toolkit_label(here);
        else if (toolkit_rank(best, &spec) != TOOLKIT_LACKS_TARGETS)
            toolkit = text_format("CUDA %s", version_text(best->version));
        PUSH(pairs, text_format("%s for %s", toolkit, target->label));
    }
    return text_format("no known toolkit supports all of these GPUs on this driver (%s): correct "
                       "gpu.targets, or build for each GPU separately",
                       strings_join(pairs, ", "));
}

static const char *advise_installed(const Chooser *chooser, const Toolkit *toolkit) {
    return text_format("to use CUDA %s, which is installed, %s", version_text(toolkit->version),
                       advise_switch(chooser->settings, toolkit));
}

/* An installed toolkit that accepts the requested compiler and ranks as high as the chosen one. */
static const Toolkit *toolkit_for_compiler(const Chooser *chooser) {
    const Compiler *requested = chooser->facts->requested_compiler;
    Toolkits usable = {0};
    EACH (const Toolkit, toolkit, *chooser->facts->toolkits)
        if (!compiler_is_above_range(requested, toolkit) &&
            toolkit_rank(toolkit, &chooser->toolchain.spec) >=
                toolkit_rank(chooser->toolchain.toolkit, &chooser->toolchain.spec))
            PUSH(usable, *toolkit);
    return compiler_is_above_range(requested, chooser->toolchain.toolkit)
               ? best_toolkit(&usable, &chooser->toolchain.spec)
               : NULL;
}

static const char *gcc_advice(const Chooser *chooser) {
    const Toolkit *toolkit = chooser->toolchain.toolkit;
    const char *range =
        compiler_range(release_of(toolkit->version).gcc_min, toolkit->gcc_max, toolkit->clang_max);
    const char *command = gcc_install_command(*chooser->facts->distributions, toolkit->gcc_max);
    return text_format("CUDA %s supports %s; to install a supported compiler, %s",
                       version_text(toolkit->version), range ? range : "only some compilers",
                       command ? text_format("use nvcc-safe provision, or " RUN "%s", command)
                               : RUN "nvcc-safe provision");
}

const char *advise_compiler(const Chooser *chooser) {
    const Toolkit *toolkit = chooser->toolchain.toolkit;
    const Compiler *requested = chooser->facts->requested_compiler;
    const char *advice = toolkit->uses_msvc ? msvc_advice(toolkit) : gcc_advice(chooser);
    const Toolkit *other = toolkit_for_compiler(chooser);
    if (other)
        return text_format("%s; or, %s", text_replace(advice, RUN, "run "),
                           advise_installed(chooser, other));
    if (toolkit->uses_msvc || requested->defect || requested->family == FAMILY_OTHER ||
        compiler_is_above_range(requested, toolkit))
        return advice;
    return text_format("this compiler's version is supported, so the toolkit may be incomplete, or "
                       "too old for the C library: try a newer toolkit. %s",
                       advice);
}

const char *advise_toolkit(const Chooser *chooser) {
    const TargetSpec *spec = &chooser->toolchain.spec;
    const Toolkit *installed = best_toolkit(chooser->facts->toolkits, spec);
    if (installed && toolkit_rank(installed, spec) > toolkit_rank(chooser->toolchain.toolkit, spec))
        return advise_installed(chooser, installed);

    Toolkits released = released_toolkits();
    const Toolkit *best = best_toolkit(&released, spec);
    if (toolkit_rank(best, spec) == TOOLKIT_LACKS_TARGETS)
        return advise_for_each(chooser->facts->toolkits, &released, *spec);
    bool on_windows = chooser->toolchain.toolkit->uses_msvc;
    Archs archs = {0};
    EACH (const Target, target, spec->targets)
        archs_insert(&archs, target->arch);
    return text_format("install CUDA %s, the last toolkit that supports %s%s%s%s",
                       version_text(best->version),
                       archs.count > 0 ? archs_phrase(archs) : "builds",
                       version_known(spec->driver) ? " on this driver" : "",
                       supported_compilers_phrase(release_of(best->version), on_windows),
                       version_compare(best->version, FIRST_PROVISIONED_RELEASE) >= 0
                           ? "; nvcc-safe provision can install it"
                           : "");
}
