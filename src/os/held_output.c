#include "held_output.h"

#include "os/files.h"

static bool pass_on(Outcome *outcome, bool is_stderr, const char *bytes, size_t size) {
    WriteStatus status = size > 0 ? write_to_own_stream(is_stderr, bytes, size) : WRITE_DONE;
    if (status != WRITE_DONE && !is_stderr && !outcome->lost_output) {
        outcome->lost_output = true;
        outcome->why_lost = status == WRITE_FAILED ? os_error() : NULL;
    }
    return status == WRITE_DONE;
}

bool held_stream_add(HeldStream *stream, const char *bytes, size_t size) {
    Outcome *outcome = stream->outcome;
    Buffer *held = stream->is_stderr ? &outcome->errors : &outcome->output;
    if (stream->is_passed_on)
        return pass_on(outcome, stream->is_stderr, bytes, size);
    if (held->size < HELD_BYTE_LIMIT)
        buffer_add(held, bytes, size);
    if (stream->is_shown)
        return pass_on(outcome, stream->is_stderr, bytes, size);
    if (held->size < HELD_BYTE_LIMIT || stream->drops_overflow)
        return true;

    Buffer all = *held;
    *held = (Buffer){0};
    stream->is_passed_on = outcome->was_passed_on = true;
    return pass_on(outcome, stream->is_stderr, all.data, all.size);
}

void os_replay(Outcome *outcome) {
    (void)pass_on(outcome, true, outcome->errors.data, outcome->errors.size);
    (void)pass_on(outcome, false, outcome->output.data, outcome->output.size);
}
