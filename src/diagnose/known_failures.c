#include "diagnose/known_failures.h"

#include "diagnose/retry_kinds.h"
#include "failure_facts.h"

#include <string.h>

/* A condition with no operator means FACT>0. */
static bool holds(Evidence *evidence, const Diagnostic *error, const char *condition) {
    int value = fact_value(evidence, error, text_until(condition + (*condition == '!'), "<=>"));
    const char *comparison = strpbrk(condition, "<=>") ? strpbrk(condition, "<=>") : ">0";
    int bound = text_number(comparison + strspn(comparison, "<=>"));
    bool is_true = strchr(comparison, value < bound ? '<' : value > bound ? '>' : '=') != NULL;
    return is_true != (*condition == '!');
}

static bool row_explains(Evidence *evidence, const Row *row, const Diagnostic *error) {
    MemoryMark mark = memory_mark();
    size_t sources_before = evidence->sources.count;
    /* The directory of a user's file must not decide whose name is missing. */
    const char *words =
        error->text + (row_cell(row, "missing") && error->file ? strlen(error->file) : 0);
    const char *source = row_cell(row, "source");
    bool explains = (!error->is_warning || is_about_warnings(row)) &&
                    patterns_match(error->missing, row_cell(row, "missing"), true) &&
                    patterns_match(words, row_cell(row, "error"), false) &&
                    (patterns_match(error->echo, source, false) ||
                     patterns_match(statement_of(evidence, error), source, false));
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
    EACH (const InputFile, input, attempt->call.inputs)
        PUSH(inputs, input->path);
    const char *failing = diagnostics_last_source(attempt->diagnostics, inputs);

    Strings sources = {0};
    EACH (const InputFile, input, attempt->call.inputs) {
        const char *path = input->path;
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
        EACH (const RetryOffer, offer, attempt->call.retries) {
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
    cause.message.remedy = remedy_read(fill_in(evidence, &cause, row_cell(row, "remedy")));
    if (outcome_ok(evidence->attempt->outcome))
        cause.message.severity = SEVERITY_WARNING;
    return cause;
}

static const Diagnostic *first_explained(Evidence *evidence, const Row *row) {
    EACH (const Diagnostic, error, evidence->diagnostics)
        if (row_explains(evidence, row, error))
            return error;
    return NULL;
}

/* A source may use several things that different releases removed. The earliest removal decides. */
static Cause with_oldest_toolkit(Evidence *evidence, Rows rows, Cause cause) {
    EACH (const Row, row, rows) {
        Remedy remedy = remedy_read(row_cell(row, "remedy"));
        bool is_older = cause.message.remedy.kind == REMEDY_TOOLKIT_UP_TO &&
                        remedy.kind == REMEDY_TOOLKIT_UP_TO &&
                        version_compare(version_read(remedy.value),
                                        version_read(cause.message.remedy.value)) < 0;
        const Diagnostic *error = is_older ? first_explained(evidence, row) : NULL;
        if (error)
            cause = described(evidence, row,
                              (Cause){row_cell(row, "name"), *error, .retries = cause.retries});
    }
    return cause;
}

Cause find_cause(const Attempt *attempt, Retries taken) {
    Evidence evidence = {attempt, taken, diagnostics_parse(attempt->diagnostics), {0}};
    Rows rows = known_failures(embedded_text("conf/failures.ini"), outcome_ok(attempt->outcome));
    /* A row with no pattern must apply even if nvcc printed nothing. */
    PUSH(evidence.diagnostics, (Diagnostic){"", .echo = "", .missing = ""});
    /* A row whose retry was taken already is the diagnosis, unless a later row has a new retry. */
    const Row *repeated = NULL;
    Cause repeated_cause = {0};
    EACH (const Row, row, rows) {
        const Diagnostic *error = first_explained(&evidence, row);
        if (!error || (repeated && !row_cell(row, "retry")))
            continue;
        Cause cause = {row_cell(row, "name"), *error, .retries = taken};
        bool is_new = choose_retry(&evidence, rows, row, &cause);
        if (cause.retry || (is_new && !repeated && row_cell(row, "code")))
            return with_oldest_toolkit(&evidence, rows, described(&evidence, row, cause));
        if (!repeated && row_cell(row, "code")) {
            repeated = row;
            repeated_cause = cause;
        }
    }
    return repeated ? described(&evidence, repeated, repeated_cause) : (Cause){0};
}
