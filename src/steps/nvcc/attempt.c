#include "steps/nvcc/attempt.h"

#include "args/outputs.h"
#include "build/admission.h"
#include "build/events.h"
#include "machine/toolkit_files.h"
#include "os/code_page.h"
#include "os/console.h"
#include "os/search.h"
#include "os/system.h"
#include "steps/nvcc/command.h"
#include "steps/nvcc/overlap.h"
#include "steps/nvcc/path_workarounds.h"
#include "steps/nvcc/review.h"
#include "steps/nvcc/run_option.h"
#include "steps/nvcc/smoke_test.h"

#include <string.h>

enum {
    /* nvcc removes its temporary files when it fails, so a full disk has a little room again. */
    SCARCE_TEMP_BYTES = 16 << 20,
    SCARCE_OUTPUT_BYTES = 1 << 20,
    TIME_FILE_BYTE_LIMIT = 64 << 20,
    PATH_WORD_LIMIT = 8,
};

typedef struct {
    const Step *first, *step;
    const ProjectSources *sources; /* of the job in `step`, or NULL until they are needed */
    ChildKind kind;
    bool ran_side_by_side; /* the last attempt overlapped its subcommands */
    Stamps old_stamps;     /* of each output, from before the last attempt */
    const char *time_file; /* takes the rows of -time until the last attempt ends, or NULL */
    Messages messages;     /* errors in our steps, as opposed to nvcc's */
} Runner;

/* Our stdin, saved so that each attempt can read it; or NULL. */
static const char *saved_input;

/* Only one attempt's output may be shown, so it is held until that attempt is known. */
static ChildKind how_to_hold(const Step *step) {
    const Job *job = &step->job;
    if (job->mode == MODE_QUERY || !job->has_input || job->dry_run ||
        !step->machine->scratch.path || (job->mode == MODE_RUN && !runs_program_separately(step)))
        return CHILD_JOB;
    /* An assembler or a linker must be able to seek in its output, and writes it last. */
    bool needs_real_stdout = job->output && names_stdout(job->output) &&
                             job->mode != MODE_PREPROCESS && !call_last(&step->call, ROLE_PTX);
    return needs_real_stdout ? CHILD_JOB_HOLDING_ERRORS : CHILD_JOB_HOLDING_ALL;
}

/* A pipe gives its text only once. A second attempt would compile an empty file, and succeed. */
static bool inputs_can_be_read_again(const Call *call) {
    EACH (const Arg, arg, call->args) {
        bool names_input = arg->role == ROLE_INPUT || arg->role == ROLE_INCLUDE ||
                           arg->role == ROLE_OPTIONS_FILE || arg->role == ROLE_HOST_OPTIONS ||
                           arg->role == ROLE_HOST_FLAG;
        Strings paths = text_split(names_input ? arg->last->text : NULL, ",= @");
        strings_extend(&paths, STRINGS(names_input ? arg->value : NULL));
        EACH_STRING (path, paths)
            if (is_pipe(path))
                return false;
    }
    return true;
}

static Strings files_to_write(const Step *step) {
    Strings outputs = outputs_of(&step->call, &step->job);
    strings_extend(&outputs, dependency_files_of(&step->call, &step->job));
    return outputs;
}

/* The reader of a pipe would get a second attempt's output too, or would have gone by then. */
static bool writes_to_a_pipe(const Step *step) {
    EACH_STRING (path, files_to_write(step))
        if (is_pipe(path))
            return true;
    return false;
}

static bool can_run_again(const Runner *runner) {
    return runner->kind != CHILD_JOB && inputs_can_be_read_again(&runner->step->call) &&
           !writes_to_a_pipe(runner->step);
}

/* nvcc gives the source on stdin a temporary name, which is gone by now. */
static ReadStatus read_source(const char *path, size_t limit, Buffer *contents) {
    bool is_stdin = saved_input && (text_equal(path, "-") || text_matches(path, "*tmpxft_*stdin*"));
    return os_read_file(is_stdin ? saved_input : path, limit, contents);
}

