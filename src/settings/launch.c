#include "settings/launch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MARKS "[]{}=,;*"
#define ARGUMENTS_FORM "declare each argument as in C: float x[] = {1, 2}, float y[2], int n = 2"
#define EXPECT_FORM                                                                                \
    "give values for arrays in launch.arguments, as in y = {2, 4}, or y = 0 for every element"

/* Parses one setting at a time. After an error every token is empty, so each loop ends. */
typedef struct {
    const Settings *settings;
    SettingId id;
    const char *form; /* the fix to suggest for a syntax error */
    const char *token, *unread;
    Message error;
} Parser;

static void refuse(Parser *parser, const char *text, const char *fix) {
    if (!parser->error.text)
        parser->error =
            message_error(NVS_BAD_VALUE,
                          text_format("%s: %s: %.200s", parser->settings->values[parser->id].origin,
                                      setting_table[parser->id].name, text),
                          fix);
    parser->token = parser->unread = "";
}

static void refuse_token(Parser *parser, const char *wanted) {
    const char *found = *parser->token ? text_format("'%.40s'", parser->token) : "the end";
    refuse(parser, text_format("expected %s, and found %s", wanted, found), parser->form);
}

/* Returns the current token and moves to the next. A token is a word or one of the MARKS. */
static const char *advance(Parser *parser) {
    const char *current = parser->token;
    const char *start = parser->unread + strspn(parser->unread, WHITE_SPACE);
    size_t length = *start && strchr(MARKS, *start) ? 1 : strcspn(start, MARKS WHITE_SPACE);
    parser->token = text_slice(start, length);
    parser->unread = start + length;
    return current;
}

static void start(Parser *parser, SettingId id, const char *form) {
    parser->id = id;
    parser->form = form;
    parser->unread = parser->error.text ? "" : parser->settings->values[id].text;
    (void)advance(parser);
}

static bool at_word(const Parser *parser) {
    return !strchr(MARKS, *parser->token);
}

static bool take(Parser *parser, const char *token) {
    return text_equal(parser->token, token) && advance(parser);
}

static void require(Parser *parser, const char *token) {
    if (!take(parser, token))
        refuse_token(parser, text_format("'%s'", token));
}

static void end_item(Parser *parser) {
    if (*parser->token && !take(parser, ";"))
        require(parser, ",");
}

static unsigned take_count(Parser *parser, const char *word, unsigned least) {
    const char *rest = word;
    int count = 0;
    if (!text_read_number(&rest, &count) || *rest || (unsigned)count < least)
        refuse(parser, text_format("'%s' is not a whole number from %u to 999999999", word, least),
               parser->form);
    return (unsigned)count;
}

static void take_element(Parser *parser, const ScalarType *type, Elements *elements) {
    if (!at_word(parser))
        refuse_token(parser, "a number");
    else if (!scalar_read(type, parser->token, &elements->bytes))
        refuse(parser, text_format("'%s' is not a value of type %s", parser->token, type->name),
               "write a number within the type's range");
    (void)advance(parser);
}

static Elements take_elements(Parser *parser, const Argument *argument) {
    Elements elements = {.fills = !argument->is_array || !take(parser, "{")};
    do
        take_element(parser, argument->type, &elements);
    while (!elements.fills && take(parser, ",") && !text_equal(parser->token, "}"));
    if (!elements.fills)
        require(parser, "}");
    return elements;
}

static void refuse_excess(Parser *parser, const Argument *argument, Elements elements) {
    size_t count = elements.bytes.size / argument->type->size;
    if (count > argument->count)
        refuse(parser, text_format("%s cannot hold %zu values", argument_text(argument), count),
               "correct its length, or the list");
}

