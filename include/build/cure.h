/* The one line that carries out the remedies of a build on this machine. */
#pragma once

#include "machine/machine.h"

/* A phrase for the end of a fix, or NULL if there are no remedies.  The phrase ends in a command,
 * unless the build's needs conflict. */
const char *advise_cure(Machine *machine, const Remedies *remedies);

/* Adds that advice to a message whose own fix has no command. It is for a message that no summary
 * will follow. */
Message with_cure(const Settings *settings, Message message);
