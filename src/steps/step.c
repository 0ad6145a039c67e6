#include "steps/step.h"

#include "build/events.h"
#include "os/resources.h"
#include "os/system.h"
#include "steps/pytorch_dialect.h"
#include "steps/toolkit_paths.h"

static Decisions make_plan(void *context) {
    Step *step = context;
    step->plan =
        plan_call(&step->call, &step->job, &step->settings, &step->machine->facts, step->retries);
    return step->plan.decisions;
}

static Edits edits_for_own_toolkit(const Settings *settings, const Call *call) {
    Edits edits = {0};
    EACH (const Arg, arg, call->args) {
        bool may_change = arg->role != ROLE_DEFINE && arg->role != ROLE_OUTPUT &&
                          arg->role != ROLE_OURS && arg->role != ROLE_CCBIN;
        Strings words = may_change ? arg_words(arg) : (Strings){0};
        bool has_changed = false;
        EACH (const char *, word, words) {
            const char *own = word_in_own_toolkit(settings, *word);
            has_changed |= own != *word;
            *word = own;
        }
        if (has_changed)
            edits_replace(&edits, arg, words);
    }
    return edits;
}

/* Opens the call again with these edits, so that all later code sees only the edited call. The
 * flags of build.flags are among its arguments by then. */
static Setup *with_edits(Setup *setup, Edits edits) {
    static int count;
    Build build = setup->settings.build;
    if (edits.replaced.count + edits.added.count == 0)
        return setup;
    Rewritten rewritten =
        call_rewrite(&setup->call, edits,
                     text_format("%s/options-%d-%d-", build.directory, os_process_id(), count++));
    if (!rewritten_save(&rewritten))
        return setup;
    EACH (const Variable, variable, rewritten.environment)
        os_set_variable(variable->name, variable->value);
    strings_extend(&rewritten.arguments, call_values(&setup->call, ROLE_OURS));
    PUSH(rewritten.arguments, flag_for(SETTING_BUILD_FLAGS, ""));
    return setup_open(build, rewritten.arguments);
}

static Setup *in_own_toolkit(Setup *setup) {
    setup = with_edits(setup, edits_for_own_toolkit(&setup->settings, &setup->call));
    if (!version_known(setup->settings.build.pinned) || !call_last(&setup->call, ROLE_INPUT))
        return setup;
    SearchPaths paths = search_paths_of(&setup->call);
    Edits edits = {.added = flags_for_own_headers(&setup->settings, paths, false)};
    strings_extend(&edits.added, flags_for_own_libraries(&setup->settings, paths, false));
    return with_edits(setup, edits);
}

const Step *step_prepare(Build build, Strings arguments, Freshness freshness) {
    Setup *setup = setup_open(build, arguments);
    if (build.directory && !setup->is_bad_input) {
        setup = in_own_toolkit(setup);
        use_pytorch_dialect(&setup->settings, search_paths_of(&setup->call).header_directories,
                            arguments);
    }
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
        TOOL_NVCC,
        &plan->toolchain,
        .is_compiler_test = job->is_compiler_test,
        .retries = plan->retries,
        .if_failed = plan->decisions.if_failed,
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
