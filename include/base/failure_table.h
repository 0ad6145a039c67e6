/* The stanzas of conf/failures.ini, and the patterns in them. diagnose/known_failures.h finds the
 * cause of a build's failed step. A trial or a test of doctor's has only its output to go by. */
#pragma once

#include "base/embedded.h"

/* A row for each stanza of this text, or for each entry of the table that its `each` names. */
Rows known_failures(const char *text, bool only_warnings);

bool is_about_warnings(const Row *stanza);

/* Whether the text holds one of the patterns between `|`, or with `is_whole` consists of one.
 * conf/failures.ini describes how they are written. NULL matches any text. */
bool patterns_match(const char *text, const char *patterns, bool is_whole);

bool is_in_identifier(char character);

/* From each line of the output to `key`'s value in the first stanza that has that key, and whose
 * `error` matches the line. Other lines are left out. */
Renames known_lines(const char *output, const char *key);
