/* Finds the cause of a failed run among the stanzas of conf/failures.ini. The search reads
 * files only through the attempt's reader, so a test is a few lines of data. */
#pragma once

#include "args/job.h"
#include "diagnose/diagnostics.h"
#include "machine/machine.h"
#include "plan/retries.h"
#include "toolchain/toolchain.h"

typedef struct {
    const char *path;
    InputKind kind;
} InputFile;

/* A call of nvcc, a host compiler, a linker or CMake, as it is about to run. */
typedef struct {
    const char *tool; /* as build/events.h names it */
    const Toolchain *toolchain;
    LIST_OF(InputFile) inputs;
    bool is_compiler_test;
    RetryOffers retries;
    Messages if_failed; /* for a failure that has no known cause */

    /* The rest is only for nvcc, and plan.h describes most of it. */
    bool is_single_target;
    bool has_guessed_targets, has_listed_targets, has_split_definition, uses_launcher;
    const char *chosen_targets;
    int lowest_sm; /* 0 for nvcc's default */
} ToolCall;

/* One run of that call. The members after `can_repeat` are filled only if it failed. */
typedef struct {
    ToolCall call;
    Outcome outcome;
    const char *diagnostics; /* what it printed, without colours */
    Machine *machine;        /* is asked only for the advice in a note */
    FileReader read_source;
    bool can_repeat; /* its inputs can be read again, and its output was not shown */

    Strings missing_parts; /* the toolkit's files that this call needs and does not find */
    Strings include_paths; /* the values of -I, -isystem and -include */
    const char *full_temp, *full_output; /* a directory whose disk is full, or NULL */
    const char *split_path;              /* a path that the call has as several words, or NULL */
    bool tests_arch;        /* the sources may differ between a guessed target and nvcc's default */
    int input_megabytes;    /* the size of the objects and archives that it links */
    Strings cuda_objects;   /* those of a host link's inputs that have device code */
    bool lacks_cxx_library; /* there are some, and the link names no C++ library */
    const char *nvtx_module; /* for CMake, if it has missed CUDA::nvToolsExt */
} Attempt;

typedef struct {
    const char *name;        /* of the row; NULL if the failure is not a known one */
    Diagnostic error;        /* the one that the row matched */
    Message message;         /* its code is 0 if it is printed only with a retry */
    const RetryOffer *retry; /* the one that removes the cause, or NULL */
    const char *value;       /* that the row gives the retry, or NULL */
    Retries retries;         /* those taken so far, and that one */
} Cause;

/* After a run that succeeded, only the rows about warnings apply. */
Cause find_cause(const Attempt *attempt, Retries taken);
