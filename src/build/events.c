/* An entry is one line, added by one write, so the calls of a parallel build need no lock. */
#include "build/events.h"

#include "os/console.h"
#include "os/files.h"
#include "os/preload.h"
#include "os/search.h"
#include "os/system.h"
#include "settings/under_exec.h"

#include <inttypes.h>
#include <string.h>

#define FIRST_NVCC_FILE "first-nvcc"
#define CALL_ENTRY "call"
#define FAILURE_ENTRY "failure"
#define USAGE_ENTRY "usage "

enum {
    LOG_BYTE_LIMIT = 1 << 30,
    PATH_BYTE_LIMIT = 1 << 16,
};

/* A message's entry has these, with tabs between them. */
enum {
    FIELD_CODE,
    FIELD_SEVERITY,
    FIELD_EXPLAINS_FAILURE,
    FIELD_TEXT,
    FIELD_FIX,
    FIELD_COMMANDS, /* any number of them */
};

static bool has_failed;

static bool append(const char *lines) {
    const char *directory = under_exec()->directory;
    return directory && os_append_file(os_path_join(directory, EXEC_LOG), lines);
}

static bool log_message(Message message) {
    bool is_cause = has_failed || message.severity == SEVERITY_ERROR;
    message = message_printable(message);
    Strings fields = STRINGS(message.text, message.fix);
    strings_extend(&fields, message.commands);
    return append(text_format("%d\t%d\t%d\t%s\n", (int)message.code, (int)message.severity,
                              is_cause, strings_join(fields, "\t"))) &&
           !is_cause && !under_exec()->is_interactive;
}

void exec_log_start(void) {
    if (under_exec()->directory)
        messages_divert(log_message);
}

void exec_log_call(const char *nvcc) {
    if (!under_exec()->directory)
        return;
    exec_log_start();
    (void)append(CALL_ENTRY "\n");
    if (nvcc && os_path_is_absolute(nvcc))
        (void)os_create_file(os_path_join(under_exec()->directory, FIRST_NVCC_FILE), nvcc,
                             strlen(nvcc));
}

void exec_log_host_compile(void) {
    (void)append("");
}

void exec_log_failure(bool counts) {
    has_failed = true;
    if (counts)
        (void)append(FAILURE_ENTRY "\n");
}

void exec_log_usage(Usage usage) {
    if (usage.ms_for_other_gpus || usage.waited_ms || usage.reruns)
        (void)append(text_format(USAGE_ENTRY "%" PRId64 " %" PRId64 " %d\n",
                                 usage.ms_for_other_gpus, usage.waited_ms, usage.reruns));
}

const char *exec_log_first_nvcc(void) {
    const char *directory = under_exec()->directory;
    const char *nvcc =
        directory ? file_head(os_path_join(directory, FIRST_NVCC_FILE), PATH_BYTE_LIMIT) : "";
    return *nvcc ? nvcc : NULL;
}

static const char *log_text(const char *directory) {
    Buffer bytes = {0};
    (void)os_read_file(os_path_join(directory, EXEC_LOG), LOG_BYTE_LIMIT, &bytes);
    return buffer_text(bytes);
}

static void add_message(ExecLog *log, Strings fields) {
    Message message = {(MessageCode)text_number(fields.items[FIELD_CODE]),
                       (Severity)(text_number(fields.items[FIELD_SEVERITY]) % (SEVERITY_ERROR + 1)),
                       fields.items[FIELD_TEXT],
                       fields.items[FIELD_FIX],
                       false,
                       strings_after(fields, FIELD_COMMANDS)};
    EACH (LoggedMessage, known, log->messages) {
        if (known->message.code == message.code && known->message.severity == message.severity &&
            text_equal(known->message.text, message.text)) {
            known->count++;
            return;
        }
    }
    PUSH(log->messages,
         (LoggedMessage){message, text_number(fields.items[FIELD_EXPLAINS_FAILURE]) != 0, 1});
}

static void add_usage(Usage *usage, Strings numbers) {
    if (numbers.count != 3)
        return;
    usage->ms_for_other_gpus += text_number(numbers.items[0]);
    usage->waited_ms += text_number(numbers.items[1]);
    usage->reruns += text_number(numbers.items[2]);
}

ExecLog exec_log_read(const char *directory) {
    ExecLog log = {.has_compiled =
                       os_file_kind(os_path_join(directory, FIRST_NVCC_FILE)) != FILE_MISSING};
    EACH_STRING (line, text_split(log_text(directory), "\r\n")) {
        log.calls += text_equal(line, CALL_ENTRY);
        log.failed_calls += text_equal(line, FAILURE_ENTRY);
        add_usage(&log.usage, text_split(text_after(line, USAGE_ENTRY), " "));
        Strings fields = text_split(strchr(line, '\t') ? line : NULL, "\t");
        if (fields.count >= FIELD_COMMANDS)
            add_message(&log, fields);
    }
    return log;
}

void exec_log_pass_on(const char *directory) {
    const char *lines = log_text(directory);
    if (*lines)
        (void)append(lines);
}
