#include "machine/overlay.h"

#include "base/embedded.h"
#include "base/old_api.h"
#include "os/code_page.h"
#include "os/search.h"
#include "os/system.h"

#include <string.h>

enum {
    HEADER_BYTE_LIMIT = 16 << 20
};

static bool write_header(Record *record, const char *path, const char *text) {
    bool written =
        os_make_directories(os_path_parent(path)) && os_replace_file(path, text, strlen(text));
    cache_watch(record, path);
    return written;
}

/* A quoted #include searches the including header's directory before any -I. So every header on
 * the way to math_functions.h must be copied too. */
static bool copy_toolkit_headers(Record *record, const char *from, const char *to,
                                 Strings functions) {
    Strings patterns = STRINGS("cuda_runtime.h", "common_functions.h", "math_functions.h", "crt/*");
    EACH_STRING (pattern, patterns) {
        EACH_STRING (path, search_under(from, pattern)) {
            Buffer header;
            if (os_read_file(path, HEADER_BYTE_LIMIT, &header) != READ_OK)
                continue;
            const char *text = buffer_text(header);
            if (text_equal(os_path_name(path), "math_functions.h"))
                text = fix_declarations(text, functions);
            if (!write_header(record, text_format("%s%s", to, text_after(path, from)), text))
                return false;
        }
    }
    return true;
}

typedef struct {
    const Toolkit *toolkit;
    HeaderConflicts conflicts;
} Overlay;

typedef bool (*HeaderWriter)(Record *record, const char *directory, Overlay overlay);

static bool write_overlay(Record *record, const char *directory, Overlay overlay) {
    EACH_STRING (name, conflict_headers(overlay.conflicts))
        if (!write_header(record, text_format("%s/bits/%s", directory, name),
                          embedded_text(text_format("conf/overlay/%s", name))))
            return false;
    Strings functions = conflict_functions(overlay.conflicts);
    return functions.count == 0 ||
           copy_toolkit_headers(record, overlay.toolkit->include_directory, directory, functions);
}

static bool write_old_api(Record *record, const char *directory, Overlay unused) {
    (void)unused;
    EACH_STRING (group, old_api_groups()) {
        FileCopies files = old_api_files(group);
        EACH (const FileCopy, file, files)
            if (!write_header(record, os_path_join(os_path_join(directory, group), file->path),
                              file->text))
                return false;
    }
    return true;
}

/* The headers go in the cache, whose path is the same for every call, or else in the call's
 * temporary directory. */
static const char *find_headers(Machine *machine, Strings key, HeaderWriter write,
                                Overlay overlay) {
    const char *cached = cache_directory_for(&machine->cache, key);
    Record record = {0};
    /* In a dependency file, make would take a # for the start of a comment. */
    if (cached && !nvcc_mangles_path(platform_traits(), cached, PASTED_IN_LIST) &&
        !strpbrk(cached, ",$#") && os_text_to_narrow(cached)) {
        if (cache_find(&machine->cache, key, &record))
            return cached;
        bool is_written = write(&record, cached, overlay);
        if (!is_written)
            cache_expire(&record, 0);
        cache_store(&machine->cache, key, record);
        if (is_written)
            return cached;
    }
    const char *temp =
        machine_scratch_file(machine, text_format("%s-%x", key.items[0], overlay.conflicts));
    bool is_safe = temp && !nvcc_mangles_path(platform_traits(), temp, PASTED_IN_LIST);
    return is_safe && write(&record, temp, overlay) ? temp : NULL;
}

const char *find_overlay(Machine *machine, const Toolkit *toolkit, HeaderConflicts conflicts) {
    if (!toolkit->include_directory)
        return NULL;
    Strings key =
        STRINGS("overlay", toolkit->nvcc, toolkit->fingerprint, text_format("%x", conflicts));
    return find_headers(machine, key, write_overlay, (Overlay){toolkit, conflicts});
}

const char *find_old_api_directory(Machine *machine) {
    return find_headers(machine, STRINGS("old-api"), write_old_api, (Overlay){0});
}
