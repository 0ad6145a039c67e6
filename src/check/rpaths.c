/* An absolute rpath is a directory of the machine that built the library. The library then loads
 * there, and on another machine fails to, or takes whatever is in that directory. */
#include "abridge.h"
#include "check/python_packages.h"
#include "os/system.h"
#include "search_state.h"

/* Every system has these. */
#define SYSTEM_DIRECTORIES                                                                         \
    "/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/local/lib64 /lib/*-linux-gnu "            \
    "/usr/lib/*-linux-gnu"

enum {
    WARNING_LIMIT = 3,
    NAMES_ROOM = 80,
};

/* A wheel is meant for other machines. Any other file only has to work on this one. */
Strings stray_rpath_of(const SearchItem *item) {
    Strings stray = {0};
    EACH_STRING (entry, rpath_read(item->contents)) {
        const char *directory = text_ends_with(entry, "/") ? os_path_parent(entry) : entry;
        if (directory[0] == '/' && !text_matches_any(directory, SYSTEM_DIRECTORIES) &&
            (item->file.owner.source == SOURCE_WHEEL || os_file_kind(entry) == FILE_MISSING))
            PUSH(stray, entry);
    }
    return stray;
}

static Message warning_for(FoundFiles found, const Owner *owner, size_t other_packages) {
    Strings libraries = {0};
    TextIndex directories = {0};
    EACH (const FoundFile, file, found) {
        if (file->stray_rpath.count == 0 || !text_equal(file->owner.path, owner->path))
            continue;
        PUSH(libraries, file->path);
        EACH_STRING (directory, file->stray_rpath)
            (void)text_index_add(&directories, directory);
    }
    const char *text = text_format(
        "%s: the rpath of %s points into the machine that built it: %s%s",
        owner->source == SOURCE_WHEEL ? owner->path : owner->name,
        names_abridged(file_names_of(libraries), NAMES_ROOM),
        names_abridged(directories.texts, NAMES_ROOM),
        other_packages > 0 ? text_format("; --json lists %zu more such packages", other_packages)
                           : "");
    return message_warning(NVS_BUILD_MACHINE_RPATH, text,
                           owner->source == SOURCE_INSTALLED
                               ? "if it fails to load, add the directory of the missing library to "
                                 "LD_LIBRARY_PATH"
                               : "if you build it, link with an rpath that starts with $ORIGIN, or "
                                 "run auditwheel repair on its wheel");
}

Messages rpath_warnings(FoundFiles found) {
    TextIndex paths = {0};
    LIST_OF(const Owner *) owners = {0};
    EACH (const FoundFile, file, found)
        if (file->stray_rpath.count > 0 && text_index_add(&paths, file->owner.path) == owners.count)
            PUSH(owners, &file->owner);
    Messages warnings = {0};
    for (size_t i = 0; i < owners.count && i < WARNING_LIMIT; i++)
        PUSH(warnings, warning_for(found, owners.items[i],
                                   i + 1 == WARNING_LIMIT ? owners.count - WARNING_LIMIT : 0));
    return warnings;
}
