#include "os/console.h"

#include "os/files.h"
#include "os/system.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

Strings os_arguments(int count, char **vector) {
    return strings_from((const char *const *)vector + (count > 0 ? 1 : 0));
}

void os_begin_report(void) {
}

bool os_errors_go_to_terminal(void) {
    return isatty(STDERR_FILENO);
}

void os_write_errors(const char *text) {
    (void)fputs(text, stderr);
}

const char *os_output_stamp(void) {
    return text_format("%s %s", os_file_stamp("/dev/stdout"), os_file_stamp("/dev/stderr"));
}

/* The build writes to the terminal directly, so nothing could erase our line before its next one.
 * The row is therefore taken out of the scrolling region. Each change is one write, which saves
 * the cursor and puts it back. */
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define MAKE_ROOM "\033D\033M" /* down and up again, which scrolls on the last row */
#define RELEASE SAVE_CURSOR "\033[r\033[9999;1H\033[2K" RESTORE_CURSOR

static volatile sig_atomic_t reserved_row;

static void release_row(void) {
    ssize_t written = reserved_row ? write(STDERR_FILENO, RELEASE, strlen(RELEASE)) : 0;
    (void)written;
    reserved_row = 0;
}

/* The shell needs its whole terminal while we are suspended. */
static void suspend(int number) {
    (void)number;
    release_row();
    (void)raise(SIGSTOP);
}

bool os_show_status(const char *line) {
    struct winsize size;
    const char *terminal = os_nonempty_variable("TERM");
    if (!terminal || text_equal(terminal, "dumb") || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 ||
        size.ws_row < 4 || size.ws_col < 2)
        return false;
    if (!line || tcgetpgrp(STDERR_FILENO) != getpgrp()) {
        release_row();
        (void)signal(SIGTSTP, SIG_DFL);
        return true;
    }
    const char *reserve = "";
    if (reserved_row != size.ws_row) {
        reserve = text_format("%s" MAKE_ROOM SAVE_CURSOR "\033[1;%dr" RESTORE_CURSOR,
                              reserved_row ? SAVE_CURSOR "\033[r" RESTORE_CURSOR "\033[J" : "",
                              size.ws_row - 1);
        (void)signal(SIGTSTP, suspend);
    }
    reserved_row = size.ws_row;
    os_write_errors(text_format("%s" SAVE_CURSOR "\033[%d;1H\033[0m\033[2K%.*s" RESTORE_CURSOR,
                                reserve, size.ws_row, size.ws_col - 1, line));
    return true;
}
