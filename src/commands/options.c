#include "commands/options.h"

#include "commands/commands.h"
#include "os/console.h"

#include <string.h>

const char *option_value(Invocation invocation, const char *name) {
    Strings values = record_all(invocation.options, name);
    return values.count > 0 ? LAST(values) : NULL;
}

static Message usage_message(const CommandEntry *command, const char *text) {
    return message_error(NVS_USAGE, text,
                         text_format("write nvcc-safe %s; nvcc-safe %s --help lists the options",
                                     command_synopsis(command), command->name));
}

int usage_error(const char *command, const char *text) {
    message_print(usage_message(command_named(command), text));
    return EXIT_BAD_INPUT;
}

/* In the table, an option has the form --json, --output=FILE or --save-profile[=FILE]. */
static bool is_option_of(const CommandEntry *command, const char *word) {
    const char *name = text_until(word, "=");
    const char *value = text_after_first(word, "=");
    for (size_t i = 0; i < COMMAND_OPTION_LIMIT && command->options[i].word; i++) {
        const char *form = text_after(command->options[i].word, name);
        if (form && strchr("=[", *form) && (value ? *form && *value : *form != '='))
            return true;
    }
    return false;
}

static Invocation parse(const CommandEntry *command, Strings words) {
    Invocation invocation = {0};
    bool is_past_options = false;
    EACH_STRING (word, words) {
        bool is_option = !is_past_options && *word == '-';
        if (is_option && is_option_of(command, word)) {
            const char *value = text_after_first(word, "=");
            record_add(&invocation.options, text_until(word, "="), value ? value : "");
        } else if (command->takes == TAKES_NVCC_CALL ||
                   (!is_option && command->takes != TAKES_NOTHING)) {
            PUSH(invocation.operands, word);
            is_past_options |= command->takes == TAKES_PROGRAM;
        } else if (is_option && text_starts_with(word, "--safe-")) {
            PUSH(invocation.setting_flags, word);
        } else if (is_option && text_equal(word, "--")) {
            is_past_options = true;
        } else if (is_option && (text_equal(word, "--help") || text_equal(word, "-h"))) {
            record_add(&invocation.options, "--help", "");
        } else if (!invocation.error.text) {
            invocation.error =
                usage_message(command, text_format("%s does not take '%s'", command->name, word));
        }
    }
    return invocation;
}

int command_dispatch(Build build, const CommandEntry *command, Strings words) {
    if (words.count < command->least_words)
        return EXIT_BAD_INPUT;
    if (command->takes == TAKES_RAW_WORDS)
        return command->run((Invocation){build, .operands = words});
    Invocation invocation = parse(command, words);
    invocation.build = build;
    /* In an nvcc call that has other arguments too, --help is passed to nvcc. */
    if (option_value(invocation, "--help") ||
        (words.count == 1 && text_equal(words.items[0], "--help")))
        return command_help((Invocation){.operands = STRINGS(command->name)});
    if (!invocation.error.text || command->prints_errors_as_json)
        return command->run(invocation);
    message_print(invocation.error);
    return EXIT_BAD_INPUT;
}
