#include "package_sources.h"

#include "os/files.h"
#include "os/search.h"
#include "os/system.h"
#include "proof/imports.h"

#include <string.h>

enum {
    SOURCE_BYTE_LIMIT = 1 << 20,
    /* These two also end loops of links. */
    DEPTH_LIMIT = 4,
    MODULE_LIMIT = 4000,
};

static bool is_file(const char *path) {
    return os_file_kind(path) == FILE_REGULAR;
}

static bool calls_ctypes(const char *text) {
    return strstr(text, "CDLL(") || strstr(text, "LoadLibrary(") || strstr(text, "RTLD_GLOBAL") ||
           strstr(text, "load_nvidia_dynamic_lib");
}

/* PyTorch's load_library() makes no symbols global. */
static bool loads_library(const char *text) {
    return calls_ctypes(text) || strstr(text, "load_library(");
}

const char *top_package_of(const char *path) {
    const char *site = site_directory_of(path);
    for (const char *parent = os_path_parent(path); !text_equal(parent, path);
         path = parent, parent = os_path_parent(path))
        if (site ? text_equal(parent, site) : !is_file(os_path_join(parent, "__init__.py")))
            break;
    return path;
}

static const char *stem_of(const char *path) {
    return text_until(os_path_name(path), ".");
}

/* "a.b" names a and a/b. Each leading dot after the first goes up from the importing file. */
static const char *add_module(Strings *modules, const char *directory, const char *name) {
    for (const char *dot = name; text_starts_with(dot, ".."); dot++)
        directory = os_path_parent(directory);
    EACH_STRING (part, text_split(name, ".")) {
        directory = os_path_join(directory, part);
        strings_add_new(modules, directory);
    }
    return directory;
}

/* A line that is indented may be in a `try`, an `if` or a function, so only the others count. */
static void add_imports(Strings *modules, const char *source, const char *top) {
    const char *name = os_path_name(top);
    EACH_STRING (line, text_split(file_head(source, SOURCE_BYTE_LIMIT), "\r\n")) {
        Strings words = text_split(text_until(line, "#"), " ,()");
        bool is_from = text_starts_with(line, "from ") && words.count > 3;
        if ((is_from || text_starts_with(line, "import ")) && words.count > 1) {
            const char *first = words.items[1];
            if (first[0] != '.' && !text_equal(text_until(first, "."), name))
                continue;
            const char *module =
                add_module(modules, os_path_parent(first[0] == '.' ? source : top), first);
            EACH_STRING (member, is_from ? strings_after(words, 3) : (Strings){0})
                (void)add_module(modules, module, member);
        } else if (!strchr(" \t#", line[0]) && loads_library(line)) {
            EACH_STRING (word, text_split(line, "'\""))
                if (text_matches_any(word, "*.so *.so.#*"))
                    (void)add_module(modules, os_path_parent(source),
                                     text_replace(text_until(word, "."), "/", "."));
        }
    }
}

bool is_loaded_on_import(const char *library) {
    const char *top = top_package_of(library);
    const char *wanted = os_path_join(os_path_parent(library), stem_of(library));
    Strings modules = STRINGS(top);
    for (size_t i = 0; i < modules.count && i < MODULE_LIMIT && !strings_contain(modules, wanted);
         i++) {
        const char *module = modules.items[i];
        add_imports(&modules, os_path_join(module, "__init__.py"), top);
        add_imports(&modules, text_format("%s.py", module), top);
    }
    return text_equal(top, library) || strings_contain(modules, wanted);
}

static bool imports(const char *text, const char *package) {
    return strstr(text, text_format("import %s", package)) ||
           strstr(text, text_format("from %s", package));
}

typedef struct {
    const char *stem;    /* "cudart" */
    const char *package; /* another package that has the library, or NULL */
    bool has_copy;
    bool loads, names_it;
    PackageLoading found;
} SourceSearch;

static void read_source(SourceSearch *search, const char *path) {
    const char *text = file_head(path, SOURCE_BYTE_LIMIT);
    PackageLoading *found = &search->found;
    bool opens = calls_ctypes(text);
    found->imports_pytorch |= imports(text, "torch");
    found->opens_libraries |= opens;
    found->binds_lazily |= strstr(text, "RTLD_LAZY") || strstr(text, "setdlopenflags");
    search->loads |= loads_library(text);
    search->names_it = search->names_it || (search->stem && strstr(text_lower(text), search->stem));
    found->may_preload |=
        (opens && search->has_copy && text_matches_any(text, "*glob(* *listdir(* *iterdir(*")) ||
        (search->package && imports(text, search->package));
}

static void read_sources(SourceSearch *search, const char *path, int depth) {
    MemoryMark mark = memory_mark();
    if (text_ends_with(path, ".py"))
        read_source(search, path);
    else if (depth < DEPTH_LIMIT && !text_equal(os_path_name(path), "__pycache__"))
        EACH_STRING (name, os_list_directory(path))
            read_sources(search, os_path_join(path, name), depth + 1);
    memory_release(mark);
}

/* The code that loads a library may be in a package beside it, as cupy is beside cupy_backends. */
static bool is_related(const char *top, const char *neighbour) {
    const char *name = stem_of(top);
    const char *rest = text_after(name + strspn(name, "_"), stem_of(neighbour));
    return rest && strchr("_", rest[0]) && *stem_of(neighbour) && !text_equal(neighbour, "torch");
}

PackageLoading package_loading(const char *top, const char *needed, const char *copy) {
    SourceSearch search = {.has_copy = copy != NULL};
    /* The code may compute a number at the end of the name. */
    const char *name = needed ? text_lower(stem_of(needed)) : "";
    name = text_starts_with(name, "lib") ? text_after(name, "lib") : name;
    size_t length = strlen(name);
    while (length > 0 && strchr("0123456789-", name[length - 1]))
        length--;
    search.stem = length > 0 ? text_slice(name, length) : NULL;
    if (copy && !text_equal(top_package_of(copy), top))
        search.package = stem_of(top_package_of(copy));
    EACH_STRING (entry, os_list_directory(os_path_parent(top)))
        if (text_equal(entry, os_path_name(top)) || is_related(top, entry))
            read_sources(&search, os_path_join(os_path_parent(top), entry), 0);
    search.found.may_preload |= search.loads && search.names_it;
    return search.found;
}
