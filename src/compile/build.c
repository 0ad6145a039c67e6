#include "compile/build.h"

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

static bool read_request(Build *build, Strings arguments) {
    CallText text = {
        .arguments = arguments,
        .prepended = os_variable("NVCC_PREPEND_FLAGS"),
        .appended = os_variable("NVCC_APPEND_FLAGS"),
        .read_file = read_options_file,
    };
    build->call = call_parse(text);
    build->job = job_of(&build->call);
    build->settings = settings_load(call_values(&build->call, ROLE_OURS));

    text.setting_flags = build->settings.values[SETTING_BUILD_FLAGS].list;
    text.leaves_response_files = setting_is(&build->settings, SETTING_BUILD_REPAIR, KEYWORD_OFF) &&
                                 call_last(&build->call, ROLE_RESPONSE_FILE);
    if ((text.setting_flags.count > 0 && build->job.mode != MODE_QUERY) ||
        text.leaves_response_files) {
        build->call = call_parse(text);
        build->job = job_of(&build->call);
    }
    messages_extend(&build->messages, build->call.messages);
    messages_extend(&build->messages, build->settings.messages);
    return !messages_have_error(build->messages);
}

static void find_launcher(Build *build) {
    const Value *setting = &build->settings.values[SETTING_BUILD_LAUNCHER];
    if (!*setting->text || build->job.mode == MODE_QUERY || os_variable(LAUNCHED_VARIABLE))
        return;
    Strings found = search_program(setting->text, path_directories());
    if (found.count > 0)
        build->launcher = found.items[0];
    else
        PUSH(build->messages, message_error(NVS_CANNOT_START,
                                            text_format("%s: there is no program %s",
                                                        setting->origin, setting->text),
                                            "install it, or remove build.launcher"));
}

static void make_plan(Build *build) {
    Machine *machine = build->machine;
    build->plan = (Plan){0};
    do {
        machine_answer(machine, &build->plan.question);
        build->plan = plan_build(&build->call, &build->job, &build->settings, &machine->facts,
                                 build->retries);
    } while (build->plan.question.kind != ASK_NOTHING);
}

static void make_plan_afresh(Build *build) {
    machine_clear_facts(build->machine);
    build->machine->cache.refreshes = true;
    make_plan(build);
    build->machine->cache.refreshes = false;
}

/* A named compiler or platform may make this a cross build, which does not query the driver. */
static bool will_ask_driver(const Build *build) {
    const Settings *settings = &build->settings;
    return build->job.mode != MODE_QUERY && build->job.has_input && !build->job.platform &&
           !call_last(&build->call, ROLE_CCBIN) && !build->machine->facts.ccbin_variable &&
           setting_is(settings, SETTING_HOST_COMPILER, KEYWORD_AUTO) &&
           !setting_is(settings, SETTING_SMOKE_MODE, KEYWORD_OFF);
}

const Build *build_for_python(const Python *python, Strings arguments, Freshness freshness) {
    Build *build = NEW(Build);
    build->machine = NEW(Machine);
    build->is_bad_input = !read_request(build, arguments);
    if (build->is_bad_input)
        return build;

    Machine *machine = build->machine;
    *machine = machine_open(&build->settings);
    machine->facts.python = python;
    machine->scratch.should_be_short = build->job.lto && build->job.links_device_code;
    if (build->job.mode == MODE_QUERY)
        machine->cache.wait_seconds = QUERY_LOCK_TIMEOUT_SECONDS;
    machine->expects_driver = will_ask_driver(build);
    if (freshness != FRESH_ALWAYS)
        make_plan(build);
    if (machine_finish_prefetch(machine))
        make_plan(build);
    if (freshness == FRESH_ALWAYS || messages_have_error(build->plan.messages) ||
        (freshness == FRESH_FOR_ADVICE && build->plan.if_failed.count > 0))
        make_plan_afresh(build);
    messages_extend(&build->messages, machine->messages);
    messages_extend(&build->messages, build->plan.messages);

    find_launcher(build);
    (void)scratch_path(&machine->scratch, &build->settings);
    messages_extend(&build->messages, machine->scratch.messages);
    return build;
}

const Build *build_prepare(Strings arguments, Freshness freshness) {
    return build_for_python(NULL, arguments, freshness);
}

const Build *build_ordinary(const Python *python, Strings setting_flags, Freshness freshness) {
    Strings arguments = STRINGS("-c", "example.cu");
    strings_extend(&arguments, setting_flags);
    return build_for_python(python, arguments, freshness);
}

const Build *build_retry(const Build *failed, Retries retries) {
    Build *build = NEW(Build);
    *build = *failed;
    build->retries = retries;
    build->job = job_with_cuda_sources(&build->call, retries.values[RETRY_AS_CUDA]);
    build->machine->facts.path_facts = NULL;
    if (retries.is_taken[RETRY_FRESH_FACTS] && !failed->retries.is_taken[RETRY_FRESH_FACTS])
        make_plan_afresh(build);
    else
        make_plan(build);

    build->messages = build->plan.messages;
    return build;
}

Messages messages_to_print(const Build *build, Messages messages) {
    /* The output of a query or a compiler test is parsed by a build system, and no user sees it. */
    bool is_shown =
        build->is_bad_input || (build->job.mode != MODE_QUERY && !build->job.is_compiler_test);
    Messages shown = {0};
    Messages wanted = messages_not_silenced(&build->settings, messages);
    EACH (const Message, message, wanted)
        if (message->severity == SEVERITY_ERROR ||
            (is_shown &&
             (!message->once || cache_is_first_today(&build->machine->cache, message->text))))
            PUSH(shown, *message);
    return shown;
}

int build_refusal(const Build *build) {
    if (build->is_bad_input)
        return EXIT_BAD_INPUT;
    return messages_have_error(build->messages) ? EXIT_REFUSED : 0;
}
