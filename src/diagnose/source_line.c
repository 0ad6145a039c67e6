#include "diagnose/source_line.h"

#include "base/text.h"

#include <string.h>

enum {
    STATEMENT_LINE_LIMIT = 10,
    CONDITION_BYTE_LIMIT = 1000,
    UNKNOWN = -1,
};

static const char *end_of_literal(const char *start) {
    const char *at = start + 1;
    while (*at && *at != *start && *at != '\n')
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == *start);
}

/* `start` is at the R of R"delimiter( ... )delimiter". */
static const char *end_of_raw_string(const char *start) {
    const char *end = text_after_first(start, text_format(")%s\"", text_until(start + 2, "(\n")));
    return end ? end : start;
}

/* Comments and literals become spaces. Line breaks stay, so the lines keep their numbers. */
static Strings lines_of_code(const char *text) {
    char *code = memory_allocate(strlen(text) + 1, 1);
    Strings lines = STRINGS(code);
    for (const char *at = text; *at;) {
        const char *end = at;
        if (text_starts_with(at, "//"))
            end = at + strcspn(at, "\n");
        else if (text_starts_with(at, "/*"))
            end = text_after_first(at + 2, "*/") ? text_after_first(at + 2, "*/") : at + strlen(at);
        else if (text_starts_with(at, "R\""))
            end = end_of_raw_string(at);
        else if (*at == '"' || *at == '\'')
            end = end_of_literal(at);
        bool is_code = end == at;
        for (end += is_code; at < end; at++, code++) {
            if (*at == '\n')
                PUSH(lines, code + 1);
            else
                *code = (char)(is_code ? *at : ' ');
        }
    }
    return lines;
}

/* Projects pass __CUDA_ARCH__ on under names of their own, such as CUB_PTX_ARCH. */
static bool is_arch_macro(const char *word) {
    return strstr(word, "CUDA_ARCH") || strstr(word, "PTX_ARCH") || strstr(word, "GPU_ARCH");
}

/* `defined(__CUDA_ARCH__)` does not count: it only tells device code from host code. */
static bool tests_arch(const char *code) {
    Strings words = text_split(code, " \t\r()<>=!&|+-*/%,?:#\\");
    EACH (const char *, word, words)
        if (is_arch_macro(*word) && (word == words.items || !text_equal(word[-1], "defined")))
            return true;
    return false;
}

static int evaluate(const char **at, int arch, size_t level);

static bool take(const char **at, const char *token) {
    *at += strspn(*at, " \t\r\\");
    bool is_there = text_starts_with(*at, token);
    *at += is_there ? strlen(token) : 0;
    return is_there;
}

static int evaluate_operand(const char **at, int arch) {
    bool is_negated = take(at, "!");
    if (is_negated || take(at, "defined")) {
        int value = evaluate_operand(at, arch);
        return value == UNKNOWN ? UNKNOWN : (value != 0) != is_negated;
    }
    if (take(at, "(")) {
        int value = evaluate(at, arch, 0);
        return take(at, ")") ? value : UNKNOWN;
    }
    const char *word = text_until(*at, " \t\r\\()<>=!&|,");
    *at += strlen(word);
    return is_arch_macro(word) && !strpbrk(word, "+-*/%") ? arch
           : *word && !word[strspn(word, "0123456789")]   ? text_number(word)
                                                          : UNKNOWN;
}

/* Evaluates the subset of C expressions that arch tests use. Any other macro is UNKNOWN. */
static int evaluate(const char **at, int arch, size_t level) {
    static const char *const operators[] = {"||", "&&", "== != <= >= < >"};
    if (level == COUNT_OF(operators))
        return evaluate_operand(at, arch);
    int left = evaluate(at, arch, level + 1);
    const char *start;
    do {
        start = *at;
        EACH_STRING (op, text_split(operators[level], " ")) {
            if (!take(at, op))
                continue;
            int right = evaluate(at, arch, level + 1);
            int decisive = level == 0;
            if (level < 2 && ((left != UNKNOWN && (left != 0) == decisive) ||
                              (right != UNKNOWN && (right != 0) == decisive)))
                left = decisive;
            else if (left == UNKNOWN || right == UNKNOWN)
                left = UNKNOWN;
            else if (level < 2 || *op == '!')
                left = level < 2 ? !decisive : left != right;
            else
                left = strchr(op, left < right ? '<' : left > right ? '>' : '=') != NULL;
        }
    } while (start != *at);
    return left;
}

