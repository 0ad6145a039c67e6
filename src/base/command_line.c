#include "base/command_line.h"

#include <string.h>

#define SEPARATORS " \t"

static void add_backslashes(Buffer *buffer, size_t count) {
    for (size_t i = 0; i < count; i++)
        buffer_add_text(buffer, "\\");
}

/* Backslashes are literal, except in a run that ends at a double quote. */
const char *command_line_quote(const char *word) {
    /* The cmd.exe operators are quoted too, in case the user pastes the line. */
    bool needs_quotes = !*word || strpbrk(word, WHITE_SPACE "&|<>^");
    if (!needs_quotes && !strchr(word, '"'))
        return word;
    Buffer quoted = {0};
    while (*word) {
        size_t run = strspn(word, "\\");
        word += run;
        if (*word == '"')
            add_backslashes(&quoted, 2 * run + 1);
        else
            add_backslashes(&quoted, !*word && needs_quotes ? 2 * run : run);
        if (*word)
            buffer_add(&quoted, word++, 1);
    }
    return needs_quotes ? text_format("\"%s\"", buffer_text(quoted)) : buffer_text(quoted);
}

const char *command_line_join(Strings words) {
    return strings_quoted(words, command_line_quote);
}

const char *command_line_next(const char **cursor, const char *separators) {
    Buffer word = {0};
    const char *at = *cursor;
    for (bool quoted = false; *at && (quoted || !strchr(separators, *at));) {
        size_t run = strspn(at, "\\");
        if (at[run] != '"') {
            buffer_add(&word, at, run > 0 ? run : 1);
            at += run > 0 ? run : 1;
            continue;
        }
        add_backslashes(&word, run / 2);
        at += run + 1;
        bool is_doubled = run % 2 == 0 && quoted && *at == '"';
        if (run % 2 == 1 || is_doubled)
            buffer_add_text(&word, "\"");
        else
            quoted = !quoted;
        at += is_doubled ? 1 : 0;
    }
    *cursor = at;
    return buffer_text(word);
}

Strings command_line_split(const char *line) {
    Strings words = {0};
    for (line += strspn(line, SEPARATORS); *line; line += strspn(line, SEPARATORS))
        PUSH(words, command_line_next(&line, SEPARATORS));
    return words;
}
