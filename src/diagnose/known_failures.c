#include "diagnose/known_failures.h"

#include "base/embedded.h"
#include "diagnose/retry_kinds.h"
#include "failure_facts.h"

#include <string.h>

static bool is_about_warnings(const Row *row) {
    return strings_contain(text_split(row_cell(row, "when"), " "), "warning");
}

/* Fills the row in from one entry of its `each` table, unless it needs a cell that is empty. */
static void add_filled_row(Rows *rows, const Row *row, const Row *entry) {
    Renames values = {0};
    EACH_STRING (column, entry->columns) {
        const char *placeholder = text_format("[%s]", column);
        if (row_cell(entry, column))
            PUSH(values, (Rename){placeholder, row_cell(entry, column)});
        else if (strstr(strings_join(row->cells, "\t"), placeholder))
            return;
    }
    Row filled = {row->columns, {0}};
    EACH_STRING (cell, row->cells)
        PUSH(filled.cells, strchr(cell, '[') ? renames_apply(values, cell) : cell);
    PUSH(*rows, filled);
}

static Rows known_failures(bool only_warnings) {
    Rows rows = {0};
    Rows written = embedded_table("conf/failures.tsv");
    EACH (const Row, row, written) {
        if (only_warnings && !is_about_warnings(row))
            continue;
        if (!row_cell(row, "each")) {
            PUSH(rows, *row);
            continue;
        }
        Rows entries = embedded_table(text_format("conf/%s.tsv", row_cell(row, "each")));
        EACH (const Row, entry, entries)
            add_filled_row(&rows, row, entry);
    }
    return rows;
}

static const char *fact_name(const char *condition) {
    return text_until(condition + (*condition == '!'), "<=>");
}

static bool holds(Evidence *evidence, const Diagnostic *error, const char *condition) {
    int value = fact_value(evidence, error, fact_name(condition));
    const char *comparison = condition + strcspn(condition, "<=>");
    int bound = *comparison ? text_number(comparison + 1) : 0;
    bool is_true = *comparison == '<'   ? value < bound
                   : *comparison == '=' ? value == bound
                                        : value > bound;
    return is_true != (*condition == '!');
}

/* An empty cell matches anything. */
static bool cell_matches(const Row *row, const char *column, const char *text,
                         bool (*matches)(const char *text, const char *pattern)) {
    EACH_STRING (pattern, text_split(row_cell(row, column), "|"))
        if (matches(text, pattern + (*pattern == '!')))
            return *pattern != '!';
    return !row_cell(row, column);
}

static bool row_explains(Evidence *evidence, const Row *row, const Diagnostic *error) {
    MemoryMark mark = memory_mark();
    size_t sources_before = evidence->sources.count;
    /* The directory of a user's file must not decide whose name is missing. */
    const char *words =
        error->text + (row_cell(row, "missing") && error->file ? strlen(error->file) : 0);
    bool explains =
        cell_matches(row, "missing", error->missing, text_matches) &&
        cell_matches(row, "error", words, diagnostic_matches) &&
        (!error->is_warning || is_about_warnings(row)) &&
        (!row_cell(row, "source") || cell_matches(row, "source", error->echo, diagnostic_matches) ||
         cell_matches(row, "source", statement_of(evidence, error), diagnostic_matches));
    EACH_STRING (condition, text_split(explains ? row_cell(row, "when") : NULL, " "))
        explains = explains && holds(evidence, error, condition);
    /* There are hundreds of rows, and there may be thousands of errors. */
    if (evidence->sources.count == sources_before)
        memory_release(mark);
    return explains;
}

static bool row_names_retry(const Row *row, RetryKind kind) {
    EACH_STRING (retry, text_split(row_cell(row, "retry"), " "))
        if (text_equal(text_until(retry, ":"), retry_kinds[kind].name))
            return true;
    return false;
}

static bool removes_every_error(Evidence *evidence, Rows rows, RetryKind kind) {
    EACH (const Diagnostic, error, evidence->diagnostics) {
        bool is_removed = !error->is_marked_error;
        EACH (const Row, row, rows)
            is_removed =
                is_removed || (row_names_retry(row, kind) && row_explains(evidence, row, error));
        if (!is_removed)
            return false;
    }
    return true;
}

/* Only the file that failed is compiled as CUDA. Any other C file would change its meaning. */
static Strings sources_to_compile_as_cuda(const Attempt *attempt) {
    Strings inputs = {0};
    EACH (const Input, input, attempt->job->inputs)
        PUSH(inputs, input->arg->value);
    const char *failing = diagnostics_last_source(attempt->diagnostics, inputs);

    Strings sources = {0};
    EACH (const Input, input, attempt->job->inputs) {
        const char *path = input->arg->value;
        if (input->kind == INPUT_HOST_SOURCE && text_equal(path, failing))
            PUSH(sources, path);
    }
    return sources;
}