static int value_of(const char *condition, int arch) {
    if (!condition || strlen(condition) >= CONDITION_BYTE_LIMIT)
        return UNKNOWN;
    int value = evaluate(&condition, arch, 0);
    return value != UNKNOWN && strchr(",)", *condition) ? value != 0 : UNKNOWN;
}

/* A directive goes on after a backslash, and a statement until its semicolon. */
static const char *with_continuation(Strings lines, size_t first, bool is_directive) {
    const char *whole = text_trim(lines.items[first]);
    for (size_t next = first + 1; next < lines.count && next < first + STATEMENT_LINE_LIMIT; next++)
        if (is_directive ? text_ends_with(whole, "\\") : !strchr(whole, ';'))
            whole = text_format("%s %s", whole, text_trim(lines.items[next]));
    return is_directive ? whole : text_until(whole, ";");
}

/* An #if that is still open, and its current branch. */
typedef struct {
    bool tests_arch;
    int is_active, was_active; /* for the default arch: this branch, and an earlier one */
} Conditional;

static void enter_branch(Conditional *conditional, const char *condition, int arch) {
    int value = value_of(condition, arch);
    conditional->tests_arch |= tests_arch(condition);
    conditional->is_active = conditional->was_active == 1 || value == 0 ? 0
                             : conditional->was_active == 0             ? value
                                                                        : UNKNOWN;
    if (conditional->was_active != 1 && value != 0)
        conditional->was_active = value;
}

/* Whether the default arch would pass a check that failed here. */
static bool is_arch_check(const char *statement, Conditional innermost, int arch) {
    const char *condition = text_after_first(statement, "static_assert");
    condition = condition ? text_after_first(condition, "(") : NULL;
    if (condition && tests_arch(condition))
        return value_of(condition, arch) != 0;
    bool always_fails = !condition || value_of(text_replace(condition, "false", "0"), arch) == 0;
    return always_fails && innermost.tests_arch && innermost.is_active != 1;
}

SourceLines source_lines(const char *text, int default_sm) {
    int arch = 10 * default_sm;
    Strings code = lines_of_code(text);
    SourceLines lines = {0};
    LIST_OF(Conditional) open = {0};
    PUSH(open, (Conditional){.is_active = 1});
    for (size_t i = 0; i < code.count; i++) {
        const char *start = code.items[i] + strspn(code.items[i], " \t");
        const char *directive = *start == '#' ? text_until(text_trim(start + 1), " \t(!") : "";
        if (text_starts_with(directive, "if"))
            PUSH(open, (Conditional){0});
        if (text_equal(directive, "if") || text_equal(directive, "elif"))
            enter_branch(&LAST(open), text_after_first(with_continuation(code, i, true), "if"),
                         arch);
        else if (text_starts_with(directive, "if") || text_equal(directive, "else"))
            enter_branch(&LAST(open), *directive == 'e' ? "1" : "unknown", arch);
        else if (text_equal(directive, "endif") && open.count > 1)
            open.count--;

        SourceLine line = {text + (start - code.items[0]), start, .is_in_default = true};
        line.uses_arch = !text_matches_any(directive, "if* elif error") &&
                         ((strstr(start, "_ARCH") && tests_arch(start)) ||
                          strstr(start, "NV_PROVIDES_SM_") || strstr(start, "NV_IS_EXACTLY_SM_"));
        if (text_equal(directive, "error") || strstr(start, "static_assert"))
            line.is_arch_check =
                is_arch_check(with_continuation(code, i, *directive), LAST(open), arch);
        EACH (const Conditional, conditional, open) {
            line.is_in_arch_block |= conditional->tests_arch;
            line.is_in_default &= conditional->is_active == 1;
            line.has_unknown_arch_test |=
                conditional->tests_arch && conditional->is_active == UNKNOWN;
            line.is_skipped_by_default |= conditional->tests_arch && conditional->is_active == 0;
        }
        PUSH(lines, line);
    }
    return lines;
}

const char *included_name(const SourceLine *line, const char *openers) {
    const char *rest = *line->code == '#' ? text_until(line->text + 1, "\r\n") : "";
    if (!text_starts_with(text_trim(rest), "include"))
        return NULL;
    rest = text_trim(text_after_first(rest, "include"));
    return *rest && strchr(openers, *rest) ? text_until(rest + 1, "\">") : NULL;
}
