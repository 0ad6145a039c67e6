#include "exec/timeline.h"

#include "os/system.h"
#include "report/output.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

enum {
    NOTABLE_MS = 20 * 1000, /* a smaller loss is not worth a note */
    MOST_JOBS = 10000,      /* a viewer needs thread ids that no two processes share */
};

/* Each row of a trace holds spans that do not overlap. This has the end of each row's last. */
typedef LIST_OF(int64_t) Rows;

static TimedStep *running_step(const Timeline *timeline, int process) {
    for (size_t i = timeline->steps.count; i-- > 0;)
        if (timeline->steps.items[i].process == process)
            return timeline->steps.items[i].status < 0 ? &timeline->steps.items[i] : NULL;
    return NULL;
}

static void add_to_step(Timeline *timeline, TimedStep *step, const Event *event) {
    const char *const *fields = event->fields.items;
    step->span.end_ms = event->ms;
    if (event->kind == EVENT_WAIT) {
        int waited = text_number(fields[0]);
        PUSH(step->parts, (Span){"waiting for memory", event->ms - waited, event->ms, 0});
        if (waited > timeline->longest_wait_ms)
            timeline->longest_wait_ms = waited;
    } else if (event->kind == EVENT_SUBCOMMAND) {
        PUSH(step->parts, (Span){fields[0], event->ms - text_number(fields[1]), event->ms,
                                 text_number(fields[2])});
    } else if (event->kind == EVENT_RUN) {
        timeline->ms_for_other_gpus += text_number(fields[2]);
        timeline->reruns += text_number(fields[3]);
        if (text_number(fields[4]) > step->span.peak_megabytes)
            step->span.peak_megabytes = text_number(fields[4]);
    } else if (event->kind == EVENT_END) {
        step->status = text_number(fields[1]);
    }
}

Timeline timeline_of(Events events) {
    Timeline timeline = {0};
    EACH (const Event, event, events) {
        const char *const *fields = event->fields.items;
        TimedStep *step =
            event->kind == EVENT_START ? NULL : running_step(&timeline, event->process);
        if (step)
            add_to_step(&timeline, step, event);
        else if (event->kind == EVENT_START)
            PUSH(timeline.steps,
                 (TimedStep){{text_equal(fields[2], "-") ? fields[0] : os_path_name(fields[2]),
                              event->ms, event->ms, 0},
                             event->process,
                             fields[0],
                             fields[1],
                             fields[2],
                             .status = -1});
    }
    return timeline;
}

static size_t take_row(Rows *rows, Span span) {
    size_t row = 0;
    while (row < rows->count && rows->items[row] > span.start_ms)
        row++;
    if (row == rows->count)
        PUSH(*rows, 0);
    rows->items[row] = span.end_ms;
    return row;
}

static json_t *trace_event(Span span, const char *category, size_t job, size_t row,
                           json_t *details) {
    if (span.peak_megabytes > 0)
        json_object_set_new(details, "peak_mib", json_integer(span.peak_megabytes));
    return json_pack("{s:o, s:s, s:s, s:I, s:I, s:i, s:i, s:o}", "name", json_of_text(span.name),
                     "cat", category, "ph", "X", "ts", (json_int_t)span.start_ms * 1000, "dur",
                     (json_int_t)(span.end_ms - span.start_ms) * 1000, "pid", (int)job + 1, "tid",
                     (int)(row * MOST_JOBS + job) + 1, "args", details);
}

static Span since(Span span, int64_t origin_ms) {
    span.start_ms -= origin_ms;
    span.end_ms -= origin_ms;
    return span;
}

/* A viewer shows each job of the build as a process. Its first thread has the steps, and the others
 * have their parts. */
json_t *timeline_trace(const Timeline *timeline) {
    json_t *events = json_array();
    Rows jobs = {0};
    EACH (const TimedStep, step, timeline->steps) {
        int64_t origin_ms = timeline->steps.items[0].span.start_ms;
        size_t job = take_row(&jobs, step->span);
        json_array_append_new(
            events,
            trace_event(since(step->span, origin_ms), step->tool, job, 0,
                        json_pack("{s:o, s:o, s:o}", "file", json_of_text(step->file), "directory",
                                  json_of_text(step->directory), "status",
                                  step->status < 0 ? json_null() : json_integer(step->status))));
        Rows rows = {0};
        EACH (const Span, part, step->parts)
            json_array_append_new(events, trace_event(since(*part, origin_ms), "part", job,
                                                      1 + take_row(&rows, *part), json_object()));
    }
    for (size_t job = 1; job <= jobs.count; job++)
        json_array_append_new(events, json_pack("{s:s, s:s, s:i, s:{s:s}}", "name", "process_name",
                                                "ph", "M", "pid", (int)job, "args", "name", "job"));
    return json_pack("{s:o}", "traceEvents", events);
}

typedef struct {
    size_t jobs; /* the most that ran at once */
    int64_t total_ms, longest_ms;
    const TimedStep *last; /* to end */
    int64_t others_end_ms;
} Compiles;

