#include "exec/products.h"

#include "exec/set_aside.h"
#include "machine/configured.h"
#include "os/files.h"
#include "os/search.h"
#include "os/system.h"

#include <stdlib.h>
#include <string.h>

#define SOURCES "*.c *.cc *.cpp *.cxx *.C *.cu *.f *.f90 *.F *.F90"
#define OBJECTS "*.o *.obj *.lo *.os"
#define LIBRARIES "*.a *.so *.so.#*"
#define OTHER_PRODUCTS "*.lib *.la *.ptx *.cubin *.fatbin *.gch *.pch"
/* The compiler's own libraries bring these names into a link. */
#define RUNTIME_SOURCES "crt*.c abi-note.c init.c elf-init.c tmpxft_* link.stub*"
/* A directory with one of these holds installed software. */
#define INSTALLATION_FILES STRINGS("pyvenv.cfg", "conda-meta/history", "bin/nvcc", "bin/nvcc.exe")
#define OTHER_TOOLS_DIRECTORIES                                                                    \
    ".git .hg .svn .cache .ccache .local .cargo .rustup .conda site-packages "                     \
    "node_modules " ASIDE_DIRECTORY
/* Only a build tool writes objects here, wherever their sources are. */
#define OBJECT_DIRECTORIES "CMakeFiles *.p .libs"

enum {
    FILE_BYTE_LIMIT = 64 << 20
};

typedef struct {
    Products products;
    Strings binaries; /* which are judged once all the sources are known */
} Scan;

static bool has_file(const char *directory, const char *name) {
    return os_file_kind(os_path_join(directory, name)) == FILE_REGULAR;
}

static bool is_passed_over(const char *directory) {
    return text_matches_any(os_path_name(directory), OTHER_TOOLS_DIRECTORIES) ||
           first_file(STRINGS(directory), INSTALLATION_FILES);
}

static const char *without_suffix(const char *name) {
    return text_slice(name, (size_t)(strrchr(name, '.') - name));
}

/* cargo runs a build script again, and CMake builds an external project again, only if the record
 * of that is gone. */
static bool records_a_step(const char *directory, const char *name) {
    return text_equal(name, "output")
               ? has_file(directory, "root-output") && search_under(directory, "out/*.a").count > 0
               : text_ends_with(name, "-build") && text_ends_with(directory, "-stamp");
}

static void scan_directory(Scan *scan, const char *directory, bool holds_objects,
                           bool is_recursive) {
    Products *products = &scan->products;
    if (has_file(directory, CMAKE_CACHE) || has_file(directory, MESON_DATA))
        PUSH(products->configured, directory);
    /* Automake compiles into a directory that has .deps. */
    bool is_automakes = os_file_kind(os_path_join(directory, ".deps")) == FILE_DIRECTORY;
    EACH_STRING (name, os_list_directory(directory)) {
        const char *path = os_path_join(directory, name);
        FileKind kind = os_is_link(path) ? FILE_SPECIAL : os_file_kind(path);
        if (kind == FILE_DIRECTORY && is_recursive && !is_passed_over(path))
            scan_directory(scan, path, holds_objects || text_matches_any(name, OBJECT_DIRECTORIES),
                           true);
        else if (kind != FILE_DIRECTORY && text_matches_any(name, SOURCES))
            strings_extend(&products->source_names, STRINGS(name, without_suffix(name)));
        else if (kind != FILE_REGULAR)
            continue;
        else if (((holds_objects || is_automakes) && text_matches_any(name, OBJECTS)) ||
                 records_a_step(directory, name))
            PUSH(products->rebuildable, path);
        else if (text_matches_any(name, OTHER_PRODUCTS))
            PUSH(products->uncertain, path);
        else if (text_matches_any(name, OBJECTS " " LIBRARIES) ||
                 (os_is_program(path) && is_elf_file(path)))
            PUSH(scan->binaries, path);
    }
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool has_source(Strings names, const char *name) {
    return names.items && bsearch(&name, names.items, names.count, sizeof name, compare_names);
}

typedef struct {
    int own_sources, other_sources;
    bool uses_cuda, is_text;
} Contents;

/* A compiler puts its source's name among the symbols, and nvcc puts it into longer ones. */
static Contents contents_of(const char *path, Strings source_names) {
    MemoryMark mark = memory_mark();
    Buffer bytes = {0};
    Contents contents = {.uses_cuda = os_read_file(path, FILE_BYTE_LIMIT, &bytes) != READ_OK};
    const char *start = buffer_text(bytes);
    contents.is_text = strlen(start) == bytes.size && bytes.size > 0;
    for (const char *at = start; at < start + bytes.size; at += strlen(at) + 1) {
        contents.uses_cuda |= strstr(at, "cuda") != NULL;
        if (!strchr(at, '.') || !text_matches_any(at, SOURCES) || !text_is_printable(at))
            continue;
        const char *name = os_path_name(at);
        if (text_matches(name, "tmpxft_*-*_*.cudafe1.cpp"))
            name = text_until(text_after_first(text_after_first(name, "-"), "_"), ".");
        if (has_source(source_names, name))
            contents.own_sources++;
        else
            contents.other_sources += !text_matches_any(name, RUNTIME_SOURCES);
    }
    memory_release(mark);
    return contents;
}

/* A vendor's library may well have a util.c too, so most of its sources must be here. A mesh may be
 * named .obj, and then it is text. */
static void add_binary(Products *products, const char *path) {
    const char *name = os_path_name(path);
    Contents contents = contents_of(path, products->source_names);
    bool is_built_here = contents.own_sources > 0 && contents.own_sources >= contents.other_sources;
    bool is_object = text_matches_any(name, OBJECTS);
    if (is_object)
        is_built_here = (contents.own_sources > 0 ||
                         has_source(products->source_names, without_suffix(name))) &&
                        (!contents.is_text || text_ends_with(name, ".lo"));
    if (!is_object && !text_matches_any(name, LIBRARIES))
        strings_extend(&products->programs, STRINGS(is_built_here ? path : NULL));
    else if (is_built_here)
        PUSH(products->rebuildable, path);
    else if (is_object || contents.uses_cuda)
        PUSH(products->uncertain, path);
}

Products find_products(const char *tree, bool is_recursive) {
    Scan scan = {0};
    scan_directory(&scan, tree, false, is_recursive);
    Strings names = scan.products.source_names;
    if (names.items)
        qsort(names.items, names.count, sizeof *names.items, compare_names);
    EACH_STRING (path, scan.binaries)
        add_binary(&scan.products, path);
    return scan.products;
}

Products product_outside(const Products *of_tree, const char *path) {
    Products products = {.source_names = of_tree->source_names};
    add_binary(&products, path);
    return products;
}

size_t product_count(const Products *products) {
    return products->rebuildable.count + products->programs.count + products->uncertain.count;
}
