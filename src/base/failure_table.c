#include "base/failure_table.h"

#include <ctype.h>
#include <ini.h>
#include <string.h>

bool is_about_warnings(const Row *stanza) {
    return strings_contain(text_split(row_cell(stanza, "when"), " "), "warning");
}

/* Fills the row in from one entry of its `each` table, unless it needs a cell that is empty. */
static void add_filled_row(Rows *rows, const Row *row, const Row *entry) {
    Renames values = {0};
    EACH_STRING (column, entry->columns) {
        const char *placeholder = text_format("[%s]", column);
        if (row_cell(entry, column))
            PUSH(values, (Rename){placeholder, row_cell(entry, column)});
        else if (strstr(strings_join(row->cells, "\t"), placeholder))
            return;
    }
    Row filled = {row->columns, {0}};
    EACH_STRING (cell, row->cells)
        PUSH(filled.cells, strchr(cell, '[') ? renames_apply(values, cell) : cell);
    PUSH(*rows, filled);
}

/* inih passes a value one line at a time. The examples are only for the unit test. */
static int add_line(void *user, const char *name, const char *key, const char *line) {
    Rows *stanzas = user;
    if (!key || !line || text_ends_with(key, "example"))
        return 1;
    if (stanzas->count == 0 || !text_equal(row_cell(&LAST(*stanzas), "name"), name))
        PUSH(*stanzas, (Row){STRINGS("name"), STRINGS(text_format("%s", name))});
    Row *row = &LAST(*stanzas);
    bool is_list = text_matches_any(key, "missing error source");
    line = is_list ? text_replace(line, " | ", "|") : text_format("%s", line);
    if (text_equal(LAST(row->columns), key)) {
        LAST(row->cells) = text_format("%s%c%s", LAST(row->cells), is_list ? '|' : ' ', line);
        return 1;
    }
    PUSH(row->columns, text_format("%s", key));
    PUSH(row->cells, line);
    return 1;
}

Rows known_failures(const char *text, bool only_warnings) {
    Rows stanzas = {0};
    (void)ini_parse_string(text, add_line, &stanzas);
    Rows rows = {0};
    EACH (const Row, row, stanzas) {
        if (only_warnings && !is_about_warnings(row))
            continue;
        if (!row_cell(row, "each"))
            PUSH(rows, *row);
        Rows entries = embedded_table(row_cell(row, "each"));
        EACH (const Row, entry, entries)
            add_filled_row(&rows, row, entry);
    }
    return rows;
}

bool is_in_identifier(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

static bool splits_identifier(const char *text, const char *at) {
    return at > text && is_in_identifier(at[-1]) && is_in_identifier(*at);
}

/* Whether the text starts with these characters of a pattern. `end` receives where they end. */
static bool starts_with_part(const char *text, const char *part, size_t length, const char **end) {
    for (const char *stop = part + length; part < stop; text++) {
        bool is_digit = part[0] == '\\' && part[1] == 'd';
        if (is_digit ? !isdigit((unsigned char)*text) : *text != *part)
            return false;
        part += is_digit ? 2 : 1;
    }
    *end = text;
    return true;
}

static bool matches_one(const char *text, const char *pattern, bool is_whole) {
    bool is_anchored = *pattern == '^' || is_whole;
    pattern += *pattern == '^';
    /* A `*` may continue an identifier, so only the two ends of the pattern are word boundaries. */
    for (const char *at = text, *part = pattern, *end; *part && *part != '|'; at = end) {
        size_t length = strcspn(part, "*|");
        bool is_first = part == pattern;
        while (!starts_with_part(at, part, length, &end) ||
               (is_first && length > 0 && splits_identifier(text, at)) ||
               (part[length] != '*' && (is_whole ? *end != 0 : splits_identifier(text, end))))
            if (!*at++ || (is_first && is_anchored))
                return false;
        part += length + (part[length] == '*');
    }
    return true;
}

bool patterns_match(const char *text, const char *patterns, bool is_whole) {
    for (const char *at = patterns; at && *(at += strspn(at, "|")); at += strcspn(at, "|"))
        if (matches_one(text, at + (*at == '!'), is_whole))
            return *at != '!';
    return !patterns;
}

Renames known_lines(const char *output, const char *key) {
    Rows rows = known_failures(embedded_text("conf/failures.ini"), false);
    Renames known = {0};
    EACH_STRING (line, text_split(output, "\r\n"))
        EACH (const Row, row, rows)
            if (row_cell(row, key) && patterns_match(line, row_cell(row, "error"), false)) {
                PUSH(known, (Rename){line, row_cell(row, key)});
                break;
            }
    return known;
}
