/* nvcc-safe help, and --safe-version. */
#include "commands/commands.h"

#include "base/message_table.h"
#include "report/output.h"
#include "settings/settings.h"

#include <stdio.h>
#include <string.h>

enum {
    LINE_WIDTH = 76,
    SUMMARY_COLUMN = 39,
};

static void print_indented(const char *paragraph) {
    printf("    %s\n", strings_join(text_wrap(paragraph, LINE_WIDTH), "\n    "));
}

static void print_settings(void) {
    for (const Setting *setting = setting_table; setting < setting_table + SETTING_COUNT;
         setting++) {
        printf("%s  %s  %s=\n", setting->name, setting_variable(setting), setting_flag(setting));
        print_indented(setting->help);
        print_indented(text_format("Takes %s. Default: %s.", setting_values(setting),
                                   *setting->initial ? setting->initial : "none"));
    }
}

static void print_command(const CommandEntry *command) {
    printf("nvcc-safe %s\n    %s\n", command_synopsis(command), command->summary);
    HelpEntries entries = command_help_entries(command);
    EACH (const HelpEntry, entry, entries)
        printf("%s  %-23s%s\n", entry == entries.items ? "\n" : "", entry->word, entry->meaning);
}

static int help_on_message(const char *code) {
    MessageHelps helps = message_helps();
    EACH (const MessageHelp, help, helps) {
        if (!text_equal(help->code, text_upper(code)))
            continue;
        printf("%s\n", help->code);
        print_indented(text_format("%s.", help->cause));
        print_indented(text_format("Fix: %s.", help->fix ? help->fix : "See the message"));
        return finish_output(0);
    }
    return fail_with(EXIT_BAD_INPUT, NVS_USAGE, text_format("there is no message '%s'", code),
                     "give the code as it was printed, with three digits, such as NVS012");
}

/* A synopsis that leaves no gap before the summary gets a line of its own. */
static void print_summary(const CommandEntry *command) {
    const char *start = text_format("  nvcc-safe %s  ", command_synopsis(command));
    if (strlen(start) > SUMMARY_COLUMN) {
        printf("  %s\n", text_trim(start));
        start = "";
    }
    printf("%-*s%s\n", SUMMARY_COLUMN, start, command->summary);
}

static void print_usage(void) {
    printf(
        "nvcc-safe adapts a CUDA build to this machine, then runs the real nvcc.\n"
        "\n"
        "  nvcc-safe ARGS...                    run nvcc; --help and --version go to nvcc too\n");
    for (const CommandEntry *command = command_table; command->name; command++)
        if (command->summary)
            print_summary(command);
    printf(
        "\n"
        "A setting can be given in three ways. A later one in this list overrides an earlier one:\n"
        "\n"
        "  targets = 8.6                        under [gpu] in nvcc-safe.ini\n"
        "  NVCC_SAFE_GPU_TARGETS=8.6\n"
        "  --safe-gpu-targets=8.6\n"
        "\n"
        "--safe-profile= and NVCC_SAFE_PROFILE name a profile file or a built-in profile:\n"
        "%s.\n",
        strings_phrase(settings_named_profiles(), "or"));
}

int command_help(Invocation invocation) {
    Strings arguments = invocation.operands;
    const CommandEntry *command = arguments.count == 1 ? command_named(arguments.items[0]) : NULL;
    if (arguments.count == 0 || text_equal(arguments.items[0], "--help"))
        print_usage();
    else if (command && command->summary)
        print_command(command);
    else if (arguments.count == 1 && text_equal(arguments.items[0], "settings"))
        print_settings();
    else if (arguments.count == 1 && text_starts_with(text_upper(arguments.items[0]), "NVS"))
        return help_on_message(arguments.items[0]);
    else
        return fail_with(EXIT_BAD_INPUT, NVS_USAGE,
                         text_format("there is no help on '%s'", strings_join(arguments, " ")),
                         "try nvcc-safe help, help COMMAND, help settings, or help NVS012");
    return finish_output(0);
}

int command_version(Invocation invocation) {
    (void)invocation;
    printf("nvcc-safe %s\n", NVCC_SAFE_VERSION);
    return finish_output(0);
}
