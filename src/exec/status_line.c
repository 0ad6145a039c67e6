#include "exec/status_line.h"

#include "build/admission.h"
#include "build/events.h"
#include "os/console.h"
#include "os/resources.h"
#include "os/system.h"

#include <string.h>

/* The tests cannot wait for minutes. */
#define PLAIN_SECONDS_VARIABLE "NVCC_SAFE_PROGRESS_SECONDS"

enum {
    UPDATE_MS = 500,
    QUIET_MS = 3000, /* on a terminal */
    PLAIN_SECONDS = 180,
};

struct StatusLine {
    const char *directory;
    StepCounts counts;
    int64_t start_ms, next_update_ms, quiet_since_ms, plain_ms;
    uint64_t output_hash;
    bool is_shown;
};

StatusLine *status_line_start(const char *directory) {
    StatusLine *status = NEW(StatusLine);
    int seconds = text_number(os_variable(PLAIN_SECONDS_VARIABLE));
    *status = (StatusLine){directory, .start_ms = os_clock_ms(), .quiet_since_ms = os_clock_ms(),
                           .plain_ms = 1000 * (int64_t)(seconds ? seconds : PLAIN_SECONDS)};
    return status;
}

static const char *line_of(const StatusLine *status, int64_t now_ms) {
    int seconds = (int)((now_ms - status->start_ms) / 1000);
    int done = status->counts.ended;
    int waiting = admission_waiting(status->directory);
    int running = status->counts.started - done - waiting;
    return text_format("nvcc-safe: %d %s done, %d running%s, %d:%02d:%02d so far", done,
                       done == 1 ? "file" : "files", running > 0 ? running : 0,
                       waiting > 0 ? text_format(", %d waiting for memory", waiting) : "",
                       seconds / 3600, seconds / 60 % 60, seconds % 60);
}

static void show(StatusLine *status, int64_t now_ms) {
    const char *stamp = os_output_stamp();
    uint64_t hash = text_hash(stamp, strlen(stamp));
    if (hash != status->output_hash && status->output_hash != 0)
        status->quiet_since_ms = now_ms;
    status->output_hash = hash;
    /* With no compile running, the command may be a program that uses the whole screen. */
    bool is_compiling = status->counts.started > status->counts.ended;
    int64_t quiet_ms = now_ms - status->quiet_since_ms;
    /* Our own line counts as output, so it stays for as long as there are compiles. */
    status->is_shown = is_compiling && (status->is_shown || quiet_ms >= QUIET_MS);
    if (os_show_status(status->is_shown ? line_of(status, now_ms) : NULL) || !is_compiling ||
        quiet_ms < status->plain_ms)
        return;
    os_write_errors(text_format("%s\n", line_of(status, now_ms)));
    status->quiet_since_ms = now_ms;
}

bool status_line_update(const void *context) {
    StatusLine *status = (StatusLine *)context;
    int64_t now_ms = os_clock_ms();
    if (now_ms < status->next_update_ms)
        return false;
    status->next_update_ms = now_ms + UPDATE_MS;
    MemoryMark mark = memory_mark();
    count_new_steps(status->directory, &status->counts);
    show(status, now_ms);
    memory_release(mark);
    return false;
}

void status_line_end(StatusLine *status) {
    if (status)
        (void)os_show_status(NULL);
}