/* Most calls never need these, so they are read on demand. */
static const ProjectSources *sources_of(void *context) {
    Runner *runner = context;
    const Step *step = runner->step;
    if (!runner->sources) {
        ProjectSources *sources = NEW(ProjectSources);
        *sources = project_sources(&step->call, &step->job,
                                   step->plan.toolchain.toolkit->header_directories, read_source);
        runner->sources = sources;
    }
    return runner->sources;
}

static Review review_of(Runner *runner) {
    return (Review){runner->first, runner->step,
                    saved_input,   files_written_since(runner->old_stamps),
                    sources_of,    runner};
}

static Cause review(void *context, const Attempt *attempt, Retries taken) {
    (void)taken;
    Runner *runner = context;
    Cause cause = review_run(review_of(runner), attempt);
    if (!cause.retry || (can_run_again(runner) && !attempt->outcome.was_passed_on))
        return cause;
    /* The output is wrong, and it is too late for the retry that would correct it. */
    cause.message = message_error(cause.retry->code, cause.message.text,
                                  cause.retry->fix ? cause.retry->fix : cause.message.fix);
    cause.retry = NULL;
    return cause;
}

/* The same call with these retries, and with what the plan must know to keep Thrust's names. */
static const Step *with_retries(Runner *runner, Retries retries) {
    log_new_retries(&runner->step->settings, &runner->step->retries, &retries);
    retries.usual_archs = runner->first->plan.arch_list;
    retries.thrust_version = sources_of(runner)->thrust_version;
    runner->sources = NULL;
    return step_retry(runner->step, retries);
}

static Needs needs_of(const Step *step) {
    const Job *job = &step->job;
    const Arg *runtime = call_last(&step->call, ROLE_RUNTIME);
    bool links_runtime =
        job->mode >= MODE_LINK && (!runtime || text_equal(runtime->value, "static"));
    return (job->has_cuda_source ? NEEDS_HEADERS : 0U) |
           (job->has_cuda_source && job->mode > MODE_PREPROCESS ? NEEDS_COMPILER : 0U) |
           (job->links_device_code ? NEEDS_DEVICE_LINKER : 0U) |
           (links_runtime ? NEEDS_RUNTIME : 0U);
}

static const char *if_full(const char *directory, uint64_t scarce_bytes) {
    return directory && os_free_bytes(directory) < scarce_bytes ? directory : NULL;
}

/* cl.exe writes its errors to stdout, and so does every tool under 2>&1. */
static const char *diagnostics_of(const Job *job, Outcome outcome) {
    bool stdout_is_data = job->mode == MODE_PREPROCESS && outcome.errors.size > 0;
    return text_without_colours(os_text_from_narrow(text_format(
        "%s\n%s", stdout_is_data ? "" : buffer_text(outcome.output), buffer_text(outcome.errors))));
}

/* An unquoted space makes several words of a path, and the later ones look like input files. */
static const char *split_path(const Call *call) {
    EACH (const Arg, arg, call->args) {
        const char *path = arg->value;
        for (const Arg *next = arg + 1; path && next <= &LAST(call->args) &&
                                        next->role == ROLE_INPUT && next < arg + PATH_WORD_LIMIT;
             next++) {
            path = text_format("%s %s", path, next->value);
            const char *parent = os_path_parent(path);
            if (os_file_kind(next->value) == FILE_MISSING &&
                (os_file_kind(path) != FILE_MISSING ||
                 (strchr(parent, ' ') && os_file_kind(parent) == FILE_DIRECTORY)))
                return path;
        }
    }
    return NULL;
}

static RetryOffers without_offer(RetryOffers offers, RetryKind kind) {
    RetryOffers kept = {0};
    EACH (const RetryOffer, offer, offers)
        if (offer->kind != kind)
            PUSH(kept, *offer);
    return kept;
}

