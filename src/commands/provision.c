/* nvcc-safe provision: install the toolkit or host compiler that this machine lacks. */
#include "commands/commands.h"

#include "commands/options.h"
#include "os/console.h"
#include "proof/smoke.h"
#include "provision/install.h"
#include "provision/libraries.h"
#include "provision/manual_install.h"
#include "provision/store.h"
#include "report/output.h"
#include "toolchain/rank.h"
#include "toolchain/remedy.h"

#include <stdio.h>

static int refuse(Message error) {
    return fail_with(EXIT_REFUSED, error.code, error.text, error.fix);
}

/* Runs the try-builds that the plan asks for, and leaves the last one in `test_build`. */
static InstallPlan decide(const Provisioner *provisioner, Inventory *inventory,
                          TestBuild *test_build) {
    InstallPlan install_plan = plan_install(inventory);
    for (; install_plan.to_try; install_plan = plan_install(inventory)) {
        printf("Trying %s...\n", toolkit_label(install_plan.to_try));
        (void)fflush(stdout);
        *test_build = run_test_build(provisioner, install_plan.to_try->nvcc, NULL);
        PUSH(inventory->try_builds, (TryBuild){install_plan.to_try->nvcc, test_build->fault});
    }
    return install_plan;
}

static InstallPlan decide_with_libraries(Provisioner *provisioner, Inventory *inventory,
                                         TestBuild *test_build, bool wants_libraries) {
    InstallPlan install_plan = decide(provisioner, inventory, test_build);
    if (install_plan.refusal.text || !wants_libraries)
        return install_plan;
    return plan_libraries_install(&provisioner->machine, inventory, store_directory(),
                                  install_plan);
}

/* conda-forge has older releases, and compilers too. So NVIDIA's wheels are used only where it has
 * nothing for the platform, or where they are enough and conda is missing or lacks the release. */
static InstallPlan decide_with_source(Provisioner *provisioner, Inventory *inventory,
                                      TestBuild *test_build, bool wants_libraries) {
    bool has_no_choice =
        available_packages(INSTALL_WITH_CONDA, "CUDA", inventory->platform).count == 0;
    inventory->source = INSTALL_WITH_CONDA;
    if (has_no_choice || (find_installer(INSTALL_WITH_PIP) &&
                          (!find_installer(INSTALL_WITH_CONDA) ||
                           decide(provisioner, inventory, test_build).refusal.text))) {
        inventory->source = INSTALL_WITH_PIP;
        InstallPlan plan =
            decide_with_libraries(provisioner, inventory, test_build, wants_libraries);
        if (has_no_choice || (!plan.refusal.text && (!plan.cuda || plan.gcc_is_optional)))
            return plan;
    }
    inventory->source = INSTALL_WITH_CONDA;
    return decide_with_libraries(provisioner, inventory, test_build, wants_libraries);
}

static void print_step(const Installation *installation, const Package *package, bool is_optional) {
    if (!package)
        return;
    Command command = installer_command(installation->installer, package,
                                        store_prefix(installation->directory, package->name));
    printf("\n  %s%s%s\n   ", package->label,
           package->megabytes ? text_format(", a download of about %d MB", package->megabytes) : "",
           is_optional ? ", only if no installed compiler works with this toolkit" : "");
    EACH_STRING (word, command.words)
        printf(" %s", platform_traits()->quote(word));
    printf("\n");
}

static void print_plan(const Installation *installation) {
    const InstallPlan *install_plan = &installation->install_plan;
    printf("To install from %s, in %s:\n", source_label(install_plan_source(install_plan)),
           installation->directory);
    print_step(installation, install_plan->cuda, false);
    print_step(installation, install_plan->libraries, false);
    print_step(installation, install_plan->gcc, install_plan->gcc_is_optional);
    printf("\n");
}

static bool is_provisioned(const Inventory *inventory, const Package *package) {
    return package && strings_contain(inventory->provisioned, package->name);
}

static Message why_cannot_install(const Inventory *inventory, const Installation *installation) {
    const InstallPlan *plan = &installation->install_plan;
    if (!installation->installer)
        return no_installer(inventory, plan);
    Message error = store_path_error(installation->directory);
    const Package *package = is_provisioned(inventory, plan->cuda) ? plan->cuda : plan->gcc;
    if (error.text || !is_provisioned(inventory, package))
        return error;
    /* Programs may depend on an installed package, so only the user may remove a broken one. */
    const char *link = text_quote(store_link(installation->directory, package->name));
    return message_error(
        NVS_PROVISIONED_BROKEN,
        text_format("%s was installed by an earlier provision, but no longer works",
                    package->label),
        text_format("to reinstall it: rm %s && nvcc-safe provision", link));
}

/* Returns NULL if the user agrees, and otherwise the reason not to install. */
static const char *ask_consent(void) {
    if (!os_input_is_terminal())
        return "there is no terminal to ask for confirmation";
    (void)fflush(stdout);
    (void)fputs("Install? [y/N] ", stderr);
    const char *answer = text_lower(text_trim(os_read_line()));
    return text_equal(answer, "y") || text_equal(answer, "yes") ? NULL : "the answer was not yes";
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

static int provision(Provisioner *provisioner, Invocation invocation) {
    bool dry_run = option_value(invocation, "--dry-run");
    const char *directory = store_directory();
    if (directory && !dry_run)
        store_tidy(directory);
    Inventory inventory = take_inventory(provisioner, directory);
    TestBuild proof = {0};
    InstallPlan install_plan = decide_with_source(provisioner, &inventory, &proof,
                                                  option_value(invocation, "--libraries") != NULL);
    if (install_plan.refusal.text)
        return refuse(install_plan.refusal);
    if (proof.step && !proof.fault && !install_plan.libraries)
        return report(provisioner, proof, "Nothing to install.");

    printf("%s\n", install_plan.reason);
    Installation installation = {provisioner, directory,
                                 find_installer(install_plan_source(&install_plan)), install_plan};
    Message error = why_cannot_install(&inventory, &installation);
    if (error.text)
        return refuse(error);
    print_plan(&installation);
    if (dry_run) {
        printf("This is a dry run, so nothing was installed.\n");
        return 0;
    }
    const char *why_not = option_value(invocation, "--yes") ? NULL : ask_consent();
    if (why_not)
        return fail_with(EXIT_REFUSED, NVS_NOT_CONFIRMED,
                         text_format("nothing was installed: %s", why_not),
                         "run it again with --yes");
    if (!installation_run(&installation, &proof))
        return EXIT_REFUSED;
    return report(provisioner, proof, "Installed.");
}

int command_provision(Invocation invocation) {
    Provisioner provisioner;
    int status = provisioner_open(&provisioner, invocation.build, invocation.setting_flags);
    return finish_output(status ? status : provision(&provisioner, invocation));
}
