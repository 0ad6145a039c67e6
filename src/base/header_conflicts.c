#include "base/header_conflicts.h"

#include "base/failure_table.h"

#define TABLE "conf/failures/header_conflicts.tsv"

HeaderConflicts conflicts_shown_by(const char *output) {
    HeaderConflicts conflicts = 0;
    Rows rows = embedded_table(TABLE);
    for (size_t i = 0; i < rows.count; i++)
        conflicts |=
            patterns_match(output, row_cell(&rows.items[i], "symptoms"), false) ? 1U << i : 0;
    return conflicts;
}

static Strings gather(HeaderConflicts conflicts, const char *column, const char *separators) {
    Strings gathered = {0};
    Rows rows = embedded_table(TABLE);
    for (size_t i = 0; i < rows.count; i++)
        EACH_STRING (item, text_split(conflicts >> i & 1 ? row_cell(&rows.items[i], column) : NULL,
                                      separators))
            strings_add_new(&gathered, item);
    return gathered;
}

Strings conflict_functions(HeaderConflicts conflicts) {
    return gather(conflicts, "functions", " ");
}

Strings conflict_headers(HeaderConflicts conflicts) {
    return gather(conflicts, "headers", " ");
}

Strings conflict_subjects(HeaderConflicts conflicts) {
    return gather(conflicts, "subject", "");
}

/* __THROW is glibc's own macro for the exception specification, so it is right in any dialect. */
const char *fix_declarations(const char *header, Strings functions) {
    EACH_STRING (name, functions) {
        const char *type = text_ends_with(name, "f") ? "float" : "double";
        const char *declarator = text_format(" %s(%s x)", name, type);
        header = text_replace(header, text_format("%s;", declarator),
                              text_format("%s __THROW;", declarator));
    }
    return header;
}
