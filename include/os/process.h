/* Child processes, and this process's own start and exit. No child is started through a shell. */
#pragma once

#include "base/text.h"

/* Call this first. Afterwards a fatal signal is sent on to the running child, then we clean up. */
void os_start(void);

/* A change to the child's environment. A NULL value removes the variable. */
typedef struct {
    const char *name, *value;
} Variable;

typedef LIST_OF(Variable) Variables;

enum {
    HELD_BYTE_LIMIT = 8 << 20,
    SIGNAL_KILL = 9,
    SHELL_SIGNAL_BASE = 128, /* a shell reports death by a signal as this plus its number */
};

typedef enum {
    /* The user's job. The child inherits our streams, terminal and inherited descriptors. */
    CHILD_JOB,
    /* A job whose stderr is buffered. It still sees a terminal if we have one. Once a stream
     * exceeds HELD_BYTE_LIMIT, it is written through instead. */
    CHILD_JOB_HOLDING_ERRORS,
    /* The same, but stdout is buffered too. */
    CHILD_JOB_HOLDING_ALL,
    /* The user's own program. If it has to be stopped, all of its descendants are killed too. */
    CHILD_PROGRAM,
    /* A query that we run. It has no stdin, both its streams go to `output`, and killing it also
     * kills its children. */
    CHILD_PROBE,
} ChildKind;

typedef struct {
    Strings words; /* the program's path, which is also its argv[0], then its arguments */
    Variables environment;
    ChildKind kind;
    const char *input;      /* a file to read as stdin, or NULL */
    const char *output;     /* a new file that takes a probe's stdout, or NULL */
    const char *directory;  /* where it starts, or NULL for our own working directory */
    bool is_aside;          /* a CHILD_JOB's stdout goes to our stderr */
    bool shows_held_output; /* a held stream is also written through at once; not on Windows */
    int timeout_seconds;    /* 0 for none */
    const char *path;       /* if set, this file is run, and the first word is only its argv[0] */
    /* If set, this is asked ten times a second whether to kill the job. Windows never asks. */
    bool (*must_stop)(const void *context);
    const void *context;
} Command;

typedef enum {
    END_NOT_STARTED, /* os_error() says why */
    END_EXITED,
    END_SIGNALLED,
    END_TIMED_OUT,
} End;

typedef struct {
    End end;
    int code; /* the exit status, or the signal */
    Buffer output, errors;
    int64_t cpu_ms;     /* of the child, and of the descendants that it waited for */
    int peak_megabytes; /* the most memory that any one of those processes held */
    bool was_stopped;   /* by the command's `must_stop` */
    bool
        memory_ran_out; /* it failed, and a process of our cgroup was killed for memory meanwhile */
    bool was_passed_on; /* a stream overflowed its buffer, so the user has seen some of it */
    bool lost_output;   /* writing its output to our stdout failed */
    const char *why_lost; /* the system's reason, or NULL if the reader only closed the pipe */
} Outcome;

Outcome os_run(Command command);

/* Children that run side by side, where PlatformTraits says that they can be watched. What one
 * prints past HELD_BYTE_LIMIT is dropped. */
typedef struct OsChild OsChild;
typedef LIST_OF(OsChild *) OsChildren;

/* Returns NULL if it cannot start. */
OsChild *os_child_start(Command command);
/* Returns once a child has printed or ended, a signal has arrived, or the time is over. */
void os_children_wait(OsChildren children, int milliseconds);
/* Returns NULL while the child runs. */
const Outcome *os_child_outcome(OsChild *child);
/* Returns once they and their descendants have ended. */
void os_children_kill(OsChildren children);

static inline bool outcome_ok(Outcome outcome) {
    return outcome.end == END_EXITED && outcome.code == 0;
}

/* Whether a signal told us to stop while a job ran. If so, no further child will start. */
bool os_interrupted(void);

/* Writes a job's buffered output to our streams, and records in the outcome if stdout fails. */
void os_replay(Outcome *outcome);

/* If a signal told us to stop, cleans up and ends this process by that signal. */
void os_stop_if_interrupted(void);

/* Ends this process as a child ended: with its status, or by its signal. */
_Noreturn void os_exit_like(Outcome outcome);

/* Reads all of our stdin. */
Buffer os_read_input(void);

bool os_input_is_terminal(void);

/* Reads one line of our stdin. Returns "" if the input ends before the line does. */
const char *os_read_line(void);
