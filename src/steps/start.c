#include "steps/start.h"

#include "build/events.h"
#include "os/files.h"

Outcome run_or_report(const Settings *settings, Command command) {
    Outcome outcome = os_run(command);
    if (outcome.end == END_NOT_STARTED)
        (void)emit_error(
            settings, NVS_CANNOT_START,
            text_format("cannot run %s: %s", command.words.items[0], os_error()),
            "check that it can run on this machine, or set toolkit.nvcc to another nvcc");
    return outcome;
}
