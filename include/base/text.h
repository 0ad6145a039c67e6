/* Strings, lists of strings and byte buffers. Case and white space follow ASCII in every locale. */
#pragma once

#include "base/memory.h"

#if defined(__clang__)
#define PRINTF_LIKE(at) __attribute__((format(printf, (at), (at) + 1)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(at) __attribute__((format(gnu_printf, (at), (at) + 1)))
#else
#define PRINTF_LIKE(at)
#endif

#define WHITE_SPACE " \t\r\n\v\f"

typedef LIST_OF(const char *) Strings;

/* Sets `name` to each string in turn. The list is evaluated once, so it may be a call. */
#define EACH_STRING(name, list)                                                                    \
    for (Strings name##_rest = (list); name##_rest.count > 0; name##_rest.count = 0)               \
        for (const char *name; name##_rest.count-- > 0 && (name = *name##_rest.items++, true);)

/* Holds any bytes. A NUL follows the last one, so that text can be read as a string. */
typedef struct {
    char *data;
    size_t size, capacity;
} Buffer;

typedef struct {
    const char *from, *to;
} Rename;

typedef LIST_OF(Rename) Renames;

/* A file that is yet to be written. */
typedef struct {
    const char *path, *text;
} FileCopy;

typedef LIST_OF(FileCopy) FileCopies;

const char *text_format(const char *format, ...) PRINTF_LIKE(1);
const char *text_slice(const char *start, size_t length);
const char *text_trim(const char *text);
const char *text_lower(const char *text);
const char *text_upper(const char *text);
const char *text_replace(const char *text, const char *old, const char *replacement);
/* Applies all renames in one pass. If several match at one position, the first one wins. */
const char *renames_apply(Renames renames, const char *text);

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_is_ascii(const char *text);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* Returns the text after `prefix`, or NULL if the text does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* Returns the text after the first occurrence of `marker`, or NULL if there is none. */
const char *text_after_first(const char *text, const char *marker);

/* Returns the text up to the first character that is in `stops`. */
const char *text_until(const char *text, const char *stops);

/* In a pattern, `*` matches any run of characters and `#` matches one digit. */
bool text_matches(const char *text, const char *pattern);
/* The same for a list of patterns that are separated by single spaces. */
bool text_matches_any(const char *text, const char *patterns);

/* Reads up to nine digits and moves the cursor past them. */
bool text_read_number(const char **cursor, int *number);

/* Returns the number that the text starts with, or 0. */
int text_number(const char *text);

/* Splits at any of the `separators` and drops empty pieces. NULL gives an empty list. */
Strings text_split(const char *text, const char *separators);

/* Wraps a paragraph into lines of at most `width` bytes. A longer word is not broken. */
Strings text_wrap(const char *paragraph, size_t width);

uint64_t text_hash(const char *bytes, size_t size);
/* The same for a string, as 16 hexadecimal digits. */
const char *text_digest(const char *text);

/* Returns the edit distance between two words, ignoring letter case. */
size_t text_distance(const char *a, const char *b);
const char *text_nearest(const char *word, Strings choices);

/* Quotes a word for a POSIX shell. nvcc-safe itself never runs a shell. */
const char *text_quote(const char *word);
/* Escapes a path for a make dependency file. */
const char *text_for_make(const char *path);
const char *text_without_colours(const char *text);
/* Replaces each control character with `?`, so that a user's path cannot control the terminal or
 * start a line that a build tool would parse. */
const char *text_printable(const char *text);
bool text_is_printable(const char *text);

#define STRINGS(...) strings_from((const char *const[]){__VA_ARGS__, NULL})
Strings strings_from(const char *const *until_null);
/* The list without its first `count` items, of which it has at least that many. */
Strings strings_after(Strings list, size_t count);
void strings_extend(Strings *list, Strings more);
void strings_add_new(Strings *list, const char *text);
bool strings_contain(Strings list, const char *text);
const char *strings_join(Strings list, const char *separator);

/* Quotes each word, and joins them with spaces. */
const char *strings_quoted(Strings words, const char *(*quote)(const char *word));
/* Returns "a", "a and b" or "a, b and c". */
const char *strings_phrase(Strings list, const char *conjunction);

void buffer_add(Buffer *buffer, const void *bytes, size_t size);
void buffer_add_text(Buffer *buffer, const char *text);
const char *buffer_text(Buffer buffer);
