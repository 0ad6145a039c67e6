/* nvcc-safe --safe-complete WORD... PREFIX: for the scripts of conf/completions/.
 *
 * Prints each word that the prefix could become, with a tab and its meaning. A last line of :files
 * asks for file names too. */
#include "commands/commands.h"

#include "base/message_table.h"
#include "base/releases.h"
#include "report/output.h"
#include "settings/settings.h"

#include <stdio.h>
#include <string.h>

#define PROFILE_FLAG "--safe-profile="

static void suggest(const char *prefix, const char *word, const char *meaning) {
    if (text_starts_with(word, prefix))
        printf("%s\t%s\n", word, meaning);
}

/* "--output=FILE" is typed as --output=, and "--save-profile[=FILE]" as --save-profile. */
static void suggest_entries(const char *prefix, HelpEntries entries) {
    EACH (const HelpEntry, entry, entries) {
        const char *word = text_until(entry->word, "[");
        if (*word != '-' || *prefix == '-')
            suggest(prefix, strchr(word, '=') ? text_format("%s=", text_until(word, "=")) : word,
                    entry->meaning);
    }
}

static void suggest_flags(const char *prefix) {
    suggest(prefix, PROFILE_FLAG, "A profile's file, or a built-in one");
    for (size_t id = 0; id < SETTING_COUNT; id++) {
        const char *help = text_format("%s ", setting_table[id].help);
        suggest(prefix, text_format("%s=", setting_flag(&setting_table[id])),
                text_until(text_replace(help, ". ", "\n"), "\n"));
    }
}

static void suggest_message_codes(const char *prefix) {
    MessageHelps helps = message_helps();
    EACH (const MessageHelp, help, helps)
        suggest(prefix, help->code, help->cause);
}

/* Completes the item after the last comma of a list. */
static void suggest_archs(const char *prefix) {
    const char *comma = strrchr(prefix, ',');
    const char *start =
        text_slice(prefix, (size_t)((comma ? comma : strchr(prefix, '=')) - prefix) + 1);
    Chips known = chips();
    EACH (const Chip, chip, known)
        suggest(prefix, text_format("%ssm_%d", start, chip->sm), "");
}

/* Returns whether the value can be a file. */
static bool suggest_setting_values(const char *prefix) {
    const char *flag = text_until(prefix, "=");
    Strings values =
        text_starts_with(prefix, PROFILE_FLAG) ? settings_named_profiles() : (Strings){0};
    bool takes_file = true;
    for (const Setting *setting = setting_table; setting < setting_table + SETTING_COUNT;
         setting++) {
        if (!text_equal(flag, setting_flag(setting)))
            continue;
        values = text_split(setting->keywords, " ");
        takes_file = setting->type == TYPE_TOOLKIT || setting->type == TYPE_PROGRAM ||
                     setting->type == TYPE_PATH || setting->type == TYPE_PATH_LIST;
        if (setting->type == TYPE_ARCHS)
            suggest_archs(prefix);
    }
    EACH_STRING (value, values)
        suggest(prefix, text_format("%s=%s", flag, value), "");
    return takes_file;
}

/* Returns whether the option has a fixed set of values. */
static bool suggest_option_values(const char *prefix, HelpEntries entries) {
    const char *option = text_format("%s=", text_until(prefix, "="));
    EACH (const HelpEntry, entry, entries) {
        if (!entry->values || !text_starts_with(entry->word, option))
            continue;
        EACH_STRING (value, entry->values())
            suggest(prefix, text_format("%s%s", option, value), "");
        return true;
    }
    return false;
}

/* What follows the program's name belongs to the program. */
static bool is_past_program(Strings before) {
    bool is_run = before.count > 0 && text_equal(before.items[0], "run");
    for (size_t i = 1; is_run && i < before.count; i++)
        if (!text_starts_with(before.items[i], "--safe-"))
            return true;
    return false;
}

/* Returns whether the word can be a file. */
static bool suggest_words(Strings before, const char *prefix) {
    if (is_past_program(before))
        return true;
    const CommandEntry *command = before.count > 0 ? command_named(before.items[0]) : NULL;
    HelpEntries entries = command ? command_help_entries(command) : (HelpEntries){0};
    if (*prefix == '-' && strchr(prefix, '='))
        return !suggest_option_values(prefix, entries) && suggest_setting_values(prefix);

    suggest_entries(prefix, entries);
    for (const CommandEntry *first = command_table; before.count == 0 && first->name; first++)
        if (first->summary && (*first->name != '-' || *prefix == '-'))
            suggest(prefix, first->name, first->summary);
    bool is_help = command && command->run == command_help;
    /* The codes are offered only once one is begun, because they would bury the other topics. */
    if (is_help && *prefix)
        suggest_message_codes(prefix);
    if (*prefix == '-' && !is_help)
        suggest_flags(prefix);
    return !command || (!command->keywords && command->operands && *command->operands);
}

int command_complete(Invocation invocation) {
    Strings arguments = invocation.operands;
    const char *prefix = arguments.count > 0 ? arguments.items[--arguments.count] : "";
    if (suggest_words(arguments, prefix))
        printf(":files\n");
    return finish_output(0);
}
