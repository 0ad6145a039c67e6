/* Where a build's time went, according to its events. It does no I/O. */
#pragma once

#include "build/events.h"

#include <jansson.h>

typedef struct {
    const char *name;
    int64_t start_ms, end_ms;
    int peak_megabytes; /* 0 if unknown */
} Span;

typedef struct {
    Span span;
    int process;
    const char *tool, *directory, *file;
    int status;          /* -1 if the step never reported its end */
    LIST_OF(Span) parts; /* its waits, and nvcc's subcommands */
} TimedStep;

typedef struct {
    LIST_OF(TimedStep) steps;  /* in the order in which they started */
    int64_t ms_for_other_gpus; /* CPU time that gpu.only would have saved, by estimate */
    int64_t longest_wait_ms;   /* for memory */
    int reruns;                /* compiles that were stopped or killed for memory */
} Timeline;

Timeline timeline_of(Events events);

/* In the Trace Event Format, which Perfetto and Chrome open. */
json_t *timeline_trace(const Timeline *timeline);

typedef struct {
    Strings command;
    /* MAX_JOBS, CMAKE_BUILD_PARALLEL_LEVEL and MAKEFLAGS. Each may be NULL. */
    const char *max_jobs, *cmake_jobs, *make_flags;
    int cores;
    int64_t wall_ms, cpu_ms;
} BuildTimes;

/* Notes on what made the build slow. */
Messages timeline_notes(const Timeline *timeline, BuildTimes build);
