#include "provision/inventory.h"

#include "base/embedded.h"
#include "base/releases.h"
#include "machine/compilers.h"
#include "machine/package_managers.h"
#include "machine/probe.h"
#include "machine/toolkits.h"
#include "os/console.h"
#include "os/system.h"
#include "provision/installers.h"
#include "provision/libraries.h"
#include "provision/store.h"
#include "steps/nvcc/command.h"
#include "toolchain/host/compilers.h"

#include <stdio.h>
#include <string.h>

enum {
    TEST_BUILD_SECONDS = 10 * CACHE_MINUTE,
    FIRST_UNIFIED_ARM_MAJOR = 13,
};

Message provisioner_open(Provisioner *provisioner, Build build, Strings flags) {
    *provisioner = (Provisioner){
        .flags = flags, .settings = settings_load(build, flags), .directory = store_directory()};
    if (messages_first_error(provisioner->settings.messages))
        return *messages_first_error(provisioner->settings.messages);

    provisioner->machine = machine_open(&provisioner->settings);
    const char *text = embedded_text("kernels/smoke.cu");
    provisioner->source = machine_scratch_file(&provisioner->machine, "test_build.cu");
    if (provisioner->source && os_create_file(provisioner->source, text, strlen(text)))
        return (Message){0};
    return message_error(NVS_NO_TEMP, "no temporary directory can be written", NO_TEMP_FIX);
}

void provisioner_say(const Provisioner *provisioner, const char *line) {
    if (provisioner->is_aside) {
        os_write_errors(text_format("nvcc-safe: %s\n", text_printable(line)));
    } else {
        printf("%s\n", text_printable(line));
        (void)fflush(stdout);
    }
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

/* On Arm, servers and Jetsons had different toolkits until CUDA 13. */
static const char *platform_name(const TargetSpec *spec) {
    const char *platform = text_format("%s-%s", os_system_name(), os_processor());
    bool is_jetson = false;
    EACH (const Target, target, spec->targets)
        is_jetson |= chip_of(target->arch).is_tegra &&
                     chip_of(target->arch).first_toolkit.major < FIRST_UNIFIED_ARM_MAJOR;
    return text_equal(platform, "linux-aarch64") && !is_jetson ? "linux-sbsa" : platform;
}

static void add_installed(Provisioner *provisioner, Inventory *inventory, const Toolkit *toolkit) {
    toolkit = toolkit_behind_links(&provisioner->machine, toolkit);
    if (!version_known(toolkit->version))
        return;
    EACH (const Installed, known, inventory->installed)
        if (text_equal(known->toolkit.home, toolkit->home))
            return;
    Package package = {text_format("cuda-%s", version_text(toolkit->version)),
                       .version = toolkit->version, .source = INSTALL_FROM_ARCHIVES};
    if (is_from_conda(toolkit) || is_from_wheels(toolkit))
        package.source = is_from_wheels(toolkit) ? INSTALL_WITH_PIP : INSTALL_WITH_CONDA;
    bool is_ours =
        strings_contain(inventory->provisioned, package.name) &&
        os_same_file(toolkit->home, store_toolkit_root(provisioner->directory, &package));
    PUSH(inventory->installed,
         (Installed){*toolkit, libraries_in(toolkit), is_ours, package.source});
}

Message take_inventory(Provisioner *provisioner, ToolchainNeeds needs, Inventory *inventory) {
    Machine *machine = &provisioner->machine;
    const Settings *settings = &provisioner->settings;
    *inventory = (Inventory){
        .needs = needs,
        .spec = find_target_spec(machine, true),
        .distributions = os_distributions(),
        .is_offline = setting_is(settings, SETTING_DOWNLOAD_OFFLINE, KEYWORD_ON),
        .provisioned = store_names(provisioner->directory),
    };
    for (InstallSource source = 0; source < SOURCE_COUNT; source++)
        inventory->installers[source] = find_installer(source);

    if (needs.current)
        add_installed(provisioner, inventory, needs.current);
    if (inventory->installed.count == 0)
        inventory->needs.current = NULL;
    Toolkits toolkits = find_toolkits(machine);
    EACH (const Toolkit, toolkit, toolkits)
        add_installed(provisioner, inventory, toolkit);

    /* An empty toolkit has no bundled compilers, so only the system's are found. */
    const Toolkit bare = {.nvcc = "", .fingerprint = ""};
    inventory->requested_compiler = find_requested_compiler(machine, &bare, NULL);
    inventory->compilers =
        compilers_to_try(&inventory->requested_compiler, processor_named(os_processor()),
                         find_compilers(machine, &bare));

    Catalog *catalog = &inventory->catalog;
    catalog->platform = platform_name(&inventory->spec);
    return archives_load(&settings->values[SETTING_DOWNLOAD_TABLE], catalog->platform,
                         &catalog->archives);
}

static TestBuild run_test_build_with(const Provisioner *provisioner, Strings words) {
    const Step *step = prepare(provisioner, words);
    if (step_refusal(step))
        return (TestBuild){step, .fault = messages_first_error(step->messages)->text};
    /* A build asks again for each library that it lacks, so a pass is remembered for it. The user
     * of provision is asking whether things work now. */
    const Toolchain *toolchain = &step->plan.toolchain;
    Strings key = STRINGS("test-build", toolchain->toolkit->fingerprint,
                          toolchain->trial.fingerprint, toolchain->trial.ccbin);
    Record passed = {0};
    if (provisioner->is_aside && cache_peek(&step->machine->cache, key, &passed))
        return (TestBuild){.step = step};

    Rewritten rewritten;
    Command command = nvcc_command(step, step->plan.edits, step->machine->scratch.path, &rewritten);
    command.kind = CHILD_PROBE;
    command.timeout_seconds = TEST_BUILD_SECONDS;
    Outcome outcome = os_run(command);
    if (outcome_ok(outcome)) {
        passed = (Record){0};
        cache_expire(&passed, CACHE_DAY);
        cache_store(&step->machine->cache, key, passed);
        return (TestBuild){.step = step};
    }
    const Message *expected = messages_first_error(step->plan.decisions.if_failed);
    return (TestBuild){step, .fault = expected ? expected->text : summarize_error(outcome)};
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
