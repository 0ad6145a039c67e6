/* The command table. Dispatch, help, the man page and shell completion are all made from it. */
#pragma once

#include "base/message.h"
#include "settings/build.h"

typedef struct {
    const char *word; /* "--json", "--output=FILE", "--save-profile[=FILE]" or "cmake" */
    const char *meaning;
    Strings (*values)(void); /* lists the option's values, if it has a fixed set */
} HelpEntry;

typedef LIST_OF(HelpEntry) HelpEntries;

enum {
    COMMAND_OPTION_LIMIT = 8
};

/* What a command takes besides its options. */
typedef enum {
    TAKES_RAW_WORDS, /* nothing is parsed */
    TAKES_NOTHING,
    TAKES_WORDS,     /* options may stand among them, up to a `--` */
    TAKES_PROGRAM,   /* options come first; the program gets everything after them */
    TAKES_NVCC_CALL, /* any word that is not one of the command's options */
} OperandKind;

/* A command's words, parsed. */
typedef struct {
    Build build;
    Record options;        /* "--json" with "", or "--output" with "FILE" */
    Strings setting_flags; /* --safe-... */
    Strings operands;
    Message error; /* set only for a command that has `prints_errors_as_json` */
} Invocation;

typedef struct {
    const char *name;
    int (*run)(Invocation invocation);
    const char *operands, *summary; /* NULL for a command that is not for users */
    HelpEntry options[COMMAND_OPTION_LIMIT];
    HelpEntries (*keywords)(void); /* lists the possible operands, if they are a fixed set */
    OperandKind takes;
    bool prints_errors_as_json;
    size_t least_words; /* for a hidden command, which needs no message about them */
} CommandEntry;

/* Ends with a NULL name. */
extern const CommandEntry command_table[];

/* NULL if the word is not a command, and so is an argument for nvcc. */
const CommandEntry *command_named(const char *name);

/* "check [OPTIONS] FILE...". */
const char *command_synopsis(const CommandEntry *command);

/* Its keywords, then its options. */
HelpEntries command_help_entries(const CommandEntry *command);
