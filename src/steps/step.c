#include "steps/step.h"

#include "build/events.h"

static Decisions make_plan(void *context) {
    Step *step = context;
    step->plan =
        plan_call(&step->call, &step->job, &step->settings, &step->machine->facts, step->retries);
    return step->plan.decisions;
}

const Step *step_prepare(Build build, Strings arguments, Freshness freshness) {
    Setup *setup = setup_open(build, arguments);
    Step *step = NEW(Step);
    *step = (Step){setup->call, job_of(&setup->call), setup->settings, .machine = setup->machine,
                   .is_bad_input = setup->is_bad_input};
    step->machine->scratch.should_be_short = step->job.lto && step->job.links_device_code;
    ToolchainRequest request = request_of_call(&step->call, &step->job);
    if (!step->is_bad_input)
        setup_decide(setup, &request, (Decider){make_plan, step}, freshness);
    step->launcher = setup->launcher;
    step->messages = setup->messages;
    return step;
}

const Step *step_retry(const Step *failed, Retries retries) {
    Step *step = NEW(Step);
    *step = *failed;
    step->retries = retries;
    step->job = job_with_cuda_sources(&step->call, retries.values[RETRY_AS_CUDA]);
    step->machine->facts.path_facts = NULL;
    bool is_fresh =
        retries.is_taken[RETRY_FRESH_FACTS] && !failed->retries.is_taken[RETRY_FRESH_FACTS];
    step->messages =
        decide_with_facts(step->machine, (Decider){make_plan, step}, is_fresh).messages;
    return step;
}

ToolCall nvcc_tool_call(const Job *job, const Plan *plan) {
    Archs archs = virtual_archs(plan->gencodes);
    ToolCall call = {
        &plan->toolchain,
        .is_compiler_test = job->is_compiler_test,
        .retries = plan->retries,
        .if_failed = plan->decisions.if_failed,
        .is_nvcc = true,
        .is_single_target = job->mode == MODE_SINGLE_TARGET,
        .has_guessed_targets = plan->has_guessed_targets,
        .has_listed_targets = plan->has_listed_targets,
        .has_split_definition = plan->has_split_definition,
        .uses_launcher = plan->uses_launcher,
        .chosen_targets = plan->chosen_targets,
        .lowest_sm = archs.count > 0 ? archs.items[0].sm : 0,
    };
    EACH (const Input, input, job->inputs)
        PUSH(call.inputs, (InputFile){input->arg->value, input->kind});
    return call;
}

Messages messages_to_print(const Step *step, Messages messages) {
    /* The output of a query or a compiler test is parsed by a build system, and no user sees it. */
    bool is_shown =
        step->is_bad_input || (step->job.mode != MODE_QUERY && !step->job.is_compiler_test);
    Messages shown = {0};
    EACH (const Message, message, messages)
        if (is_shown || message->severity == SEVERITY_ERROR)
            PUSH(shown, *message);
    return messages_due(step->machine, shown);
}

void step_emit(const Step *step, Messages messages) {
    emit(&step->settings, messages_to_print(step, messages), false);
}

int step_refusal(const Step *step) {
    if (step->is_bad_input)
        return EXIT_BAD_INPUT;
    return messages_have_error(step->messages) ? EXIT_REFUSED : 0;
}
