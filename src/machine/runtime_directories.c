#include "machine/runtime_directories.h"

#include "os/code_page.h"
#include "os/loader.h"
#include "os/search.h"
#include "os/system.h"

#include <string.h>

#define SHARED_RUNTIME "libcudart.so"
#define IMPLICIT_DIRECTORIES STRINGS("/usr/local/include", "/usr/include")

enum {
    HEADER_BYTES = 16 << 10, /* the version follows the licence and a page of comments */
    HOME_DEPTH = 4,          /* as in targets/x86_64-linux/include/cuda_runtime_api.h */
};

static bool is_named(const char *directory, const char *name) {
    return text_ends_with(os_path_join(directory, ""), text_format("/%s/", name));
}

Version version_of_header(const char *path) {
    const char *text = text_after_first(file_head(path, HEADER_BYTES), "#define CUDART_VERSION");
    int number = text ? text_number(text + strspn(text, " \t")) : 0;
    return (Version){number / 1000, number % 1000 / 10};
}

Version version_of_implicit_headers(void) {
    const char *header = first_file(IMPLICIT_DIRECTORIES, STRINGS(RUNTIME_HEADER));
    return header ? version_of_header(header) : (Version){0};
}

static const char *runtime_header_in(const char *directory) {
    const char *name = is_named(directory, "cccl") ? "../" RUNTIME_HEADER : RUNTIME_HEADER;
    return first_file(STRINGS(directory), STRINGS(name));
}

/* The driver's stub libraries work with every toolkit. Others, such as cuBLAS's, belong to one. */
static bool has_toolkit_stubs(const char *directory) {
    EACH_STRING (name, os_list_directory(directory))
        if (text_matches(name, "lib*.so") && !text_starts_with(name, "libcuda.") &&
            !text_starts_with(name, "libnvidia-"))
            return true;
    return false;
}

static const char *runtime_library_in(const char *directory) {
    if (is_named(directory, "stubs") && has_toolkit_stubs(directory))
        directory = os_path_join(directory, "..");
    const char *shared = platform_traits()->uses_msvc ? "cudart.lib" : SHARED_RUNTIME;
    const char *path =
        first_file(STRINGS(directory), STRINGS(shared, os_static_library_name("cudart")));
    /* A wheel may have only libcudart.so.12. Outside wheels, that name is not used for linking. */
    if (path || !text_matches(directory, "*nvidia/cu*"))
        return path;
    Strings versioned = search_under(directory, SHARED_RUNTIME ".#*");
    return versioned.count > 0 ? versioned.items[0] : NULL;
}

/* The name libcudart.so.12.9.79 gives the release. A wheel's libcudart.so.11.0 gives only the major
 * version and the static library gives none, so for those we read the headers nearby. */
static Version version_of_library(const char *real_path) {
    const char *directory = os_path_parent(real_path);
    Strings shared = text_matches(os_path_name(real_path), SHARED_RUNTIME ".#*")
                         ? STRINGS(real_path)
                         : search_under(directory, SHARED_RUNTIME ".#*");
    const char *numbers =
        shared.count > 0 ? text_after(os_path_name(LAST(shared)), SHARED_RUNTIME ".") : NULL;
    if (numbers && text_matches(numbers, "*.*.*"))
        return version_read(numbers);

    const char *header =
        first_file(STRINGS(directory),
                   STRINGS("../include/" RUNTIME_HEADER,
                           platform_traits()->uses_msvc ? "../../include/" RUNTIME_HEADER : NULL));
    Version version = header ? version_of_header(header) : (Version){0};
    if (numbers && version.major != text_number(numbers))
        return version_read_ceiling(text_until(numbers, "."));
    return version;
}

/* In a toolkit installed with pip, nvcc and the runtime may come from different releases. The
 * toolkit's runtime is still treated as a match. */
static bool belongs_to_toolkit(const Toolkit *toolkit, const char *path, bool is_library) {
    Strings own = is_library ? toolkit->library_directories : STRINGS(toolkit->include_directory);
    EACH_STRING (directory, own)
        if (os_same_file(path, os_path_join(directory, os_path_name(path))))
            return true;
    return false;
}

static const char *runtime_file_in(const char *directory, bool is_library) {
    return is_library ? runtime_library_in(directory) : runtime_header_in(directory);
}

static Version version_in(const Toolkit *toolkit, const char *directory, bool is_library) {
    const char *path = runtime_file_in(directory, is_library);
    if (path && belongs_to_toolkit(toolkit, path, is_library))
        return toolkit->version;
    path = path ? os_real_path(path) : NULL;
    if (!path)
        return (Version){0};
    Version version = is_library ? version_of_library(path) : version_of_header(path);
    Version any_minor = version_read_ceiling(text_format("%d", toolkit->version.major));
    return version_compare(version, any_minor) == 0 ? toolkit->version : version;
}

/* conda has a second bin/nvcc under targets/, which is a link to the first. */
static const char *home_of(const char *file) {
    const char *directory = file ? os_real_path(file) : NULL;
    for (int depth = 0; directory && depth < HOME_DEPTH; depth++) {
        directory = os_path_parent(directory);
        const char *nvcc = os_real_path(os_path_join(directory, os_program_name("bin/nvcc")));
        if (nvcc)
            return os_path_parent(os_path_parent(nvcc));
    }
    return NULL;
}

static void add_directories(RuntimeDirectories *found, const Toolkit *toolkit, Strings directories,
                            bool is_library) {
    EACH_STRING (directory, directories) {
        MemoryMark mark = memory_mark();
        Version version = version_in(toolkit, directory, is_library);
        memory_release(mark);
        bool is_new = version_known(version);
        EACH (const RuntimeDirectory, known, *found)
            is_new &=
                known->is_library != is_library || version_compare(known->version, version) != 0;
        if (!is_new)
            continue;
        bool is_other_release = version_compare(version, toolkit->version) != 0;
        const char *home =
            is_other_release ? home_of(runtime_file_in(directory, is_library)) : NULL;
        PUSH(*found, (RuntimeDirectory){directory, is_library, version, home});
    }
}

RuntimeDirectories find_runtime_directories(const Question *question) {
    /* The host compiler searches these last, wherever they appear on the command line. */
    Strings standard_names = IMPLICIT_DIRECTORIES;
    Strings standard = {0};
    Strings others = {0};
    EACH_STRING (directory, question->paths.header_directories) {
        if (strings_contain(standard_names, directory))
            strings_add_new(&standard, directory);
        else
            PUSH(others, directory);
    }
    RuntimeDirectories found = {0};
    add_directories(&found, question->toolkit, others, false);
    if (found.count == 0)
        add_directories(&found, question->toolkit, standard, false);
    add_directories(&found, question->toolkit, question->paths.library_directories, true);
    return found;
}

RuntimeDirectory first_runtime_headers(Strings named) {
    Strings directories = {0};
    strings_extend(&directories, named);
    EACH_STRING (name, STRINGS("CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"))
        strings_extend(&directories, os_split_path_list(os_nonempty_variable(name)));
    RuntimeDirectories found = find_runtime_directories(
        &(Question){.toolkit = &(Toolkit){0}, .paths.header_directories = directories});
    return found.count > 0 ? found.items[0]
                           : (RuntimeDirectory){.version = version_of_implicit_headers()};
}

RuntimeDirectory first_runtime_libraries(const Toolkit *toolkit, Strings directories) {
    RuntimeDirectories found = find_runtime_directories(
        &(Question){.toolkit = toolkit, .paths.library_directories = directories});
    return found.count > 0 ? found.items[0] : (RuntimeDirectory){0};
}
