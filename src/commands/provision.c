/* nvcc-safe provision: install the toolkit or host compiler that this machine lacks. */
#include "commands/commands.h"

#include "commands/options.h"
#include "machine/python.h"
#include "os/console.h"
#include "os/search.h"
#include "os/system.h"
#include "proof/smoke.h"
#include "provision/libraries.h"
#include "provision/store.h"
#include "provision/supply.h"
#include "report/output.h"
#include "toolchain/pytorch.h"
#include "toolchain/remedy.h"

#include <stdio.h>

static int refuse(Message error) {
    message_print(error);
    return EXIT_REFUSED;
}

static const char *choice_text(const Plan *plan, Topic topic) {
    return choice_on(&plan->decisions, topic).value ? choice_on(&plan->decisions, topic).value
                                                    : "unknown";
}

static void advise_toolkit_switch(const Provisioner *provisioner, const Toolkit *proved,
                                  Messages *messages) {
    const Toolkit *current = current_toolkit(provisioner);
    const Value *pin = &provisioner->settings.values[SETTING_TOOLKIT_NVCC];
    if (current && text_equal(current->home, proved->home))
        return;
    const char *text =
        text_format("builds will not use CUDA %s yet, because their toolkit comes from %s",
                    version_text(proved->version),
                    current && pin->keyword != KEYWORD_NONE ? current->found_by : pin->origin);
    const char *fix = pin->keyword != KEYWORD_NONE
                          ? advise_switch(&provisioner->settings, proved)
                          : text_format("set toolkit.nvcc = %s", proved->home);
    PUSH(*messages, message_warning(NVS_SWITCH_NEEDED, text, fix));
}

/* If the kernel builds but fails to run, the driver is the likely cause, so the install is kept. */
static int report(const Provisioner *provisioner, TestBuild proof, const char *headline) {
    const Step *step = proof.step;
    SmokeResults results = smoke_prove(step->machine, &step->plan.toolchain);
    printf("%s A test program compiles and links.\n", headline);
    printf("  toolkit: %s\n", choice_text(&step->plan, TOPIC_TOOLKIT));
    printf("  host compiler: %s\n", choice_text(&step->plan, TOPIC_HOST_COMPILER));
    printf("  gpus: %s\n", choice_text(&step->plan, TOPIC_GPUS));
    if (step->plan.toolchain.smoke.skipped)
        printf("  smoke kernel: skipped, since %s\n", step->plan.toolchain.smoke.skipped);
    EACH (const SmokeResult, result, results)
        if (result->verdict == SMOKE_PASSED)
            printf("  smoke kernel: passed on GPU %d, %s\n", result->ordinal, result->gpu->name);
    (void)fflush(stdout);

    Messages messages = smoke_messages(&step->settings, &step->plan.toolchain, results);
    advise_toolkit_switch(provisioner, step->plan.toolchain.toolkit, &messages);
    const char *ccbin = step->plan.toolchain.trial.ccbin;
    if (proof.overrode_host)
        PUSH(messages,
             message_warning(NVS_SWITCH_NEEDED,
                             "the settings require a host compiler that does not work",
                             text_format("set host.compiler = %s", ccbin ? ccbin : "auto")));
    messages_print(messages);
    return messages_have_error(messages) ? EXIT_REFUSED : 0;
}

/* A pinned release that is installed is the current toolkit, so it is no limit. If it cannot serve,
 * another is installed, and the report says how to switch. With no pin, an installed PyTorch gets
 * the release that it is built for. */
static ToolchainNeeds needs_of_settings(const Provisioner *provisioner) {
    const Value *pin = &provisioner->settings.values[SETTING_TOOLKIT_NVCC];
    ToolchainNeeds needs = {.current = current_toolkit(provisioner)};
    if (pin->is_version && !needs.current) {
        needs.oldest = version_read(pin->text);
        needs.newest = version_read_ceiling(pin->text);
    }
    const Python *python = pin->keyword == KEYWORD_NONE ? NULL : find_active_python();
    const PyTorch *pytorch = cuda_pytorch(python);
    if (pytorch && pytorch_rejects(python, needs.current)) {
        needs.preferred = pytorch->cuda;
        needs.current = NULL;
    }
    return needs;
}

