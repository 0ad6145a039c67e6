/* What conf/failures.ini can test and say about one error. conf/failures/facts.tsv lists it. */
#pragma once

#include "diagnose/known_failures.h"
#include "diagnose/source_line.h"

typedef struct {
    const char *path;
    int sm; /* the arch for which its #if lines were evaluated */
    SourceLines lines;
} SourceFile;

typedef struct {
    const Attempt *attempt;
    Retries taken;
    Diagnostics diagnostics;
    LIST_OF(SourceFile) sources; /* those that have been read */
} Evidence;

enum {
    NO_SUCH_FACT = -1
};

/* The error's source line, after the lines that it continues. */
const char *statement_of(Evidence *evidence, const Diagnostic *error);

/* `name` may have an argument after a colon. */
int fact_value(Evidence *evidence, const Diagnostic *error, const char *name);

/* Replaces the placeholders. NULL gives NULL. */
const char *fill_in(Evidence *evidence, const Cause *cause, const char *text);
