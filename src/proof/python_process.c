#include "python_process.h"

#include "os/files.h"
#include "os/search.h"
#include "os/system.h"

#include <string.h>

enum {
    SOURCE_BYTE_LIMIT = 1 << 20
};

const char *standard_library_of(const Python *python) {
    EACH_STRING (entry, python->search_path)
        for (const char *at = entry; !text_equal(at, os_path_parent(at)); at = os_path_parent(at))
            if (text_matches_any(os_path_name(at), "python3.# python3.## python3.##t"))
                return at;
    return NULL;
}

const char *find_in_environment(const Python *python, const char *pattern) {
    EACH_STRING (directory, python->search_path)
        EACH_STRING (path, search_under(directory, pattern))
            if (os_file_kind(path) != FILE_MISSING)
                return path;
    return NULL;
}

PythonProcess python_process_start(const Python *python, Strings library_path,
                                   struct ObjectCache *cache) {
    LinkMap map = link_map_start(python->interpreter, library_path, cache);
    /* A shim, such as pyenv's, is a script. The real interpreter is beside its library. */
    const char *library = standard_library_of(python);
    if (map.files.count == 0 && library)
        map = link_map_start(text_format("%s/../../bin/%s", library, os_path_name(library)),
                             library_path, map.cache);
    return (PythonProcess){.python = python, .at_start = map};
}

/* A library that fails to load leaves nothing behind. One that cannot be read may be sound. */
static bool try_open(PythonProcess *process, const char *path, bool is_global) {
    LinkMap map = process->with_pytorch;
    LinkResult result = link_map_open(&map, path, NULL, is_global);
    if (result.is_incomplete && result.faults.count > 0 &&
        result.faults.items[0].kind == LINK_FAULT_SYMBOL)
        result.faults.count = 0;
    if (result.faults.count == 0)
        process->with_pytorch = map;
    process->pytorch_result = result;
    return result.faults.count == 0;
}

/* PyTorch lists the libraries of NVIDIA's wheels as patterns, such as "libcublas.so.*[0-9]". */
static bool preload_wheels(PythonProcess *process, const char *source) {
    EACH_STRING (word, text_split(source, "\"'")) {
        if (!text_matches(word, "lib*.so.*[0-9]") || strchr(word, ' '))
            continue;
        const char *name = text_until(word, "[");
        const char *path = find_in_environment(
            process->python,
            text_format("nvidia/cu%d/lib/%s", process->python->pytorch->cuda.major, name));
        path = path ? path
                    : find_in_environment(process->python, text_format("nvidia/*/lib/%s", name));
        if (path && !try_open(process, path, false))
            return false;
    }
    return true;
}

void python_process_import_pytorch(PythonProcess *process) {
    if (process->with_pytorch.files.count > 0)
        return;
    process->with_pytorch = process->at_start;
    const char *directory = process->python->pytorch->directory;
    const char *source = file_head(os_path_join(directory, "__init__.py"), SOURCE_BYTE_LIMIT);
    const char *global = os_path_join(directory, "lib/libtorch_global_deps.so");
    bool is_all_global = os_nonempty_variable("TORCH_USE_RTLD_GLOBAL") != NULL;
    if (!is_all_global && os_file_kind(global) == FILE_REGULAR) {
        /* Every release preloads the wheels after a failure. Those that look at their own memory
         * map also do so after a success, and then ignore an error. */
        if (!try_open(process, global, true)) {
            if (!preload_wheels(process, source) || !try_open(process, global, true))
                return;
        } else if (strstr(source, "/proc/self/maps")) {
            (void)preload_wheels(process, source);
        }
    }
    process->pytorch_result = (LinkResult){.is_incomplete = true};
    EACH_STRING (module, search_under(directory, "_C.*so"))
        (void)try_open(process, module, is_all_global);
}
