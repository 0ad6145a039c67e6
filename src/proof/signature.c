#include "proof/signature.h"

#include <stdlib.h>
#include <string.h>

/* The C++ runtime's demangler. Its header cannot be included from C. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

const char *demangle(const char *symbol) {
    /* Under -rdc, nvcc adds a prefix that identifies the file to a static kernel's symbol. */
    const char *mangled = text_starts_with(symbol, "__nv_static_") ? strstr(symbol, "__Z") : NULL;
    symbol = mangled ? mangled + 1 : symbol;
    int status = 0;
    char *plain =
        text_starts_with(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, &status) : NULL;
    const char *copy = plain ? text_replace(plain, "(anonymous namespace)::", "") : NULL;
    free(plain);
    return copy;
}

static int nesting(char c) {
    return (strchr("(<[{", c) ? 1 : 0) - (strchr(")>]}", c) ? 1 : 0);
}

/* The offset of the opening bracket that matches the last character of the text. */
static size_t last_group(const char *text) {
    size_t at = strlen(text);
    for (int depth = 0; at > 0;) {
        depth += nesting(text[--at]);
        if (depth == 0)
            break;
    }
    return at;
}

static Strings split_parameters(const char *list) {
    Strings parameters = {0};
    int depth = 0;
    for (const char *at = list; *list; at++) {
        depth += *at ? nesting(*at) : 0;
        if (!*at || (*at == ',' && depth == 0)) {
            PUSH(parameters, text_trim(text_slice(list, (size_t)(at - list))));
            list = *at ? at + 1 : at;
        }
    }
    return parameters;
}

Signature signature_of(const char *symbol) {
    const char *text = demangle(symbol);
    if (!text || !text_ends_with(text, ")"))
        return (Signature){.symbol = symbol, .name = symbol};
    /* Only a template's symbol has the return type. */
    text = text_starts_with(text, "void ") ? text_after(text, "void ") : text;
    size_t open = last_group(text);
    size_t length = strlen(text + open);
    return (Signature){symbol, text_slice(text, open), true,
                       split_parameters(text_slice(text + open + 1, length > 2 ? length - 2 : 0))};
}

const char *signature_text(Signature signature) {
    if (!signature.has_types)
        return signature.name;
    return text_format("%s(%s)", signature.name, strings_join(signature.parameters, ", "));
}

/* Gives the same text for `const int *` and `int const*`. */
static const char *normalized(const char *text) {
    Strings words = text_split(text_replace(text, "const ", " "), WHITE_SPACE);
    return text_replace(strings_join(words, ""), "const*", "*");
}

bool signature_is_named(Signature signature, const char *wanted) {
    const char *name = signature.name;
    const char *bare = text_ends_with(name, ">") ? text_slice(name, last_group(name)) : name;
    const char *ending =
        normalized(text_starts_with(wanted, "::") ? wanted : text_format("::%s", wanted));
    EACH_STRING (spelling, STRINGS(signature_text(signature), name, bare, signature.symbol)) {
        const char *whole = normalized(text_format("::%s", spelling));
        if (text_starts_with(wanted, "::") ? text_equal(whole, ending)
                                           : text_ends_with(whole, ending))
            return true;
    }
    return false;
}

/* Only the size of a struct or an enum is known, so any array is accepted for a pointer to one. */
static bool type_takes(const char *parameter, const Argument *argument) {
    const char *plain = text_replace(text_replace(parameter, " const", ""), " volatile", "");
    const char *target = text_until(plain, "*");
    const ScalarType *type = scalar_type(target);
    if (text_ends_with(plain, "*") && !argument->is_array)
        return false;
    if (!type)
        return true;
    if (argument->is_array && argument->count == 0)
        return text_ends_with(plain, "*");
    return text_equal(plain + strlen(target), argument->is_array ? "*" : "") &&
           scalar_types_agree(type, argument->type);
}

const char *signature_mismatch(Signature signature, Sizes sizes, Arguments arguments) {
    if (arguments.count != sizes.count)
        return text_format("it takes %zu argument%s, not %zu", sizes.count,
                           sizes.count == 1 ? "" : "s", arguments.count);
    bool has_types = signature.parameters.count == sizes.count;
    for (size_t i = 0; i < arguments.count; i++) {
        const Argument *argument = &arguments.items[i];
        size_t size = argument->is_array ? sizeof(void *) : argument->type->size;
        if (has_types && !type_takes(signature.parameters.items[i], argument))
            return text_format("parameter %zu is %s, and the argument is %s", i + 1,
                               signature.parameters.items[i], argument_text(argument));
        if (size != sizes.items[i])
            return text_format("parameter %zu has %zu bytes, and %s has %zu", i + 1, sizes.items[i],
                               argument_text(argument), size);
    }
    return NULL;
}
