#include "base/message_table.h"

#include "base/embedded.h"

bool message_has_class(Message message, MessageClass wanted) {
    return (message_classes(message.code) & (unsigned)wanted) != 0;
}

/* The table marks code with backticks for the manual's page. */
static const char *plain_cell(const Row *row, const char *column) {
    const char *cell = row_cell(row, column);
    return cell ? text_replace(cell, "`", "") : NULL;
}

MessageHelps message_helps(void) {
    MessageHelps helps = {0};
    Rows rows = embedded_table("conf/messages.tsv");
    EACH (const Row, row, rows)
        PUSH(helps, (MessageHelp){row_cell(row, "code"), plain_cell(row, "cause"),
                                  plain_cell(row, "fix")});
    return helps;
}
