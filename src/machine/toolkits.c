#include "machine/toolkits.h"

#include "machine/configured.h"
#include "machine/standard_layout.h"
#include "machine/toolkit.h"
#include "os/code_page.h"
#include "os/search.h"
#include "os/standard_paths.h"
#include "os/system.h"

#define ROOT_VARIABLES STRINGS("CUDA_HOME", "CUDAToolkit_ROOT", "CUDA_PATH")

#define SYSTEM_ROOT "/usr/local/cuda"
/* NVIDIA's wheels install into nvidia/cu13 and so on, or nvidia/cuda_nvcc before CUDA 13. */
#define WHEEL_ROOTS "nvidia/cu*"
#define SITE_DIRECTORIES STRINGS("lib/python3*/*-packages", "Lib/site-packages")

/* `place` is nvcc, its directory, or its root. */
static bool toolkit_at(Machine *machine, const char *place, const char *found_by,
                       Toolkit *toolkit) {
    return toolkit_describe(machine, place, found_by, toolkit) ||
           toolkit_describe(machine, os_path_join(place, "bin/nvcc"), found_by, toolkit) ||
           toolkit_describe(machine, os_path_join(place, "nvcc"), found_by, toolkit);
}

/* Reuses `known` if `nvcc` is the same file. On most machines, every hint names one toolkit. */
static bool reuse_known(const Toolkit *known, const char *nvcc, const char *found_by,
                        Toolkit *toolkit) {
    if (!known || !os_same_file(os_program_name(nvcc), known->nvcc))
        return false;
    *toolkit = *known;
    toolkit->found_by = found_by;
    return true;
}

static bool first_on_path(Machine *machine, const Toolkit *known, Toolkit *toolkit) {
    EACH_STRING (directory, path_directories()) {
        const char *nvcc = os_program_name(os_path_join(directory, "nvcc"));
        if (os_file_kind(nvcc) != FILE_MISSING &&
            (reuse_known(known, nvcc, "PATH", toolkit) ||
             toolkit_describe(machine, nvcc, "PATH", toolkit)))
            return true;
    }
    return false;
}

static bool is_set_by_installer(const char *variable) {
    return platform_traits()->installer_sets_root && text_equal(variable, "CUDA_PATH");
}

static const Toolkit *system_toolkit(Machine *machine) {
    Toolkit *toolkit = NEW(Toolkit);
    return toolkit_at(machine, SYSTEM_ROOT, "the system's default", toolkit) ? toolkit : NULL;
}

ToolkitHints find_toolkit_hints(Machine *machine) {
    ToolkitHints hints = {0};
    const char *nvcc = machine->settings->build.nvcc;
    Toolkit *called = NEW(Toolkit);
    if (nvcc && toolkit_describe(machine, nvcc, "the build", called)) {
        hints.toolkit = hints.of_build = called;
        hints.is_called_by_build = true;
    }

    Toolkit *toolkit = NEW(Toolkit);
    const Value *setting = &machine->settings->values[SETTING_TOOLKIT_NVCC];
    if (setting->keyword == KEYWORD_NONE && !setting->is_version) {
        hints.toolkit =
            toolkit_at(machine, setting->text, setting->origin, toolkit) ? toolkit : NULL;
        hints.pinned = true;
    }
    if (hints.pinned || hints.is_called_by_build)
        return hints;

    const char *default_root = NULL;
    const char *compiler = os_nonempty_variable("CUDACXX");
    EACH_STRING (name, ROOT_VARIABLES) {
        const char *root = os_nonempty_variable(name);
        if (is_set_by_installer(name))
            default_root = root;
        else if (root && toolkit_at(machine, root, name, toolkit))
            return (ToolkitHints){.toolkit = toolkit,
                                  .pinned = true,
                                  .is_exported = compiler && os_same_file(compiler, toolkit->nvcc),
                                  .of_system = first_on_path(machine, toolkit, NEW(Toolkit))
                                                   ? NULL
                                                   : system_toolkit(machine)};
        else if (root && !hints.empty_variable)
            hints.empty_variable = text_format("%s=%s", name, root);
    }
    if (first_on_path(machine, NULL, toolkit) ||
        (default_root && toolkit_at(machine, default_root, "CUDA_PATH", toolkit)))
        hints.toolkit = toolkit;
    else
        hints.of_system = system_toolkit(machine);
    return hints;
}

Toolkits find_named_toolkits(Machine *machine, const Toolkit *chosen) {
    Toolkits named = {0};
    Toolkit toolkit;

    EACH_STRING (name, pins_toolkit(machine->settings) ? (Strings){0} : ROOT_VARIABLES) {
        const char *root = is_set_by_installer(name) ? NULL : os_nonempty_variable(name);
        if (root &&
            (reuse_known(chosen, os_path_join(root, "bin/nvcc"), name, &toolkit) ||
             toolkit_at(machine, root, name, &toolkit)) &&
            version_known(toolkit.version))
            PUSH(named, toolkit);
    }
    if (first_on_path(machine, chosen, &toolkit) && version_known(toolkit.version))
        PUSH(named, toolkit);
    return named;
}

static bool is_release(const Toolkit *toolkit, Version version) {
    return toolkit && version_compare(toolkit->version, version) == 0;
}

