#include "os/loader.h"

#include "os/files.h"
#include "os/process.h"
#include "os/system.h"

#include <string.h>

#ifdef __APPLE__

/* macOS has no ldd. Its loader names a missing library itself, when the program starts. */
Strings os_missing_libraries(const char *program) {
    (void)program;
    return (Strings){0};
}

const char *os_shared_library_pattern(const char *stem) {
    return text_format("lib%s*.dylib", stem);
}

/* There is no cache of libraries either, only these default directories. */
bool os_loader_knows(const char *path) {
    const char *directory = os_path_parent(path);
    return os_same_file(directory, "/usr/local/lib") || os_same_file(directory, "/usr/lib");
}

Strings os_known_libraries(void) {
    return (Strings){0};
}

Strings os_default_library_directories(void) {
    return (Strings){0};
}

#else

Strings os_missing_libraries(const char *program) {
    Command command = {.words = STRINGS("/usr/bin/ldd", "--", program),
                       .kind = CHILD_PROBE,
                       .timeout_seconds = 20};
    PUSH(command.environment, (Variable){"LC_ALL", "C"});
    Strings names = {0};
    EACH_STRING (line, text_split(buffer_text(os_run(command).output), "\n"))
        if (text_ends_with(line, " => not found"))
            strings_add_new(&names, text_until(text_trim(line), " "));
    return names;
}

const char *os_shared_library_pattern(const char *stem) {
    return text_format("lib%s.so.#*", stem);
}

Strings os_known_libraries(void) {
    Strings paths = {0};
    Buffer list;
    if (os_read_file("/etc/ld.so.cache", 64 << 20, &list) != READ_OK)
        return paths;
    const char *end = list.data + list.size;
    const char *header = list.data;
    while (header < end && !text_starts_with(header, "glibc-ld.so.cache1.1"))
        header++;
    /* The strings are in no order, so the entries are read: a path's offset is in the third word.
     */
    enum {
        COUNT_AT = 20,
        ENTRIES_AT = 48,
        ENTRY_WORDS = 6
    };
    uint32_t count = 0;
    uint32_t entry[ENTRY_WORDS];
    size_t size = (size_t)(end - header);
    if (size >= ENTRIES_AT)
        memcpy(&count, header + COUNT_AT, sizeof count);
    for (size_t at = ENTRIES_AT; count > 0 && at + sizeof entry <= size; count--) {
        memcpy(entry, header + at, sizeof entry);
        at += sizeof entry;
        if (entry[2] < size)
            PUSH(paths, header + entry[2]);
    }
    return paths;
}

Strings os_default_library_directories(void) {
    return STRINGS(text_format("/lib/%s-linux-gnu", os_processor()),
                   text_format("/usr/lib/%s-linux-gnu", os_processor()), "/lib64", "/usr/lib64",
                   "/lib", "/usr/lib");
}

/* The cache's paths may go through symlinks. */
bool os_loader_knows(const char *path) {
    const char *directory = os_path_parent(path);
    EACH_STRING (known, os_known_libraries())
        if (text_starts_with(os_path_name(known), os_path_name(path)) &&
            os_same_file(os_path_parent(known), directory))
            return true;
    return false;
}

#endif

const char *os_static_library_name(const char *stem) {
    return text_format("lib%s_static.a", stem);
}
