#include "provision/archive_table.h"

#include "base/embedded.h"
#include "os/files.h"

#include <stdlib.h>
#include <string.h>

enum {
    TABLE_BYTE_LIMIT = 16 << 20,
    SHA256_DIGITS = 64,
};

#define DIGITS "0123456789"
#define NAME_LETTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-."
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The names become parts of an address and of a path. */
static const struct {
    const char *name, *letters;
} columns[] = {
    {"release", DIGITS "."},   {"platform", NAME_LETTERS}, {"component", NAME_LETTERS},
    {"version", NAME_LETTERS}, {"bytes", DIGITS},          {"sha256", DIGITS "abcdefABCDEF"},
};

static const char *bad_column(const Row *row) {
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        const char *cell = row_cell(row, columns[i].name);
        if (!cell || *cell == '.' || cell[strspn(cell, columns[i].letters)])
            return columns[i].name;
    }
    return strlen(row_cell(row, "sha256")) == SHA256_DIGITS ? NULL : "sha256";
}

static Archive archive_from(const Row *row) {
    const char *component = row_cell(row, "component");
    const char *platform = row_cell(row, "platform");
    return (Archive){
        version_read(row_cell(row, "release")),
        component,
        text_format("%s/%s/%s-%s-%s-archive.%s", component, platform, component, platform,
                    row_cell(row, "version"),
                    text_starts_with(platform, "windows") ? "zip" : "tar.xz"),
        strtoull(row_cell(row, "bytes"), NULL, 10),
        text_lower(row_cell(row, "sha256")),
    };
}

static void insert(Archives *archives, Archive archive) {
    PUSH(*archives, archive);
    size_t at = archives->count - 1;
    for (; at > 0 && version_compare(archives->items[at - 1].release, archive.release) < 0; at--)
        archives->items[at] = archives->items[at - 1];
    archives->items[at] = archive;
}

static Message bad_table(const Value *setting, const char *problem) {
    return message_error(
        NVS_BAD_ARCHIVE_TABLE,
        text_format("%s: the table of archives %s %s", setting->origin, setting->text, problem),
        "make it with nvcc-safe's scripts/archive-table.py, or unset download.table");
}

Message archives_load(const Value *table_setting, const char *platform, Archives *archives) {
    const char *path = table_setting->text;
    Buffer text = {0};
    ReadStatus status = *path ? os_read_file(path, TABLE_BYTE_LIMIT, &text) : READ_OK;
    if (status != READ_OK)
        return bad_table(table_setting, status == READ_FAILED
                                            ? text_format("cannot be read: %s", os_error())
                                            : "is too large");
    Rows rows = *path ? rows_read(text_replace(buffer_text(text), BYTE_ORDER_MARK, ""))
                      : embedded_table("conf/archives.tsv");
    EACH (const Row, row, rows) {
        if (bad_column(row))
            return bad_table(table_setting,
                             text_format("has no valid %s in the row '%.200s'", bad_column(row),
                                         strings_join(row->cells, " ")));
        if (text_equal(row_cell(row, "platform"), platform))
            insert(archives, archive_from(row));
    }
    return rows.count > 0 ? (Message){0} : bad_table(table_setting, "has no rows");
}

Archives archives_named(Archives archives, Version release, const char *components) {
    Strings names = text_split(components, " |");
    Archives named = {0};
    EACH (const Archive, archive, archives)
        if (version_compare(archive->release, release) == 0 &&
            strings_contain(names, archive->component))
            PUSH(named, *archive);
    return named;
}
