#include "toolchain/host/compilers.h"

#include "os/system.h"

#include <string.h>

static const struct {
    const char *pattern, *processor;
} processor_names[] = {
    {"x86_64*", "x86_64"}, {"amd64*", "x86_64"},    {"i#86*", "i686"}, {"aarch64*", "aarch64"},
    {"arm64*", "aarch64"}, {"sbsa*", "aarch64"},    {"arm*", "arm"},   {"powerpc64*", "ppc64le"},
    {"ppc64*", "ppc64le"}, {"riscv64*", "riscv64"},
};

const char *compiler_label(const Compiler *compiler) {
    if (compiler->family == FAMILY_OTHER)
        return NULL;
    if (compiler->family == FAMILY_MSVC)
        return text_format("MSVC %d.%02d", compiler->version.major, compiler->version.minor);
    return text_format("%s %s", compiler->family == FAMILY_GCC ? "GCC" : "clang",
                       version_text(compiler->version));
}

bool compiler_is_wrapper(const char *ccbin) {
    const char *name = os_path_name(ccbin);
    return text_starts_with(name, "mpi") || text_equal(name, "CC") || strstr(ccbin, "craype");
}

const char *processor_named(const char *text) {
    for (size_t i = 0; text && i < COUNT_OF(processor_names); i++)
        if (text_matches(text, processor_names[i].pattern))
            return processor_names[i].processor;
    return NULL;
}

const char *cxx_driver_name(const char *name) {
    static const struct {
        const char *pattern, *c, *cxx;
    } drivers[] = {
        {"gcc", "gcc", "g++"},         {"gcc-#*", "gcc", "g++"},
        {"*-gcc", "-gcc", "-g++"},     {"*-gcc-#*", "-gcc", "-g++"},
        {"clang", "clang", "clang++"}, {"clang-#*", "clang", "clang++"},
    };
    const char *base = os_path_name(name);
    for (size_t i = 0; i < COUNT_OF(drivers); i++)
        if (text_matches(base, drivers[i].pattern))
            return text_format("%.*s%s", (int)(base - name), name,
                               text_replace(base, drivers[i].c, drivers[i].cxx));
    return name;
}

const char *compiler_safe_path(const Compiler *compiler) {
    return compiler->is_mangled ? compiler->alias : compiler->path;
}

const char *compiler_ccbin(const Compiler *compiler) {
    return compiler->directory ? compiler->directory : compiler_safe_path(compiler);
}

int msvc_number(Version version) {
    return 100 * version.major + version.minor;
}

bool compiler_is_above_range(const Compiler *compiler, const Toolkit *toolkit) {
    if (compiler->family == FAMILY_MSVC)
        return (toolkit->msvc_max != 0 && msvc_number(compiler->version) > toolkit->msvc_max) ||
               version_compare(toolkit->version, compiler->min_cuda) < 0;
    Version ceiling = compiler->family == FAMILY_GCC ? toolkit->gcc_max : toolkit->clang_max;
    return compiler->family != FAMILY_OTHER && version_known(ceiling) &&
           version_compare(compiler->version, ceiling) > 0;
}

typedef enum {
    RANK_OLDER_SAME_FAMILY,
    RANK_LINKABLE,   /* its C++ library is no newer than the linker's */
    RANK_UNLINKABLE, /* its objects may need symbols that the linker's C++ library lacks */
} Rank;

static Rank rank(const Compiler *compiler, const Compiler *requested) {
    if (requested->library != 0 && compiler->library > requested->library)
        return RANK_UNLINKABLE;
    if (requested->family == FAMILY_OTHER)
        return compiler->family == FAMILY_GCC ? RANK_OLDER_SAME_FAMILY : RANK_LINKABLE;
    return compiler->family == requested->family &&
                   version_compare(compiler->version, requested->version) <= 0
               ? RANK_OLDER_SAME_FAMILY
               : RANK_LINKABLE;
}

static bool is_preferred(const Compiler *a, const Compiler *b, const Compiler *requested) {
    if (rank(a, requested) != rank(b, requested))
        return rank(a, requested) < rank(b, requested);
    /* Of those that are too new, the closest is the likeliest to link. */
    if (rank(a, requested) == RANK_UNLINKABLE && a->library != b->library)
        return a->library < b->library;
    if (a->family != b->family)
        return a->family == (requested->family == FAMILY_OTHER ? FAMILY_GCC : requested->family);
    return version_compare(a->version, b->version) > 0;
}

Compilers compilers_to_try(const Compiler *requested, const char *processor, Compilers installed) {
    Compilers sorted = {0};
    EACH (const Compiler, compiler, installed) {
        bool is_mingw = text_equal(compiler->system, "windows") && compiler->family != FAMILY_MSVC;
        bool same_system =
            requested->system ? text_equal(compiler->system, requested->system) : !is_mingw;
        if (!text_equal(compiler->processor, processor) || !same_system)
            continue;
        PUSH(sorted, *compiler);
        size_t at = sorted.count - 1;
        for (; at > 0 && is_preferred(compiler, &sorted.items[at - 1], requested); at--)
            sorted.items[at] = sorted.items[at - 1];
        sorted.items[at] = *compiler;
    }
    return sorted;
}
