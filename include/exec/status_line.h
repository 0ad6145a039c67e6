/* Shows that a quiet build is still working. pip can hide one for hours. */
#pragma once

#include <stdbool.h>

typedef struct StatusLine StatusLine;

/* `directory` is exec's. */
StatusLine *status_line_start(const char *directory);

/* For Command's `must_stop`. It never stops the command. */
bool status_line_update(const void *status);

/* Accepts NULL. */
void status_line_end(StatusLine *status);
