#include "toolchain/rank.h"

#include "base/releases.h"
#include "toolchain/host/compilers.h"

static size_t count_supported(const Toolkit *toolkit, const TargetSpec *spec,
                              SupportLevel at_most) {
    size_t count = 0;
    Targets targets = spec_targets(spec, toolkit);
    EACH (const Target, target, targets)
        if (target_support(toolkit, spec, target).verdict <= at_most)
            count++;
    return count;
}

ToolkitRank toolkit_rank(const Toolkit *toolkit, const TargetSpec *spec) {
    size_t wanted = spec_targets(spec, toolkit).count;
    if (count_supported(toolkit, spec, SUPPORTED_BY_MACHINE_CODE) == wanted)
        return TOOLKIT_HAS_MACHINE_CODE;
    return count_supported(toolkit, spec, SUPPORTED_BY_PTX) == wanted ? TOOLKIT_NEEDS_JIT
                                                                      : TOOLKIT_LACKS_TARGETS;
}

static bool has_compiler(const Toolkit *toolkit, const Compilers *compilers) {
    EACH (const Compiler, compiler, *compilers)
        if (!compiler_is_above_range(compiler, toolkit))
            return true;
    return false;
}

static bool is_better(const Toolkit *a, const Toolkit *b, const TargetSpec *spec) {
    ToolkitRank rank = toolkit_rank(a, spec);
    if (rank != toolkit_rank(b, spec))
        return rank > toolkit_rank(b, spec);
    size_t supported_by_a = count_supported(a, spec, SUPPORTED_BY_PTX);
    size_t supported_by_b = count_supported(b, spec, SUPPORTED_BY_PTX);
    if (rank == TOOLKIT_LACKS_TARGETS && supported_by_a != supported_by_b)
        return supported_by_a > supported_by_b;
    const Compilers *compilers = spec->compilers;
    if (compilers && has_compiler(a, compilers) != has_compiler(b, compilers))
        return has_compiler(a, compilers);
    if (driver_reads_ptx(spec->driver, a->version) != driver_reads_ptx(spec->driver, b->version))
        return driver_reads_ptx(spec->driver, a->version);
    return version_compare(a->version, b->version) > 0;
}

const Toolkit *best_toolkit(const Toolkits *toolkits, const TargetSpec *spec) {
    const Toolkit *best = NULL;
    EACH (const Toolkit, toolkit, *toolkits)
        if (!best || is_better(toolkit, best, spec))
            best = toolkit;
    return best;
}

Toolkit toolkit_of_release(Version version) {
    Release release = release_of(version);
    return (Toolkit){.version = version,
                     .archs = release_archs(version),
                     .gcc_max = release.gcc_max,
                     .clang_max = release.clang_max};
}

Toolkits released_toolkits(void) {
    Toolkits toolkits = {0};
    Releases known = releases();
    EACH (const Release, release, known)
        PUSH(toolkits, toolkit_of_release(release->version));
    return toolkits;
}

const char *toolkit_label(const Toolkit *toolkit) {
    return text_format("CUDA %s at %s", version_text(toolkit->version), toolkit->home);
}

const char *compiler_range(Version gcc_min, Version gcc_max, Version clang_max) {
    Strings parts = {0};
    if (version_known(gcc_max))
        PUSH(parts,
             text_format("GCC %s to %s", version_known(gcc_min) ? version_text(gcc_min) : "up",
                         version_text(gcc_max)));
    if (version_known(clang_max))
        PUSH(parts, text_format("clang up to %s", version_text(clang_max)));
    return parts.count > 0 ? strings_phrase(parts, "or") : NULL;
}
