/* Runs a graph of nvcc's subcommands, as many at once as the compile is allowed. */
#pragma once

#include "build/admission.h"
#include "dependencies.h"
#include "graph.h"

typedef struct {
    Graph graph;
    Variables environment;
    Strings path_directories;
    const char *warnings; /* nvcc's own, which come before any subcommand's output */
    DependencyFile dependencies;
    bool may_split_ptxas;
    Admission *admission;     /* NULL for no limit */
    const Settings *settings; /* for the events, or NULL */
} Schedule;

/* The outcome is what nvcc's would be: the output of each subcommand in turn, up to the first that
 * fails. It is END_NOT_STARTED if something happened that only nvcc itself can report. */
Outcome run_schedule(const Schedule *schedule);
