/* What conf/messages.tsv says about each message code: its classes and its help. */
#pragma once

#include "base/message.h"

/* The table's opening comment describes each class. */
typedef enum {
    MESSAGE_BAD_OUTPUT = 1 << 0,
    MESSAGE_TARGET_CHOICE = 1 << 1,
    MESSAGE_UNSERVED_GPU = 1 << 2,
} MessageClass;

/* Returns a mask of MessageClass. scripts/messages.py generates this function during the build,
 * because a call that prints nothing needs it too, and should not pay for reading the table. */
unsigned message_classes(MessageCode code);

bool message_has_class(Message message, MessageClass wanted);

typedef struct {
    const char *code; /* "NVS156" */
    const char *cause;
    const char *fix; /* NULL if only the message itself can say */
} MessageHelp;

typedef LIST_OF(MessageHelp) MessageHelps;

/* Returns every code's help as plain text. */
MessageHelps message_helps(void);
