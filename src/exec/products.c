#include "exec/products.h"

#include "machine/configured.h"
#include "os/files.h"
#include "os/search.h"
#include "os/system.h"

#include <stdlib.h>
#include <string.h>

#define SOURCES "*.c *.cc *.cpp *.cxx *.C *.cu *.f *.f90 *.F *.F90"
#define OBJECTS "*.o *.obj *.lo *.os"
#define OTHER_PRODUCTS "*.a *.lib *.la *.so *.so.#* *.ptx *.cubin *.fatbin *.gch *.pch"
/* A directory with one of these holds installed software. */
#define INSTALLATION_FILES STRINGS("pyvenv.cfg", "conda-meta/history", "bin/nvcc", "bin/nvcc.exe")
/* Only a build tool writes objects here, wherever their sources are. */
#define OBJECT_DIRECTORIES "CMakeFiles *.p .libs"

enum {
    OBJECT_BYTE_LIMIT = 64 << 20
};

typedef struct {
    Products products;
    Strings objects; /* not yet known to be rebuildable */
    Strings source_names;
} Scan;

static bool has_file(const char *directory, const char *name) {
    return os_file_kind(os_path_join(directory, name)) == FILE_REGULAR;
}

static bool is_passed_over(const char *directory) {
    const char *name = os_path_name(directory);
    return (*name == '.' && !text_equal(name, ".libs")) ||
           text_matches_any(name, "site-packages node_modules") ||
           first_file(STRINGS(directory), INSTALLATION_FILES);
}

static void scan_directory(Scan *scan, const char *directory, bool holds_objects,
                           bool is_recursive) {
    if (has_file(directory, CMAKE_CACHE) || has_file(directory, MESON_DATA))
        PUSH(scan->products.configured, directory);
    /* Automake compiles into a directory that has .deps. */
    bool is_automakes = os_file_kind(os_path_join(directory, ".deps")) == FILE_DIRECTORY;
    /* cargo runs a build script again only if the record of its output is gone. */
    if (has_file(directory, "root-output") && has_file(directory, "output") &&
        search_under(directory, "out/*.a").count > 0)
        PUSH(scan->products.rebuildable, os_path_join(directory, "output"));
    EACH_STRING (name, os_list_directory(directory)) {
        const char *path = os_path_join(directory, name);
        FileKind kind = os_is_link(path) ? FILE_SPECIAL : os_file_kind(path);
        if (kind == FILE_DIRECTORY && is_recursive && !is_passed_over(path))
            scan_directory(scan, path, holds_objects || text_matches_any(name, OBJECT_DIRECTORIES),
                           true);
        else if (kind != FILE_DIRECTORY && text_matches_any(name, SOURCES))
            strings_extend(&scan->source_names,
                           STRINGS(name, text_slice(name, (size_t)(strrchr(name, '.') - name))));
        else if (kind == FILE_REGULAR && text_matches_any(name, OBJECTS))
            strings_extend(holds_objects || is_automakes ? &scan->products.rebuildable
                                                         : &scan->objects,
                           STRINGS(path));
        else if (kind == FILE_REGULAR && text_matches_any(name, OTHER_PRODUCTS))
            PUSH(scan->products.uncertain, path);
    }
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool has_source(const Scan *scan, const char *name) {
    Strings names = scan->source_names;
    return names.count > 0 && bsearch(&name, names.items, names.count, sizeof name, compare_names);
}

/* An object is named after its source, or has the source's name among its symbols. A file such as a
 * mesh may be named .obj too, and then it has no zero byte. */
static bool is_rebuildable(const Scan *scan, const char *object) {
    MemoryMark mark = memory_mark();
    const char *name = os_path_name(object);
    Buffer bytes = {0};
    (void)os_read_file(object, OBJECT_BYTE_LIMIT, &bytes);
    const char *start = buffer_text(bytes);
    bool is_text = strlen(start) == bytes.size && bytes.size > 0 && !text_ends_with(name, ".lo");
    bool is_found = has_source(scan, text_slice(name, (size_t)(strrchr(name, '.') - name)));
    for (const char *at = start; !is_found && at < start + bytes.size; at += strlen(at) + 1)
        is_found =
            strchr(at, '.') && text_matches_any(at, SOURCES) && has_source(scan, os_path_name(at));
    memory_release(mark);
    return is_found && !is_text;
}

Products find_products(const char *tree, bool is_recursive) {
    Scan scan = {0};
    scan_directory(&scan, tree, false, is_recursive);
    if (scan.source_names.items)
        qsort(scan.source_names.items, scan.source_names.count, sizeof *scan.source_names.items,
              compare_names);
    EACH_STRING (object, scan.objects)
        strings_extend(is_rebuildable(&scan, object) ? &scan.products.rebuildable
                                                     : &scan.products.uncertain,
                       STRINGS(object));
    return scan.products;
}
