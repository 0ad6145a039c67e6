/* Keeps passwords and tokens out of what nvcc-safe prints or saves of a user's command. */
#pragma once

#include "base/text.h"

#define HIDDEN_SECRET "***"

/* Returns the command with HIDDEN_SECRET for each part that looks like a credential. It errs on the
 * side of hiding, so the result must never be offered as a command to run. */
Strings without_secrets(Strings command);
bool has_secrets(Strings command);
