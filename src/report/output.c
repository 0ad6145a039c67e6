#include "report/output.h"

#include "os/console.h"
#include "os/system.h"

#include <stdio.h>

json_t *json_of_text(const char *text) {
    const char *utf8 = text ? os_text_to_utf8(text) : NULL;
    return utf8 ? json_string(utf8) : json_null();
}

json_t *json_of_version(Version version) {
    return json_of_text(version_known(version) ? version_text(version) : NULL);
}

json_t *json_of_strings(Strings list) {
    json_t *array = json_array();
    EACH_STRING (text, list)
        json_array_append_new(array, json_of_text(text));
    return array;
}

json_t *json_of_message(Message message) {
    Strings fix = STRINGS(message.fix);
    strings_extend(&fix, message.commands);
    return json_pack("{s:s, s:s, s:o, s:o}", "code", message_code(message), "severity",
                     message_severity(message), "text", json_of_text(message.text), "fix",
                     json_of_text(strings_join(fix, "\n")));
}

json_t *json_of_messages(Messages messages) {
    json_t *array = json_array();
    EACH (const Message, message, messages)
        json_array_append_new(array, json_of_message(*message));
    return array;
}

static int add_to_buffer(const char *bytes, size_t size, void *buffer) {
    buffer_add(buffer, bytes, size);
    return 0;
}

const char *json_text(json_t *document) {
    Buffer text = {0};
    (void)json_dump_callback(document, add_to_buffer, &text, JSON_INDENT(2));
    buffer_add_text(&text, "\n");
    json_decref(document);
    return buffer_text(text);
}

void json_print(json_t *document) {
    (void)fputs(json_text(document), stdout);
}

int finish_output(int status) {
    return (fflush(stdout) != 0 || ferror(stdout)) && status == 0 ? EXIT_REFUSED : status;
}

int fail_with(int status, MessageCode code, const char *text, const char *fix) {
    (void)fflush(stdout);
    message_print(message_error(code, text, fix));
    return status;
}
