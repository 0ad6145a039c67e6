/* The product trusts its built-in table of failures, so every check of that table is here. */
#include "stanzas.h"

#include "../../src/diagnose/failure_facts.h"
#include "base/old_api.h"
#include "diagnose/retry_kinds.h"

#include <string.h>

enum {
    LINE_LIMIT = 100 /* inih has a limit too, of about twice this */
};

typedef struct {
    const char *stanza;
    Strings mistakes;
} Report;

static void report_unless(Report *report, bool is_sound, const char *mistake) {
    if (!is_sound)
        strings_add_new(&report->mistakes, text_format("[%s]: %s", report->stanza, mistake));
}

static bool is_number(const char *text) {
    int number;
    return text_read_number(&text, &number) && !*text;
}

/* Finds what inih would drop or merge without a word. */
static void check_lines(Report *report, const char *text, Table table) {
    Strings parsed = {0};
    EACH (const Stanza, stanza, table.stanzas)
        PUSH(parsed, text_format("[%s]", row_cell(&stanza->row, "name")));
    Strings headings = {0};
    Strings keys = {0};
    EACH_STRING (line, text_split(text, "\r\n")) {
        report_unless(report, strlen(line) <= LINE_LIMIT,
                      text_format("a line is longer than %d bytes: %s", LINE_LIMIT, line));
        if (*line == '#')
            continue;
        report_unless(report, strspn(text_trim(line), "#;") == 0 && !strstr(line, " ;"),
                      text_format("inih would take a part of it for a comment: %s", line));
        const char *key = text_until(line, " =");
        if (*line == '[') {
            report->stanza = text_until(line + 1, "]");
            report_unless(report, !strings_contain(headings, line) && strings_contain(parsed, line),
                          text_format("the heading %s is repeated, or has no stanza", line));
            PUSH(headings, line);
            keys = (Strings){0};
        } else if (*key && !text_ends_with(key, "example")) {
            report_unless(report, !strings_contain(keys, key),
                          text_format("%s is given twice", key));
            PUSH(keys, key);
        }
    }
}

/* Whether facts.tsv gives the fact one of these kinds, and it has a value just if it takes one. */
static bool is_fact(const char *fact, const char *kinds) {
    Row row;
    Row library;
    const char *value = text_after_first(fact, ":");
    if (!embedded_row("conf/failures/facts.tsv", text_until(fact, ":"), &row) ||
        !text_matches_any(row_cell(&row, "kind"), kinds))
        return false;
    const char *takes = row_cell(&row, "takes");
    if (!takes || !value)
        return !takes && !value;
    if (text_equal(takes, "library"))
        return embedded_row("conf/libraries.tsv", value, &library);
    return *value != 0;
}

static void check_condition(Report *report, const char *condition) {
    const char *fact = text_until(condition + (*condition == '!'), "<=>");
    const char *comparison = condition + strcspn(condition, "<=>");
    const char *bound = comparison + strspn(comparison, "<=>");
    report_unless(report, is_fact(fact, "flag number"),
                  text_format("it cannot test %s; see conf/failures/facts.tsv", condition));
    report_unless(
        report,
        !*comparison || (is_fact(fact, "number") && is_number(bound) &&
                         text_matches_any(text_until(comparison, "0123456789"), "< <= = >= >")),
        text_format("%s must compare a number with an integer, by <, <=, =, >= or >", condition));
}

static void check_placeholders(Report *report, const char *text) {
    for (const char *at = text ? strpbrk(text, "{}") : NULL; at; at = strpbrk(at + 1, "{}")) {
        const char *name = text_until(at + 1, "{}");
        bool is_closed = *at == '{' && at[1 + strlen(name)] == '}';
        report_unless(report, is_closed, "a brace has no partner");
        if (!is_closed)
            return;
        report_unless(report, is_fact(name, "number text"),
                      text_format("it cannot print {%s}; see conf/failures/facts.tsv", name));
        at += 1 + strlen(name);
    }
}

