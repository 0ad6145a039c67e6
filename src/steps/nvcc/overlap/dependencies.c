#include "dependencies.h"

#include "os/files.h"

#include <string.h>

enum {
    PREPROCESSED_BYTE_LIMIT = 1 << 30
};

/* The source, and then each header. The hashes keep the search for a known one quick. */
typedef struct {
    Strings paths;
    LIST_OF(uint64_t) hashes;
} Prerequisites;

static void add_once(Prerequisites *found, const char *path, size_t length) {
    uint64_t hash = text_hash(path, length);
    for (size_t i = 0; i < found->hashes.count; i++)
        if (found->hashes.items[i] == hash && strncmp(found->paths.items[i], path, length) == 0)
            return;
    PUSH(found->hashes, hash);
    PUSH(found->paths, text_slice(path, length));
}

/* A marker reads `# 1 "path" 1 3`, where the flag 3 marks a system header. The first names the
 * source. nvcc takes each other one that is for line 1, apart from that of the working directory.
 */
static bool add_marker(Prerequisites *found, DependencyFile file, const char *line) {
    const char *path = text_after(line, "# 1 \"");
    if (!path && found->paths.count == 0)
        path = text_after(line, "# 0 \"");
    if (!path)
        return true;
    size_t length = strcspn(path, "\"\\\t\n");
    const char *flags = text_after(path + length, "\"");
    if (!flags || length == 0)
        return false;
    bool is_system = flags[strspn(flags, " 12")] == '3';
    if (*path != '<' && path[length - 1] != '/' && !(is_system && file.skips_system_headers))
        add_once(found, path, length);
    return true;
}

static bool add_file(Prerequisites *found, DependencyFile file, const char *path) {
    Buffer text;
    if (os_read_file(path, PREPROCESSED_BYTE_LIMIT, &text) != READ_OK)
        return false;
    for (const char *at = text.data, *end = at + text.size; at && at < end;) {
        if (at[0] == '#' && at[1] == ' ' && !add_marker(found, file, at))
            return false;
        at = memchr(at, '\n', (size_t)(end - at));
        at = at ? at + 1 : NULL;
    }
    return true;
}

static bool write_rules(DependencyFile file, Strings preprocessed) {
    Prerequisites found = {0};
    EACH_STRING (path, preprocessed)
        if (!add_file(&found, file, path))
            return false;
    Strings paths = {0};
    EACH_STRING (path, found.paths)
        PUSH(paths, text_replace(path, " ", "\\ "));
    Buffer rules = {0};
    buffer_add_text(&rules,
                    text_format("%s : %s\n", file.target, strings_join(paths, " \\\n    ")));
    for (size_t i = 1; file.has_header_targets && i < paths.count; i++)
        buffer_add_text(&rules, text_format("\n%s:\n", paths.items[i]));
    return paths.count > 0 && os_save_file(file.path, buffer_text(rules), true);
}

bool write_dependency_file(DependencyFile file, Strings preprocessed) {
    MemoryMark mark = memory_mark();
    bool is_written = write_rules(file, preprocessed);
    memory_release(mark);
    return is_written;
}
