/* Reads conf/failures.ini with its examples, which the product skips, and finds its mistakes. */
#pragma once

#include "support.h"

typedef struct {
    bool is_match; /* false for a counterexample */
    const char *command_line;
    const char *status;
    Buffer source, output;
    const char *gives; /* the stanza that a counterexample matches instead, or NULL */
    const char *says;  /* a part of the note, or NULL */
    World world;
    /* What a real run finds out after it has failed. */
    const char *tool, *has_library, *cuda_object;
    const char *has_header, *system_headers, *header_release, *missing_part, *full_temp,
        *full_output, *split_path;
    const char *input_megabytes;
    bool out_of_memory, tests_arch;
} Example;

typedef struct {
    Row row; /* as it is written, before `each` fills it in */
    LIST_OF(Example) examples;
} Stanza;

typedef struct {
    LIST_OF(Stanza) stanzas;
    Strings mistakes; /* those that reading shows */
} Table;

Table failure_table_read(const char *text);

/* "trial" or "defect", if the stanza has that key; or NULL. */
const char *stanza_test_key(const Row *stanza);

/* The example's failed run, and the cause that the built-in table gives it. */
Attempt example_attempt(const Example *example);
Cause example_cause(const Example *example);

/* Returns a line for each mistake, or "". */
const char *table_mistakes(const char *text);
