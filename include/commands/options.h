/* Parses a command's arguments as its row of the command table describes, and runs the command. */
#pragma once

#include "commands/table.h"

int command_dispatch(Build build, const CommandEntry *command, Strings words);

/* The option's last value, "" if it was given without one, or NULL if it was not given. */
const char *option_value(Invocation invocation, const char *name);

/* Prints an error about a command's arguments, and returns the status to exit with. */
int usage_error(const char *command, const char *text);
