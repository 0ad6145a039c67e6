/* Parses what nvcc and its tools print. */
#pragma once

#include "base/failure_table.h"

typedef struct {
    const char *text; /* the whole line, and any list of argument types that follows it */
    const char *file; /* NULL if the line names no place in a source */
    int line;
    /* False for a linker's lines, for summaries, and for messages that are not in English. */
    bool is_marked_error;
    bool is_warning;
    bool is_from_compiler;  /* a linker names a line too, if it has debug information */
    bool is_from_front_end; /* from cudafe++ or cicc, whose messages are always in English */
    const char *echo;       /* the preprocessed source line that the front end shows, or "" */
    const char *missing;    /* the identifier, header or -lNAME that was not found, or "" */
} Diagnostic;

typedef LIST_OF(Diagnostic) Diagnostics;

/* The warnings, and the lines that may be errors. Notes and echoed source lines are left out. */
Diagnostics diagnostics_parse(const char *output);

/* Of these sources, the last in which the output names a line, or NULL. nvcc stops at the first
 * file that fails, so the others have had only warnings. */
const char *diagnostics_last_source(const char *output, Strings sources);

/* The line that best shows why a tool failed, or NULL if it printed none. */
const char *diagnostics_first_error(const char *output);
