#include "machine/toolkit_files.h"

#include "base/cuda_libraries.h"
#include "machine/libraries.h"
#include "os/code_page.h"
#include "os/search.h"
#include "os/system.h"

typedef enum {
    IN_PROGRAMS,
    IN_HEADERS,
    IN_DEVICE_LIBRARIES,
    IN_LIBRARIES,
} Location;

static const struct {
    const char *name;
    Location location;
    Needs needed_for;
    Version since;
} toolkit_files[] = {
    {"cuda_runtime.h", IN_HEADERS, NEEDS_HEADERS, {0, 0}},
    {"crt/host_config.h", IN_HEADERS, NEEDS_HEADERS, {9, 1}},
    {"cudafe++", IN_PROGRAMS, NEEDS_COMPILER, {0, 0}},
    {"cicc", IN_PROGRAMS, NEEDS_COMPILER, {4, 1}},
    {"libdevice.10.bc", IN_DEVICE_LIBRARIES, NEEDS_COMPILER, {9, 0}},
    {"ptxas", IN_PROGRAMS, NEEDS_COMPILER, {0, 0}},
    {"fatbinary", IN_PROGRAMS, NEEDS_COMPILER | NEEDS_DEVICE_LINKER, {4, 0}},
    {"nvlink", IN_PROGRAMS, NEEDS_DEVICE_LINKER, {5, 0}},
    {"cudadevrt", IN_LIBRARIES, NEEDS_RUNTIME, {5, 5}},
    {"cudart_static", IN_LIBRARIES, NEEDS_RUNTIME, {5, 5}},
};

/* The list is empty if nvcc did not report these directories. The file is then not checked. */
static Strings directories_for(const Toolkit *toolkit, Location location) {
    Strings directories = {0};
    if (location == IN_HEADERS)
        return toolkit->header_directories;
    if (location == IN_DEVICE_LIBRARIES)
        return STRINGS(toolkit->device_library_directory);
    if (location == IN_LIBRARIES)
        return toolkit->library_directories;
    strings_extend(&directories, toolkit->program_directories);
    if (directories.count > 0)
        strings_extend(&directories, path_directories());
    return directories;
}

static const char *file_name(const char *name, Location location) {
    if (location == IN_LIBRARIES)
        return text_format(platform_traits()->archive_format, name);
    return location == IN_PROGRAMS ? os_program_name(name) : name;
}

bool has_foreign_headers(const Toolkit *toolkit) {
    return version_known(toolkit->header_version) &&
           version_compare(toolkit->header_version, toolkit->version) != 0;
}

/* A read of no bytes fails only if the file is not there. */
static const char *directory_with(Strings directories, Strings names, FileReader read) {
    EACH_STRING (directory, directories)
        EACH_STRING (name, names)
            if (read(os_path_join(directory, name), 0, &(Buffer){0}) != READ_FAILED)
                return directory;
    return NULL;
}

/* CUDA 13 has Thrust and CUB in a directory of their own. */
static Strings searched_headers(const Toolkit *toolkit) {
    const char *include = toolkit->include_directory;
    return STRINGS(include, include ? os_path_join(include, "cccl") : NULL);
}

bool toolkit_has_header(const Toolkit *toolkit, const char *name, FileReader read) {
    return directory_with(searched_headers(toolkit), STRINGS(name), read) != NULL;
}

const char *toolkit_header_directory(const Toolkit *toolkit, const char *name, FileReader read) {
    Strings directories = searched_headers(toolkit);
    EACH_STRING (extra, toolkit->home
                            ? STRINGS("extras/CUPTI/include", "nvvm/include", "samples/common/inc")
                            : (Strings){0})
        PUSH(directories, os_path_join(toolkit->home, extra));
    return *name ? directory_with(directories, STRINGS(name), read) : NULL;
}

const char *toolkit_library_directory(const Toolkit *toolkit, const char *name, FileReader read) {
    if (!toolkit->home || !(text_matches_any(name, "cuda nvidia-ml") ||
                            text_matches_any(name, cuda_library_patterns(CUDA_LIBRARY_FILES))))
        return NULL;
    Strings directories = {0};
    strings_extend(&directories, toolkit->library_directories);
    strings_extend(&directories, extra_library_directories(toolkit->home));
    EACH_STRING (extra, STRINGS("extras/CUPTI/lib64", "nvvm/lib64"))
        PUSH(directories, os_path_join(toolkit->home, extra));
    /* stubs/ comes last, because it also has stubs of libraries that are really there. */
    EACH_STRING (directory, directories)
        PUSH(directories, os_path_join(directory, "stubs"));
    const char *found = directory_with(
        directories, STRINGS(library_file_name(name, ".so"), library_file_name(name, ".a")), read);
    return found && os_real_path(found) ? os_real_path(found) : found;
}

Strings find_missing_parts(const Toolkit *toolkit, Needs needs) {
    Strings missing = {0};
    for (size_t i = 0; i < COUNT_OF(toolkit_files); i++) {
        if (!(toolkit_files[i].needed_for & needs) ||
            version_compare(toolkit->version, toolkit_files[i].since) < 0)
            continue;
        Strings directories = directories_for(toolkit, toolkit_files[i].location);
        const char *name = file_name(toolkit_files[i].name, toolkit_files[i].location);
        if (directories.count > 0 && !first_file(directories, STRINGS(name)))
            PUSH(missing, name);
    }
    return missing;
}