static Attempt describe(Runner *runner, Outcome outcome) {
    const Step *step = runner->step;
    const Job *job = &step->job;
    Attempt attempt = {nvcc_tool_call(job, &step->plan), outcome, "", step->machine,
                       .read_source = read_source};
    /* On a terminal or under 2>&1, both streams are held together as the output. */
    bool has_printed =
        outcome.errors.size > 0 || (outcome.output.size > 0 && job->mode != MODE_PREPROCESS);
    bool has_warnings = outcome_ok(outcome) && has_printed && !job->is_compiler_test;
    if ((!ended_in_error(outcome) && !has_warnings) || !job->has_input || job->mode == MODE_QUERY)
        return attempt;
    attempt.diagnostics = diagnostics_of(job, outcome);
    attempt.can_repeat = can_run_again(runner) && !outcome.was_passed_on;
    if (has_warnings)
        return attempt;
    attempt.include_paths = call_items(&step->call, ROLE_INCLUDE);
    const Plan *plan = &step->plan;
    Archs guesses = plan->has_guessed_targets ? plan->substitution.chosen : (Archs){0};
    EACH (const Arch, arch, guesses)
        attempt.tests_arch |=
            arch_effect(sources_of(runner), plan->substitution.original.sm, arch->sm).differs;
    if (job->mode >= MODE_LINK && may_be_library_test(call_values(&step->call, ROLE_INPUT)))
        attempt.call.retries = without_offer(plan->retries, RETRY_DROP_LIBRARY);
    attempt.split_path = split_path(&step->call);
    attempt.input_megabytes = megabytes_of(job->link_inputs);
    attempt.missing_parts = find_missing_parts(step->plan.toolchain.toolkit, needs_of(step));

    const char *scratch = step->machine->scratch.path;
    attempt.full_temp = if_full(scratch ? os_path_parent(scratch) : NULL, SCARCE_TEMP_BYTES);
    if (outputs_of(&step->call, job).count > 0 &&
        !(job->output && os_file_kind(job->output) == FILE_SPECIAL))
        attempt.full_output =
            if_full(os_real_path(*job->output_directory ? job->output_directory : "."),
                    SCARCE_OUTPUT_BYTES);
    return attempt;
}

/* Removes the previous attempt's files, so that a failed call leaves those of only one attempt. */
static void discard_outputs(Runner *runner) {
    remove_files_written_since(runner->old_stamps);
    runner->old_stamps = stamps_of(files_to_write(runner->step));
}

static Outcome run_with_edits(const Runner *runner, Edits edits, const Admission *admission) {
    const Step *step = runner->step;
    if (runs_program_separately(step)) {
        edits_drop_role(&edits, &step->call, ROLE_RUN);
        edits_drop_role(&edits, &step->call, ROLE_RUN_ARGUMENTS);
    }
    Rewritten rewritten;
    Command command = nvcc_command(step, edits, step->machine->scratch.path, &rewritten);
    command.kind = runner->kind;
    command.input = saved_input;
    command.must_stop = admission ? admission_must_stop : NULL;
    command.context = admission;
    return start_nvcc(step, command, &rewritten);
}

/* nvcc may have to take over at any point, so the call must be one that can run again. */
static bool may_overlap(const Runner *runner) {
    const ResourcePlan *resources = &runner->step->plan.resources;
    return resources->overlaps && runner->kind == CHILD_JOB_HOLDING_ALL && can_run_again(runner) &&
           (os_cores() > 1 || resources->nvcc_threads > 1);
}

static Demand demand_of(const Runner *runner, bool overlaps) {
    const Step *step = runner->step;
    const ResourcePlan *resources = &step->plan.resources;
    int own = resources->own_threads;
    int most = resources->nvcc_threads > 1 || (!resources->overlaps && resources->nvcc_threads == 1)
                   ? resources->nvcc_threads
                   : os_cores();
    own = most > 0 && most < own ? most : own;
    return (Demand){
        .own_threads = own,
        .most_threads = overlaps ? most : own,
        /* The other end of a pipe may be a compile that would otherwise wait for this one. */
        .waits_for_memory = resources->waits_for_memory && can_run_again(runner),
        .is_alone = resources->is_alone,
        .cap = step->settings.values[SETTING_BUILD_MEMORY].number,
    };
}

