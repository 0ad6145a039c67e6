#include "base/embedded.h"

#include <string.h>

const EmbeddedFile *embedded_file(const char *path) {
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (text_equal(file->path, path))
            return file;
    return NULL;
}

const char *embedded_text(const char *path) {
    const EmbeddedFile *file = embedded_file(path);
    return file ? file->text : NULL;
}

Rows embedded_table(const char *path) {
    return rows_read(embedded_text(path));
}

Rows rows_read(const char *text) {
    Strings columns = {0};
    Rows rows = {0};
    EACH_STRING (line, text_split(text, "\r\n")) {
        if (text_starts_with(line, "#"))
            continue;
        Strings cells = text_split(line, "\t");
        if (columns.count == 0)
            columns = cells;
        else
            PUSH(rows, (Row){columns, cells});
    }
    return rows;
}

static Strings cells_at(const char *line) {
    return text_split(text_until(line, "\r\n"), "\t");
}

bool embedded_row(const char *path, const char *key, Row *row) {
    const char *heading = embedded_text(path);
    while (*heading == '#')
        heading = strchr(heading, '\n') + 1;
    const char *line = strstr(heading, text_format("\n%s\t", key));
    if (line)
        *row = (Row){cells_at(heading), cells_at(line + 1)};
    return line != NULL;
}

const char *row_cell(const Row *row, const char *column) {
    for (size_t i = 0; i < row->columns.count && i < row->cells.count; i++)
        if (text_equal(row->columns.items[i], column))
            return text_equal(row->cells.items[i], "-") ? NULL : row->cells.items[i];
    return NULL;
}
