#include "provision/libraries.h"

#include "base/embedded.h"
#include "machine/libraries.h"
#include "os/loader.h"
#include "os/search.h"
#include "os/system.h"

#define TABLE "conf/libraries.tsv"
/* With this in front, a name stands for the static form, which conda packages apart. */
#define STATIC "static "

/* conda keeps cuDNN's headers apart from the toolkit's. Debian's nvcc names no directory, since its
 * headers are the system's. */
static Strings header_directories(const Toolkit *toolkit) {
    const char *own = toolkit->include_directory;
    if (!own)
        own = os_path_join(os_path_parent(os_path_parent(toolkit->nvcc)), "include");
    return STRINGS(own, os_path_join(own, "cccl"), os_path_join(toolkit->home, "include"),
                   os_path_join(toolkit->home, "extras/CUPTI/include"));
}

static bool has_library_file(const Toolkit *toolkit, Strings names) {
    Strings directories = extra_library_directories(toolkit->home);
    strings_extend(&directories, toolkit->library_directories);
    return first_file(directories, names) != NULL;
}

/* The driver's stub has no header of its own. Windows has it wherever it has the runtime. */
static bool lacks_stub(const Toolkit *toolkit) {
    return !toolkit->uses_msvc &&
           !has_library_file(toolkit, STRINGS("stubs/libcuda.so", "libcuda.so"));
}

Strings libraries_in(const Toolkit *toolkit) {
    Strings present = {0};
    Rows rows = embedded_table(TABLE);
    EACH (const Row, row, rows) {
        const char *flags = row_cell(row, "libraries");
        if (first_file(header_directories(toolkit), STRINGS(row_cell(row, "marker"))) &&
            !(text_equal(flags, "-lcuda") && lacks_stub(toolkit)))
            PUSH(present, row_cell(row, "library"));
        if (flags && has_library_file(toolkit, STRINGS(os_static_library_name(
                                                   text_until(text_after(flags, "-l"), "|")))))
            PUSH(present, text_format(STATIC "%s", row_cell(row, "library")));
    }
    return present;
}

static const char *short_name(const Row *row) {
    return row_cell(row, "pip") ? row_cell(row, "pip") : text_lower(row_cell(row, "library"));
}

const char *library_named(const char *name) {
    Rows rows = embedded_table(TABLE);
    EACH (const Row, row, rows)
        if (text_equal(short_name(row), text_lower(name)))
            return row_cell(row, "library");
    return NULL;
}

Strings library_short_names(void) {
    Strings names = {0};
    Rows rows = embedded_table(TABLE);
    EACH (const Row, row, rows)
        if (row_cell(row, "headers"))
            PUSH(names, short_name(row));
    return names;
}

Strings usual_libraries(const Catalog *catalog, InstallSource source, Version version) {
    const Package *usual =
        package_of_version(available_packages(catalog, source, "libraries"), version);
    Strings names = {0};
    EACH_STRING (name, usual ? usual->specs : common_library_names())
        PUSH(names, library_named(name));
    return names;
}

Strings libraries_lacking(Strings wanted, Strings present) {
    Strings lacking = {0};
    EACH_STRING (name, wanted)
        if (!strings_contain(present, name))
            strings_add_new(&lacking, name);
    return lacking;
}

/* False if the package's source does not have the library. */
static bool add_library(const Catalog *catalog, const Package *toolkit, const char *name,
                        Package *package) {
    Row row;
    const char *shared = text_after(name, STATIC);
    const char *spec = embedded_row(TABLE, shared ? shared : name, &row)
                           ? row_cell(&row, source_names[package->source].key)
                           : NULL;
    if (spec && shared && package->source != INSTALL_FROM_ARCHIVES)
        spec = text_ends_with(spec, "-dev") ? text_replace(spec, "-dev", "-static") : NULL;
    else if (shared && strings_contain(package->libraries, shared))
        return true;
    if (spec && strings_contain(toolkit->specs, spec))
        return true;
    if (!spec || !package_of_version(available_packages(catalog, package->source, "libraries"),
                                     package->version))
        return false;
    if (package->source == INSTALL_FROM_ARCHIVES) {
        Archives archives = archives_named(catalog->archives, package->version, spec);
        if (archives.count == 0)
            return false;
        PUSH(package->archives, archives.items[0]);
        package->megabytes = megabytes_of_archives(package->archives);
    } else {
        PUSH(package->specs, spec);
        package->megabytes += text_number(row_cell(&row, "megabytes"));
    }
    PUSH(package->libraries, name);
    return true;
}

const Package *libraries_package(const Catalog *catalog, const Package *toolkit, Strings wanted,
                                 Strings present) {
    Package *package = NEW(Package);
    *package = (Package){toolkit->name, .version = toolkit->version, .source = toolkit->source};
    Strings lacking = libraries_lacking(wanted, present);
    Strings needed = {0};
    EACH_STRING (name, lacking) {
        Row row;
        if (!add_library(catalog, toolkit, name, package))
            return NULL;
        if (embedded_row(TABLE, name, &row))
            strings_extend(&needed, text_split(row_cell(&row, "needs"), " "));
    }
    /* pip cannot see what the toolkit has. It would take a library that is not named here from a
     * later CUDA. */
    if (package->source != INSTALL_WITH_PIP)
        needed = libraries_lacking(needed, present);
    EACH_STRING (name, libraries_lacking(needed, lacking))
        (void)add_library(catalog, toolkit, name, package);
    package->label =
        text_format("%s for %s", strings_phrase(package->libraries, "and"), toolkit->label);
    return package;
}
