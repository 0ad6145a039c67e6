/* This process's arguments, and its output to the console. */
#pragma once

#include "base/message.h"
#include "base/text.h"

/* Returns the arguments of main(), without the program's name. */
Strings os_arguments(int count, char **vector);

/* Prepares the console for printing to stdout, until a job starts or this process ends. */
void os_begin_report(void);

bool os_errors_go_to_terminal(void);

/* Shows a line on the last row of stderr's terminal, while other output scrolls above it. NULL
 * gives the row back. Returns false if the terminal cannot do that. */
bool os_show_status(const char *line);

/* Returns text that changes when anything is written to our stdout or stderr, as far as the system
 * shows that. */
const char *os_output_stamp(void);

/* These write to stderr. Each text takes one write, so the output of parallel jobs does not mix. */
void os_write_errors(const char *text);
void message_print(Message message);
void messages_print(Messages messages);
/* Prints an error and returns false, so that a caller can write `return report_error(...)`. */
bool report_error(MessageCode code, const char *text, const char *fix);
