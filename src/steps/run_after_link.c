#include "steps/run_after_link.h"

#include "build/events.h"
#include "objfile/device_code.h"
#include "os/console.h"
#include "os/system.h"
#include "proof/run_verdict.h"

static bool links_for_this_machine(const Step *step) {
    const Job *job = &step->job;
    return job->mode == MODE_LINK && !job->dry_run && !job->is_compiler_test &&
           !step->plan.is_cross && !step->call.why_unreadable;
}

static Messages run_and_judge(const Step *step, const char *program) {
    Run *run = run_watched(step->machine, step->plan.toolkit, STRINGS(program), CHILD_PROBE);
    /* The program's output goes to stderr, because stdout must hold only what nvcc printed. */
    os_replay(&(Outcome){.errors = run->outcome.output});
    Messages messages = run_verdict(&step->settings, run);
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

int run_linked_program(const Step *step, Strings outputs) {
    if (!setting_is(&step->settings, SETTING_BUILD_RUN, KEYWORD_ON) ||
        !links_for_this_machine(step))
        return 0;
    /* The path always has a directory, so that the program is not looked for on PATH. */
    const char *program = outputs.count > 0 ? os_path_join(".", outputs.items[0]) : NULL;
    /* Too many options can ask for a shared library to list them, so the file itself is read. */
    if (!program || device_code_read(program).kind != DEVICE_FILE_PROGRAM)
        return 0;

    Messages messages = {0};
    if (machine_driver(step->machine)->state == DRIVER_READY)
        messages = run_and_judge(step, program);
    else
        PUSH(messages, message_error(NVS_RUN_UNWATCHED,
                                     text_format("%s was not run: no GPU works here", program),
                                     "see nvcc-safe doctor, or set build.run = off"));

    /* As for every proof, only smoke.mode decides whether a failure stops the build. */
    if (!setting_is(&step->settings, SETTING_SMOKE_MODE, KEYWORD_REQUIRE))
        EACH (Message, message, messages)
            if (message->severity == SEVERITY_ERROR)
                message->severity = SEVERITY_WARNING;
    /* A failed program is removed, or the next make would consider it up to date. */
    const char *refused = messages_have_error(messages) ? os_real_path(program) : NULL;
    if (refused)
        os_remove_tree(refused);
    emit(&step->settings, messages, false);
    return messages_have_error(messages) ? EXIT_REFUSED : 0;
}