static void check_patterns(Report *report, const Row *row, const char *key) {
    const char *patterns = row_cell(row, key);
    if (!patterns)
        return;
    const char *fenced = text_format("|%s|", patterns);
    report_unless(report, !strstr(fenced, "||") && !strstr(fenced, "|!|"),
                  text_format("%s has an empty pattern, or a | at the end of a line", key));
    report_unless(report, !strstr(fenced, "| ") && !strstr(fenced, " |"),
                  "a pattern starts or ends with a space");
    report_unless(report, !text_starts_with(strrchr(text_format("|%s", patterns), '|'), "|!"),
                  "a pattern with ! excludes nothing, because none follows it");
    /* No name has these characters, so they are meant as a pattern of some other dialect. */
    report_unless(
        report, !text_equal(key, "missing") || !strpbrk(text_replace(patterns, "\\d", ""), "#?\\$"),
        "* stands for any text and \\d stands for a digit, and there are no others");
}

static bool offers_warning(const Stanza *stanza, RetryKind kind) {
    EACH (const Example, example, stanza->examples) {
        RetryOffers offers = example_attempt(example).call.retries;
        EACH (const RetryOffer, offer, offers)
            if (offer->kind == kind && offer->code)
                return true;
    }
    return false;
}

static bool knows_value(RetryKind kind, const char *value) {
    Row header;
    if (kind == RETRY_INCLUDE_HEADER)
        return embedded_row("conf/failures/standard_headers.tsv", value, &header);
    return kind != RETRY_OLD_API || strings_contain(old_api_groups(), value);
}

static void check_retry(Report *report, const Stanza *stanza, const char *retry) {
    const char *name = text_until(retry, ":");
    const char *value = text_after_first(retry, ":");
    RetryKind kind = 0;
    while (kind < RETRY_COUNT && !text_equal(name, retry_kinds[kind].name))
        kind++;
    report_unless(report, kind < RETRY_COUNT, text_format("there is no retry %s", name));
    if (kind == RETRY_COUNT)
        return;
    if (kind < RETRY_OTHER_COMPILER)
        report_unless(report, !value, text_format("%s takes no value", name));
    else if (!value || !*value)
        report_unless(report, false, text_format("%s needs a value", name));
    else
        report_unless(report, knows_value(kind, value),
                      text_format("%s does not know %s", name, value));
    /* A retry with no code is neither reported nor refused under build.repair = strict. That suits
     * only one that undoes our own choice, and an exact retry changes what the build asked for. */
    report_unless(report,
                  !retry_kinds[kind].is_exact || row_cell(&stanza->row, "code") ||
                      offers_warning(stanza, kind),
                  text_format("%s would repair in silence, so the stanza needs a code", name));
}

static bool is_remedy(Remedy remedy) {
    Row library;
    if (remedy.kind == REMEDY_LIBRARY)
        return remedy.value && embedded_row("conf/libraries.tsv",
                                            text_replace(remedy.value, "static ", ""), &library);
    if (remedy.kind == REMEDY_TOOLKIT_UP_TO || remedy.kind == REMEDY_TOOLKIT_FROM)
        return version_known(version_read(remedy.value));
    return remedy.kind != REMEDY_NONE;
}

/* `row` is the stanza as the product sees it, once for each entry of its table. */
static void check_row(Report *report, const Stanza *stanza, const Row *row) {
    EACH_STRING (cell, row->cells)
        for (const char *at = strchr(cell, '['); at; at = strchr(at + 1, '['))
            report_unless(report, at[1 + strspn(at + 1, "abcdefghijklmnopqrstuvwxyz_")] != ']',
                          text_format("there is no column %s]", text_until(at, "]")));
    EACH_STRING (key, STRINGS("missing", "error", "source"))
        check_patterns(report, row, key);
    EACH_STRING (condition, text_split(row_cell(row, "when"), " "))
        check_condition(report, condition);
    EACH_STRING (retry, text_split(row_cell(row, "retry"), " "))
        check_retry(report, stanza, retry);
    EACH_STRING (key, STRINGS("retry", "message", "fix", "remedy"))
        check_placeholders(report, row_cell(row, key));
    const char *remedy = row_cell(row, "remedy");
    report_unless(
        report, !remedy || is_remedy(remedy_read(remedy)),
        text_format("there is no remedy %s; see include/base/remedy.h", remedy ? remedy : ""));
}

static void check_defect(Report *report, const char *defect) {
    const char *rest =
        text_replace(text_replace(defect ? defect : "", "{written}", ""), "{read}", "");
    report_unless(report, !strpbrk(rest, "{}"), "a defect can print only {written} and {read}");
}