/* Parses a type and a name. It accepts `const float *__restrict__ x`, pasted from the source. */
static bool take_declarator(Parser *parser, Argument *argument) {
    Strings ignored = STRINGS("const", "volatile", "__restrict__", "__restrict");
    Strings words = {0};
    while (at_word(parser) || text_equal(parser->token, "*")) {
        const char *word = advance(parser);
        if (text_equal(word, "*"))
            argument->is_array = true;
        else if (!strings_contain(ignored, word))
            PUSH(words, text_replace(word, "std::", ""));
    }
    if (words.count < 2) {
        refuse(parser, "each argument needs a type and a name", ARGUMENTS_FORM);
        return false;
    }
    argument->name = words.items[--words.count];
    const char *type = text_format("%.60s", strings_join(words, " "));
    argument->type = scalar_type(type);
    if (!argument->type)
        refuse(parser, text_format("there is no type '%s'", type),
               text_format("did you mean %s? Only C's arithmetic types are supported",
                           text_nearest(type, scalar_type_names())));
    return argument->type != NULL;
}

static void take_definition(Parser *parser, Argument *argument) {
    if (take(parser, "[")) {
        argument->is_array = true;
        argument->count = at_word(parser) ? take_count(parser, advance(parser), 1) : 0;
        require(parser, "]");
    }
    if (!argument->is_array) {
        argument->count = 1;
        require(parser, "=");
    } else if (!take(parser, "=")) {
        argument->initial.fills = true;
    } else if (argument->count == 0 && (take(parser, "nullptr") || take(parser, "NULL"))) {
        return;
    }
    if (!argument->initial.fills)
        argument->initial = take_elements(parser, argument);
    if (argument->count == 0 && argument->initial.fills)
        refuse(parser, text_format("the array %s has no length", argument->name), ARGUMENTS_FORM);
    if (argument->count == 0)
        argument->count = argument->initial.bytes.size / argument->type->size;
    refuse_excess(parser, argument, argument->initial);
}

static Argument *argument_named(Arguments arguments, const char *name) {
    EACH (Argument, argument, arguments)
        if (text_equal(argument->name, name))
            return argument;
    return NULL;
}

static Arguments read_arguments(Parser *parser) {
    Arguments arguments = {0};
    uint64_t size = 0;
    for (start(parser, SETTING_LAUNCH_ARGUMENTS, ARGUMENTS_FORM); *parser->token;) {
        Argument argument = {0};
        if (!take_declarator(parser, &argument))
            break;
        take_definition(parser, &argument);
        end_item(parser);
        if (argument_named(arguments, argument.name))
            refuse(parser, text_format("two arguments are named %s", argument.name), "rename one");
        PUSH(arguments, argument);
        size += argument.is_array ? (uint64_t)argument.count * argument.type->size : 0;
        if (size > LAUNCH_BYTE_LIMIT || arguments.count > LAUNCH_ARGUMENT_LIMIT)
            refuse(parser,
                   text_format("the limits are %d arguments and %d MiB", LAUNCH_ARGUMENT_LIMIT,
                               LAUNCH_BYTE_LIMIT >> 20),
                   "launch a smaller problem");
    }
    return arguments;
}

static void read_expectations(Parser *parser, Arguments arguments) {
    for (start(parser, SETTING_LAUNCH_EXPECT, EXPECT_FORM); *parser->token;) {
        const char *name = advance(parser);
        Argument *array = argument_named(arguments, name);
        if (!array || !array->is_array) {
            refuse(parser, text_format("there is no array '%s'", name), EXPECT_FORM);
            return;
        }
        if (array->expected.bytes.size > 0)
            refuse(parser, text_format("%s is named twice", name), "remove one of the two");
        require(parser, "=");
        array->expected = take_elements(parser, array);
        refuse_excess(parser, array, array->expected);
        end_item(parser);
    }
}

/* Accepts "16, 16", "16x16" and "dim3(16, 16)". */
static void read_extent(Parser *parser, SettingId id, unsigned extent[3]) {
    start(parser, id, "give up to three dimensions: 16, 16");
    const char *text = text_replace(text_lower(parser->settings->values[id].text), "dim3", "");
    Strings sizes = text_split(text, ",x(){}" WHITE_SPACE);
    if (sizes.count < 1 || sizes.count > 3)
        refuse(parser, text_format("it has %zu dimensions", sizes.count), parser->form);
    for (size_t i = 0; i < 3; i++)
        extent[i] = i < sizes.count ? take_count(parser, sizes.items[i], 1) : 1;
}

