#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *text_format(const char *format, ...) {
    char first_try[256]; /* most results fit here, and so are formatted only once */
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(first_try, sizeof first_try, format, arguments);
    va_end(arguments);
    if (length < (int)sizeof first_try)
        return text_slice(first_try, length < 0 ? 0 : (size_t)length);

    char *text = memory_allocate((size_t)length + 1, 1);
    va_start(arguments, format);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

const char *text_slice(const char *start, size_t length) {
    return memcpy(memory_allocate(length + 1, 1), start, length);
}

const char *text_trim(const char *text) {
    text += strspn(text, WHITE_SPACE);
    size_t length = strlen(text);
    while (length > 0 && strchr(WHITE_SPACE, text[length - 1]))
        length--;
    return text_slice(text, length);
}

static const char *shift_letters(const char *text, char from, char to) {
    char *shifted = memory_allocate(strlen(text) + 1, 1);
    for (size_t i = 0; text[i]; i++) {
        bool is_letter = text[i] >= from && text[i] <= from + ('z' - 'a');
        shifted[i] = (char)(is_letter ? text[i] - from + to : text[i]);
    }
    return shifted;
}

const char *text_lower(const char *text) {
    return shift_letters(text, 'A', 'a');
}

const char *text_upper(const char *text) {
    return shift_letters(text, 'a', 'A');
}

const char *text_replace(const char *text, const char *old, const char *replacement) {
    Buffer result = {0};
    for (const char *found = strstr(text, old); found; found = strstr(text, old)) {
        buffer_add(&result, text, (size_t)(found - text));
        buffer_add_text(&result, replacement);
        text = found + strlen(old);
    }
    buffer_add_text(&result, text);
    return buffer_text(result);
}

const char *renames_apply(Renames renames, const char *text) {
    Buffer result = {0};
    while (*text) {
        const Rename *match = NULL;
        EACH (const Rename, rename, renames)
            if (!match && *text == *rename->from && text_starts_with(text, rename->from))
                match = rename;
        buffer_add(&result, match ? match->to : text, match ? strlen(match->to) : 1);
        text += match ? strlen(match->from) : 1;
    }
    return buffer_text(result);
}

bool text_equal(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_is_ascii(const char *text) {
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return *text == '\0';
}

bool text_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

const char *text_after(const char *text, const char *prefix) {
    return text_starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

const char *text_after_first(const char *text, const char *marker) {
    const char *found = strstr(text, marker);
    return found ? found + strlen(marker) : NULL;
}

const char *text_until(const char *text, const char *stops) {
    return text_slice(text, strcspn(text, stops));
}

static bool matches(const char *text, const char *pattern, const char *end) {
    const char *after_star = NULL;
    const char *star_end = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = text;
        } else if (pattern < end &&
                   (*pattern == '#' ? *text >= '0' && *text <= '9' : *pattern == *text)) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++star_end;
        } else {
            return false;
        }
    }
    return pattern + strspn(pattern, "*") == end;
}

bool text_matches(const char *text, const char *pattern) {
    return matches(text, pattern, pattern + strlen(pattern));
}

bool text_matches_any(const char *text, const char *patterns) {
    for (const char *end = patterns; *end; patterns = end + 1) {
        end = patterns + strcspn(patterns, " ");
        if (matches(text, patterns, end))
            return true;
    }
    return false;
}

bool text_read_number(const char **cursor, int *number) {
    size_t digits = strspn(*cursor, "0123456789");
    if (digits == 0 || digits > 9)
        return false;
    for (*number = 0; digits > 0; digits--)
        *number = *number * 10 + (*(*cursor)++ - '0');
    return true;
}

int text_number(const char *text) {
    int number = 0;
    return text && text_read_number(&text, &number) ? number : 0;
}

Strings text_split(const char *text, const char *separators) {
    Strings pieces = {0};
    if (!text)
        return pieces;
    size_t size = strlen(text) + 1;
    char *rest = memcpy(memory_allocate(size, 1), text, size);
    while (*(rest += strspn(rest, separators))) {
        PUSH(pieces, rest);
        rest += strcspn(rest, separators);
        if (*rest)
            *rest++ = '\0';
    }
    return pieces;
}

