#include "os/console.h"

#include "../held_output.h"
#include "base/command_line.h"
#include "os/code_page.h"
#include "os/process.h"
#include "os/system.h"
#include "win32.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

enum {
    REPORT_BYTES = 1 << 16
};

static UINT inherited_code_page;
static DWORD inherited_mode;
static bool has_colours_on;

/* The arguments of main() went through the code page, so the wide command line is parsed instead.
 * In the program's name, a backslash does not escape a quote. */
Strings os_arguments(int count, char **vector) {
    (void)count, (void)vector;
    const char *line = from_wide(GetCommandLineW());
    for (bool quoted = false; *line && (quoted || !strchr(" \t", *line)); line++)
        quoted ^= *line == '"';
    return command_line_split(line);
}

/* A compile never calls this, because it shares the console with the rest of the build. */
void os_begin_report(void) {
    if (inherited_code_page || !is_console(GetStdHandle(STD_OUTPUT_HANDLE)))
        return;
    inherited_code_page = GetConsoleOutputCP();
    (void)SetConsoleOutputCP(CP_UTF8);
    /* Without a buffer, the console would get a character's bytes one by one and garble them. */
    (void)setvbuf(stdout, NULL, _IOFBF, REPORT_BYTES);
}

bool os_output_shows_colour(void) {
    HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    if (!has_colours_on && GetConsoleMode(output, &inherited_mode))
        has_colours_on =
            SetConsoleMode(output, inherited_mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    return has_colours_on;
}

void console_restore(void) {
    (void)fflush(stdout);
    if (inherited_code_page)
        (void)SetConsoleOutputCP(inherited_code_page);
    if (has_colours_on)
        (void)SetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), inherited_mode);
    inherited_code_page = 0;
    has_colours_on = false;
}

/* Build tools decode a pipe with the console's code page. Text that the code page cannot represent
 * stays UTF-8, which is more useful than question marks. */
void os_write_errors(const char *text) {
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    if (is_console(errors)) {
        (void)fflush(stdout);
        const wchar_t *characters = wide(text);
        DWORD written = 0;
        (void)WriteConsoleW(errors, characters, (DWORD)wcslen(characters), &written, NULL);
        return;
    }
    UINT code_page = GetConsoleOutputCP();
    const char *bytes = to_code_page(text, code_page ? code_page : CP_OEMCP);
    (void)write_fully(errors, bytes ? bytes : text, strlen(bytes ? bytes : text));
}

bool os_errors_go_to_terminal(void) {
    return is_console(GetStdHandle(STD_ERROR_HANDLE));
}

bool os_errors_are_parsed(void) {
    return !is_console(GetStdHandle(STD_ERROR_HANDLE));
}

bool os_input_is_terminal(void) {
    return is_console(GetStdHandle(STD_INPUT_HANDLE));
}

Buffer os_read_input(void) {
    Buffer input = {0};
    char bytes[16384];
    DWORD got = 0;
    while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), bytes, sizeof bytes, &got, NULL) && got > 0)
        buffer_add(&input, bytes, got);
    return input;
}

const char *os_read_line(void) {
    Buffer line = {0};
    for (char byte = 0; byte != '\n';) {
        DWORD got = 0;
        if (!ReadFile(GetStdHandle(STD_INPUT_HANDLE), &byte, 1, &got, NULL) || got == 0)
            return "";
        buffer_add(&line, &byte, 1);
    }
    return buffer_text(line);
}

WriteStatus write_to_own_stream(bool is_stderr, const char *bytes, size_t size) {
    if (write_fully(GetStdHandle(is_stderr ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE), bytes, size))
        return WRITE_DONE;
    DWORD reason = GetLastError();
    return reason == ERROR_BROKEN_PIPE || reason == ERROR_NO_DATA ? WRITE_ABANDONED : WRITE_FAILED;
}

bool os_show_status(const char *line) {
    (void)line;
    return false;
}

const char *os_output_stamp(void) {
    return "";
}
