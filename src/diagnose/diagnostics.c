#include "diagnose/diagnostics.h"

#include "os/system.h"

#include <string.h>

enum {
    DIAGNOSTIC_LIMIT = 2000
};

/* The offset of the earliest mark, or SIZE_MAX. */
static size_t first_mark(const char *line, Strings marks) {
    size_t first = SIZE_MAX;
    EACH_STRING (mark, marks) {
        const char *found = strstr(line, mark);
        if (found && (size_t)(found - line) < first)
            first = (size_t)(found - line);
    }
    return first;
}

/* GCC and clang write k.cpp:12:, and nvcc's own tools and MSVC write k.cu(12): or k.cu(12,5):. */
static int line_number_at(const char *at) {
    const char *rest = at + 1;
    int number = 0;
    if (!*at || !strchr(":(", *at) || !text_read_number(&rest, &number))
        return 0;
    if (*at == ':')
        return *rest == ':' || *rest == ',' ? number : 0;
    rest += strspn(rest, ",0123456789");
    return text_starts_with(rest, "):") || text_starts_with(rest, ") :") ? number : 0;
}

static Diagnostic locate(const char *text) {
    Diagnostic diagnostic = {text, .echo = "", .missing = ""};
    for (const char *at = strpbrk(text, ":("); at && !diagnostic.file; at = strpbrk(at + 1, ":(")) {
        diagnostic.line = line_number_at(at);
        if (diagnostic.line == 0)
            continue;
        diagnostic.file = text_slice(text, (size_t)(at - text));
        diagnostic.is_from_compiler = *at == '(' || line_number_at(at + 1 + strcspn(at + 1, ":,"));
        diagnostic.is_from_front_end = *at == '(' && !text_matches(at, "* C####*");
    }
    return diagnostic;
}

static const char *missing_for_front_end(const char *words) {
    if (text_matches(words, "*error: * is not a template"))
        return text_until(text_after_first(words, "error: "), " ");
    const char *name = strstr(words, "\" is undefined") ? text_after_first(words, "identifier \"")
                                                        : text_after_first(words, "no member \"");
    name = name ? name : text_after_first(words, "no member class \"");
    name = name ? name : text_after_first(words, "incomplete type \"std::");
    name = name ? name : text_after_first(words, "incomplete type \"thrust::");
    return name ? text_until(name, "\"<") : "";
}

static const char *leading_name(const char *text) {
    size_t length = 0;
    while (is_in_identifier(text[length]) || (text[length] && strchr("./+-", text[length])))
        length++;
    return text_slice(text, length);
}

/* The texts between quotes. Translations quote with characters such as « and „, and may pad them
 * with spaces. An apostrophe between two letters is no quote. */
static Strings quoted_texts(const char *words) {
    static Rename quotes[] = {{"\xe2\x80\x98", "'"},
                              {"\xe2\x80\x99", "'"},
                              {"\xe2\x80\x9c", "'"},
                              {"\xe2\x80\x9d", "'"},
                              {"\xe2\x80\x9e", "'"},
                              {"\xc2\xab", "'"},
                              {"\xc2\xbb", "'"},
                              {"\xc2\xa0", " "},
                              {"`", "'"},
                              {"\"", "'"}};
    const char *text = renames_apply((Renames){quotes, COUNT_OF(quotes), 0}, words);
    Strings quoted = {0};
    const char *start = NULL;
    for (const char *at = strchr(text, '\''); at; at = strchr(at + 1, '\'')) {
        if (start)
            PUSH(quoted, text_trim(text_slice(start, (size_t)(at - start))));
        start = start || (at > text && is_in_identifier(at[-1])) ? NULL : at + 1;
    }
    return quoted;
}

/* A host compiler or a linker may speak any language, but the first name in its message is the one
 * that is missing. Only in English can we tell that a message is about something else. */
static const char *missing_for_host(const char *words) {
    if (strstr(words, " -l"))
        return leading_name(strstr(words, " -l") + 1);
    Strings quoted = quoted_texts(words);
    EACH_STRING (word, text_split(quoted.count == 0 ? words : NULL, " "))
        if (*word != '/' && text_matches_any(leading_name(word), "*.h *.cuh */* nvfunctional"))
            return leading_name(word);
    if (text_matches_any(words,
                         "*expected*before* *conver* *conflicting* *redefinition* *redeclar* "
                         "*argument*function* *matching* *ambiguous*"))
        return "";
    /* A type such as 'struct cudaDeviceProp' may come before the name of its missing member. */
    EACH_STRING (text, quoted)
        if (!strstr(text, "struct ") && !strstr(words, text_format("struct %s", text)) &&
            !text_starts_with(text, "const "))
            return leading_name(text_starts_with(text, "std::") ? text_after(text, "std::") : text);
    return "";
}

