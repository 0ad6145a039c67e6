#include "init/template.h"

#include "os/system.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* YAML accepts JSON strings too. */
static const char *spell_json(const char *word) {
    json_t *string = json_string(word);
    char *dumped = json_dumps(string, JSON_ENCODE_ANY);
    const char *text = dumped ? text_format("%s", dumped) : NULL;
    free(dumped);
    json_decref(string);
    return text;
}

/* CMake copies the compiler's path into its own scripts, where ${ would name a variable. */
static const char *spell_cmake_presets(const char *word) {
    return strstr(word, "{") && strstr(word, "$")
               ? NULL
               : spell_json(text_replace(word, "$", "${dollar}"));
}

/* Quotes for the shell, and then escapes for make. The empty quotes keep a backslash in the word
 * from cancelling the backslash that protects the #. */
static const char *spell_make(const char *word) {
    return text_replace(text_replace(text_quote(word), "$", "$$"), "#", "''\\#");
}

/* A Meson machine file has no escapes. Between triple quotes, Meson doubles each backslash. */
static const char *spell_meson(const char *word) {
    if (!strchr(word, '\''))
        return text_format("'%s'", word);
    return strstr(word, "'''") || text_ends_with(word, "'") ? NULL : text_format("'''%s'''", word);
}

/* MSBuild's %XX escape also protects the characters that are special in XML. */
static const char *spell_msbuild(const char *word) {
    Buffer text = {0};
    for (; *word; word++)
        buffer_add_text(&text, strchr("%$@;'?*\"&<>", *word) ? text_format("%%%02X", *word)
                                                             : text_slice(word, 1));
    return buffer_text(text);
}

static const char *spell_profile(const char *word) {
    if (!strpbrk(word, " \"'"))
        return word;
    if (!strchr(word, '"'))
        return text_format("\"%s\"", word);
    return strchr(word, '\'') ? NULL : text_format("'%s'", word);
}

static const char *spell_qmake(const char *word) {
    Buffer text = {0};
    for (; *word; word++) {
        buffer_add_text(&text, strchr("\\\"'$", *word) ? "\\" : "");
        buffer_add_text(&text, *word == '#' ? "$${LITERAL_HASH}" : text_slice(word, 1));
    }
    return text_format("\"%s\"", buffer_text(text));
}

const Format format_cmake_presets = {"a CMake preset", spell_cmake_presets, ", ", ";\"", true};
const Format format_make = {"a makefile", spell_make, " ", "", false};
const Format format_meson = {"a Meson native file", spell_meson, ", ", "", true};
const Format format_msbuild = {"an MSBuild file", spell_msbuild, ";", "", true};
const Format format_profile = {"a profile", spell_profile, " ", "", true};
const Format format_qmake = {"a qmake file", spell_qmake, " ", "", true};
const Format format_yaml = {"a YAML file", spell_json, ", ", "", true};

static const char *spelled(const char *word, const Format *format) {
    for (const char *at = word; *at; at++)
        if ((unsigned char)*at < ' ' || strchr(format->forbidden, *at))
            return NULL;
    if (!format->is_utf8)
        return format->spell(word);
    const char *utf8 = os_text_to_utf8(word);
    return utf8 && text_equal(os_text_from_utf8(utf8), word) ? format->spell(utf8) : NULL;
}

static Filled fill_placeholder(const Placeholder *placeholder, const Format *format) {
    if (placeholder->verbatim)
        return (Filled){.text = placeholder->verbatim};
    Strings spellings = {0};
    EACH_STRING (word, placeholder->words) {
        PUSH(spellings, spelled(word, format));
        if (!LAST(spellings))
            return (Filled){.bad_word = word};
    }
    return (Filled){.text = strings_join(spellings, format->separator)};
}

static const Placeholder *placeholder_at(const char *text, Placeholders placeholders) {
    if (*text != '@')
        return NULL;
    EACH (const Placeholder, placeholder, placeholders)
        if (text_starts_with(text + 1, text_format("%s@", placeholder->name)))
            return placeholder;
    return NULL;
}

Filled template_fill(const char *pattern, Placeholders placeholders, const Format *format) {
    Buffer text = {0};
    while (*pattern) {
        const Placeholder *placeholder = placeholder_at(pattern, placeholders);
        if (!placeholder) {
            buffer_add(&text, pattern++, 1);
            continue;
        }
        Filled filled = fill_placeholder(placeholder, format);
        if (!filled.text)
            return filled;
        buffer_add_text(&text, filled.text);
        pattern += strlen(placeholder->name) + strlen("@@");
    }
    return (Filled){.text = buffer_text(text)};
}
