/* Describes a machine in a few lines of data, and plans a command line on it. */
#pragma once

#include "diagnose/known_failures.h"
#include "plan/plan.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_has(text, part)                                                                     \
    do {                                                                                           \
        const char *whole = (text);                                                                \
        if (!whole || !text_after_first(whole, part))                                              \
            fail_msg("'%s' is not in '%s'", part, whole ? whole : "(null)");                       \
    } while (0)

/* Each string is a list separated by spaces. NULL gives the default, shown in brackets. */
typedef struct {
    const char *toolkits;  /* versions; the first is on PATH, unless it is "-" [12.4] */
    const char *gpus;      /* capabilities [none] */
    const char *driver;    /* the driver's CUDA version [13.2] */
    const char *compilers; /* g++-N, clang++-N or aarch64-g++-N, the default first [g++-12] */
    const char *broken;    /* compilers that fail the trial although they are in range */
    const char *tolerated; /* too new, but they pass with -allow-unsupported-compiler */
    const char *conflict;  /* the error that a trial prints without an overlay */
    const char *settings;  /* name=value */
    const char *inputs;    /* relocatable objects, each as name:sm_80,compute_80 */
    const char *system;    /* [linux] */
    const char *processor; /* [x86_64] */
    const char *ccbin_variable;
    const char *variables; /* such as CUDA_HOME=12.9; the first chooses the toolkit */
    const char *objects;   /* NAME:FACT,FACT; a fact is a function called, or a release */
    bool toolkit_is_pinned;
    LibraryPlace libraries; /* where every CUDA library is. Only paths with HOME do not exist */
    Retries retries;
} World;

typedef struct {
    Plan plan;
    Facts facts; /* only the facts that the planner asked for */
    /* The arguments for nvcc. -gencode=arch=compute_80,code=sm_86 is written as 80>sm_86. */
    const char *command;
    const char *messages; /* each message's severity, code, text and fix */
    const char *messages_if_failed;
    Call call;
    Job job;
    Machine *machine;
} Planned;

Planned plan_on(World world, const char *command_line);

/* Returns the command after this retry is taken, or "(not offered)". */
const char *command_on_retry(World world, const char *command_line, RetryKind kind);

/* Returns a run of nvcc for this plan that ended with this status and output. `files` holds the
 * name and the text of each source. */
Attempt attempt_of(const Planned *planned, int status, const char *output, Strings files);

/* Parses a command line. `files` holds the name and the text of each options file. */
Call call_from(const char *command_line, Strings files);
ReadStatus read_test_file(const char *path, size_t limit, Buffer *contents);
const char *messages_text(Messages messages);

/* Gives the same sequence in every run. */
size_t random_below(size_t bound);