static Outcome run_when_admitted(Runner *runner, Demand demand, bool overlaps) {
    const Step *step = runner->step;
    Edits edits = edits_merge(step->plan.edits, (Edits){0});
    if (runner->time_file) {
        os_remove_tree(runner->time_file);
        edits_replace(&edits, call_last(&step->call, ROLE_TIME_FILE),
                      STRINGS("-time", runner->time_file));
    }
    Admission admission = admission_wait(&step->machine->cache, demand);
    event_wait(&step->settings, admission.waited_ms);
    Outcome outcome =
        overlaps ? run_overlapped(step, edits, &admission) : (Outcome){.end = END_NOT_STARTED};
    runner->ran_side_by_side =
        outcome.end != END_NOT_STARTED && (admission.has_borrowed || demand.own_threads > 1);
    if (overlaps && outcome.end == END_NOT_STARTED) {
        discard_outputs(runner);
        (void)admission_threads(&admission, 0, 0);
    }
    if (outcome.end == END_NOT_STARTED)
        outcome = run_with_edits(runner, edits, &admission);
    admission_end(&admission, outcome);

    event_run(&step->settings, outcome, outcome.cpu_ms * step->plan.percent_for_other_gpus / 100,
              outcome.was_stopped || demand.is_alone);
    return outcome;
}

static Attempt run_attempt(void *context) {
    Runner *runner = context;
    const Plan *plan = &runner->step->plan;
    discard_outputs(runner);
    if (!prepare_path_workarounds(&plan->workarounds, &runner->messages))
        return describe(runner, (Outcome){.end = END_NOT_STARTED});

    /* A run that gave way to older compiles has not failed, so it does not count as an attempt. */
    bool overlaps = may_overlap(runner);
    Demand demand = demand_of(runner, overlaps);
    Outcome outcome = run_when_admitted(runner, demand, overlaps);
    while (outcome.was_stopped && !os_interrupted()) {
        int doubled = 2 * demand.at_least;
        demand.at_least = 1 + (outcome.peak_megabytes > doubled ? outcome.peak_megabytes : doubled);
        discard_outputs(runner);
        outcome = run_when_admitted(runner, demand, overlaps);
    }
    if (!os_interrupted() &&
        !finish_path_workarounds(&plan->workarounds, &outcome, &runner->messages))
        outcome.end = outcome.end == END_EXITED ? END_NOT_STARTED : outcome.end;
    return describe(runner, outcome);
}

static const char *command_text(const Step *step, bool ran_side_by_side) {
    Rewritten rewritten;
    Command command = nvcc_command(step, step->plan.edits, step->machine->scratch.path, &rewritten);
    EACH (const Variable, variable, command.environment)
        strings_extend(&command.words, STRINGS(variable->name, variable->value));
    EACH (const FileCopy, copy, rewritten.copies)
        PUSH(command.words, copy->text);
    const ResourcePlan *resources = &step->plan.resources;
    return text_format("%d %d\n%s", resources->overlaps && ran_side_by_side, resources->is_alone,
                       strings_join(command.words, "\n"));
}

static Replan replan(void *context, Retries retries, Attempt *attempt, Messages *messages) {
    Runner *runner = context;
    const char *before = command_text(runner->step, runner->ran_side_by_side);
    const Step *next = with_retries(runner, retries);
    Messages new_messages = {0};
    EACH (const Message, message, next->messages) {
        bool is_known = false;
        EACH (const Message, earlier, runner->step->messages)
            is_known |= text_equal(earlier->text, message->text);
        if (!is_known)
            PUSH(new_messages, *message);
    }
    if (!runner->step->job.has_cuda_source)
        messages_extend(&new_messages, smoke_test_run(next));
    *messages = messages_to_print(next, new_messages);
    if (messages_have_error(*messages))
        return REPLAN_REFUSED;
    runner->step = next;
    attempt->call = nvcc_tool_call(&next->job, &next->plan);
    return text_equal(before, command_text(next, runner->ran_side_by_side)) ? REPLAN_SAME_COMMAND
                                                                            : REPLAN_CHANGED;
}

static bool save_input(const Step *step) {
    Buffer input = os_read_input();
    saved_input = os_path_join(step->machine->scratch.path, "input");
    return os_create_file(saved_input, input.data, input.size) ||
           emit_error(&step->settings, NVS_NO_TEMP,
                      text_format("cannot save the source from stdin: %s", os_error()),
                      NO_TEMP_FIX);
}

