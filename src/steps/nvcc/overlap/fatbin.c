#include "fatbin.h"

#include "os/files.h"
#include "os/search.h"

#include <inttypes.h>
#include <string.h>

#define DATA_START "\".quad "
#define DATA_END "\".text\\n\");\n"
#define ARRAY "fatbinData["

enum {
    EMPTY_SOURCE_BYTE_LIMIT = 1 << 16,
    QUAD_SIZE = 8,
};

/* The source without its data, in three parts. The array's length is between the last two. */
typedef struct {
    const char *before_data, *before_length, *rest;
} Frame;

static bool read_frame(const char *stem, Frame *frame) {
    const char *text =
        file_head(text_format("%s" EMPTY_FATBIN_SOURCE, stem), EMPTY_SOURCE_BYTE_LIMIT);
    const char *data = strstr(text, DATA_START);
    const char *end = data ? strstr(data, DATA_END) : NULL;
    const char *length = end ? text_after_first(end, ARRAY) : NULL;
    if (length)
        *frame =
            (Frame){text_slice(text, (size_t)(data - text)),
                    text_slice(end, (size_t)(length - end)), length + strspn(length, "0123456789")};
    return length != NULL;
}

bool write_fatbin_placeholder(const char *stem, const char *path) {
    Frame frame;
    if (!read_frame(stem, &frame))
        return false;
    const char *text = text_format("%s\".incbin \\\"%s" REAL_FATBIN "\\\"\\n\"\n%s%s",
                                   frame.before_data, stem, frame.before_length, frame.rest);
    return os_replace_file(path, text, strlen(text));
}

static bool has_text_at(OsFile *file, uint64_t offset, const char *text) {
    char *found = memory_allocate(strlen(text) + 1, 1);
    return os_read_at(file, offset, found, strlen(text)) && text_equal(found, text);
}

bool fatbin_placeholder_holds(const char *stem) {
    Frame frame;
    uint64_t size = file_size(text_format("%s" REAL_FATBIN, stem));
    OsFile *real = os_open(text_format("%s" REAL_FATBIN_SOURCE, stem));
    if (!real)
        return false;
    bool holds = size % QUAD_SIZE == 0 && read_frame(stem, &frame);
    if (holds) {
        const char *end =
            text_format("%s%" PRIu64 "%s", frame.before_length, size / QUAD_SIZE, frame.rest);
        holds = has_text_at(real, 0, text_format("%s" DATA_START, frame.before_data)) &&
                has_text_at(real, os_size(real) - strlen(end), end);
    }
    os_close(real);
    return holds;
}