static Compiles compiles_of(const Timeline *timeline) {
    Compiles compiles = {0};
    Rows jobs = {0};
    EACH (const TimedStep, step, timeline->steps) {
        if (!text_matches_any(step->tool, TOOL_NVCC " " TOOL_HOST_COMPILER))
            continue;
        (void)take_row(&jobs, step->span);
        int64_t ms = step->span.end_ms - step->span.start_ms;
        compiles.total_ms += ms;
        compiles.longest_ms = ms > compiles.longest_ms ? ms : compiles.longest_ms;
        const TimedStep *other = step;
        if (!compiles.last || step->span.end_ms > compiles.last->span.end_ms) {
            other = compiles.last;
            compiles.last = step;
        }
        if (other && other->span.end_ms > compiles.others_end_ms)
            compiles.others_end_ms = other->span.end_ms;
    }
    compiles.jobs = jobs.count;
    return compiles;
}

/* The number after -j or its like among these words, INT_MAX for no number, or else `jobs`. */
static int jobs_in(Strings words, int jobs) {
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (!text_matches_any(word, "--jobs --jobs=* --parallel*") &&
            !(*word == '-' && word[1 + strspn(word + 1, "Bkrs")] == 'j'))
            continue;
        const char *number = strpbrk(word, "0123456789");
        number = number || i + 1 == words.count ? number : words.items[i + 1];
        jobs = text_number(number) ? text_number(number) : INT_MAX;
    }
    return jobs;
}

/* How many jobs the user has allowed, or 0 if nothing says. */
static int jobs_allowed(BuildTimes build) {
    bool is_ninja = text_equal(os_path_name(build.command.items[0]), "ninja");
    int jobs =
        is_ninja ? build.cores : text_number(build.max_jobs ? build.max_jobs : build.cmake_jobs);
    return jobs_in(build.command, jobs_in(text_split(build.make_flags, " "), jobs));
}

static const char *how_to_allow_jobs(BuildTimes build) {
    const char *program = os_path_name(build.command.items[0]);
    if (text_matches_any(program, "make gmake ninja cmake"))
        return text_format("pass -j%d to %s", build.cores, program);
    if (build.max_jobs)
        return text_format("set MAX_JOBS=%d", build.cores);
    if (text_matches_any(program, "pip* uv python*"))
        return text_format("install ninja, without which PyTorch compiles one file at a time; for "
                           "other packages, set MAX_JOBS=%d or CMAKE_BUILD_PARALLEL_LEVEL=%d",
                           build.cores, build.cores);
    return text_format("pass -j%d to the build tool", build.cores);
}

static void add_note_on_cores(Messages *notes, const Timeline *timeline, BuildTimes build) {
    Compiles compiles = compiles_of(timeline);
    int64_t jobs = (int64_t)compiles.jobs;
    if (jobs == 0)
        return;
    const Span *last = &compiles.last->span;
    int64_t alone_ms =
        last->end_ms -
        (last->start_ms > compiles.others_end_ms ? last->start_ms : compiles.others_end_ms);
    /* Compiles that we do not see may have used the other cores. */
    bool has_idle_cores = 2 * build.cpu_ms <= build.cores * build.wall_ms;
    if (has_idle_cores && 2 * jobs <= build.cores && jobs_allowed(build) <= jobs &&
        compiles.total_ms / jobs - compiles.longest_ms >= NOTABLE_MS)
        PUSH(*notes,
             message_note(NVS_FEW_JOBS,
                          text_format("the build ran %" PRId64 " compile%s at a time on %d cores",
                                      jobs, jobs == 1 ? "" : "s", build.cores),
                          how_to_allow_jobs(build)));
    else if (jobs > 1 && alone_ms >= NOTABLE_MS && 4 * alone_ms >= build.wall_ms)
        PUSH(*notes,
             message_note(NVS_SLOW_FILE,
                          text_format("%s held up the end: it was the only CUDA step for %" PRId64
                                      " s of the build's %" PRId64 " s",
                                      last->name, alone_ms / 1000, build.wall_ms / 1000),
                          "let the build start that file first, or split it; exec --trace=FILE "
                          "shows where its time goes"));
}

Messages timeline_notes(const Timeline *timeline, BuildTimes build) {
    Messages notes = {0};
    int64_t other_ms = timeline->ms_for_other_gpus;
    if (other_ms >= NOTABLE_MS && 2 * other_ms > build.cpu_ms)
        PUSH(notes,
             message_note(NVS_TIME_ON_OTHER_GPUS,
                          "most of this build's time went into code for other GPUs than yours",
                          "if the result is only for your own GPUs, build with nvcc-safe exec "
                          "--only-my-gpu, or set gpu.only = on"));
    if (timeline->reruns == 0 && timeline->longest_wait_ms < NOTABLE_MS) {
        add_note_on_cores(&notes, timeline, build);
        return notes;
    }
    const char *what =
        timeline->reruns == 0 ? "compiles waited for memory"
        : timeline->reruns == 1
            ? "memory ran short, so 1 compile was run again"
            : text_format("memory ran short, so %d compiles were run again", timeline->reruns);
    PUSH(notes, message_note(NVS_SHORT_OF_MEMORY, what,
                             "more free memory would make the build faster; "
                             "build.memory = off lets every compile start at once"));
    return notes;
}
