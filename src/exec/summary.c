#include "exec/summary.h"

#include "base/message_table.h"
#include "os/console.h"
#include "report/output.h"

enum {
    /* A message that names a file differs for each file. The report has them all. */
    SHOWN_PER_CODE = 10,
};

typedef enum {
    SECTION_CAUSES,
    SECTION_WARNINGS,
    SECTION_OUTPUTS,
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
 * still matters, since the build may have gone on without CUDA. A failed test is
 * no cause if the build went on to fail in a real step. */
static Section section_of(const Summary *summary, const LoggedMessage *logged) {
    bool has_failed =
        summary->has_failed && !(logged->message.is_about_test && summary->log.failed_steps > 0);
    bool is_hint = logged->explains_failure && logged->message.severity != SEVERITY_ERROR;
    /* A set-up script may or may not go on without what this remedy would give it. */
    if (has_failed && logged->message.remedy.kind == REMEDY_PYTORCH)
        return SECTION_CAUSES;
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

static bool calls_for_remedy(const Summary *summary, const LoggedMessage *logged) {
    Section section = section_of(summary, logged);
    RemedyKind kind = logged->message.remedy.kind;
    return kind != REMEDY_NONE &&
           (section == SECTION_CAUSES ||
            (section == SECTION_OUTPUTS && logged->message.severity == SEVERITY_ERROR) ||
            (section != SECTION_NONE && (kind == REMEDY_CONFIGURE || kind == REMEDY_PYTORCH)));
}

Remedies summary_remedies(const Summary *summary) {
    Remedies remedies = {0};
    EACH (const LoggedMessage, logged, summary->log.messages)
        if (calls_for_remedy(summary, logged))
            remedies_add(&remedies, logged->message.remedy);
    return remedies;
}

void summary_print_causes(const Summary *summary) {
    Remedies shown = {0};
    EACH (const LoggedMessage, logged, summary->log.messages)
        if (calls_for_remedy(summary, logged) && !remedies_have(&shown, logged->message.remedy)) {
            os_write_errors(
                text_format("nvcc-safe: The build failed: %s.\n", logged->message.text));
            remedies_add(&shown, logged->message.remedy);
        }
}

static const char *calls_sentence(const Summary *summary) {
    const ExecLog *log = &summary->log;
    if (log->calls == 0)
        return "No nvcc call was seen";
    const char *calls = log->calls == 1 ? "1 nvcc call was seen"
                                        : text_format("%zu nvcc calls were seen", log->calls);
    return summary->has_failed && log->failed_calls > 0
               ? text_format("%s, and %zu failed", calls, log->failed_calls)
               : calls;
}

static void print_section(const Summary *summary, Section section) {
    Messages shown = {0};
    size_t left_out = 0;
    EACH (const LoggedMessage, logged, summary->log.messages) {
        if (section_of(summary, logged) != section || logged->is_printed)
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

static void print_unknown_cause(const Summary *summary) {
    const ExecLog *log = &summary->log;
    bool has_cause = false;
    EACH (const LoggedMessage, logged, log->messages)
        has_cause |= section_of(summary, logged) == SECTION_CAUSES ||
                     logged->message.severity == SEVERITY_ERROR;
    if (log->first_error)
        os_write_errors(text_format("nvcc-safe: %s, in %s, has no known cause:\n  %s\n",
                                    has_cause ? "Another error" : "The build's first error",
                                    log->first_error_directory, log->first_error));
    else if (!has_cause && log->failed_steps > 0)
        os_write_errors("nvcc-safe: A step failed without printing an error.\n");
    else if (!has_cause)
        os_write_errors("nvcc-safe: The command failed outside the steps that nvcc-safe saw, so "
                        "the cause is in its own output.\n");
}

void summary_print(const Summary *summary) {
    print_section(summary, SECTION_CAUSES);
    if (summary->has_failed)
        print_unknown_cause(summary);
    os_write_errors(text_format("nvcc-safe: %s.\n", calls_sentence(summary)));
    print_section(summary, SECTION_WARNINGS);
    print_section(summary, SECTION_OUTPUTS);
    /* This comes last, where a long list of warnings cannot push it off the screen. */
    if (summary->cure)
        os_write_errors(text_format(
            "nvcc-safe: %s\n",
            message_fix_lines((Message){.fix = fix_printable(text_format(
                                            "%s%s", text_upper(text_slice(summary->cure, 1)),
                                            summary->cure + 1))},
                              "    ")));
}

void summary_add_json(json_t *document, const Summary *summary) {
    const ExecLog *log = &summary->log;
    json_object_set_new(document, "nvcc_calls", json_integer((json_int_t)log->calls));
    json_object_set_new(document, "failed_calls", json_integer((json_int_t)log->failed_calls));
    json_object_set_new(document, "first_error",
                        json_of_text(summary->has_failed ? log->first_error : NULL));
    json_object_set_new(document, "cure", json_of_text(summary->cure));
    for (Section section = 0; section < SECTION_NONE; section++) {
        json_t *entries = json_array();
        EACH (const LoggedMessage, logged, log->messages) {
            if (section_of(summary, logged) != section)
                continue;
            json_t *entry = json_of_message(logged->message);
            json_object_set_new(entry, "count", json_integer((json_int_t)logged->count));
            json_array_append_new(entries, entry);
        }
        json_object_set_new(document, sections[section].member, entries);
    }
}