static double read_tolerance(Parser *parser) {
    start(parser, SETTING_LAUNCH_TOLERANCE, "write a number such as 1e-6");
    const char *text = parser->settings->values[parser->id].text;
    char *rest = NULL;
    double tolerance = strtod(text, &rest);
    if ((*rest && !text_equal(rest, "f")) || rest == text || !isfinite(tolerance) || tolerance < 0)
        refuse(parser, text_format("'%s' is not a number of 0 or more", text), parser->form);
    return tolerance;
}

Launch launch_read(const Settings *settings, Messages *messages) {
    /* An explicitly empty launch.kernel disables the launch. Arguments with it unset are an
     * error. */
    const Value *kernel = &settings->values[SETTING_LAUNCH_KERNEL];
    bool lacks_kernel = text_equal(kernel->origin, "the default") &&
                        *settings->values[SETTING_LAUNCH_ARGUMENTS].text;
    if (!*kernel->text && !lacks_kernel)
        return (Launch){0};

    Parser parser = {.settings = settings, .id = SETTING_LAUNCH_ARGUMENTS};
    Launch launch = {.kernel = kernel->text};
    if (!*kernel->text)
        refuse(&parser, "launch.kernel is not set", "set launch.kernel");
    read_extent(&parser, SETTING_LAUNCH_GRID, launch.grid);
    read_extent(&parser, SETTING_LAUNCH_BLOCK, launch.block);
    start(&parser, SETTING_LAUNCH_SHARED, "give it in bytes");
    launch.shared_bytes = take_count(&parser, settings->values[parser.id].text, 0);
    launch.arguments = read_arguments(&parser);
    read_expectations(&parser, launch.arguments);
    launch.tolerance = read_tolerance(&parser);
    if (!parser.error.text)
        return launch;
    PUSH(*messages, parser.error);
    return (Launch){0};
}

static size_t count_given(const Argument *argument, Elements elements) {
    size_t written = elements.bytes.size / argument->type->size;
    return elements.fills && written > 0 ? argument->count : written;
}

static const char *element(const Argument *argument, Elements elements, size_t index) {
    return elements.bytes.data + (elements.fills ? 0 : index * argument->type->size);
}

Buffer argument_bytes(const Argument *argument) {
    size_t width = argument->type->size;
    size_t size = argument->count * width;
    Buffer bytes = {memory_allocate(size + 1, 1), size, size + 1};
    size_t given = count_given(argument, argument->initial);
    for (size_t i = 0; i < given; i++)
        memcpy(bytes.data + i * width, element(argument, argument->initial, i), width);
    return bytes;
}

const char *argument_mismatch(const Argument *argument, const char *bytes, double tolerance) {
    const ScalarType *type = argument->type;
    size_t compared = count_given(argument, argument->expected);
    size_t wrong = 0;
    const char *first = NULL;
    for (size_t i = 0; i < compared; i++) {
        const char *found = bytes + i * type->size;
        const char *expected = element(argument, argument->expected, i);
        if (!scalar_matches(type, found, expected, tolerance) && wrong++ == 0)
            first = text_format("%s[%zu] is %s, not %s", argument->name, i,
                                scalar_text(type, found), scalar_text(type, expected));
    }
    return wrong > 1 ? text_format("%s (%zu of %zu values are wrong)", first, wrong, compared)
                     : first;
}

const char *argument_text(const Argument *argument) {
    const char *type = argument->type->name;
    if (!argument->is_array)
        return text_format("%s %s", type, argument->name);
    return argument->count > 0 ? text_format("%s %s[%zu]", type, argument->name, argument->count)
                               : text_format("%s *%s", type, argument->name);
}
