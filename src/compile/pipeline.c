#include "compile/pipeline.h"

#include "args/outputs.h"
#include "compile/attempt.h"
#include "compile/exec_log.h"
#include "compile/link_checks.h"
#include "compile/outer_ccache.h"
#include "compile/run_linked.h"
#include "compile/run_program.h"
#include "compile/smoke_test.h"
#include "compile/verify_outputs.h"
#include "os/console.h"

int compile(Strings arguments) {
    /* Prepare: parse the call, find the facts, and make the plan. */
    resume_after_ccache();
    const Build *first = build_prepare(arguments, FRESH_FOR_REFUSAL);
    exec_log_call(first);
    if (!may_run_below_ccache(first))
        return EXIT_REFUSED;
    OsTask *smoke_test = smoke_test_start(first);
    Messages messages = {0};
    messages_extend(&messages, first->messages);
    messages_extend(&messages, check_nvcc_link(first));
    if (!smoke_test)
        messages_extend(&messages, smoke_test_run(first));
    messages_print(messages_to_print(first, messages));
    if (messages_have_error(messages)) {
        exec_log_failure(!first->job.is_compiler_test);
        return first->is_bad_input ? EXIT_BAD_INPUT : EXIT_REFUSED;
    }

    /* Run nvcc. If it fails, diagnose the failure, and retry while that shows a known cause. */
    const Build *build = first;
    verify_outputs_prepare(build);
    Stamps before = stamps_of(outputs_of(&build->call, &build->job));
    RetryResult result = run_nvcc(&build);
    Strings written = files_written_since(before);
    /* A signal may come too late to stop nvcc. The wait then ends us, since the proof is not done.
     */
    if (smoke_test && (!os_interrupted() || outcome_ok(result.attempt.outcome))) {
        os_task_wait(smoke_test);
        messages_extend(&result.after, messages_to_print(first, smoke_test_run(first)));
    }
    Outcome outcome = show_result(build, result);
    if (outcome_ok(outcome) && runs_program_separately(build))
        outcome = run_built_program(build);

    /* A call that had to find facts was slow already, so it may take longer to clean up. */
    if (build->machine->scratch.path)
        os_sweep_scratch_directories(build->machine->scratch.path,
                                     build->machine->cache.has_missed);
    if (!outcome_ok(outcome))
        os_exit_like(outcome);

    /* Verify: check, load and launch the outputs, and under build.run run the program. */
    messages_extend(&messages, result.before);
    note_nvcc_outputs(build, written);
    int status = verify_outputs(build, written, messages, build->job.links_device_code);
    return status != 0 ? status : run_linked_program(build, written);
}