static int provision(Provisioner *provisioner, Invocation invocation) {
    ToolchainNeeds needs = needs_of_settings(provisioner);
    const char *libraries = option_value(invocation, "--libraries");
    needs.wants_usual_libraries = libraries && !*libraries;
    if (libraries && needs.current)
        needs.preferred = needs.current->version;
    EACH_STRING (
        name, text_split(strings_join(record_all(invocation.options, "--libraries"), ","), ", ")) {
        if (!library_named(name))
            return fail_with(
                EXIT_BAD_INPUT, NVS_USAGE, text_format("there is no library '%s'", name),
                text_format("--libraries takes %s", strings_phrase(library_short_names(), "and")));
        PUSH(needs.libraries, library_named(name));
    }

    Consent consent = option_value(invocation, "--yes") ? CONSENT_GIVEN : CONSENT_ASK;
    Supplied supplied = supply_with(
        provisioner, needs, option_value(invocation, "--dry-run") ? CONSENT_DRY_RUN : consent);
    if (supplied.refusal.text)
        return refuse(supplied.refusal);
    if (supplied.toolkit)
        return report(provisioner, supplied.proof,
                      supplied.has_installed ? "Installed." : "Nothing to install.");
    printf("This is a dry run, so nothing was installed.\n");
    return 0;
}

static uint64_t tree_size(const char *path) {
    MemoryMark mark = memory_mark();
    uint64_t size = file_size(path);
    EACH_STRING (name, os_list_directory(path))
        size += os_is_link(os_path_join(path, name)) ? 0 : tree_size(os_path_join(path, name));
    memory_release(mark);
    return size;
}

static Strings removable_names(const char *directory) {
    Strings names = store_names(directory);
    if (directory && os_list_directory(os_path_join(directory, STORE_DOWNLOADS)).count > 0)
        PUSH(names, STORE_DOWNLOADS);
    return names;
}

static int list(const char *directory) {
    if (removable_names(directory).count == 0)
        printf("provision has installed nothing.\n");
    EACH_STRING (name, removable_names(directory)) {
        const char *path = text_equal(name, STORE_DOWNLOADS) ? os_path_join(directory, name)
                                                             : store_prefix(directory, name);
        printf("%-10s %6.0f MB  %s\n", text_printable(name), (double)tree_size(path) / 1e6,
               text_printable(path));
    }
    return 0;
}

static int remove_installed(Invocation invocation) {
    const char *directory = store_directory();
    Strings names = record_all(invocation.options, "--remove");
    EACH_STRING (name, names)
        if (!strings_contain(removable_names(directory), name))
            return fail_with(EXIT_BAD_INPUT, NVS_USAGE,
                             text_format("provision has not installed '%s'", name),
                             "to see the names, run: nvcc-safe provision --list");
    if (option_value(invocation, "--dry-run")) {
        printf("This is a dry run, so nothing was removed.\n");
        return 0;
    }
    Store store = store_lock(directory, 0);
    EACH_STRING (name, names) {
        if (!store.lock || !store_remove(&store, name))
            return fail_with(EXIT_REFUSED, NVS_DATA_DIRECTORY_UNUSABLE,
                             text_format("cannot remove %s from %s", name, directory),
                             "check the permissions, and try again when nothing is installing "
                             "there or using it");
        printf("Removed %s.\n", name);
    }
    store_unlock(&store);
    return 0;
}

static int run_provision(Invocation invocation) {
    if (option_value(invocation, "--remove"))
        return remove_installed(invocation);
    if (option_value(invocation, "--list"))
        return list(store_directory());
    Provisioner provisioner;
    Message error = provisioner_open(&provisioner, invocation.build, invocation.setting_flags);
    messages_print(provisioner.settings.messages);
    if (messages_have_error(provisioner.settings.messages))
        return EXIT_BAD_INPUT;
    return error.text ? refuse(error) : provision(&provisioner, invocation);
}

int command_provision(Invocation invocation) {
    return finish_output(run_provision(invocation));
}
