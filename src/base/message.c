#include "base/message.h"

#include "base/text.h"

#include <string.h>

Message message_error(MessageCode code, const char *text, const char *fix) {
    return (Message){code, SEVERITY_ERROR, text, .fix = fix};
}

Message message_warning(MessageCode code, const char *text, const char *fix) {
    return (Message){code, SEVERITY_WARNING, text, .fix = fix};
}

Message message_note(MessageCode code, const char *text, const char *fix) {
    return (Message){code, SEVERITY_NOTE, text, .fix = fix};
}

Message message_once(Message message) {
    message.once = true;
    return message;
}

Message message_with_remedy(Message message, RemedyKind kind, const char *value) {
    message.remedy = (Remedy){kind, value};
    return message;
}

const char *fix_with(const char *fix, const char *clause) {
    if (!strstr(fix, RUN))
        return text_format("%s; %s", fix, clause);
    const char *alternative = text_after(clause, "or ");
    return text_format("%s; %s%s", alternative ? alternative : clause, alternative ? "or " : "",
                       fix);
}

void messages_extend(Messages *messages, Messages more) {
    PUSH_ALL(*messages, more);
}

const Message *messages_first_error(Messages messages) {
    EACH (const Message, message, messages)
        if (message->severity == SEVERITY_ERROR)
            return message;
    return NULL;
}

bool messages_have_error(Messages messages) {
    return messages_first_error(messages) != NULL;
}

const char *message_code(Message message) {
    return text_format("NVS%03d", (int)message.code);
}

const char *message_severity(Message message) {
    static const char *const names[] = {"note", "warning", "error"};
    return names[message.severity];
}

const char *fix_printable(const char *fix) {
    return text_is_printable(fix)
               ? fix
               : "the fix cannot be printed exactly, because a path or an argument in it has a "
                 "control character, such as a line break; rename it, and try again";
}

Message message_printable(Message message) {
    message.text = text_printable(message.text);
    const char *whole = text_format("%s%s", message.fix, strings_join(message.commands, ""));
    if (!text_is_printable(whole)) {
        message.fix = fix_printable(whole);
        message.commands = (Strings){0};
    }
    return message;
}

const char *message_fix_lines(Message message, const char *indent) {
    const char *command = text_after_first(message.fix, RUN);
    Strings lines =
        command ? STRINGS(text_slice(message.fix, (size_t)(command - message.fix) - 1), command)
                : STRINGS(message.fix);
    strings_extend(&lines, message.commands);
    return strings_join(lines, text_format("\n%s", indent));
}