/* The offer with its texts filled in. An exact repair is reported under the row's code. */
static const RetryOffer *accepted(Evidence *evidence, const Row *row, const Cause *cause,
                                  RetryOffer offer) {
    if (cause->value)
        offer.action = fill_in(evidence, cause, offer.action);
    if (!offer.code && retry_kinds[offer.kind].is_exact)
        offer.code = (MessageCode)text_number(row_cell(row, "code"));
    RetryOffer *copy = NEW(RetryOffer);
    *copy = offer;
    return copy;
}

/* Takes the first of the row's retries that the plan offers. Returns false if that retry has
 * already been taken with the same value. */
static bool choose_retry(Evidence *evidence, Rows rows, const Row *row, Cause *cause) {
    const Attempt *attempt = evidence->attempt;
    EACH_STRING (retry, text_split(attempt->can_repeat ? row_cell(row, "retry") : NULL, " "))
        EACH (const RetryOffer, offer, attempt->plan->retries) {
            RetryKind kind = offer->kind;
            if (!text_equal(text_until(retry, ":"), retry_kinds[kind].name) ||
                (retry_kinds[kind].hides_errors && !removes_every_error(evidence, rows, kind)))
                continue;
            cause->value = fill_in(evidence, cause, text_after_first(retry, ":"));
            Strings values =
                kind == RETRY_AS_CUDA ? sources_to_compile_as_cuda(attempt) : STRINGS(cause->value);
            if (cause->value && strings_contain(evidence->taken.values[kind], cause->value))
                return false;
            if (kind == RETRY_AS_CUDA && values.count == 0)
                continue;
            cause->retries = retries_with(evidence->taken, kind, values);
            cause->retry = accepted(evidence, row, cause, *offer);
            return true;
        }
    return true;
}

static Cause described(Evidence *evidence, const Row *row, Cause cause) {
    cause.message = message_note((MessageCode)text_number(row_cell(row, "code")),
                                 fill_in(evidence, &cause, row_cell(row, "message")),
                                 fill_in(evidence, &cause, row_cell(row, "fix")));
    if (outcome_ok(evidence->attempt->outcome))
        cause.message.severity = SEVERITY_WARNING;
    return cause;
}

Cause find_cause(const Attempt *attempt, Retries taken) {
    Evidence evidence = {attempt, taken, diagnostics_parse(attempt->diagnostics), {0}};
    Rows rows = known_failures(outcome_ok(attempt->outcome));
    /* A row with no pattern must apply even if nvcc printed nothing. */
    PUSH(evidence.diagnostics, (Diagnostic){"", .echo = "", .missing = ""});
    /* A row whose retry was taken already is the diagnosis, unless a later row has a new retry. */
    const Row *repeated = NULL;
    Cause repeated_cause = {0};
    EACH (const Row, row, rows) {
        Cause cause = {.name = row_cell(row, "name"), .retries = taken};
        EACH (const Diagnostic, error, evidence.diagnostics)
            if (!cause.error.text && row_explains(&evidence, row, error))
                cause.error = *error;
        if (!cause.error.text || (repeated && !row_cell(row, "retry")))
            continue;
        bool is_new = choose_retry(&evidence, rows, row, &cause);
        if (cause.retry || (is_new && !repeated && row_cell(row, "code")))
            return described(&evidence, row, cause);
        if (!repeated && row_cell(row, "code")) {
            repeated = row;
            repeated_cause = cause;
        }
    }
    return repeated ? described(&evidence, repeated, repeated_cause) : (Cause){0};
}

static const char *mistake_in(Evidence *evidence, const Row *row) {
    Diagnostic nothing = {"", .echo = "", .missing = ""};
    if (row->cells.count != row->columns.count)
        return "it does not have one cell for each column";
    EACH_STRING (condition, text_split(row_cell(row, "when"), " "))
        if (fact_value(evidence, &nothing, fact_name(condition)) == NO_SUCH_FACT)
            return text_format("there is no condition %s", condition);
    size_t known_retries = 0;
    for (RetryKind kind = 0; kind < RETRY_COUNT; kind++)
        known_retries += row_names_retry(row, kind);
    if (known_retries != text_split(row_cell(row, "retry"), " ").count)
        return "it names a retry that does not exist";
    if (!row_cell(row, "code") && known_retries == 0)
        return "it has neither a code nor a retry";
    if (!row_cell(row, "message") || (row_cell(row, "code") && !row_cell(row, "fix")))
        return "it lacks its message or its fix";
    return NULL;
}

Strings known_failures_mistakes(void) {
    Attempt nothing = {.job = &(Job){0}, .plan = &(Plan){.toolkit = &(Toolkit){0}}};
    Evidence evidence = {.attempt = &nothing};
    Strings mistakes = {0};
    Rows rows = known_failures(false);
    EACH (const Row, row, rows)
        if (mistake_in(&evidence, row))
            PUSH(mistakes, text_format("%s: %s", row->cells.items[0], mistake_in(&evidence, row)));
    return mistakes;
}
