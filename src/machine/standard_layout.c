#include "machine/standard_layout.h"

#include "base/cuda_libraries.h"
#include "machine/driver_stub.h"
#include "machine/libraries.h"
#include "machine/package_managers.h"
#include "os/files.h"
#include "os/platform_traits.h"
#include "os/search.h"
#include "os/standard_paths.h"
#include "os/system.h"

#include <inttypes.h>
#include <string.h>

/* A conda environment and /usr hold much besides CUDA, and none of that may come first on a search
 * path. So from a shared directory, only these names and those of NVIDIA's libraries are linked. */
#define CUDA_PROGRAMS                                                                              \
    "__nvcc_device_query bin2c compute-sanitizer crt cu++filt cuda-gdb cudafe++ cuobjdump "        \
    "fatbinary nvdisasm nvlink nvprune ptxas tileiras"
#define CMAKE_PACKAGES "cccl cub cudax libcudacxx nvtx3 thrust"
#define OTHER_CUDA_HEADERS "cuda* cuComplex.h nvml.h"

static bool exists(const char *directory, const char *name) {
    return os_file_kind(os_path_join(directory, name)) != FILE_MISSING;
}

bool is_shared_prefix(const char *root) {
    return exists(root, "conda-meta") || exists(root, "bin/env");
}

bool has_standard_layout(const Toolkit *toolkit) {
    const char *home = toolkit->home;
    return !is_shared_prefix(home) &&
           text_equal(os_path_parent(toolkit->nvcc), os_path_join(home, "bin")) &&
           exists(home, "include/cuda_runtime.h") &&
           (exists(home, "lib64/libcudart.so") || !text_equal(os_system_name(), "linux"));
}

/* A link that exists stays, so the first source of a name counts, and builds may run at once. */
static void add_link(const char *directory, const char *name, const char *target) {
    if (os_file_kind(target) != FILE_MISSING)
        (void)os_make_link(os_path_join(directory, name), target);
}

static void link_matching(const char *directory, const char *source, const char *patterns) {
    EACH_STRING (name, os_list_directory(source))
        if (text_matches_any(name, patterns))
            add_link(directory, name, os_path_join(source, name));
}

/* With nvcc.profile beside its link, nvcc takes this folder for its root. So it finds the libraries
 * there, and tells CMake to look there too. */
static void link_programs(const char *bin, const Toolkit *toolkit) {
    const char *beside_nvcc = os_path_parent(toolkit->nvcc);
    add_link(bin, "nvcc", toolkit->nvcc);
    add_link(bin, "nvcc.profile", os_path_join(beside_nvcc, "nvcc.profile"));
    link_matching(bin, os_path_join(toolkit->home, "bin"), CUDA_PROGRAMS);
    link_matching(bin, beside_nvcc, CUDA_PROGRAMS);
}

static void link_headers(const char *include, const Toolkit *toolkit) {
    const char *prefix = os_path_parent(os_path_parent(toolkit->nvcc));
    const char *own = toolkit->include_directory;
    const char *headers =
        text_format("%s " OTHER_CUDA_HEADERS, cuda_library_patterns(CUDA_LIBRARY_FILES));
    if (own)
        link_matching(include, own, exists(own, "stdio.h") ? headers : "*");
    link_matching(include, os_path_join(toolkit->home, "include"), headers);
    /* Debian's nvcc names no directory, since its headers are the system's. */
    if (!own)
        link_matching(include, os_path_join(prefix, "include"), headers);
}

static void link_libraries(const char *lib, const Toolkit *toolkit) {
    const char *names = cuda_library_patterns(CUDA_LIBRARY_FILES);
    const char *patterns = text_format("lib%s stubs", text_replace(names, " ", " lib"));
    Strings sources = {0};
    strings_extend(&sources, toolkit->library_directories);
    strings_extend(&sources, extra_library_directories(toolkit->home));
    EACH_STRING (source, sources)
        if (os_real_path(source))
            link_matching(lib, os_real_path(source), patterns);

    EACH_STRING (source, sources)
        if (exists(source, "cmake") && os_make_directories(os_path_join(lib, "cmake")))
            link_matching(os_path_join(lib, "cmake"), os_path_join(source, "cmake"),
                          CMAKE_PACKAGES);

    /* A wheel has libcudart.so.13, without the name that -lcudart and CMake look for. */
    EACH_STRING (name, os_list_directory(lib))
        if (text_matches(name, "*.so.#*"))
            add_link(lib, text_slice(name, (size_t)(strstr(name, ".so.") - name) + strlen(".so")),
                     os_path_join(lib, name));
}

/* "x86_64-linux". On Arm the name differs between servers and Jetsons, so it is not guessed. */
static const char *target_name(const Toolkit *toolkit) {
    const char *name = text_after(toolkit->include_directory ? toolkit->include_directory : "",
                                  text_format("%s/", os_path_join(toolkit->home, "targets")));
    if (name)
        return text_until(name, "/");
    return text_equal(os_processor(), "x86_64") ? "x86_64-linux" : NULL;
}

static bool link_target(const char *root, const Toolkit *toolkit) {
    const char *targets = os_path_join(root, "targets");
    const char *target = target_name(toolkit) ? os_path_join(targets, target_name(toolkit)) : NULL;
    if (target && !os_make_directories(target))
        return false;
    EACH_STRING (name, target ? STRINGS("include", "lib", "nvvm") : (Strings){0})
        add_link(target, name, os_path_join(root, name));
    link_matching(targets, os_path_join(toolkit->home, "targets"), "*");
    return true;
}

const char *exec_data_directory(const char *name) {
    EACH_STRING (place, search_expand(os_standard_paths(PATHS_DATA))) {
        const char *path = os_path_join(os_path_join(place, "exec"), name);
        if (!nvcc_mangles_path(platform_traits(), path, PASTED_IN_LIST) &&
            os_make_directories(path))
            return path;
    }
    return NULL;
}

bool is_folder_of_links(const char *root) {
    return text_matches(root, "*/nvcc-safe/exec/cuda-*") &&
           os_is_link(os_path_join(root, "bin/nvcc"));
}

const char *root_with_standard_layout(const Toolkit *toolkit) {
    if (platform_traits()->uses_msvc || has_standard_layout(toolkit))
        return toolkit->home;
    uint32_t hash = (uint32_t)text_hash(toolkit->nvcc, strlen(toolkit->nvcc));
    const char *root = exec_data_directory(
        text_format("cuda-%s-%08" PRIx32, version_text(toolkit->version), hash));
    /* Many Makefiles do not quote $(CUDA_HOME). */
    if (!root || strpbrk(root, " :,"))
        return NULL;
    EACH_STRING (name, STRINGS("bin", "include", "lib64"))
        if (!os_make_directories(os_path_join(root, name)))
            return NULL;

    /* This runs at each exec, so a library that was installed meanwhile gets its link. */
    link_programs(os_path_join(root, "bin"), toolkit);
    link_headers(os_path_join(root, "include"), toolkit);
    link_libraries(os_path_join(root, "lib64"), toolkit);
    if (is_from_wheels(toolkit) && !exists(root, "lib64/stubs/libcuda.so"))
        make_driver_stub(os_path_join(root, "lib64/stubs"), os_path_join(root, "include"));
    add_link(root, "lib", os_path_join(root, "lib64"));
    link_matching(root, toolkit->home, "extras nvvm version.json");
    return link_target(root, toolkit) && exists(root, "bin/nvcc") ? root : NULL;
}
