/* An event is one line: its time in milliseconds, its process, its kind, and that kind's fields,
 * with tabs between them. It is added by one write, so the steps of a parallel build need no lock.
 */
#include "build/events.h"

#include "base/secrets.h"
#include "build/cure.h"
#include "os/console.h"
#include "os/files.h"
#include "os/preload.h"
#include "os/resources.h"
#include "os/search.h"
#include "os/system.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_NVCC_FILE "first-nvcc"
#define FAILED "failed"

enum {
    LOG_BYTE_LIMIT = 1 << 30,
    PATH_BYTE_LIMIT = 1 << 16,
    FIELD_KIND = 2,
};

static const struct {
    const char *name;
    size_t least_fields;
} event_kinds[EVENT_COUNT] = {
    [EVENT_START] = {"start", 3},     [EVENT_WAIT] = {"wait", 1},
    [EVENT_RUN] = {"run", 5},         [EVENT_RETRY] = {"retry", 1},
    [EVENT_MESSAGE] = {"message", 6}, [EVENT_ERROR] = {"error", 2},
    [EVENT_LINKED] = {"linked", 1},   [EVENT_LIBRARY] = {"library", 2},
    [EVENT_END] = {"end", 3},         [EVENT_SUBCOMMAND] = {"subcommand", 3},
};

static const char *users_log(const Settings *settings) {
    const char *path = settings->values[SETTING_BUILD_LOG].text;
    return path && *path ? path : NULL;
}

static bool append(Build build, const char *lines) {
    return build.directory && os_append_file(os_path_join(build.directory, EXEC_LOG), lines);
}

/* Returns true if exec has the event. */
static bool log_event(const Settings *settings, EventKind kind, Strings fields, Strings details) {
    const char *path = users_log(settings);
    if (!path && !settings->build.directory)
        return false;
    const char *line = text_format("%" PRId64 "\t%d\t%s\t%s", os_clock_ms(), os_process_id(),
                                   event_kinds[kind].name, strings_join(fields, "\t"));
    if (path) {
        Strings words = STRINGS(line);
        EACH_STRING (word, without_secrets(details))
            PUSH(words, text_printable(word));
        /* No rule finds every secret in a command, so a new log is private. */
        (void)os_create_file(path, "", 0);
        if (!os_append_file(path, text_format("%s\n", strings_join(words, "\t"))) &&
            kind == EVENT_START)
            message_print(message_warning(NVS_CANNOT_WRITE,
                                          text_format("cannot write %s: %s", path, os_error()),
                                          "give build.log a file in a writable directory"));
    }
    return append(settings->build, text_format("%s\n", line));
}

static const char *number(int64_t value) {
    return text_format("%" PRId64, value);
}

static const char *directory_field(void) {
    const char *directory = os_working_directory();
    return directory && text_is_printable(directory) ? directory : "-";
}

/* What a person would call the step: its first source, or else its output. */
static const char *file_field(Strings arguments) {
    const char *file = "-";
    for (size_t i = 0; i < arguments.count; i++) {
        const char *word = arguments.items[i];
        if (*word != '-' && text_matches_any(word, "*.cu *.c *.cc *.cpp *.cxx"))
            return text_printable(word);
        file = i > 0 && *word && text_equal(arguments.items[i - 1], "-o") ? word : file;
    }
    return text_printable(file);
}

void event_start(const Settings *settings, const char *tool, Strings arguments) {
    if (users_log(settings) || settings->build.directory)
        (void)log_event(settings, EVENT_START,
                        STRINGS(tool, directory_field(), file_field(arguments)), arguments);
}

void event_wait(const Settings *settings, int64_t milliseconds) {
    if (milliseconds > 0)
        (void)log_event(settings, EVENT_WAIT, STRINGS(number(milliseconds)), (Strings){0});
}

void event_run(const Settings *settings, Outcome outcome, int64_t ms_for_other_gpus,
               bool is_rerun) {
    Strings fields =
        STRINGS(number(outcome.code), number(outcome.cpu_ms), number(ms_for_other_gpus),
                number(is_rerun), number(outcome.peak_megabytes));
    (void)log_event(settings, EVENT_RUN, fields, (Strings){0});
}

void event_subcommand(const Settings *settings, const char *name, int64_t ms, int peak_megabytes) {
    (void)log_event(settings, EVENT_SUBCOMMAND,
                    STRINGS(text_printable(name), number(ms), number(peak_megabytes)),
                    (Strings){0});
}

void event_retry(const Settings *settings, const char *name, Strings values) {
    (void)log_event(settings, EVENT_RETRY, STRINGS(name), values);
}

void event_error(const Settings *settings, const char *line) {
    if (line && settings->build.directory)
        (void)log_event(settings, EVENT_ERROR, STRINGS(directory_field(), text_printable(line)),
                        (Strings){0});
}

void event_linked(const Settings *settings, Strings paths) {
    if (paths.count > 0)
        (void)log_event(settings, EVENT_LINKED, paths, (Strings){0});
}

void event_library(const Settings *settings, const char *path, bool has_device_code) {
    (void)log_event(settings, EVENT_LIBRARY,
                    STRINGS(text_printable(os_path_name(path)), number(has_device_code)),
                    (Strings){0});
}

void event_end(const Settings *settings, const char *tool, int status, bool has_failed) {
    (void)log_event(settings, EVENT_END, STRINGS(tool, number(status), has_failed ? FAILED : "-"),
                    (Strings){0});
}

