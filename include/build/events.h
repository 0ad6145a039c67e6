/* What the steps of a build report. Under exec the events go to its directory, and the summary and
 * the report are made from them. They also go to the file that build.log names. */
#pragma once

#include "os/process.h"
#include "settings/settings.h"

#define TOOL_EXEC "exec"
#define TOOL_NVCC "nvcc"
#define TOOL_HOST_COMPILER "compiler"
#define TOOL_LINKER "linker"
#define TOOL_CMAKE "cmake"

/* Each with its fields. */
typedef enum {
    EVENT_START,      /* the tool, its directory, its file and, in build.log, its arguments */
    EVENT_WAIT,       /* milliseconds */
    EVENT_SUBCOMMAND, /* its name, its milliseconds and its peak MiB */
    EVENT_RUN,        /* the status, the CPU's ms, those for other GPUs, the reruns, the peak MiB */
    EVENT_RETRY,      /* its name and, in build.log, its values */
    /* The code, the severity, 1 for a cause or 2 for a test's, the text, fix, remedy and commands
     */
    EVENT_MESSAGE,
    EVENT_ERROR,   /* the step's directory, and the line */
    EVENT_LINKED,  /* the objects and archives that a link takes */
    EVENT_LIBRARY, /* the name of a shared library that was made, and 1 for device code */
    EVENT_END,     /* the tool, the status, and "failed" or "-" */
    EVENT_COUNT,
} EventKind;

typedef struct {
    int64_t ms;
    int process;
    EventKind kind;
    Strings fields;
} Event;

typedef LIST_OF(Event) Events;

void event_start(const Settings *settings, const char *tool, Strings arguments);
void event_wait(const Settings *settings, int64_t milliseconds);
/* The tool has run once. `is_rerun` says that a lack of memory costs one more run. */
void event_run(const Settings *settings, Outcome outcome, int64_t ms_for_other_gpus, bool is_rerun);
/* One of nvcc's subcommands has ended, after this long. */
void event_subcommand(const Settings *settings, const char *name, int64_t ms, int peak_megabytes);
void event_retry(const Settings *settings, const char *name, Strings values);
/* The first error of a step that has failed for no known cause. */
void event_error(const Settings *settings, const char *line);
void event_linked(const Settings *settings, Strings paths);
void event_library(const Settings *settings, const char *path, bool has_device_code);
/* A build system's test that fails, or an output that fails its check, is not `has_failed`. */
void event_end(const Settings *settings, const char *tool, int status, bool has_failed);

/* The one way in which a step gives messages. Those that build.silence lists are dropped, and the
 * rest are logged. Errors and explanations are printed at once, but the others may wait for exec's
 * summary. */
void emit(const Settings *settings, Messages messages, bool explain_failure);
/* Returns false, so that a caller can write `return emit_error(...)`. */
bool emit_error(const Settings *settings, MessageCode code, const char *text, const char *fix);

/* A link takes its toolkit from the build's first compile. The result is NULL before that. */
void remember_first_nvcc(Build build, const char *nvcc);
const char *first_nvcc(Build build);

typedef struct {
    Message message;
    bool explains_failure;
    size_t count;
    bool is_printed; /* before the build, so only the report repeats it */
} LoggedMessage;

/* The events of a build, added up. */
typedef struct {
    size_t calls, failed_calls;                      /* of nvcc */
    size_t failed_steps;                             /* compiles and links, by any tool */
    Strings directories;                             /* in which steps have started */
    const char *first_error, *first_error_directory; /* or NULL */
    Events events;
    const char *first_nvcc;          /* NULL if no call had a CUDA source */
    Strings linked_files;            /* only under --fix */
    Strings shared_libraries;        /* the names of those that were made */
    bool has_linked_kernels;         /* into one of those */
    LIST_OF(LoggedMessage) messages; /* each once, in the order of their first appearance */
} ExecLog;

ExecLog exec_log_read(const char *directory);
void exec_log_add(ExecLog *log, Message message, bool explains_failure);

/* How many compiles have started and ended, up to an offset in the log. */
typedef struct {
    uint64_t offset;
    int started, ended;
} StepCounts;

void count_new_steps(const char *directory, StepCounts *counts);

/* Adds the events of an inner exec to those of the build that it runs under. */
void events_pass_on(Build outer, const char *directory);
