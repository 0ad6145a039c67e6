#include "os/console.h"

void message_print(Message message) {
    message = message_printable(message);
    os_write_errors(text_format("nvcc-safe: %s %s: %s\n  fix: %s\n", message_severity(message),
                                message_code(message), message.text,
                                message_fix_lines(message, "    ")));
}

void messages_print(Messages messages) {
    EACH (const Message, message, messages)
        message_print(*message);
}

bool report_error(MessageCode code, const char *text, const char *fix) {
    message_print(message_error(code, text, fix));
    return false;
}
