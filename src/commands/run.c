/* nvcc-safe run PROGRAM ARGS...: run it, and fail on the CUDA errors that it ignores. */
#include "commands/commands.h"

#include "commands/options.h"
#include "os/console.h"
#include "proof/run_verdict.h"

/* The statuses that timeout(1) and the shell use. */
enum {
    EXIT_TIMED_OUT = 124,
    EXIT_NOT_STARTED = 127,
};

int command_run(Invocation invocation) {
    if (invocation.operands.count == 0)
        return usage_error("run", "run needs a program");
    Settings settings = settings_load(invocation.build, invocation.setting_flags);
    messages_print(settings.messages);
    if (messages_have_error(settings.messages))
        return EXIT_BAD_INPUT;

    Machine machine = machine_open(&settings);
    const Run *run = run_watched(&machine, NULL, invocation.operands, CHILD_PROGRAM);
    Messages verdict = run_verdict(&settings, run);
    messages_print(verdict);
    if (run->outcome.end == END_NOT_STARTED)
        return EXIT_NOT_STARTED;
    if (run->outcome.end == END_TIMED_OUT)
        return EXIT_TIMED_OUT;
    if (outcome_ok(run->outcome) && messages_have_error(verdict))
        return EXIT_REFUSED;
    os_exit_like(run->outcome);
}