void emit(const Settings *settings, Messages messages, bool explain_failure) {
    Messages wanted = messages_not_silenced(settings, messages);
    EACH (const Message, given, wanted) {
        bool is_cause = explain_failure || given->severity == SEVERITY_ERROR;
        Message message = message_printable(*given);
        Strings fields =
            STRINGS(number(message.code), number(message.severity),
                    number(is_cause + (is_cause && given->is_about_test)), message.text,
                    message.fix, text_printable(remedy_text(message.remedy)));
        strings_extend(&fields, message.commands);
        if (!log_event(settings, EVENT_MESSAGE, fields, (Strings){0}) || is_cause ||
            !build_has_summary(settings->build))
            message_print(build_has_summary(settings->build) ? *given
                                                             : with_cure(settings, *given));
    }
}

bool emit_error(const Settings *settings, MessageCode code, const char *text, const char *fix) {
    Message error = message_error(code, text, fix);
    emit(settings, (Messages){&error, 1, 1}, true);
    return false;
}

void remember_first_nvcc(Build build, const char *nvcc) {
    if (build.directory && os_path_is_absolute(nvcc))
        (void)os_create_file(os_path_join(build.directory, FIRST_NVCC_FILE), nvcc, strlen(nvcc));
}

const char *first_nvcc(Build build) {
    const char *nvcc =
        build.directory ? file_head(os_path_join(build.directory, FIRST_NVCC_FILE), PATH_BYTE_LIMIT)
                        : "";
    return *nvcc ? nvcc : NULL;
}

static const char *log_text(const char *directory) {
    Buffer bytes = {0};
    (void)os_read_file(os_path_join(directory, EXEC_LOG), LOG_BYTE_LIMIT, &bytes);
    return buffer_text(bytes);
}

void exec_log_add(ExecLog *log, Message message, bool explains_failure) {
    EACH (LoggedMessage, known, log->messages) {
        if (known->message.code == message.code && known->message.severity == message.severity &&
            text_equal(known->message.text, message.text)) {
            known->count++;
            known->message.is_about_test &= message.is_about_test;
            return;
        }
    }
    PUSH(log->messages, (LoggedMessage){message, explains_failure, 1, false});
}

static void add_message(ExecLog *log, Strings fields) {
    int cause = text_number(fields.items[2]);
    Message message = {(MessageCode)text_number(fields.items[0]),
                       (Severity)(text_number(fields.items[1]) % (SEVERITY_ERROR + 1)),
                       fields.items[3],
                       fields.items[4],
                       .commands = strings_after(fields, 6),
                       .remedy = remedy_read(fields.items[5]),
                       .is_about_test = cause == 2};
    exec_log_add(log, message, cause != 0);
}

static void add_event(ExecLog *log, EventKind kind, Strings fields) {
    bool is_nvcc = text_equal(fields.items[0], TOOL_NVCC);
    log->calls += kind == EVENT_START && is_nvcc;
    log->failed_calls += kind == EVENT_END && is_nvcc && text_equal(fields.items[2], FAILED);
    log->failed_steps += kind == EVENT_END &&
                         !text_matches_any(fields.items[0], TOOL_CMAKE " " TOOL_EXEC) &&
                         text_equal(fields.items[2], FAILED);
    if (kind == EVENT_START && os_path_is_absolute(fields.items[1]))
        strings_add_new(&log->directories, fields.items[1]);
    if (kind == EVENT_ERROR && !log->first_error) {
        log->first_error_directory = fields.items[0];
        log->first_error = fields.items[1];
    }
    if (kind == EVENT_LINKED)
        strings_extend(&log->linked_files, fields);
    if (kind == EVENT_LIBRARY) {
        strings_add_new(&log->shared_libraries, fields.items[0]);
        log->has_linked_kernels |= text_number(fields.items[1]) != 0;
    }
    if (kind == EVENT_MESSAGE)
        add_message(log, fields);
}

ExecLog exec_log_read(const char *directory) {
    ExecLog log = {.first_nvcc = first_nvcc((Build){.directory = directory})};
    EACH_STRING (line, text_split(log_text(directory), "\r\n")) {
        Strings words = text_split(line, "\t");
        for (EventKind kind = 0; kind < EVENT_COUNT; kind++)
            if (words.count > FIELD_KIND + event_kinds[kind].least_fields &&
                text_equal(words.items[FIELD_KIND], event_kinds[kind].name))
                PUSH(log.events,
                     (Event){strtoll(words.items[0], NULL, 10), text_number(words.items[1]), kind,
                             strings_after(words, FIELD_KIND + 1)});
    }
    EACH (const Event, event, log.events)
        add_event(&log, event->kind, event->fields);
    return log;
}

void count_new_steps(const char *directory, StepCounts *counts) {
    OsFile *file = os_open(os_path_join(directory, EXEC_LOG));
    if (!file)
        return;
    size_t size = (size_t)(os_size(file) - counts->offset);
    char *text = memory_allocate(size + 1, 1);
    const char *end = os_read_at(file, counts->offset, text, size) ? strrchr(text, '\n') : NULL;
    os_close(file);
    EACH_STRING (line, text_split(end ? text_slice(text, (size_t)(end - text)) : NULL, "\n")) {
        Strings words = text_split(line, "\t");
        if (words.count <= FIELD_KIND + 1 ||
            !text_matches_any(words.items[FIELD_KIND + 1], TOOL_NVCC " " TOOL_HOST_COMPILER))
            continue;
        counts->started += text_equal(words.items[FIELD_KIND], event_kinds[EVENT_START].name);
        counts->ended += text_equal(words.items[FIELD_KIND], event_kinds[EVENT_END].name);
    }
    counts->offset += end ? (uint64_t)(end - text) + 1 : 0;
}

void events_pass_on(Build outer, const char *directory) {
    const char *lines = log_text(directory);
    if (*lines)
        (void)append(outer, lines);
}
