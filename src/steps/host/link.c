#include "steps/host/link.h"

#include "args/host_call.h"
#include "args/outputs.h"
#include "build/events.h"
#include "objfile/device_code.h"
#include "os/code_page.h"
#include "os/console.h"
#include "os/search.h"
#include "os/system.h"
#include "steps/link_checks.h"
#include "steps/nvcc/review.h"
#include "steps/retry.h"

typedef struct {
    Strings command, inputs;
    Stamps output;
    Outcome first; /* of the run that came before the plan */
    bool is_first_used;
    const Setup *setup;
    RetryOffers retries;
} HostLink;

static Outcome run_linker(Strings command) {
    return os_run((Command){command, .kind = CHILD_JOB_HOLDING_ERRORS});
}

static Attempt run_attempt(void *context) {
    HostLink *link = context;
    Outcome outcome = link->is_first_used ? run_linker(link->command) : link->first;
    link->is_first_used = true;
    return (Attempt){{&link->setup->toolchain, .retries = link->retries},
                     outcome,
                     text_without_colours(os_text_from_narrow(buffer_text(outcome.errors))),
                     link->setup->machine,
                     os_read_file,
                     !outcome.was_passed_on,
                     .input_megabytes = megabytes_of(link->inputs)};
}

static Replan replan(void *context, Retries retries, Attempt *attempt, Messages *messages) {
    (void)attempt;
    (void)messages;
    HostLink *link = context;
    Strings kept = {0};
    EACH_STRING (word, link->command)
        if (!strings_contain(retries.values[RETRY_DROP_LIBRARY], text_after(word, "-l")))
            PUSH(kept, word);
    bool is_same = kept.count == link->command.count;
    link->command = kept;
    return is_same ? REPLAN_SAME_COMMAND : REPLAN_CHANGED;
}

static Cause review(void *context, const Attempt *attempt, Retries taken) {
    (void)attempt;
    const HostLink *link = context;
    if (!taken.is_taken[RETRY_DROP_LIBRARY])
        return (Cause){0};
    return review_dropped_libraries(
        files_written_since(link->output),
        (Question){.toolkit = link->setup->toolchain.toolkit,
                   .files = link->inputs,
                   .paths = search_paths_of_linker(with_response_files(link->command))});
}

static Outcome run_and_diagnose(Build build, Strings command, Strings inputs, const char *output,
                                Stamps before) {
    HostLink link = {command, inputs, before, .first = run_linker(command)};
    /* Most links succeed, and they must not wait for a search for the toolkit. */
    if (ended_in_error(link.first)) {
        build.nvcc = first_nvcc(build);
        link.setup = setup_toolkit(setup_open(build, (Strings){0}), NULL, FRESH_FOR_REFUSAL);
    }
    if (!link.setup || setup_refusal(link.setup)) {
        os_replay(&link.first);
        return link.first;
    }
    const Settings *settings = &link.setup->settings;
    if (!setting_is(settings, SETTING_BUILD_REPAIR, KEYWORD_OFF) && output &&
        !is_compiler_test(output, inputs) && !may_be_library_test(inputs))
        PUSH(link.retries, offer_to_drop_library());
    RetryResult result = run_with_retries(
        (RetrySteps){&link, run_attempt, replan, review,
                     .is_strict = setting_is(settings, SETTING_BUILD_REPAIR, KEYWORD_STRICT)});
    if (result.is_refused)
        remove_files_written_since(before);
    emit(settings, result.before, false);
    os_replay(&result.attempt.outcome);
    emit(settings, result.after, !outcome_ok(result.attempt.outcome));
    return result.attempt.outcome;
}

static int check_output(Build build, Strings arguments, const char *output, Stamps before,
                        bool has_failed) {
    if (!has_failed && files_written_since(before).count == 0)
        return 0;
    Settings settings = settings_load(build, (Strings){0});
    Messages mix = check_host_link(&settings, output, arguments);
    /* The linker has failed by itself, and the build may well expect that. */
    EACH (Message, message, mix)
        message->severity = has_failed ? SEVERITY_NOTE : message->severity;
    emit(&settings, mix, has_failed);
    if (messages_have_error(mix)) {
        /* Left in place, it would look up to date to the next make. */
        remove_files_written_since(before);
        return EXIT_REFUSED;
    }
    if (has_failed || device_code_read(output).containers.count == 0)
        return 0;

    /* The link itself needed no toolkit, so one that is missing or unsuitable does not fail it. */
    build.nvcc = first_nvcc(build);
    Strings objects = search_paths_of_linker(arguments).objects;
    const Setup *setup = setup_link(setup_open(build, (Strings){0}), objects);
    return setup_refusal(setup) ? 0 : verify_linked_file(setup, output, objects);
}

int run_host_link(Build build, Strings command) {
    Strings arguments = with_response_files(strings_after(command, 1));
    const char *output = linker_output(arguments);
    Stamps before = stamps_of(STRINGS(output));
    Outcome outcome =
        run_and_diagnose(build, command, search_paths_of_linker(arguments).objects, output, before);
    if (outcome.end == END_NOT_STARTED)
        (void)emit_error(&(Settings){.build = build}, NVS_EXEC_CANNOT_START,
                         text_format("cannot run %s: %s", command.items[0], os_error()),
                         "check that the linker is installed");
    if (output && outcome.end == END_EXITED && !os_interrupted() &&
        check_output(build, arguments, output, before, outcome.code != 0) != 0)
        return EXIT_REFUSED;
    os_exit_like(outcome);
}