/* For an unknown namespace the front end names nothing, and only points at the name. The error gets
 * the whole qualified name, so that a pattern can tell std::this_thread from a user's own. */
static void add_pointed_name(Diagnostic *diagnostic, const char *echo, size_t column) {
    size_t start = column;
    while (start > 0 && (is_in_identifier(echo[start - 1]) || echo[start - 1] == ':'))
        start--;
    diagnostic->missing = text_until(leading_name(echo + column), ".+-/");
    diagnostic->text = text_format("%s %s", diagnostic->text, text_until(echo + start, " (<;"));
}

/* The front end follows an error with indented lines: more about it, the source line, and a caret.
 */
static void add_detail(Diagnostic *diagnostic, const char *previous, const char *line) {
    const char *detail = text_trim(line);
    if (text_starts_with(detail, "argument types are:"))
        diagnostic->text = text_format("%s %s", diagnostic->text, detail);
    else if (!*diagnostic->echo)
        diagnostic->echo = detail;
    else if (*detail == '^' && strcspn(line, "^") < strlen(previous) &&
             strstr(diagnostic->text, "name followed by \"::\""))
        add_pointed_name(diagnostic, previous, strcspn(line, "^"));
}

Diagnostics diagnostics_parse(const char *output) {
    /* C1189 marks an #error in any language of cl.exe, although its text may say "warning". */
    Strings error_marks =
        STRINGS(": error", ": fatal error", ": catastrophic error", "error   :", " C1189");
    Strings remark_marks = STRINGS(": note", ": remark", " info  ");
    Diagnostics found = {0};
    size_t counts[2] = {0}; /* of errors and of warnings, so that neither crowds the other out */
    bool takes_details = false;
    const char *previous = "";
    EACH_STRING (line, text_split(output, "\r\n")) {
        if (takes_details && *line == ' ')
            add_detail(&LAST(found), previous, line);
        previous = line;
        /* Echoed source is indented, and the steps that -v prints start with `#`. */
        if (strchr(" \t#", *line))
            continue;
        Diagnostic diagnostic = locate(line);
        const char *words = line + (diagnostic.file ? strlen(diagnostic.file) : 0);
        size_t error_at = first_mark(words, error_marks);
        size_t warning_at = first_mark(words, STRINGS("warning"));
        diagnostic.is_warning = warning_at < error_at;
        diagnostic.is_marked_error = error_at < warning_at;
        takes_details = false;
        if (first_mark(words, remark_marks) < (diagnostic.is_warning ? warning_at : error_at) ||
            counts[diagnostic.is_warning]++ >= DIAGNOSTIC_LIMIT)
            continue;
        diagnostic.missing =
            diagnostic.is_from_front_end ? missing_for_front_end(words) : missing_for_host(words);
        takes_details = diagnostic.is_from_front_end;
        PUSH(found, diagnostic);
    }
    return found;
}

const char *diagnostics_last_source(const char *output, Strings sources) {
    const char *last = NULL;
    const char *last_at = output;
    EACH_STRING (source, sources) {
        const char *name = os_path_name(source);
        for (const char *at = strstr(last_at, name); at && *name; at = strstr(at + 1, name))
            if ((at == output || strchr("/\\ \n", at[-1])) &&
                line_number_at(at + strlen(name)) > 0) {
                last = source;
                last_at = at;
            }
    }
    return last;
}

/* A linker does not mark its errors, and the driver's marked line only says that the linker failed.
 */
const char *diagnostics_first_error(const char *output) {
    Diagnostics all = diagnostics_parse(output);
    const char *unmarked = NULL;
    EACH (const Diagnostic, error, all) {
        if (error->is_marked_error &&
            !text_matches_any(error->text, "collect2:* *linker*command*failed*"))
            return error->text;
        if (!unmarked && !error->is_warning && !text_ends_with(error->text, ":") &&
            !text_ends_with(error->text, ","))
            unmarked = error->text;
    }
    return unmarked;
}
