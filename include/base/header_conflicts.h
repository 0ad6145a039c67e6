/* Conflicts between a toolkit and the C library's headers, and the header overlay for each. */
#pragma once

#include "base/text.h"

/* A set of conflicts, with one bit for each row of conf/failures/header_conflicts.tsv. */
typedef unsigned HeaderConflicts;

HeaderConflicts conflicts_shown_by(const char *output);

/* Each of these collects one column of the table for the conflicts in the set. */
Strings conflict_functions(HeaderConflicts conflicts);
Strings conflict_headers(HeaderConflicts conflicts);
Strings conflict_subjects(HeaderConflicts conflicts);

/* Edits the text of math_functions.h so that it declares these functions as glibc does. */
const char *fix_declarations(const char *header, Strings functions);
