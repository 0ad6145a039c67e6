#include "dry_run.h"

#include <string.h>

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789"
/* Outside quotes, only these and the bytes beyond ASCII mean nothing to a shell. */
#define PLAIN_CHARACTERS NAME_CHARACTERS "-+=/.,:@%"

const char *dry_run_variable(const DryRun *run, const char *name) {
    const char *value = NULL;
    EACH (const Variable, variable, run->environment)
        value = text_equal(variable->name, name) ? variable->value : value;
    return value;
}

/* These readers start after the opening character. They return where they end, or NULL. */
static const char *read_variable(const DryRun *run, const char *at, Buffer *word) {
    size_t length = strspn(at, NAME_CHARACTERS);
    const char *value = dry_run_variable(run, text_slice(at, length));
    if (value)
        buffer_add_text(word, value);
    return value ? at + length : NULL;
}

static const char *read_double_quoted(const DryRun *run, const char *at, Buffer *word) {
    while (at && *at != '"') {
        if (!*at || *at == '`')
            return NULL;
        if (*at == '$') {
            at = read_variable(run, at + 1, word);
            continue;
        }
        at += *at == '\\' && at[1] && strchr("$`\"\\", at[1]);
        buffer_add(word, at++, 1);
    }
    return at ? at + 1 : NULL;
}

static const char *read_single_quoted(const char *at, Buffer *word) {
    const char *end = strchr(at, '\'');
    if (end)
        buffer_add(word, at, (size_t)(end - at));
    return end ? end + 1 : NULL;
}

static const char *read_word(const DryRun *run, const char *at, Buffer *word) {
    while (at && *at && *at != ' ') {
        bool is_escaped = *at == '\\' && at[1];
        if (*at == '"') {
            at = read_double_quoted(run, at + 1, word);
        } else if (*at == '\'') {
            at = read_single_quoted(at + 1, word);
        } else if (is_escaped || strchr(PLAIN_CHARACTERS, *at) || (unsigned char)*at > 127) {
            at += is_escaped;
            buffer_add(word, at++, 1);
        } else {
            return NULL;
        }
    }
    return at;
}

/* The list is empty if the line is not a simple command. */
static Strings words_of(const DryRun *run, const char *line) {
    if (text_starts_with(line, FILTER_DEPENDENCIES))
        return STRINGS(FILTER_DEPENDENCIES, text_after(line, FILTER_DEPENDENCIES));
    Strings words = {0};
    for (line += strspn(line, " "); *line; line += strspn(line, " ")) {
        Buffer word = {0};
        line = read_word(run, line, &word);
        if (!line)
            return (Strings){0};
        PUSH(words, buffer_text(word));
    }
    return words;
}

static bool add_line(DryRun *run, const char *line) {
    const char *rest = text_after(line, "#$ ");
    if (!rest) {
        run->warnings = text_format("%s%s\n", run->warnings, line);
        return run->commands.count == 0 && text_starts_with(line, "nvcc warning ");
    }
    size_t length = strspn(rest, NAME_CHARACTERS);
    if (rest[length] == '=') {
        PUSH(run->environment, (Variable){text_slice(rest, length), rest + length + 1});
        return run->commands.count == 0;
    }
    PUSH(run->commands, words_of(run, rest));
    return LAST(run->commands).count > 0;
}

DryRun dry_run_parse(const char *text) {
    DryRun run = {.warnings = ""};
    EACH_STRING (line, text_split(text, "\n"))
        if (!run.why_not && !add_line(&run, line))
            run.why_not = "a line of nvcc's dry run is not a simple command";
    return run;
}
