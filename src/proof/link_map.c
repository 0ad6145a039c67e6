#include "link_map.h"

#include "os/files.h"
#include "os/loader.h"
#include "os/system.h"

#include <ctype.h>

/* An environment is often built on a machine, or in a container, that has no driver. */
#define DRIVER_LIBRARIES "libcuda.so.1 libnvidia-* libnvcuvid.so.1 libnvoptix.so.1"

typedef struct {
    const char *identity;
    const SharedObject *object;
} CachedObject;

typedef struct ObjectCache {
    LIST_OF(CachedObject) objects;
    Strings known_libraries;
} ObjectCache;

static const SharedObject *object_at(ObjectCache *cache, const char *path) {
    const char *identity = os_file_identity(path);
    EACH (const CachedObject, cached, cache->objects)
        if (text_equal(cached->identity, identity))
            return cached->object;
    PUSH(cache->objects, (CachedObject){identity, shared_object_read(path, true)});
    return LAST(cache->objects).object;
}

static const MappedFile *new_file(MappedFile file) {
    MappedFile *copy = NEW(MappedFile);
    *copy = file;
    return copy;
}

const MappedFile *mapped_file_named(MappedFiles files, const char *name) {
    EACH (const MappedFile *, file, files)
        if (text_equal((*file)->name, name) ||
            ((*file)->object && text_equal((*file)->object->soname, name)))
            return *file;
    return NULL;
}

const MappedFile *mapped_file_defining(MappedFiles files, const char *symbol) {
    EACH (const MappedFile *, file, files)
        if ((*file)->object && shared_object_defines((*file)->object, symbol))
            return *file;
    return NULL;
}

static void add_rpath(Strings *directories, const MappedFile *file) {
    const char *origin = os_path_parent(file->path);
    Rename tokens[] = {{"$ORIGIN", origin}, {"${ORIGIN}", origin}};
    EACH_STRING (entry, file->object->rpath)
        PUSH(*directories, renames_apply((Renames){tokens, COUNT_OF(tokens), 0}, entry));
}

/* An RPATH comes before LD_LIBRARY_PATH, and is inherited. A RUNPATH comes after it, and is not. */
static Strings candidates_for(const LinkMap *map, const MappedFile *parent, const char *name) {
    if (!text_equal(name, os_path_name(name)))
        return STRINGS(text_replace(name, "$ORIGIN", os_path_parent(parent->path)));
    Strings directories = {0};
    for (const MappedFile *file = parent; file && !parent->object->is_runpath; file = file->parent)
        if (!file->object->is_runpath)
            add_rpath(&directories, file);
    strings_extend(&directories, map->library_path);
    if (parent->object->is_runpath)
        add_rpath(&directories, parent);

    Strings paths = {0};
    EACH_STRING (directory, directories)
        PUSH(paths, os_path_join(directory, name));
    EACH_STRING (path, map->cache->known_libraries)
        if (text_equal(os_path_name(path), name))
            PUSH(paths, path);
    EACH_STRING (directory, os_default_library_directories())
        PUSH(paths, os_path_join(directory, name));
    return paths;
}

const MappedFile *link_map_search(const LinkMap *map, const MappedFile *parent, const char *name) {
    EACH_STRING (path, candidates_for(map, parent, name)) {
        if (os_file_kind(path) != FILE_REGULAR)
            continue;
        const SharedObject *object = object_at(map->cache, path);
        if (!object || object->machine == parent->object->machine)
            return new_file((MappedFile){name, path, object, parent});
    }
    return NULL;
}

static bool includes(MappedFiles files, const MappedFile *wanted) {
    EACH (const MappedFile *, file, files)
        if (*file == wanted)
            return true;
    return false;
}

