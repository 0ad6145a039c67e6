#include "machine/configured.h"

#include "os/search.h"
#include "os/system.h"

enum {
    HEAD_BYTES = 128 << 10,
    CACHE_BYTES = 4 << 20,
};

static const char *cmake_variable(const char *text, const char *name) {
    const char *value = text_after_first(text, text_format("set(%s \"", name));
    return value ? text_until(value, "\"") : NULL;
}

/* Makefiles compile in a subdirectory of the build directory, so search upwards. */
const char *find_configured_tree(BuildSystem system, const char *directory) {
    const char *marker = system == BUILT_BY_CMAKE ? CMAKE_CACHE : MESON_DATA;
    while (directory && os_file_kind(os_path_join(directory, marker)) == FILE_MISSING)
        directory =
            text_equal(directory, os_path_parent(directory)) ? NULL : os_path_parent(directory);
    return directory;
}

static const char *cmake_build_directory(void) {
    return find_configured_tree(BUILT_BY_CMAKE, os_working_directory());
}

bool cmake_has_cached(const char *tree, const char *name) {
    return text_after_first(file_head(os_path_join(tree, CMAKE_CACHE), CACHE_BYTES),
                            text_format("\n%s:", name)) != NULL;
}

/* check_language() writes this entry, and never looks for nvcc again while it is there. */
bool cmake_has_cached_no_cuda(const char *tree) {
    const char *cache =
        text_replace(file_head(os_path_join(tree, CMAKE_CACHE), CACHE_BYTES), "\r", "");
    return text_after_first(cache, "CUDA compiler\nCMAKE_CUDA_COMPILER:FILEPATH=NOTFOUND") != NULL;
}

/* CMake gives the entry this help text only if it has filled the entry in itself. */
CmakeList find_cmake_list(void) {
    const char *directory = cmake_build_directory();
    const char *cache =
        directory ? file_head(os_path_join(directory, CMAKE_CACHE), CACHE_BYTES) : "";
    cache = text_replace(cache, "\r", "");
    const char *home = text_after_first(cache, "\nCMAKE_HOME_DIRECTORY:INTERNAL=");
    if (!home || !text_after_first(cache, "//CUDA architectures\nCMAKE_CUDA_ARCHITECTURES:") ||
        (os_nonempty_variable("CUDAARCHS") && !os_variable("CUDAARCHS_FROM_NVCC_SAFE")))
        return CMAKE_LIST_REQUESTED;
    EACH_STRING (level, STRINGS("", "*/", "*/*/", "*/*/*/", "*/*/*/*/"))
        EACH_STRING (name, STRINGS("CMakeLists.txt", "*.cmake"))
            EACH_STRING (path,
                         search_under(text_until(home, "\n"), text_format("%s%s", level, name)))
                if (!text_after_first(path, "CMakeFiles") &&
                    text_after_first(file_head(path, CACHE_BYTES), "CUDA_ARCHITECTURES"))
                    return CMAKE_LIST_UNCERTAIN;
    return CMAKE_LIST_DEFAULT;
}

/* Each CMake version writes its results to a separate directory, so use the newest. */
static Configured configured_by_cmake(const char *directory) {
    const char *latest = NULL;
    EACH_STRING (path, search_under(directory, "CMakeFiles/#*.#*/CMakeCUDACompiler.cmake"))
        if (!latest || os_file_age(path) < os_file_age(latest))
            latest = path;
    const char *text = latest ? file_head(latest, HEAD_BYTES) : "";
    return (Configured){version_read(cmake_variable(text, "CMAKE_CUDA_COMPILER_VERSION")),
                        cmake_variable(text, "CMAKE_CUDA_COMPILER_TOOLKIT_ROOT"),
                        "CMake's configure step"};
}

/* The log is the only text file in which every Meson version records the nvcc version. */
static Configured configured_by_meson(void) {
    const char *line = text_after_first(file_head("meson-logs/meson-log.txt", HEAD_BYTES),
                                        "Cuda compiler for the host machine: ");
    const char *version = line ? text_after_first(text_until(line, "\n"), "(nvcc ") : NULL;
    return (Configured){version_read(version), NULL, "Meson's setup"};
}

Configured find_configured(BuildSystem system) {
    const char *directory = system == BUILT_BY_CMAKE ? cmake_build_directory() : NULL;
    if (directory)
        return configured_by_cmake(directory);
    return system == BUILT_BY_MESON ? configured_by_meson() : (Configured){0};
}