/* nvcc writes the row of headings only into a new file. */
static void append_times(Runner *runner) {
    const char *path = call_last(&runner->step->call, ROLE_TIME_FILE)->value;
    Buffer rows;
    if (os_read_file(runner->time_file, TIME_FILE_BYTE_LIMIT, &rows) != READ_OK)
        return;
    const char *text = buffer_text(rows);
    if (os_file_kind(path) != FILE_MISSING && text_after_first(text, "\n"))
        text = text_after_first(text, "\n");
    if (!os_append_file(path, text))
        (void)add_write_error(&runner->messages, path);
}

static void run_extra_link(Runner runner, Outcome *outcome) {
    runner.kind = CHILD_JOB_HOLDING_ALL;
    Outcome link = run_with_edits(&runner, *runner.step->plan.extra_link, NULL);
    if (!outcome_ok(link))
        return;
    buffer_add(&outcome->output, buffer_text(link.output), link.output.size);
    buffer_add(&outcome->errors, buffer_text(link.errors), link.errors.size);
}

/* Visual Studio does not recognize nvcc's "fatal" lines, so they are repeated in its format. */
static Messages fatal_lines(const Job *job, const Attempt *attempt) {
    Messages messages = {0};
    bool is_wanted = !outcome_ok(attempt->outcome) && job->mode > MODE_PREPROCESS &&
                     !job->is_compiler_test && os_errors_are_parsed();
    EACH_STRING (line, text_split(is_wanted ? attempt->diagnostics : NULL, "\r\n")) {
        const char *cause = text_after_first(line, " fatal   : ");
        if (cause)
            PUSH(messages,
                 message_error(
                     NVS_NVCC_FATAL, text_format("%s stopped: %s", text_until(line, " "), cause),
                     "to see how nvcc was run, pass the same arguments to nvcc-safe explain"));
    }
    return messages;
}

RetryResult run_nvcc(const Step **step) {
    Runner runner = {*step, *step, .kind = how_to_hold(*step)};
    bool may_retry = runner.kind != CHILD_JOB;
    if (may_retry && runner.step->job.reads_stdin && !save_input(runner.step))
        return (RetryResult){.attempt.outcome.end = END_NOT_STARTED};
    const Arg *time = call_last(&runner.step->call, ROLE_TIME_FILE);
    if (may_retry && time && !names_stdout(time->value))
        runner.time_file = os_path_join(runner.step->machine->scratch.path, "time.csv");

    Messages early = {0};
    Retries needed = review_before_running(review_of(&runner), can_run_again(&runner), &early);
    step_emit(runner.step, early);
    if (messages_have_error(early))
        return (RetryResult){.attempt.outcome = {END_EXITED, .code = EXIT_REFUSED}};
    if (needed.is_taken[RETRY_KEEP_NEWEST] || needed.is_taken[RETRY_OLDER_ARCH])
        runner.step = with_retries(&runner, needed);

    RetryResult result = run_with_retries((RetrySteps){
        &runner, run_attempt, replan, review,
        setting_is(&runner.step->settings, SETTING_BUILD_REPAIR, KEYWORD_STRICT), needed});
    if (result.is_refused)
        remove_files_written_since(runner.old_stamps);
    *step = runner.step;
    Outcome *outcome = &result.attempt.outcome;
    if (runner.time_file)
        append_times(&runner);
    if (runner.step->plan.extra_link && outcome_ok(*outcome))
        run_extra_link(runner, outcome);

    Messages after = fatal_lines(&runner.step->job, &result.attempt);
    messages_extend(&after, runner.messages);
    messages_extend(&after, result.after);
    result.after = after;
    if (runner.messages.count > 0 && outcome_ok(*outcome))
        outcome->code = EXIT_REFUSED;
    return result;
}

Outcome show_result(const Step *step, RetryResult result) {
    Outcome outcome = result.attempt.outcome;
    emit(&step->settings, result.before, false);
    os_replay(&outcome);
    if (outcome.why_lost)
        (void)emit_error(&step->settings, NVS_CANNOT_WRITE,
                         text_format("cannot write to stdout: %s", outcome.why_lost),
                         "check that the file it is redirected to is writable and has room");
    if (outcome.lost_output) {
        os_stop_if_interrupted();
        outcome.code = outcome_ok(outcome) ? EXIT_REFUSED : outcome.code;
    }
    emit(&step->settings, result.after, !outcome_ok(outcome));
    return outcome;
}
