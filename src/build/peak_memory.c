#include "build/peak_memory.h"

#include "os/system.h"

#define PEAKS_FILE "peaks"

enum {
    /* Only the latest count, so that one huge file does not slow the whole rest of the build. */
    RECENT_COUNT = 16,
    LINE_SIZE = 10,
};

static Strings key_for(Strings name) {
    Strings key = STRINGS("peak");
    strings_extend(&key, name);
    return key;
}

int remembered_peak(const Cache *cache, Strings name) {
    Record record;
    return cache_peek(cache, key_for(name), &record) ? record_number(record, "megabytes") : 0;
}

void remember_peak(const Cache *cache, Strings name, int megabytes) {
    Record record = {0};
    record_add_number(&record, "megabytes", megabytes);
    cache_store(cache, key_for(name), record);
}

int recent_peak(const char *build) {
    OsFile *file = os_open(os_path_join(build, PEAKS_FILE));
    if (!file)
        return 0;
    char lines[RECENT_COUNT * LINE_SIZE + 1] = "";
    uint64_t size = os_size(file);
    size_t wanted = size < sizeof lines ? (size_t)size : sizeof lines - 1;
    (void)os_read_at(file, size - wanted, lines, wanted);
    os_close(file);
    int highest = 0;
    EACH_STRING (line, text_split(lines, "\r\n"))
        highest = text_number(line) > highest ? text_number(line) : highest;
    return highest;
}

void add_recent_peak(const char *build, int megabytes) {
    (void)os_append_file(os_path_join(build, PEAKS_FILE),
                         text_format("%0*d\n", LINE_SIZE - 1, megabytes));
}
