#include "machine/object_origins.h"

#include "machine/digests.h"
#include "objfile/device_code.h"
#include "os/search.h"
#include "os/system.h"

#include <inttypes.h>
#include <string.h>

/* Each build tree has one file in the cache, with a line "SIZE HASH MAJOR KIND" for each object.
 * Compiles only append to it, so they need no lock. A command is long, and is stored apart. */
#define BY_NVCC "nvcc"
#define BY_HOST "host"

enum {
    NOTES_BYTE_LIMIT = 16 << 20, /* at half of this, some 200,000 objects, the notes start afresh */
};

static Cache cache_for_notes(const Cache *cache) {
    /* The notes outlast an upgrade of nvcc-safe, and a container's host name. */
    return (Cache){.directory = cache->directory ? cache->directory : cache->build.directory,
                   .owner = cache->build.tree};
}

static const char *notes_path(const Cache *notes) {
    return os_path_join(notes->directory,
                        text_format("objects.%s.nvcc-safe", text_digest(notes->owner)));
}

/* Returns the start of the object's line. */
static const char *identify(ObjectExtent object) {
    return text_format("\n%" PRIu64 " %s ", object.size,
                       file_part_digest(object.file, object.offset, object.size));
}

void note_object_origin(const Cache *cache, ObjectOrigin origin) {
    ObjectExtents objects = cache->build.tree ? object_extents(origin.name) : (ObjectExtents){0};
    Cache notes = cache_for_notes(cache);
    if (objects.count > 0 && file_size(notes_path(&notes)) > NOTES_BYTE_LIMIT / 2)
        os_remove_tree(notes_path(&notes));
    EACH (const ObjectExtent, object, objects) {
        const char *identity = identify(*object);
        if (origin.command.count > 0) {
            Record record = {0};
            record_add(&record, "directory", origin.directory);
            record_add(&record, "object", os_real_path(origin.name));
            record_add(&record, "stamp", os_file_stamp(origin.name));
            record_add_all(&record, "word", origin.command);
            cache_store(&notes, STRINGS("compile", identity), record);
        }
        (void)os_append_file(notes_path(&notes),
                             text_format("%s%d %s", identity, origin.major,
                                         origin.command.count > 0 ? BY_HOST : BY_NVCC));
    }
}

/* Whether a compile that was not noted, and so had no such headers, has made the same object. */
static bool was_made_again(Record compile, const char *identity) {
    const char *path = record_get(compile, "object");
    bool has_changed = path && !text_equal(os_file_stamp(path), record_get(compile, "stamp"));
    ObjectExtents now =
        has_changed && !is_backdated(path) ? object_extents(path) : (ObjectExtents){0};
    return now.count == 1 && text_equal(identify(now.items[0]), identity);
}

/* If several versions gave the same bytes, the object does not depend on the version. */
static void add_origin(ObjectOrigins *origins, const Cache *notes, const char *text,
                       const char *path, ObjectExtent object) {
    const char *identity = identify(object);
    const char *line = text_after_first(text, identity);
    for (const char *other = line; other; other = text_after_first(other, identity))
        if (text_number(other) != text_number(line))
            return;
    Record compile = {0};
    if (!line || (text_ends_with(text_until(line, "\n"), BY_HOST) &&
                  (!cache_peek(notes, STRINGS("compile", identity), &compile) ||
                   was_made_again(compile, identity))))
        return;
    PUSH(*origins, (ObjectOrigin){object.member ? text_format("%s(%s)", path, object.member) : path,
                                  text_number(line), record_all(compile, "word"),
                                  record_get(compile, "directory")});
}

bool tree_has_object_origins(const Cache *cache, const char *tree) {
    return cache->directory && tree &&
           file_size(notes_path(&(Cache){.directory = cache->directory, .owner = tree})) > 0;
}

static bool has_one_major(const char *text, ObjectOrigins known) {
    int major = known.count > 0 ? known.items[0].major : 0;
    EACH (const ObjectOrigin, origin, known)
        if (origin->major != major)
            return false;
    for (const char *line = strchr(text, '\n'); line; line = strchr(line + 1, '\n')) {
        const char *hash = text_after_first(line, " ");
        int noted = hash ? text_number(text_after_first(hash, " ")) : 0;
        if (major != 0 && noted != major)
            return false;
        major = noted;
    }
    return true;
}

ObjectOrigins find_object_origins(const Cache *cache, Strings paths, ObjectOrigins known) {
    ObjectOrigins origins = {0};
    Cache notes = cache_for_notes(cache);
    Buffer text;
    if (!cache->build.tree ||
        os_read_file(notes_path(&notes), NOTES_BYTE_LIMIT, &text) != READ_OK ||
        has_one_major(buffer_text(text), known))
        return origins;
    EACH_STRING (path, paths) {
        ObjectExtents objects = object_extents(path);
        EACH (const ObjectExtent, object, objects)
            if (strstr(buffer_text(text), text_format("\n%" PRIu64 " ", object->size)))
                add_origin(&origins, &notes, buffer_text(text), path, *object);
    }
    return origins;
}
