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

typedef struct {
    const Toolkit *toolkit; /* NULL for the old API */
    HeaderConflicts conflicts;
} Overlay;

static FileCopies corrected_headers(Overlay overlay) {
    FileCopies files = {0};
    EACH_STRING (name, conflict_headers(overlay.conflicts))
        PUSH(files, (FileCopy){text_format("bits/%s", name),
                               embedded_text(text_format("conf/overlay/%s", name))});
    Strings functions = conflict_functions(overlay.conflicts);
    const char *from = overlay.toolkit->include_directory;
    /* A quoted #include searches the including header's directory before any -I. So every header on
     * the way to math_functions.h must be copied too. */
    Strings patterns = STRINGS("cuda_runtime.h", "common_functions.h", "math_functions.h", "crt/*");
    EACH_STRING (pattern, functions.count > 0 ? patterns : (Strings){0})
        EACH_STRING (path, search_under(from, pattern)) {
            Buffer header;
            if (os_read_file(path, HEADER_BYTE_LIMIT, &header) != READ_OK)
                continue;
            const char *text = buffer_text(header);
            if (text_equal(os_path_name(path), "math_functions.h"))
                text = fix_declarations(text, functions);
            PUSH(files, (FileCopy){text_after(path, from) + 1, text});
        }
    return files;
}

static FileCopies old_api_headers(void) {
    FileCopies all = {0};
    EACH_STRING (group, old_api_groups()) {
        FileCopies files = old_api_files(group);
        EACH (const FileCopy, file, files)
            PUSH(all, (FileCopy){os_path_join(group, file->path), file->text});
    }
    return all;
}

static bool write_headers(Record *record, const char *directory, Overlay overlay) {
    FileCopies files = overlay.toolkit ? corrected_headers(overlay) : old_api_headers();
    EACH (const FileCopy, file, files) {
        const char *path = os_path_join(directory, file->path);
        if (!os_make_directories(os_path_parent(path)) ||
            !os_replace_file(path, file->text, strlen(file->text)))
            return false;
        cache_watch(record, path);
    }
    return true;
}

/* The headers go in the cache, whose path is the same for every call, or else in the call's
 * temporary directory. */
static const char *find_headers(Machine *machine, Strings key, Overlay overlay) {
    const char *cached = cache_directory_for(&machine->cache, key);
    Record record = {0};
    /* In a dependency file, make would take a # for the start of a comment. */
    if (cached && !nvcc_mangles_path(platform_traits(), cached, PASTED_IN_LIST) &&
        !strpbrk(cached, ",$#") && os_text_to_narrow(cached)) {
        if (cache_find(&machine->cache, key, &record))
            return cached;
        bool is_written = write_headers(&record, cached, overlay);
        if (!is_written)
            cache_expire(&record, 0);
        cache_store(&machine->cache, key, record);
        if (is_written)
            return cached;
    }
    const char *temp =
        machine_scratch_file(machine, text_format("%s-%x", key.items[0], overlay.conflicts));
    bool is_safe = temp && !nvcc_mangles_path(platform_traits(), temp, PASTED_IN_LIST);
    return is_safe && write_headers(&record, temp, overlay) ? temp : NULL;
}

const char *find_overlay(Machine *machine, const Toolkit *toolkit, HeaderConflicts conflicts) {
    if (!toolkit->include_directory)
        return NULL;
    Strings key =
        STRINGS("overlay", toolkit->nvcc, toolkit->fingerprint, text_format("%x", conflicts));
    return find_headers(machine, key, (Overlay){toolkit, conflicts});
}

const char *find_old_api_directory(Machine *machine) {
    return find_headers(machine, STRINGS("old-api"), (Overlay){0});
}
