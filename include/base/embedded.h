/* The files of conf/ and kernels/ that are built into the executable. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *path; /* from the root of the source tree */
    const char *text;
    size_t size;
} EmbeddedFile;

/* scripts/embed.py generates this array. Its last entry has a NULL path. */
extern const EmbeddedFile embedded_files[];

/* These return NULL if there is no such file. */
const EmbeddedFile *embedded_file(const char *path);
const char *embedded_text(const char *path);

/* A row of a tab-separated file, whose first line names the columns. `#` starts a comment line. */
typedef struct {
    Strings columns, cells;
} Row;

typedef LIST_OF(Row) Rows;

Rows embedded_table(const char *path);
Rows rows_read(const char *text);

/* Finds the row whose first cell is `key`, without parsing the other rows. */
bool embedded_row(const char *path, const char *key, Row *row);

/* Returns NULL for a cell that holds `-`. */
const char *row_cell(const Row *row, const char *column);
