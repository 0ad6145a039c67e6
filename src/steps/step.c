#include "steps/step.h"

#include "build/events.h"
#include "os/code_page.h"
#include "os/search.h"
#include "os/system.h"
#include "plan/flags/launcher.h"

/* CMake gives --version ten seconds, so a query does not wait for another call's trial compile. */
enum {
    QUERY_LOCK_TIMEOUT_SECONDS = 1
};

/* Reads the file in the system's code page, as nvcc would. */
static ReadStatus read_options_file(const char *path, size_t limit, Buffer *contents) {
    ReadStatus status = os_read_file(path, limit, contents);
    const char *text = os_text_from_narrow(buffer_text(*contents));
    if (!text_equal(text, buffer_text(*contents))) {
        *contents = (Buffer){0};
        buffer_add_text(contents, text);
    }
    return status;
}

static bool read_request(Step *step, Build build, Strings arguments) {
    CallText text = {
        .arguments = arguments,
        .prepended = os_variable("NVCC_PREPEND_FLAGS"),
        .appended = os_variable("NVCC_APPEND_FLAGS"),
        .read_file = read_options_file,
    };
    step->call = call_parse(text);
    step->job = job_of(&step->call);
    step->settings = settings_load(build, call_values(&step->call, ROLE_OURS));

    text.setting_flags = step->settings.values[SETTING_BUILD_FLAGS].list;
    text.leaves_response_files = setting_is(&step->settings, SETTING_BUILD_REPAIR, KEYWORD_OFF) &&
                                 call_last(&step->call, ROLE_RESPONSE_FILE);
    if ((text.setting_flags.count > 0 && step->job.mode != MODE_QUERY) ||
        text.leaves_response_files) {
        step->call = call_parse(text);
        step->job = job_of(&step->call);
    }
    messages_extend(&step->messages, step->call.messages);
    messages_extend(&step->messages, step->settings.messages);
    return !messages_have_error(step->messages);
}

static void find_launcher(Step *step) {
    const Value *setting = &step->settings.values[SETTING_BUILD_LAUNCHER];
    if (!*setting->text || step->job.mode == MODE_QUERY || os_variable(LAUNCHED_VARIABLE))
        return;
    Strings found = search_program(setting->text, path_directories());
    if (found.count > 0)
        step->launcher = found.items[0];
    else
        PUSH(step->messages, message_error(NVS_CANNOT_START,
                                           text_format("%s: there is no program %s",
                                                       setting->origin, setting->text),
                                           "install it, or remove build.launcher"));
}

static void make_plan(Step *step) {
    Machine *machine = step->machine;
    step->plan = (Plan){0};
    do {
        machine_answer(machine, &step->plan.question);
        step->plan =
            plan_call(&step->call, &step->job, &step->settings, &machine->facts, step->retries);
    } while (step->plan.question.kind != ASK_NOTHING);
}

static void make_plan_afresh(Step *step) {
    machine_clear_facts(step->machine);
    step->machine->cache.refreshes = true;
    make_plan(step);
    step->machine->cache.refreshes = false;
}

/* A named compiler or platform may make this a cross build, which does not query the driver. */
static bool will_ask_driver(const Step *step) {
    const Settings *settings = &step->settings;
    return step->job.mode != MODE_QUERY && step->job.has_input && !step->job.platform &&
           !call_last(&step->call, ROLE_CCBIN) && !step->machine->facts.ccbin_variable &&
           setting_is(settings, SETTING_HOST_COMPILER, KEYWORD_AUTO) &&
           !setting_is(settings, SETTING_SMOKE_MODE, KEYWORD_OFF);
}

static const Step *prepare(Build build, const Python *python, Strings arguments,
                           Freshness freshness) {
    Step *step = NEW(Step);
    step->machine = NEW(Machine);
    step->is_bad_input = !read_request(step, build, arguments);
    if (step->is_bad_input)
        return step;

    Machine *machine = step->machine;
    *machine = machine_open(&step->settings);
    machine->facts.python = python;
    machine->scratch.should_be_short = step->job.lto && step->job.links_device_code;
    if (step->job.mode == MODE_QUERY)
        machine->cache.wait_seconds = QUERY_LOCK_TIMEOUT_SECONDS;
    machine->expects_driver = will_ask_driver(step);
    if (freshness != FRESH_ALWAYS)
        make_plan(step);
    if (machine_finish_prefetch(machine))
        make_plan(step);
    if (freshness == FRESH_ALWAYS || messages_have_error(step->plan.messages) ||
        (freshness == FRESH_FOR_ADVICE && step->plan.if_failed.count > 0))
        make_plan_afresh(step);
    messages_extend(&step->messages, machine->messages);
    messages_extend(&step->messages, step->plan.messages);

    find_launcher(step);
    (void)scratch_path(&machine->scratch, &step->settings);
    messages_extend(&step->messages, machine->scratch.messages);
    return step;
}

const Step *step_prepare(Build build, Strings arguments, Freshness freshness) {
    return prepare(build, NULL, arguments, freshness);
}

const Step *step_query(Build build, const Python *python, Strings setting_flags,
                       Freshness freshness) {
    Strings arguments = STRINGS("--version");
    strings_extend(&arguments, setting_flags);
    return prepare(build, python, arguments, freshness);
}

const Step *step_ordinary(Build build, const Python *python, Strings setting_flags,
                          Freshness freshness) {
    Strings arguments = STRINGS("-c", "example.cu");
    strings_extend(&arguments, setting_flags);
    return prepare(build, python, arguments, freshness);
}

const Step *step_retry(const Step *failed, Retries retries) {
    Step *step = NEW(Step);
    *step = *failed;
    step->retries = retries;
    step->job = job_with_cuda_sources(&step->call, retries.values[RETRY_AS_CUDA]);
    step->machine->facts.path_facts = NULL;
    if (retries.is_taken[RETRY_FRESH_FACTS] && !failed->retries.is_taken[RETRY_FRESH_FACTS])
        make_plan_afresh(step);
    else
        make_plan(step);

    step->messages = step->plan.messages;
    return step;
}

Messages messages_to_print(const Step *step, Messages messages) {
    /* The output of a query or a compiler test is parsed by a build system, and no user sees it. */
    bool is_shown =
        step->is_bad_input || (step->job.mode != MODE_QUERY && !step->job.is_compiler_test);
    Messages shown = {0};
    Messages wanted = messages_not_silenced(&step->settings, messages);
    EACH (const Message, message, wanted)
        if (message->severity == SEVERITY_ERROR ||
            (is_shown &&
             (!message->once || cache_is_first_today(&step->machine->cache, message->text))))
            PUSH(shown, *message);
    return shown;
}

void step_emit(const Step *step, Messages messages) {
    emit(&step->settings, messages_to_print(step, messages), false);
}

int step_refusal(const Step *step) {
    if (step->is_bad_input)
        return EXIT_BAD_INPUT;
    return messages_have_error(step->messages) ? EXIT_REFUSED : 0;
}
