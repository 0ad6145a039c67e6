/* What a source file holds at the line of an error. Unlike a compiler's messages, the source is
 * never translated, and not every compiler echoes it. */
#pragma once

#include "base/memory.h"

enum {
    SOURCE_BYTE_LIMIT = 16 << 20
};

typedef struct {
    const char *text;      /* where the line starts in the source; it ends at a line break */
    const char *code;      /* the line, without comments or the contents of literals */
    bool is_arch_check;    /* an #error or static_assert on the arch, which the default may pass */
    bool is_in_arch_block; /* some #if around it tests the GPU architecture */
    /* Whether nvcc's default arch is certain to compile the line, or certain to skip it. */
    bool is_in_default, is_skipped_by_default;
    bool has_unknown_arch_test; /* an #if around it tests the arch, and its outcome is unknown */
    bool uses_arch; /* it uses the arch's number outside an #if, as in a macro or a template */
} SourceLine;

/* One for each line of the text. The first is line 1. */
typedef LIST_OF(SourceLine) SourceLines;
SourceLines source_lines(const char *text, int default_sm);

/* The name in an #include that starts with one of these characters, or NULL. */
const char *included_name(const SourceLine *line, const char *openers);
