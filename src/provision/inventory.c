#include "provision/inventory.h"

#include "base/embedded.h"
#include "machine/compilers.h"
#include "machine/probe.h"
#include "machine/toolkits.h"
#include "os/console.h"
#include "os/system.h"
#include "proof/local_gpus.h"
#include "provision/store.h"
#include "steps/nvcc/command.h"
#include "toolchain/host/compilers.h"

#include <string.h>

enum {
    TEST_BUILD_SECONDS = 10 * CACHE_MINUTE
};

int provisioner_open(Provisioner *provisioner, Build build, Strings flags) {
    *provisioner = (Provisioner){.flags = flags, .settings = settings_load(build, flags)};
    messages_print(provisioner->settings.messages);
    if (messages_have_error(provisioner->settings.messages))
        return EXIT_BAD_INPUT;

    provisioner->machine = machine_open(&provisioner->settings);
    const char *text = embedded_text("kernels/smoke.cu");
    provisioner->source = machine_scratch_file(&provisioner->machine, "test_build.cu");
    if (provisioner->source && os_create_file(provisioner->source, text, strlen(text)))
        return 0;
    message_print(message_error(NVS_NO_TEMP, "no temporary directory can be written", NO_TEMP_FIX));
    return EXIT_REFUSED;
}

static const char *flag_for(SettingId id, const char *value) {
    return text_format("%s=%s", setting_flag(&setting_table[id]), value);
}

static const Step *prepare(const Provisioner *provisioner, Strings words) {
    Strings arguments = {0};
    strings_extend(&arguments, provisioner->flags);
    strings_extend(&arguments, words);
    return step_prepare(provisioner->settings.build, arguments, FRESH_FOR_ADVICE);
}

const Toolkit *current_toolkit(const Provisioner *provisioner) {
    Setup *setup = setup_open(provisioner->settings.build, provisioner->flags);
    return setup_toolkit(setup, NULL, FRESH_FOR_ADVICE)->toolchain.toolkit;
}

Inventory take_inventory(Provisioner *provisioner, const char *data_directory) {
    Machine *machine = &provisioner->machine;
    const Value *pin = &provisioner->settings.values[SETTING_TOOLKIT_NVCC];
    /* An empty toolkit has no bundled compilers, so only the system's are found. */
    const Toolkit bare = {.nvcc = "", .fingerprint = ""};
    Inventory inventory = {
        .platform = text_format("%s %s", os_system_name(), os_processor()),
        .distributions = os_distributions(),
        .provisioned = store_names(data_directory),
    };
    inventory.current = current_toolkit(provisioner);
    inventory.missing_version = pin->is_version && !inventory.current ? pin->text : NULL;
    inventory.spec = find_target_spec(machine, true);
    inventory.toolkits = find_toolkits(machine);
    inventory.requested_compiler = find_requested_compiler(machine, &bare, NULL);
    inventory.compilers =
        compilers_to_try(&inventory.requested_compiler, processor_named(os_processor()),
                         find_compilers(machine, &bare));
    return inventory;
}

static const char *first_error(Messages messages) {
    EACH (const Message, message, messages)
        if (message->severity == SEVERITY_ERROR)
            return message->text;
    return NULL;
}

static TestBuild run_test_build_with(const Provisioner *provisioner, Strings words) {
    const Step *step = prepare(provisioner, words);
    if (step_refusal(step))
        return (TestBuild){step, .fault = first_error(step->messages)};
    Rewritten rewritten;
    Command command = nvcc_command(step, step->plan.edits, step->machine->scratch.path, &rewritten);
    command.kind = CHILD_PROBE;
    command.timeout_seconds = TEST_BUILD_SECONDS;
    Outcome outcome = os_run(command);
    if (outcome_ok(outcome))
        return (TestBuild){.step = step};
    const char *expected = first_error(step->plan.decisions.if_failed);
    return (TestBuild){step, .fault = expected ? expected : summarize_error(outcome)};
}

TestBuild run_test_build(const Provisioner *provisioner, const char *toolkit,
                         const char *compiler_prefix) {
    const Settings *settings = &provisioner->settings;
    Strings search_paths = STRINGS(compiler_prefix);
    strings_extend(&search_paths, settings->values[SETTING_HOST_SEARCH].list);
    /* The project's flags and launcher are cleared, so that only the installation is tested. */
    Strings words = STRINGS(flag_for(SETTING_TOOLKIT_NVCC, toolkit),
                            flag_for(SETTING_HOST_SEARCH, os_join_path_list(search_paths)),
                            flag_for(SETTING_BUILD_FLAGS, ""), flag_for(SETTING_BUILD_LAUNCHER, ""),
                            provisioner->source, "-o", text_format("%s.out", provisioner->source));
    TestBuild test_build = run_test_build_with(provisioner, words);
    if (!test_build.fault || (setting_is(settings, SETTING_HOST_COMPILER, KEYWORD_AUTO) &&
                              setting_is(settings, SETTING_BUILD_REPAIR, KEYWORD_ON)))
        return test_build;

    PUSH(words, flag_for(SETTING_HOST_COMPILER, "auto"));
    PUSH(words, flag_for(SETTING_BUILD_REPAIR, "on"));
    test_build = run_test_build_with(provisioner, words);
    test_build.overrode_host = true;
    return test_build;
}
