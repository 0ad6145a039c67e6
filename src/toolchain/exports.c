#include "toolchain/exports.h"

#include "base/releases.h"
#include "os/system.h"
#include "toolchain/arch_support.h"
#include "toolchain/host/compilers.h"

static bool has_gencode(Gencodes gencodes, Arch from, ImageKind kind) {
    EACH (const Gencode, gencode, gencodes)
        if (arch_equal(gencode->from, from) && gencode->kind == kind)
            return true;
    return false;
}

/* CMake and PyTorch name each entry by its virtual arch alone. */
static const char *cmake_list(Gencodes gencodes) {
    Strings names = {0};
    Archs entries = virtual_archs(gencodes);
    EACH (const Arch, arch, entries) {
        const char *only = has_gencode(gencodes, *arch, IMAGE_PTX) ? "" : "-real";
        PUSH(names,
             text_format("%s%s", arch_text(*arch),
                         has_gencode(gencodes, *arch, IMAGE_MACHINE_CODE) ? only : "-virtual"));
    }
    return strings_join(names, ";");
}

/* PyTorch has no syntax for `f` targets, and stops at an arch that is newer than itself. The
 * nearest older one that it knows then stands in. */
static Arch arch_for_pytorch(Arch arch, Archs known) {
    if (arch.suffix == 'f' || (known.count > 0 && !archs_contain(known, arch)))
        arch = arch_plain(arch);
    Arch nearest = arch;
    EACH (const Arch, each, known)
        if (!each->suffix && each->sm < arch.sm && !chip_of(*each).is_tegra)
            nearest = *each;
    return archs_contain(known, arch) ? arch : nearest;
}

static const char *pytorch_list(Gencodes gencodes, const PyTorch *pytorch) {
    Archs listed = {0};
    Archs with_ptx = {0};
    Archs entries = virtual_archs(gencodes);
    EACH (const Arch, entry, entries) {
        Arch arch = arch_for_pytorch(*entry, pytorch ? pytorch->extension_archs : (Archs){0});
        archs_insert(&listed, arch);
        if (arch.sm != entry->sm || has_gencode(gencodes, *entry, IMAGE_PTX))
            archs_insert(&with_ptx, arch);
    }
    Strings names = {0};
    EACH (const Arch, arch, listed)
        PUSH(names,
             text_format("%d.%d%s%s", arch_major(*arch), arch->sm % 10, arch->suffix ? "a" : "",
                         archs_contain(with_ptx, *arch) ? "+PTX" : ""));
    return strings_join(names, ";");
}

static Strings nvcc_flags(const Toolchain *toolchain) {
    Strings flags = {0};
    if (toolchain->host && compiler_ccbin(toolchain->host))
        flags = STRINGS("-ccbin", compiler_ccbin(toolchain->host));
    if (toolchain->trial.overlay)
        PUSH(flags, text_format("-I%s", toolchain->trial.overlay));
    if (toolchain->toolkit->unsearched_runtime)
        PUSH(flags, text_format("-L%s", toolchain->toolkit->unsearched_runtime));
    strings_extend(&flags, gencodes_flags(gencodes_for(toolchain->supports)));
    return flags;
}

static Strings with_prefix(const char *option, Strings directories) {
    Strings flags = {0};
    EACH_STRING (directory, directories)
        strings_add_new(&flags, text_format("%s%s", option, directory));
    return flags;
}

/* CUDA 13 moved Thrust and CUB to a directory of their own. */
Strings toolkit_header_directories(const Toolkit *toolkit) {
    const char *headers = toolkit->include_directory;
    bool has_cccl = headers && toolkit->version.major >= 13;
    return STRINGS(headers, has_cccl ? os_path_join(headers, "cccl") : NULL);
}

Strings toolkit_header_flags(const Toolkit *toolkit) {
    return with_prefix("-I", toolkit_header_directories(toolkit));
}

static bool has_static_runtime(const Toolkit *toolkit) {
    return version_compare(toolkit->version, (Version){5, 5}) >= 0;
}

