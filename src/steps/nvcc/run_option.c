#include "steps/nvcc/run_option.h"

#include "args/outputs.h"
#include "os/system.h"
#include "steps/nvcc/command.h"

bool runs_program_separately(const Step *step) {
    return step->job.mode == MODE_RUN && !step->call.why_unreadable &&
           outputs_of(&step->call, &step->job).count > 0;
}

/* nvcc itself runs the program, because it also sets the library path and expands --run-args. It
 * pastes the program's name into its command without quotes, so we quote it. */
Outcome run_built_program(const Step *step) {
    const Call *call = &step->call;
    const Trial *host = &step->plan.toolchain.trial;
    const char *program = outputs_of(call, &step->job).items[0];
    if (text_equal(os_path_name(program), program))
        program = os_path_join(".", program);
    /* The quotes also keep nvcc from taking a program that is named p.o for an object. */
    program = call->traits->uses_shell ? text_format("'%s'", text_replace(program, "'", "'\\''"))
                                       : call->traits->quote(program);
    Edits edits = {.added = STRINGS(program, host->ccbin ? "-ccbin" : NULL, host->ccbin),
                   .environment = host->environment};
    strings_extend(&edits.added, host->setup_flags);
    EACH (const Arg, arg, call->args)
        if (arg->role != ROLE_RUN && arg->role != ROLE_RUN_ARGUMENTS &&
            arg->role != ROLE_TIME_FILE && arg->role != ROLE_OPTIONS_FILE &&
            arg->role != ROLE_RESPONSE_FILE)
            edits_drop(&edits, arg);

    const char *scratch = step->machine->scratch.path;
    Rewritten rewritten =
        call_rewrite(call, edits, os_path_join(scratch ? scratch : "/", "run-options-"));
    Command command = {STRINGS(step->plan.toolchain.toolkit->command),
                       scratch_variables(nvcc_can_use_users_temp() ? NULL : scratch),
                       .kind = CHILD_JOB};
    strings_extend(&command.words, rewritten.arguments);
    PUSH_ALL(command.environment, rewritten.environment);
    return start_nvcc(step, command, &rewritten);
}