static void check_keys(Report *report, const Row *row) {
    EACH_STRING (key, strings_after(row->columns, 1)) {
        report_unless(
            report,
            text_matches_any(
                key, "each missing error source when retry code message fix remedy trial defect"),
            text_format("there is no key %s", key));
        report_unless(report, row_cell(row, key) && *row_cell(row, key),
                      text_format("%s is empty", key));
    }
    const char *code = row_cell(row, "code");
    report_unless(report, !code || (is_number(code) && text_number(code) > 0),
                  "the code must be a number");
    bool is_for_steps = !stanza_test_key(row) || row_cell(row, "message");
    report_unless(report, !is_for_steps || code || row_cell(row, "retry"),
                  "it has neither a code nor a retry");
    report_unless(report,
                  !(is_for_steps || code || row_cell(row, "retry")) ||
                      (row_cell(row, "message") && (!code || row_cell(row, "fix"))),
                  "it lacks its message or its fix");
    report_unless(report, !stanza_test_key(row) || row_cell(row, "error"),
                  "trial and defect need an error");
    report_unless(report,
                  !row_cell(row, "trial") || text_equal(row_cell(row, "trial"), "inconclusive"),
                  "trial can only be inconclusive");
    check_defect(report, row_cell(row, "defect"));
    report_unless(report,
                  row_cell(row, "missing") || row_cell(row, "error") || row_cell(row, "source") ||
                      row_cell(row, "when"),
                  "it matches every failure");
}

static void check_each(Report *report, const char *path) {
    report_unless(
        report, text_ends_with(path, ".tsv") && embedded_file(path),
        text_format("there is no table %s among the files that meson.build embeds", path));
    Rows entries = embedded_table(path);
    EACH (const Row, entry, entries)
        report_unless(report, entry->cells.count == entry->columns.count,
                      text_format("%s does not have one cell for each column in the row %s", path,
                                  entry->cells.items[0]));
}

static void check_examples(Report *report, const Stanza *stanza) {
    size_t matches = 0;
    EACH (const Example, example, stanza->examples) {
        matches += example->is_match;
        report_unless(report, example->status && is_number(example->status),
                      "an example has no exit line with a number");
        report_unless(report,
                      !example->gives ||
                          (!example->is_match && !text_equal(example->gives, report->stanza)),
                      "only a counterexample has a gives line, and it must give another stanza");
    }
    report_unless(report, matches > 0 && matches < stanza->examples.count,
                  "it needs an example and a counterexample");
}

static void check_facts_exist(Report *report) {
    Attempt attempt = example_attempt(&(Example){.command_line = "-c k.cu"});
    Evidence evidence = {.attempt = &attempt};
    Cause cause = {.error = {"", .echo = "", .missing = ""}};
    Rows facts = embedded_table("conf/failures/facts.tsv");
    EACH (const Row, fact, facts) {
        report->stanza = row_cell(fact, "name");
        const char *name = text_format("%s%s", report->stanza, row_cell(fact, "takes") ? ":1" : "");
        const char *placeholder = text_format("{%s}", name);
        report_unless(report,
                      text_equal(row_cell(fact, "kind"), "text")
                          ? !text_equal(fill_in(&evidence, &cause, placeholder), placeholder)
                          : fact_value(&evidence, &cause.error, name) != NO_SUCH_FACT,
                      "facts.tsv lists it, but failure_facts.c does not have it");
    }
}

const char *table_mistakes(const char *text) {
    Table table = failure_table_read(text);
    Rows rows = known_failures(text, false);
    Report report = {"", table.mistakes};
    check_lines(&report, text, table);
    bool follows_general = false;
    EACH (const Stanza, stanza, table.stanzas) {
        report.stanza = row_cell(&stanza->row, "name");
        check_keys(&report, &stanza->row);
        check_examples(&report, stanza);
        if (row_cell(&stanza->row, "each"))
            check_each(&report, row_cell(&stanza->row, "each"));
        bool has_row = false;
        EACH (const Row, row, rows)
            if (text_equal(row_cell(row, "name"), report.stanza)) {
                check_row(&report, stanza, row);
                has_row = true;
            }
        report_unless(&report, has_row, "no entry of its table has every column that it uses");
        bool is_general = text_number(row_cell(&stanza->row, "code")) == NVS_TARGET_WAS_CHOSEN;
        report_unless(&report, is_general || !follows_general,
                      "it must come before the stanzas that match almost any error");
        follows_general |= is_general;
    }
    check_facts_exist(&report);
    return strings_join(report.mistakes, "\n");
}
