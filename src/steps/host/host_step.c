#include "host_step.h"

#include "args/host_call.h"
#include "build/events.h"
#include "os/loader.h"
#include "os/resources.h"
#include "os/system.h"
#include "steps/toolkit_paths.h"
#include "toolchain/remedy.h"

#include <string.h>

static Strings given_arguments(const HostStep *step) {
    return strings_after(step->command.words, step->first_argument);
}

static bool are_equal(Strings a, Strings b) {
    for (size_t i = 0; i < a.count && a.count == b.count; i++)
        if (!text_equal(a.items[i], b.items[i]))
            return false;
    return a.count == b.count;
}

/* The loader may know nothing of a library that we have put in another's place. */
static Strings rpath_for(const char *tool, const char *library) {
    const char *directory = os_path_parent(library);
    if (!text_matches(library, "/*.so") || strstr(library, "/stubs/") || strpbrk(directory, ":,") ||
        !os_real_path(library) || os_loader_knows(library))
        return (Strings){0};
    return text_equal(tool, TOOL_LINKER) ? STRINGS("-rpath", directory)
                                         : STRINGS(text_format("-Wl,-rpath,%s", directory));
}

HostStep host_step(const Settings *settings, const char *tool, Strings command,
                   size_t first_argument) {
    HostStep step = {settings,
                     tool,
                     {command, .kind = CHILD_JOB_HOLDING_ERRORS},
                     first_argument,
                     .can_repeat = true};
    const char *previous = "";
    EACH_STRING (word, with_response_files(given_arguments(&step))) {
        bool is_path = !text_matches_any(previous, "-o -D -MF -MT -MQ -soname -plugin");
        const char *own = is_path ? word_in_own_toolkit(settings, word) : word;
        PUSH(step.arguments, own);
        strings_extend(&step.arguments, own != word ? rpath_for(tool, own) : (Strings){0});
        step.can_repeat &= *word != '@'; /* one that could not be read, such as a pipe */
        previous = word;
    }
    return step;
}

bool host_step_find_toolkit(HostStep *step, const char *nvcc) {
    Build build = step->settings->build;
    build.nvcc = nvcc ? nvcc : first_nvcc(build);
    const Setup *setup = setup_toolkit(setup_open(build, (Strings){0}), NULL, FRESH_FOR_REFUSAL);
    bool is_found = !setup_refusal(setup) && version_known(setup->toolchain.toolkit->version);
    step->machine = setup->machine;
    step->toolchain = is_found ? &setup->toolchain : NULL;
    return is_found;
}

/* A build uses a response file because its command is too long, so an edited one gets one too. */
static Command command_with(const HostStep *step, Strings arguments) {
    Command command = step->command;
    Strings given = given_arguments(step);
    Strings expanded = with_response_files(given);
    if (are_equal(arguments, expanded))
        return command;
    const char *path =
        text_format("%s/response-%d", step->settings->build.directory, os_process_id());
    const char *text = response_file_text(arguments);
    if (!are_equal(given, expanded) && os_replace_file(path, text, strlen(text)))
        arguments = STRINGS(text_format("@%s", path));
    command.words = (Strings){0};
    strings_extend(&command.words, (Strings){step->command.words.items, step->first_argument, 0});
    strings_extend(&command.words, arguments);
    return command;
}

