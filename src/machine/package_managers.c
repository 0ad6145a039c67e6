#include "machine/package_managers.h"

#include "base/releases.h"
#include "machine/toolkits.h"
#include "os/platform_traits.h"
#include "os/search.h"
#include "os/system.h"

#include <string.h>

const char *find_conda(void) {
    Strings found = {0};
    EACH_STRING (program, STRINGS("micromamba", "mamba", "conda")) /* the fastest first */
        strings_extend(&found, search_program(program, path_directories()));
    /* `conda init` and `mamba init` define a shell function, and put the program's path here. */
    EACH_STRING (variable, STRINGS("MAMBA_EXE", "CONDA_EXE"))
        strings_extend(&found, STRINGS(os_nonempty_variable(variable)));
    EACH_STRING (path, found)
        if (os_is_program(path))
            return path;
    return NULL;
}

/* Picks the name for this release from a cell such as OLD|13.3:NEW. */
static const char *name_in_release(const char *cell, Version version) {
    const char *name = NULL;
    EACH_STRING (each, text_split(cell, "|"))
        if (version_compare(version, version_read(each)) >= 0)
            name = name ? text_after_first(each, ":") : each;
    return name;
}

/* The packages in one column, or NULL if some library has none. */
static const char *packages_in(Rows libraries, const char *column, Version version,
                               const char *separator) {
    Rename parts[] = {{"{major}", text_format("%d", version.major)},
                      {"{}", text_format("%d-%d", version.major, version.minor)}};
    Strings names = {0};
    EACH (const Row, library, libraries) {
        const char *name = name_in_release(row_cell(library, column), version);
        if (!name)
            return NULL;
        strings_add_new(&names, renames_apply((Renames){parts, COUNT_OF(parts), 0}, name));
    }
    return strings_join(names, separator);
}

static const char *conda_command(const Toolkit *toolkit, Rows libraries, bool is_static) {
    const char *names = packages_in(libraries, "conda", toolkit->version, " ");
    const char *conda = find_conda();
    if (conda && search_program(os_path_name(conda), path_directories()).count > 0)
        conda = os_path_name(conda);
    return names ? text_format("run: %s install --prefix %s --channel conda-forge %s "
                               "cuda-version=%s",
                               text_quote(conda ? conda : "conda"), text_quote(toolkit->home),
                               is_static ? text_replace(names, "-dev", "-static") : names,
                               version_text(toolkit->version))
                 : NULL;
}

bool is_from_wheels(const Toolkit *toolkit) {
    return toolkit->home && text_equal(os_path_name(os_path_parent(toolkit->home)), "nvidia") &&
           text_matches(os_path_name(toolkit->home), "cu#*");
}

static const char *wheels_directory(const Toolkit *toolkit) {
    return os_path_parent(os_path_parent(toolkit->home));
}

static bool is_in_site_packages(const Toolkit *toolkit) {
    return is_from_wheels(toolkit) && text_ends_with(wheels_directory(toolkit), "-packages");
}

/* The wheels are in PREFIX/lib/python3.N/site-packages, or on Windows in PREFIX/Lib/site-packages.
 */
static const char *pip_command(const Toolkit *toolkit, const char *extras) {
    const char *site = wheels_directory(toolkit);
    const char *above = os_path_parent(os_path_parent(site));
    Strings found = search_program("python", STRINGS(os_path_join(os_path_parent(above), "bin"),
                                                     os_path_join(above, "Scripts")));
    bool has_pip = found.count == 0 || os_file_kind(os_path_join(site, "pip")) == FILE_DIRECTORY;
    const char *python = found.count > 0 ? platform_traits()->quote(found.items[0]) : "python";
    return text_format("run: %s",
                       wheels_install_command(python, has_pip, extras, toolkit->version));
}

static const char *wheels_command(const Toolkit *toolkit, Rows libraries) {
    const char *extras = packages_in(libraries, "pip", toolkit->version, ",");
    return extras && is_in_site_packages(toolkit) ? pip_command(toolkit, extras) : NULL;
}

static const char *provision_command(const Toolkit *toolkit, Rows libraries) {
    const char *prefix = is_from_wheels(toolkit) ? wheels_directory(toolkit) : toolkit->home;
    const char *names = packages_in(libraries, "pip", toolkit->version, ",");
    if (!names || !text_equal(os_path_name(os_path_parent(prefix)), "store") ||
        !text_matches(os_path_name(prefix), "cuda-#*"))
        return NULL;
    return text_format("run: nvcc-safe provision --libraries=%s --safe-toolkit-nvcc=%s", names,
                       version_text(toolkit->version));
}

bool is_from_conda(const Toolkit *toolkit) {
    return os_file_kind(os_path_join(toolkit->home, "conda-meta")) == FILE_DIRECTORY;
}

const char *advise_reinstall(const Toolkit *toolkit) {
    if (is_in_site_packages(toolkit))
        return pip_command(toolkit, WHEEL_COMPILER_EXTRAS);
    return text_format(
        "install every part of CUDA %s, all at that version, or set toolkit.nvcc to another",
        version_text(toolkit->version));
}

static const char *system_command(Machine *machine, const Toolkit *toolkit, Rows libraries) {
    static const struct {
        const char *system, *program, *column;
    } managers[] = {
        {"debian", "apt", "apt"},
        {"rhel", "dnf", "dnf"},
        {"fedora", "dnf", "dnf"},
        {"suse", "zypper", "dnf"},
    };
    bool is_from_debian = strstr(toolkit->home, "/lib/nvidia-cuda-toolkit") != NULL;
    bool is_from_nvidia = text_starts_with(os_path_name(toolkit->home), "cuda") &&
                          text_ends_with(os_path_parent(toolkit->home), "/usr/local");
    if (!machine->facts.distributions)
        machine_answer(machine, &(Question){.kind = ASK_DISTRIBUTIONS});
    for (size_t i = 0; i < COUNT_OF(managers) && (is_from_debian || is_from_nvidia); i++) {
        const char *names = packages_in(libraries, is_from_debian ? "debian" : managers[i].column,
                                        toolkit->version, " ");
        if (names && strings_contain(*machine->facts.distributions, managers[i].system))
            return text_format("%srun: sudo %s install %s",
                               is_from_nvidia ? "with NVIDIA's package repository set up, " : "",
                               managers[i].program, names);
    }
    return NULL;
}

const char *package_install_command(Machine *machine, const Toolkit *toolkit, Rows libraries,
                                    bool is_static) {
    toolkit = toolkit_behind_links(machine, toolkit);
    if (is_from_conda(toolkit))
        return conda_command(toolkit, libraries, is_static);
    if (is_from_wheels(toolkit) && is_static)
        return NULL;
    const char *command = provision_command(toolkit, libraries);
    if (command)
        return command;
    return is_from_wheels(toolkit) ? wheels_command(toolkit, libraries)
                                   : system_command(machine, toolkit, libraries);
}
