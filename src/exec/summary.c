#include "exec/summary.h"

#include "base/message_table.h"
#include "os/console.h"
#include "report/output.h"

enum {
    /* A message that names a file differs for each file. The report has them all. */
    SHOWN_PER_CODE = 10,
    /* A loss of less time than this is not worth a note. */
    NOTABLE_MS = 20 * 1000,
};

typedef enum {
    SECTION_WARNINGS,
    SECTION_OUTPUTS,
    SECTION_CAUSES,
    SECTION_NONE,
} Section;

static const struct {
    const char *member, *heading;
} sections[SECTION_NONE] = {
    [SECTION_WARNINGS] = {"warnings", "Repairs and warnings"},
    [SECTION_OUTPUTS] = {"outputs", "Outputs that will not run correctly on the target"},
    [SECTION_CAUSES] = {"causes", "Causes of the failure"},
};

/* A build that succeeded expected its failed compiles, so their hints are of no use. A refusal
 * still matters, since the build may have gone on without CUDA. */
static Section section_of(const LoggedMessage *logged, bool has_failed) {
    bool is_hint = logged->explains_failure && logged->message.severity != SEVERITY_ERROR;
    if (message_has_class(logged->message, MESSAGE_BAD_OUTPUT) && !is_hint)
        return SECTION_OUTPUTS;
    if (logged->explains_failure && has_failed)
        return SECTION_CAUSES;
    return !logged->explains_failure || logged->message.severity == SEVERITY_ERROR
               ? SECTION_WARNINGS
               : SECTION_NONE;
}

bool log_has_refused_output(const ExecLog *log) {
    EACH (const LoggedMessage, logged, log->messages)
        if (logged->message.severity == SEVERITY_ERROR &&
            message_has_class(logged->message, MESSAGE_BAD_OUTPUT))
            return true;
    return false;
}

Messages usage_notes(Usage usage, int64_t build_cpu_ms) {
    Messages notes = {0};
    int64_t other_ms = usage.ms_for_other_gpus;
    if (other_ms >= NOTABLE_MS && 2 * other_ms > build_cpu_ms)
        PUSH(notes,
             message_note(NVS_TIME_ON_OTHER_GPUS,
                          "most of this build's time went into code for other GPUs than yours",
                          "if the result is only for your own GPUs, build with nvcc-safe exec "
                          "--only-my-gpu, or set gpu.only = on"));
    if (usage.reruns == 0 && usage.waited_ms < NOTABLE_MS)
        return notes;
    /* A wait rests on an estimate, so only a rerun proves that memory was short. */
    const char *what =
        usage.reruns == 0
            ? "compiles waited, because all of the build's jobs might not have fit in memory"
        : usage.reruns == 1
            ? "memory ran short, so 1 compile was run again"
            : text_format("memory ran short, so %d compiles were run again", usage.reruns);
    PUSH(notes, message_note(NVS_SHORT_OF_MEMORY, what,
                             "more free memory would make the build faster; "
                             "build.memory = off lets every compile start at once"));
    return notes;
}

static const char *calls_sentence(const ExecLog *log, bool has_failed) {
    if (log->calls == 0)
        return "No nvcc call was seen";
    const char *calls = log->calls == 1 ? "1 nvcc call was seen"
                                        : text_format("%zu nvcc calls were seen", log->calls);
    return has_failed && log->failed_calls > 0
               ? text_format("%s, and %zu failed", calls, log->failed_calls)
               : calls;
}

static void print_section(const ExecLog *log, Section section, bool has_failed) {
    Messages shown = {0};
    size_t left_out = 0;
    EACH (const LoggedMessage, logged, log->messages) {
        if (section_of(logged, has_failed) != section)
            continue;
        size_t alike = 0;
        EACH (const Message, earlier, shown)
            alike += earlier->code == logged->message.code;
        if (alike == SHOWN_PER_CODE) {
            left_out++;
            continue;
        }
        PUSH(shown, logged->message);
        if (logged->count > 1)
            LAST(shown).text = text_format("%s (%zu times)", LAST(shown).text, logged->count);
    }
    if (shown.count > 0)
        os_write_errors(text_format("nvcc-safe: %s:\n", sections[section].heading));
    messages_print(shown);
    if (left_out > 0)
        os_write_errors(text_format(
            "nvcc-safe: There are %zu more like these. exec --report=FILE lists them all.\n",
            left_out));
}

/* This ends the first line of a summary that has no messages under it. */
static const char *no_messages_sentence(const ExecLog *log, bool has_failed) {
    if (log->calls == 0)
        return "";
    return has_failed && log->failed_calls > 0
               ? " No known cause matches, so read the compiler's own messages."
               : " There is nothing to report.";
}

void summary_print(const ExecLog *log, bool has_failed) {
    bool is_empty = true;
    EACH (const LoggedMessage, logged, log->messages)
        is_empty &= section_of(logged, has_failed) == SECTION_NONE;
    os_write_errors(text_format("nvcc-safe: %s.%s\n", calls_sentence(log, has_failed),
                                is_empty ? no_messages_sentence(log, has_failed) : ""));
    for (Section section = SECTION_WARNINGS; section < SECTION_NONE; section++)
        print_section(log, section, has_failed);
}

void summary_add_json(json_t *document, const ExecLog *log, bool has_failed) {
    json_object_set_new(document, "nvcc_calls", json_integer((json_int_t)log->calls));
    json_object_set_new(document, "failed_calls", json_integer((json_int_t)log->failed_calls));
    for (Section section = SECTION_WARNINGS; section < SECTION_NONE; section++) {
        json_t *entries = json_array();
        EACH (const LoggedMessage, logged, log->messages) {
            if (section_of(logged, has_failed) != section)
                continue;
            json_t *entry = json_of_message(logged->message);
            json_object_set_new(entry, "count", json_integer((json_int_t)logged->count));
            json_array_append_new(entries, entry);
        }
        json_object_set_new(document, sections[section].member, entries);
    }
}
