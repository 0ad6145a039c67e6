/* nvcc-safe --safe-linked FILE OBJECT...: verifies a file that CMake linked without us. */
#include "commands/commands.h"

#include "build/events.h"
#include "steps/link_checks.h"

int command_linked(Invocation invocation) {
    if (invocation.operands.count == 0)
        return 0;
    const Step *step = prepare_linked_file(invocation.build, invocation.operands.items[0],
                                           strings_after(invocation.operands, 1));
    if (!step_refusal(step))
        return verify_linked_file(step);
    emit(&step->settings, step->messages, false);
    return step_refusal(step);
}
