#include "module_id.h"

#include "os/files.h"
#include "os/search.h"

#include <string.h>

enum {
    ID_BYTE_LIMIT = 1 << 12,
    OUTPUT_BYTE_LIMIT = 1 << 30,
};

const char *read_module_id(const char *path) {
    return file_head(path, ID_BYTE_LIMIT);
}

/* Mangled names hold their own lengths. Debug information, LTO IR and the tables of relocatable
 * code hold names in other forms. */
bool can_replace_module_id(const Subcommand *subcommand, const char *from, const char *to) {
    EACH_STRING (word, subcommand->words)
        if (text_matches_any(word, "-g --debug_mode *line-info* -olto --device-c --partial-link"))
            return false;
    return subcommand->kind == SUBCOMMAND_CICC && strlen(from) == strlen(to);
}

/* This is how PTX writes a string. */
static const char *as_numbers(const char *text) {
    Strings numbers = {0};
    for (; *text; text++)
        PUSH(numbers, text_format("%d", (unsigned char)*text));
    return strings_join(numbers, ", ");
}

bool replace_module_id(const Subcommand *subcommand, const char *from, const char *to) {
    EACH_STRING (path, subcommand->outputs) {
        Buffer text;
        if (!text_ends_with(path, ".ptx") && !text_ends_with(path, ".stub.c"))
            continue;
        if (os_read_file(path, OUTPUT_BYTE_LIMIT, &text) != READ_OK ||
            strstr(buffer_text(text), as_numbers(from)))
            return false;
        if (!strstr(buffer_text(text), from))
            continue;
        const char *corrected = text_replace(buffer_text(text), from, to);
        if (!os_replace_file(path, corrected, strlen(corrected)))
            return false;
    }
    return true;
}
