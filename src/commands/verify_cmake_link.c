/* nvcc-safe --safe-linked FILE OBJECT...: verifies a file that CMake linked without us. */
#include "commands/commands.h"

#include "build/events.h"
#include "steps/link_checks.h"

int command_linked(Invocation invocation) {
    if (invocation.operands.count == 0)
        return 0;
    Strings objects = strings_after(invocation.operands, 1);
    const Setup *setup = setup_link(setup_open(invocation.build, (Strings){0}), objects);
    if (!setup_refusal(setup))
        return verify_linked_file(setup, invocation.operands.items[0], objects);
    emit(&setup->settings, setup->messages, false);
    return setup_refusal(setup);
}
