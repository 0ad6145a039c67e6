#include "build/setup.h"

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

/* A call that has no arguments for nvcc stands for the whole build. */
static bool is_query(const Call *call) {
    bool has_arguments = false;
    EACH (const Arg, arg, call->args)
        has_arguments |= arg->source->kind == SOURCE_ARGUMENTS && arg->role != ROLE_OURS;
    return has_arguments && job_of(call).mode == MODE_QUERY;
}

Setup *setup_open(Build build, Strings arguments) {
    CallText text = {
        .arguments = arguments,
        .prepended = os_variable("NVCC_PREPEND_FLAGS"),
        .appended = os_variable("NVCC_APPEND_FLAGS"),
        .read_file = read_options_file,
    };
    Setup *setup = NEW(Setup);
    setup->call = call_parse(text);
    setup->settings = settings_load(build, call_values(&setup->call, ROLE_OURS));
    text.setting_flags = setup->settings.values[SETTING_BUILD_FLAGS].list;
    text.leaves_response_files = setting_is(&setup->settings, SETTING_BUILD_REPAIR, KEYWORD_OFF) &&
                                 call_last(&setup->call, ROLE_RESPONSE_FILE);
    if ((text.setting_flags.count > 0 && !is_query(&setup->call)) || text.leaves_response_files)
        setup->call = call_parse(text);
    messages_extend(&setup->messages, setup->call.messages);
    messages_extend(&setup->messages, setup->settings.messages);
    setup->is_bad_input = messages_have_error(setup->messages);
    setup->machine = NEW(Machine);
    *setup->machine = setup->is_bad_input ? (Machine){.settings = &setup->settings}
                                          : machine_open(&setup->settings);
    return setup;
}

Decisions decide_with_facts(Machine *machine, Decider decider, bool is_fresh) {
    if (is_fresh)
        machine_clear_facts(machine);
    machine->cache.refreshes = is_fresh;
    Decisions decisions = decider.run(decider.context);
    for (; decisions.question.kind != ASK_NOTHING; decisions = decider.run(decider.context))
        machine_answer(machine, &decisions.question);
    machine->cache.refreshes = false;
    return decisions;
}

static void find_launcher(Setup *setup) {
    const Value *setting = &setup->settings.values[SETTING_BUILD_LAUNCHER];
    if (!*setting->text || os_variable(LAUNCHED_VARIABLE))
        return;
    Strings found = search_program(setting->text, path_directories());
    if (found.count > 0)
        setup->launcher = found.items[0];
    else
        PUSH(setup->messages, message_error(NVS_CANNOT_START,
                                            text_format("%s: there is no program %s",
                                                        setting->origin, setting->text),
                                            "install it, or remove build.launcher"));
}

/* A named compiler or platform may make this a cross build, which does not query the driver. */
static bool will_ask_driver(const Setup *setup, const ToolchainRequest *request) {
    return request->needs_targets && !request->platform && !request->ccbin &&
           !setup->machine->facts.ccbin_variable &&
           setting_is(&setup->settings, SETTING_HOST_COMPILER, KEYWORD_AUTO) &&
           !setting_is(&setup->settings, SETTING_SMOKE_MODE, KEYWORD_OFF);
}

void setup_decide(Setup *setup, const ToolchainRequest *request, Decider decider,
                  Freshness freshness) {
    Machine *machine = setup->machine;
    Decisions *decisions = &setup->decisions;
    if (!request->needs_host_compiler)
        machine->cache.wait_seconds = QUERY_LOCK_TIMEOUT_SECONDS;
    machine->expects_driver = will_ask_driver(setup, request);
    if (freshness != FRESH_ALWAYS)
        *decisions = decide_with_facts(machine, decider, false);
    if (machine_finish_prefetch(machine))
        *decisions = decide_with_facts(machine, decider, false);
    if (freshness == FRESH_ALWAYS || messages_have_error(decisions->messages) ||
        (freshness == FRESH_FOR_ADVICE && decisions->if_failed.count > 0))
        *decisions = decide_with_facts(machine, decider, true);
    messages_extend(&setup->messages, machine->messages);
    messages_extend(&setup->messages, decisions->messages);
    if (request->needs_host_compiler)
        find_launcher(setup);
    (void)scratch_path(&machine->scratch, &setup->settings);
    messages_extend(&setup->messages, machine->scratch.messages);
}

typedef struct {
    Setup *setup;
    ToolchainRequest request;
} Choosing;

static Decisions choose(void *context) {
    Choosing *choosing = context;
    Setup *setup = choosing->setup;
    Chooser chooser = {choosing->request, &setup->settings, .facts = &setup->machine->facts};
    if (choose_toolchain(&chooser) && chooser.toolchain.supports.count > 0)
        note_fallback_targets(&chooser);
    setup->toolchain = chooser.toolchain;
    return chooser.decisions;
}

static const Setup *choose_for(Setup *setup, ToolchainRequest request, Freshness freshness) {
    if (!setup->is_bad_input)
        setup_decide(setup, &request, (Decider){choose, &(Choosing){setup, request}}, freshness);
    return setup;
}

const Setup *setup_toolkit(Setup *setup, const Python *python, Freshness freshness) {
    ToolchainRequest request = request_of_build(&setup->call);
    request.needs_host_compiler = request.needs_targets = false;
    setup->machine->facts.python = python;
    return choose_for(setup, request, freshness);
}

const Setup *setup_toolchain(Setup *setup, const Python *python, Freshness freshness) {
    setup->machine->facts.python = python;
    return choose_for(setup, request_of_build(&setup->call), freshness);
}

const Setup *setup_link(Setup *setup, Strings objects) {
    return choose_for(setup, request_of_link(&setup->call, objects), FRESH_FOR_REFUSAL);
}

int setup_refusal(const Setup *setup) {
    if (setup->is_bad_input)
        return EXIT_BAD_INPUT;
    return messages_have_error(setup->messages) ? EXIT_REFUSED : 0;
}

Messages messages_due(Machine *machine, Messages messages) {
    Messages due = {0};
    Messages wanted = messages_not_silenced(machine->settings, messages);
    EACH (const Message, message, wanted)
        if (message->severity == SEVERITY_ERROR || !message->once ||
            cache_is_first_today(&machine->cache, message->text))
            PUSH(due, *message);
    return due;
}

TargetSpec find_target_spec(Machine *machine, bool may_detect) {
    bool detects = may_detect && target_spec_needs_driver(machine->settings);
    return target_spec_of(machine->settings, detects ? machine_driver(machine) : NULL);
}
