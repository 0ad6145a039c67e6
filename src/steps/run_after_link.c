#include "steps/run_after_link.h"

#include "build/events.h"
#include "objfile/device_code.h"
#include "os/console.h"
#include "os/system.h"
#include "proof/run_verdict.h"

static Messages run_and_judge(Machine *machine, const Toolkit *toolkit, const char *program) {
    Run *run = run_watched(machine, toolkit, STRINGS(program), CHILD_PROBE);
    /* The program's output goes to stderr, because stdout must hold only what nvcc printed. */
    os_replay(&(Outcome){.errors = run->outcome.output});
    Messages messages = run_verdict(machine->settings, run);
    if (!outcome_ok(run->outcome) && !messages_have_error(messages))
        PUSH(messages, message_error(NVS_RUN_FAILED,
                                     text_format(run->outcome.end == END_SIGNALLED
                                                     ? "%s was killed by signal %d"
                                                     : "%s exited with status %d",
                                                 program, run->outcome.code),
                                     "if it needs arguments or input, set build.run = off and use "
                                     "nvcc-safe run"));
    return messages;
}

int run_linked_program(Machine *machine, Outputs outputs) {
    if (!setting_is(machine->settings, SETTING_BUILD_RUN, KEYWORD_ON) ||
        outputs.origin.mode != MODE_LINK || outputs.toolchain->is_cross)
        return 0;
    /* The path always has a directory, so that the program is not looked for on PATH. */
    const char *program = os_path_join(".", outputs.paths.items[0]);
    /* Too many options can ask for a shared library to list them, so the file itself is read. */
    if (device_code_read(program).kind != DEVICE_FILE_PROGRAM)
        return 0;

    Messages messages = {0};
    if (machine_driver(machine)->state == DRIVER_READY)
        messages = run_and_judge(machine, outputs.toolchain->toolkit, program);
    else
        PUSH(messages, message_error(NVS_RUN_UNWATCHED,
                                     text_format("%s was not run: no GPU works here", program),
                                     "see nvcc-safe doctor, or set build.run = off"));

    /* As for every proof, only smoke.mode decides whether a failure stops the build. */
    if (!setting_is(machine->settings, SETTING_SMOKE_MODE, KEYWORD_REQUIRE))
        EACH (Message, message, messages)
            if (message->severity == SEVERITY_ERROR)
                message->severity = SEVERITY_WARNING;
    /* A failed program is removed, or the next make would consider it up to date. */
    const char *refused = messages_have_error(messages) ? os_real_path(program) : NULL;
    if (refused)
        os_remove_tree(refused);
    emit(machine->settings, messages, false);
    return messages_have_error(messages) ? EXIT_REFUSED : 0;
}
