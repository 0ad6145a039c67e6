/* One run of a build's command, with its steps going through nvcc-safe. */
#pragma once

#include "build/setup.h"
#include "exec/python_questions.h"
#include "exec/summary.h"
#include "exec/timeline.h"

typedef struct {
    Build outer; /* of the exec that this one runs under, if any */
    Strings command;
    Strings options; /* the setting flags that the user typed */
    Strings fixes;   /* those that --fix has chosen, now or earlier; they come after the user's */
    Strings cmake_options; /* likewise */
    bool is_fixing;
    const Python *python; /* the one that is known to build with PyTorch, or NULL */
} BuildRequest;

typedef struct {
    const Setup *setup;
    Outcome outcome;
    const char *root; /* of the toolkit that was put on PATH, or NULL */
    bool is_interactive;
    Summary summary;
    Timeline timeline;
    int64_t wall_ms;
    PyTorchUse pytorch;
} BuildRun;

const Setup *choose_build_toolkit(const BuildRequest *request);

/* With no toolkit at all the command still runs, since it may need none, or install one. */
bool stops_build(const Setup *setup);

/* Prints only what cannot wait for the summary. If it cannot start, it says why and exits. */
BuildRun run_build(const BuildRequest *request, const Setup *setup);