Strings toolkit_search_flags(const Toolkit *toolkit) {
    Strings flags = with_prefix("-L", toolkit->library_directories);
    if (!has_static_runtime(toolkit) && !toolkit->uses_msvc)
        EACH_STRING (directory, toolkit->library_directories)
            strings_extend(&flags, STRINGS("-Xlinker", "-rpath", "-Xlinker", directory));
    return flags;
}

const char *toolkit_cxx_library_flag(const Toolkit *toolkit) {
    return toolkit->version.major >= 13 && text_equal(os_system_name(), "linux") ? "-lstdc++"
                                                                                 : NULL;
}

Strings toolkit_runtime_flags(const Toolkit *toolkit) {
    if (!has_static_runtime(toolkit))
        return STRINGS("-lcudart", toolkit_cxx_library_flag(toolkit));
    if (!text_equal(os_system_name(), "linux"))
        return STRINGS("-lcudart_static");
    return STRINGS("-lcudart_static", "-lrt", "-lpthread", "-ldl",
                   toolkit_cxx_library_flag(toolkit));
}

/* `command` may be a wrapper script that is outside the toolkit's bin directory. */
static const char *home_beside_command(const Toolkit *toolkit) {
    bool is_at_home = text_equal(os_path_parent(os_path_parent(toolkit->nvcc)), toolkit->home) &&
                      text_equal(os_path_name(os_path_parent(toolkit->command)), "bin");
    return is_at_home ? os_path_parent(os_path_parent(toolkit->command)) : toolkit->home;
}

/* A list that the user set is kept, but one from an earlier `nvcc-safe env` must follow the
 * settings. A second variable records the value that we set, to tell the two apart. */
static void add_target_list(Variables *variables, const char *name, const char *list,
                            const char *(*inherited)(const char *name)) {
    const char *record = text_format("%s_FROM_NVCC_SAFE", name);
    const char *current = inherited(name);
    if (current && *current && !text_equal(current, inherited(record))) {
        PUSH(*variables, (Variable){name, current});
    } else if (*list) {
        PUSH(*variables, (Variable){name, list});
        PUSH(*variables, (Variable){record, list});
    }
}

void export_pytorch_archs(Variables *variables, Gencodes gencodes, const PyTorch *pytorch,
                          const char *(*inherited)(const char *name)) {
    add_target_list(variables, "TORCH_CUDA_ARCH_LIST", pytorch_list(gencodes, pytorch), inherited);
}

Variables toolchain_exports(const Toolchain *toolchain, const char *root, const PyTorch *pytorch,
                            const char *(*quote)(const char *flag),
                            const char *(*inherited)(const char *name)) {
    const Toolkit *toolkit = toolchain->toolkit;
    /* Other tools will run these, so they too need paths that nvcc does not garble. */
    const char *nvcc = toolkit->is_mangled ? toolkit->command : toolkit->nvcc;
    const char *home = toolkit->is_mangled ? home_beside_command(toolkit) : toolkit->home;
    if (root && !text_equal(root, toolkit->home)) {
        home = root;
        nvcc = os_path_join(root, "bin/nvcc");
    }
    Strings link_flags = toolkit_search_flags(toolkit);
    strings_extend(&link_flags, toolkit_runtime_flags(toolkit));
    const Variable all[] = {
        {"CUDACXX", nvcc},
        {"CUDAHOSTCXX", toolchain->host ? compiler_safe_path(toolchain->host) : NULL},
        {"CUDAToolkit_ROOT", home},
        {"CUDA_HOME", home},
        {"CUDA_PATH", home},
        {"CUDA_INC_PATH", toolkit->include_directory},
        {"CUDA_NVCCFLAGS", strings_quoted(nvcc_flags(toolchain), quote)},
        {"CUDA_CFLAGS", strings_quoted(toolkit_header_flags(toolkit), quote)},
        {"CUDA_LIBS", strings_quoted(link_flags, quote)},
    };
    Variables variables = {0};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].value && *all[i].value)
            PUSH(variables, all[i]);
    add_target_list(&variables, "CUDAARCHS", cmake_list(gencodes_for(toolchain->supports)),
                    inherited);
    export_pytorch_archs(&variables, gencodes_for(toolchain->supports), pytorch, inherited);
    return variables;
}