Strings text_wrap(const char *paragraph, size_t width) {
    Strings lines = {0};
    EACH_STRING (word, text_split(paragraph, " ")) {
        if (lines.count > 0 && strlen(LAST(lines)) + 1 + strlen(word) <= width)
            LAST(lines) = text_format("%s %s", LAST(lines), word);
        else
            PUSH(lines, word);
    }
    return lines;
}

/* This is FNV-1a. */
uint64_t text_hash(const char *bytes, size_t size) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)bytes[i]) * 0x100000001b3U;
    return hash;
}

const char *text_digest(const char *text) {
    return text_format("%016" PRIx64, text_hash(text, strlen(text)));
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

size_t text_distance(const char *a, const char *b) {
    a = text_lower(a);
    b = text_lower(b);
    size_t width = strlen(b);
    size_t *row = memory_allocate(width + 1, sizeof *row);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t replaced = diagonal + (*a == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = smaller(replaced, smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[width];
}

const char *text_nearest(const char *word, Strings choices) {
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    EACH_STRING (choice, choices) {
        size_t distance = text_distance(word, choice);
        if (distance < least) {
            least = distance;
            nearest = choice;
        }
    }
    return nearest;
}

const char *text_quote(const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=.,/:@%";
    if (*word && word[strspn(word, plain)] == '\0')
        return word;
    return text_format("'%s'", text_replace(word, "'", "'\\''"));
}

const char *text_for_make(const char *path) {
    return text_replace(text_replace(text_replace(path, "$", "$$"), " ", "\\ "), "#", "\\#");
}

const char *text_without_colours(const char *text) {
    Buffer plain = {0};
    while (*text) {
        if (text_starts_with(text, "\033["))
            text += 2 + strspn(text + 2, "0123456789;mK");
        else
            buffer_add(&plain, text++, 1);
    }
    return buffer_text(plain);
}

const char *text_printable(const char *text) {
    Buffer line = {0};
    for (; *text; text++)
        buffer_add(&line, (unsigned char)*text < ' ' ? "?" : text, 1);
    return buffer_text(line);
}

bool text_is_printable(const char *text) {
    return text_equal(text, text_printable(text));
}

Strings strings_from(const char *const *until_null) {
    Strings list = {0};
    for (; *until_null; until_null++)
        PUSH(list, *until_null);
    return list;
}

Strings strings_after(Strings list, size_t count) {
    return (Strings){list.items + count, list.count - count, list.count - count};
}

void strings_extend(Strings *list, Strings more) {
    EACH_STRING (text, more)
        PUSH(*list, text);
}

void strings_add_new(Strings *list, const char *text) {
    if (!strings_contain(*list, text))
        PUSH(*list, text);
}

bool strings_contain(Strings list, const char *text) {
    EACH_STRING (item, list)
        if (text_equal(item, text))
            return true;
    return false;
}

static const char *join(Strings list, const char *separator, const char *last_separator) {
    Buffer joined = {0};
    for (size_t i = 0; i < list.count; i++) {
        if (i > 0)
            buffer_add_text(&joined, i + 1 == list.count ? last_separator : separator);
        buffer_add_text(&joined, list.items[i]);
    }
    return buffer_text(joined);
}

const char *strings_join(Strings list, const char *separator) {
    return join(list, separator, separator);
}

const char *strings_quoted(Strings words, const char *(*quote)(const char *word)) {
    Strings quoted = {0};
    EACH_STRING (word, words)
        PUSH(quoted, quote(word));
    return strings_join(quoted, " ");
}

const char *strings_phrase(Strings list, const char *conjunction) {
    return join(list, ", ", text_format(" %s ", conjunction));
}

void buffer_add(Buffer *buffer, const void *bytes, size_t size) {
    buffer->data = memory_reserve(buffer->data, buffer->size, size + 1, &buffer->capacity, 1);
    if (size > 0)
        memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void buffer_add_text(Buffer *buffer, const char *text) {
    buffer_add(buffer, text, strlen(text));
}

const char *buffer_text(Buffer buffer) {
    return buffer.data ? buffer.data : "";
}
