#include "steps/nvcc/pipeline.h"

#include "args/outputs.h"
#include "build/events.h"
#include "steps/launcher/outer_ccache.h"
#include "steps/link_checks.h"
#include "steps/nvcc/attempt.h"
#include "steps/nvcc/run_option.h"
#include "steps/nvcc/smoke_test.h"
#include "steps/verify_outputs.h"

static int verify(const Step *step, Strings written, Messages printed) {
    note_nvcc_outputs(step, written);
    Outputs outputs = {
        &step->plan.toolchain, {0}, output_origin_of(&step->call, &step->job), printed};
    EACH_STRING (path, outputs_with_device_code(&step->call, &step->job))
        if (strings_contain(written, path) && !step->job.is_compiler_test)
            PUSH(outputs.paths, path);
    return verify_outputs(step->machine, outputs);
}

static int end(const Step *step, int status, bool has_failed) {
    event_end(&step->settings, TOOL_NVCC, status, has_failed && !step->job.is_compiler_test);
    return status;
}

int compile(Build build, Strings arguments) {
    /* Prepare: parse the call, find the facts, and make the plan. */
    resume_after_ccache(build);
    const Step *first = step_prepare(build, arguments, FRESH_FOR_REFUSAL);
    event_start(&first->settings, TOOL_NVCC, arguments);
    if (first->job.has_cuda_source && first->plan.toolchain.toolkit)
        remember_first_nvcc(build, first->plan.toolchain.toolkit->command);
    if (!may_run_below_ccache(first))
        return end(first, EXIT_REFUSED, false);
    OsTask *smoke_test = smoke_test_start(first);
    Messages messages = {0};
    messages_extend(&messages, first->messages);
    messages_extend(&messages, check_nvcc_link(first));
    if (!smoke_test)
        messages_extend(&messages, smoke_test_run(first));
    step_emit(first, messages);
    if (messages_have_error(messages))
        return end(first, first->is_bad_input ? EXIT_BAD_INPUT : EXIT_REFUSED, true);

    /* Run nvcc. If it fails, diagnose the failure, and retry while that shows a known cause. */
    const Step *step = first;
    verify_outputs_prepare(step);
    Stamps before = stamps_of(outputs_of(&step->call, &step->job));
    RetryResult result = run_nvcc(&step);
    Strings written = files_written_since(before);
    /* A signal may come too late to stop nvcc. The wait then ends us, since the proof is not done.
     */
    if (smoke_test && (!os_interrupted() || outcome_ok(result.attempt.outcome))) {
        os_task_wait(smoke_test);
        messages_extend(&result.after, messages_to_print(first, smoke_test_run(first)));
    }
    Outcome outcome = show_result(step, result);
    bool has_failed = !outcome_ok(outcome);
    if (has_failed && !step->job.is_compiler_test && result.after.count == 0)
        event_error(
            &step->settings,
            diagnostics_first_error(result.attempt.diagnostics ? result.attempt.diagnostics : ""));
    if (!has_failed && runs_program_separately(step))
        outcome = run_built_program(step);

    /* A call that had to find facts was slow already, so it may take longer to clean up. */
    if (step->machine->scratch.path)
        os_sweep_scratch_directories(step->machine->scratch.path, step->machine->cache.has_missed);
    if (!outcome_ok(outcome)) {
        (void)end(step, outcome.code, has_failed);
        os_exit_like(outcome);
    }

    /* Verify: check, load and launch the outputs, and under build.run run the program. */
    messages_extend(&messages, result.before);
    return end(step, verify(step, written, messages), false);
}