static Attempt run_attempt(void *context) {
    HostStep *step = context;
    remove_files_written_since(step->before);
    step->before = stamps_of(step->outputs);
    Outcome outcome = os_run(command_with(step, step->last_arguments));
    event_run(step->settings, outcome, 0, false);
    if (outcome.end == END_NOT_STARTED)
        (void)emit_error(step->settings, NVS_EXEC_CANNOT_START,
                         text_format("cannot run %s: %s", step->command.words.items[0], os_error()),
                         "check that it is installed");
    Attempt attempt = {{step->tool, .is_compiler_test = step->is_test},
                       outcome,
                       "",
                       .read_source = os_read_file,
                       .can_repeat = step->can_repeat && !outcome.was_passed_on};
    /* Under 2>&1, both streams are held as the output. */
    const char *printed = buffer_text(
        outcome.errors.size > 0 || outcome_ok(outcome) ? outcome.errors : outcome.output);
    /* Most runs succeed, and must not wait for a search for the toolkit. C only warns of a call to
     * a function that is gone. */
    if (!ended_in_error(outcome) && !strstr(printed, "implicit-function-declaration"))
        return attempt;
    attempt.diagnostics = text_without_colours(printed);
    step->describe(step, &attempt);
    attempt.call.toolchain = step->toolchain;
    attempt.machine = step->machine;
    if (setting_is(step->settings, SETTING_BUILD_REPAIR, KEYWORD_OFF))
        attempt.call.retries = (RetryOffers){0};
    return attempt;
}

static Replan replan(void *context, Retries retries, Attempt *attempt, Messages *messages) {
    (void)attempt, (void)messages;
    HostStep *step = context;
    log_new_retries(step->settings, &step->retries, &retries);
    step->retries = retries;
    Strings before = step->last_arguments;
    step->last_arguments = step->spell(step, &retries);
    return are_equal(before, step->last_arguments) ? REPLAN_SAME_COMMAND : REPLAN_CHANGED;
}

static Cause review(void *context, const Attempt *attempt, Retries taken) {
    (void)attempt;
    HostStep *step = context;
    return step->review && step->toolchain ? step->review(step, taken) : (Cause){0};
}

RetryResult run_host_step(HostStep *step) {
    event_start(step->settings, step->tool, step->command.words);
    step->last_arguments = step->arguments;
    RetryResult result = run_with_retries((RetrySteps){
        step, run_attempt, replan, review,
        .is_strict = setting_is(step->settings, SETTING_BUILD_REPAIR, KEYWORD_STRICT)});
    if (result.is_refused)
        remove_files_written_since(step->before);
    return result;
}

/* A build's own tests seldom keep what they make. */
static bool makes_nothing(const HostStep *step) {
    return strings_contain(step->outputs, "/dev/null") || !step->can_repeat;
}

/* A directory that had to be added in place of a missing toolkit's gets that toolkit's warning. */
static Messages repair_warnings(const HostStep *step, RetryResult result) {
    SearchPaths paths = search_paths_of_linker(step->arguments);
    const char *root = missing_toolkit_of(
        text_equal(step->tool, TOOL_LINKER) ? paths.library_directories : paths.header_directories);
    EACH (Message, message, result.before)
        if (root && message->code == NVS_DIRECTORY_NOT_SEARCHED &&
            outcome_ok(result.attempt.outcome))
            *message = redirection_warning(root, false, step->toolchain->toolkit->version);
    return result.before;
}

Outcome end_host_step(const HostStep *step, RetryResult result) {
    Outcome outcome = result.attempt.outcome;
    const char *printed = buffer_text(outcome.errors.size > 0 ? outcome.errors : outcome.output);
    bool has_failed = !outcome_ok(outcome) && !step->is_test && !makes_nothing(step);
    emit(step->settings, result.before.count > 0 ? repair_warnings(step, result) : result.before,
         false);
    os_replay(&outcome);
    outcome.code = outcome.lost_output && outcome_ok(outcome) ? EXIT_REFUSED : outcome.code;
    emit(step->settings, result.after, !outcome_ok(outcome));
    /* The linker below a compiler is a step of its own. */
    bool is_linkers = strstr(printed, "collect2: ") || strstr(printed, "linker command failed");
    if (has_failed && result.after.count == 0 && !is_linkers)
        event_error(step->settings, diagnostics_first_error(text_without_colours(printed)));
    event_end(step->settings, step->tool, outcome.code, has_failed);
    return outcome;
}
