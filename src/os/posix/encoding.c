#include "os/code_page.h"
#include "os/system.h"

#include <iconv.h>
#include <langinfo.h>
#include <locale.h>
#include <string.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

/* The C locale reports ASCII, but in practice its users' file names are UTF-8. */
static const char *locale_encoding(void) {
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    if (!locale)
        return "UTF-8";
    const char *name = text_format("%s", nl_langinfo_l(CODESET, locale));
    freelocale(locale);
    return strings_contain(STRINGS("ANSI_X3.4-1968", "US-ASCII", "ASCII"), name) ? "UTF-8" : name;
}

/* A byte that cannot be converted becomes `substitute`. If that is NULL, the conversion fails. */
static const char *convert(const char *text, const char *from, const char *to,
                           const char *substitute) {
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return NULL;
    Buffer input = {0};
    buffer_add_text(&input, text);
    size_t room = 4 * input.size;
    char *result = memory_allocate(room + 1, 1);
    char *end = result;
    while (result && iconv(converter, &input.data, &input.size, &end, &room) == (size_t)-1) {
        if (substitute) {
            end = stpcpy(end, substitute);
            room -= strlen(substitute);
            input.data++;
            input.size--;
        } else {
            result = NULL;
        }
    }
    (void)iconv_close(converter);
    return result;
}

const char *os_text_from_utf8(const char *utf8) {
    return text_is_ascii(utf8) ? utf8 : convert(utf8, "UTF-8", locale_encoding(), NULL);
}

const char *os_text_to_utf8(const char *text) {
    return text_is_ascii(text) ? text : convert(text, locale_encoding(), "UTF-8", "\xEF\xBF\xBD");
}

bool os_text_is_utf8(const char *text) {
    return text_is_ascii(text) || convert(text, "UTF-8", "UTF-8", NULL);
}

const char *os_text_from_narrow(const char *narrow) {
    return narrow;
}

const char *os_text_to_narrow(const char *text) {
    return text;
}

const char *os_short_path(const char *path) {
    return path;
}

const char *os_program_name(const char *name) {
    return name;
}

Version os_program_version(const char *path) {
    (void)path;
    return (Version){0};
}

bool os_errors_are_parsed(void) {
    return false;
}