/* Also returns NULL if that toolkit is gone. After an upgrade in place, the rest of the build uses
 * the new headers as well. */
const Toolkit *find_callers_toolkit(Machine *machine, const Question *question,
                                    const Toolkit *hints) {
    Toolkit *toolkit = NEW(Toolkit);
    EACH_STRING (home, question->files)
        if (toolkit_at(machine, home, "PyTorch's headers", toolkit))
            return toolkit;

    Configured configured = find_configured(question->built_by);
    if (!version_known(configured.version))
        return NULL;
    if (is_release(hints, configured.version)) {
        *toolkit = *hints;
    } else if (!configured.root || !toolkit_at(machine, configured.root, NULL, toolkit)) {
        Toolkits installed = find_toolkits(machine);
        EACH (const Toolkit, each, installed)
            *toolkit = is_release(toolkit, configured.version) ? *toolkit : *each;
    }
    toolkit->found_by = configured.by;
    return is_release(toolkit, configured.version) ? toolkit : NULL;
}

const Toolkit *find_owning_toolkit(Machine *machine, Strings directories) {
    Toolkit *toolkit = NEW(Toolkit);
    EACH_STRING (directory, directories) {
        const char *name = text_lower(text_replace(os_path_join(directory, ""), "\\", "/"));
        const char *parent = os_path_parent(directory);
        const char *home = text_ends_with(name, "/include/") ? parent : NULL;
        if (text_matches_any(name, "*/lib/x64/ */lib/arm64/ */lib/win32/"))
            home = os_path_parent(parent);
        if (home && toolkit_describe(machine, os_path_join(home, "bin/nvcc"), "the build", toolkit))
            return toolkit;
    }
    return NULL;
}

const Toolkit *toolkit_behind_links(Machine *machine, const Toolkit *toolkit) {
    bool is_link =
        toolkit->nvcc && is_folder_of_links(os_path_parent(os_path_parent(toolkit->nvcc)));
    const char *nvcc = is_link ? os_real_path(toolkit->nvcc) : NULL;
    Toolkit *real = NEW(Toolkit);
    return nvcc && toolkit_describe(machine, nvcc, toolkit->found_by, real) ? real : toolkit;
}

static void add_places(Machine *machine, Toolkits *toolkits, Strings places, const char *found_by) {
    EACH_STRING (place, places) {
        Toolkit toolkit;
        bool is_new =
            toolkit_at(machine, place, found_by, &toolkit) && version_known(toolkit.version);
        /* A script in /usr/bin and the nvcc behind it are one toolkit. */
        EACH (const Toolkit, known, *toolkits)
            is_new = is_new && !text_equal(known->home, toolkit.home);
        if (is_new)
            PUSH(*toolkits, toolkit);
    }
}

static void add_wheels(Machine *machine, Toolkits *toolkits, Strings site_directories) {
    EACH_STRING (directory, site_directories)
        add_places(machine, toolkits, search_under(directory, WHEEL_ROOTS), "a Python wheel");
}

static void add_prefixes(Machine *machine, Toolkits *toolkits, Strings prefixes,
                         const char *found_by) {
    add_places(machine, toolkits, prefixes, found_by);
    EACH_STRING (prefix, prefixes)
        EACH_STRING (pattern, SITE_DIRECTORIES)
            add_wheels(machine, toolkits, search_under(prefix, pattern));
}

Toolkits find_toolkits(Machine *machine) {
    Toolkits toolkits = {0};
    EACH_STRING (name, ROOT_VARIABLES)
        add_places(machine, &toolkits, STRINGS(os_nonempty_variable(name)), name);

    Strings path = path_directories();
    add_places(machine, &toolkits, search_program("nvcc", path), "PATH");

    const Value *search = &machine->settings->values[SETTING_TOOLKIT_SEARCH];
    add_prefixes(machine, &toolkits, search->list, search->origin);
    EACH_STRING (place, search->list)
        add_places(machine, &toolkits, search_under(place, "*/bin/nvcc"), search->origin);

    if (machine->facts.python)
        add_wheels(machine, &toolkits, machine->facts.python->search_path);

    /* A conda or Python environment that is not activated can be on PATH, or can hold nvcc-safe. */
    Strings prefixes = search_expand(os_standard_paths(PATHS_PREFIXES));
    if (os_own_path())
        PUSH(path, os_path_parent(os_own_path()));
    EACH_STRING (directory, path)
        if (os_path_is_absolute(directory) &&
            text_matches_any(os_path_name(directory), "bin Scripts"))
            strings_add_new(&prefixes, os_path_parent(directory));
    add_prefixes(machine, &toolkits, prefixes, "a usual place");
    add_places(machine, &toolkits, search_expand(os_standard_paths(PATHS_TOOLKITS)),
               "a usual place");
    /* What provision has installed counts once it is published beside store/. */
    EACH_STRING (data, search_expand(os_standard_paths(PATHS_DATA)))
        EACH_STRING (published, search_under(data, "cuda-*")) {
            Strings prefix =
                STRINGS(os_path_join(os_path_join(data, "store"), os_path_name(published)));
            add_places(machine, &toolkits, prefix, "a usual place");
            add_wheels(machine, &toolkits, prefix);
        }
    return toolkits;
}