/* Returns true if the driver is needed and absent. The loader works breadth first. */
static bool map_needed_files(LinkMap *map, LinkResult *result) {
    bool lacks_driver = false;
    for (size_t i = 0; i < result->scope.count; i++) {
        const MappedFile *file = result->scope.items[i];
        result->is_incomplete |= !file->object;
        EACH_STRING (name, file->object ? file->object->needed : (Strings){0}) {
            const MappedFile *needed = mapped_file_named(map->files, name);
            if (!needed && (needed = link_map_search(map, file, name)) != NULL)
                PUSH(map->files, needed);
            if (!needed && text_matches_any(name, DRIVER_LIBRARIES)) {
                lacks_driver = true;
            } else if (!needed) {
                PUSH(result->faults, (LinkFault){LINK_FAULT_LIBRARY, file, name, NULL});
                result->is_incomplete = true;
            } else if (!includes(result->scope, needed)) {
                PUSH(result->scope, needed);
            }
        }
    }
    return lacks_driver;
}

/* A library that defines no versions at all gets only a warning from the loader. */
static void check_versions(const LinkMap *map, const MappedFile *file, LinkResult *result) {
    EACH (const VersionNeed, need, file->object->version_needs) {
        const MappedFile *provider = mapped_file_named(map->files, need->library);
        if (provider && provider->object && provider->object->versions.count > 0 &&
            !strings_contain(provider->object->versions, need->version))
            PUSH(result->faults, (LinkFault){LINK_FAULT_VERSION, file, need->version, provider});
    }
}

static bool is_driver_symbol(const char *name) {
    return (text_starts_with(name, "cu") && isupper((unsigned char)name[2])) ||
           text_matches_any(name, "nvml* cuvid* NvEnc* optix*");
}

static void check_symbols(const LinkMap *map, const MappedFile *file, bool lacks_driver,
                          LinkResult *result) {
    EACH_STRING (name, file->object->undefined)
        if (!mapped_file_defining(map->global, name) &&
            !mapped_file_defining(result->scope, name) && !text_matches_any(name, "Py* _Py*") &&
            !(lacks_driver && is_driver_symbol(name)))
            PUSH(result->faults, (LinkFault){LINK_FAULT_SYMBOL, file, name, NULL});
}

LinkResult link_map_open(LinkMap *map, const char *path, const SharedObject *object,
                         bool is_global) {
    /* The lists may be shared with another copy of the map, so they must move before they grow. */
    map->files.capacity = map->global.capacity = 0;
    size_t first_new = map->files.count;
    object = object ? object : object_at(map->cache, path);
    const MappedFile *root = NULL;
    EACH (const MappedFile *, file, map->files)
        if (object && (*file)->object == object)
            root = *file;
    if (!root) {
        root = new_file((MappedFile){path, path, object, first_new ? map->files.items[0] : NULL});
        PUSH(map->files, root);
    }

    LinkResult result = {.is_incomplete = false};
    PUSH(result.scope, root);
    bool lacks_driver = map_needed_files(map, &result);
    for (size_t i = first_new; i < map->files.count; i++)
        if (map->files.items[i]->object)
            check_versions(map, map->files.items[i], &result);
    for (size_t i = map->files.count; i-- > first_new;)
        if (map->files.items[i]->object)
            check_symbols(map, map->files.items[i], lacks_driver, &result);
    EACH (const MappedFile *, file, result.scope)
        if (is_global && !includes(map->global, *file))
            PUSH(map->global, *file);
    return result;
}

LinkMap link_map_start(const char *program, Strings library_path, ObjectCache *cache) {
    if (!cache) {
        cache = NEW(ObjectCache);
        cache->known_libraries = os_known_libraries();
    }
    LinkMap empty = {.library_path = library_path, .cache = cache};
    const char *path = os_real_path(program);
    const SharedObject *object = path ? object_at(cache, path) : NULL;
    if (!object || !strings_contain(object->needed, "libc.so.6"))
        return empty;

    /* The loader passes over a preload that it cannot find. */
    SharedObject *preloading = NEW(SharedObject);
    *preloading = *object;
    preloading->needed = (Strings){0};
    EACH_STRING (name, text_split(os_variable("LD_PRELOAD"), ": "))
        if (link_map_search(&empty, &(MappedFile){path, path, object, NULL}, name))
            PUSH(preloading->needed, name);
    strings_extend(&preloading->needed, object->needed);
    LinkMap map = empty;
    return link_map_open(&map, path, preloading, true).is_incomplete ? empty : map;
}
