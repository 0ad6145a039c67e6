/* Reads what `nvcc -dryrun` prints. It does no I/O. */
#pragma once

#include "os/process.h"

/* Stands for the program in the line for -MD, which nvcc carries out by itself. The other word of
 * that line is the file to write. */
#define FILTER_DEPENDENCIES "-- Filter Dependencies -- > "

typedef struct {
    const char *warnings;  /* nvcc's own, which a real run prints first */
    Variables environment; /* what nvcc sets for its subcommands */
    LIST_OF(Strings) commands;
    const char *why_not; /* set if a line needs more of a shell than quoting and nvcc's variables */
} DryRun;

DryRun dry_run_parse(const char *text);

/* The value that nvcc gives the variable, or NULL. */
const char *dry_run_variable(const DryRun *run, const char *name);
