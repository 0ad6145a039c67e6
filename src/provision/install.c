#include "provision/install.h"

#include "base/releases.h"
#include "machine/package_managers.h"
#include "machine/probe.h"
#include "os/console.h"
#include "os/search.h"
#include "os/system.h"
#include "provision/store.h"

#include <stdio.h>

const char *find_installer(InstallSource source) {
    if (source == INSTALL_WITH_CONDA)
        return find_conda();
    EACH_STRING (name, STRINGS("uv", "pip", "pip3")) /* the fastest first */
        EACH_STRING (path, search_program(name, path_directories()))
            return path;
    return NULL;
}

static Command conda_command(const char *installer, const Package *package, const char *prefix) {
    Command command = {.words = STRINGS(installer, package->is_addition ? "install" : "create",
                                        "--yes", "--prefix", prefix, "--override-channels",
                                        "--channel", "conda-forge"),
                       .kind = CHILD_JOB};
    strings_extend(&command.words, package->specs);
    /* If this variable were set, the installer could choose another platform's packages. */
    PUSH(command.environment, (Variable){"CONDA_SUBDIR", NULL});
    return command;
}

/* --target leaves the user's Python environments alone, and pip refuses it together with --user. */
static Command pip_command(const char *installer, const Package *package, const char *prefix) {
    Command command = {.words = STRINGS(installer), .kind = CHILD_JOB};
    if (text_starts_with(os_path_name(installer), "uv"))
        PUSH(command.words, "pip");
    strings_extend(
        &command.words,
        STRINGS("install", "--target", prefix, "--upgrade", "--only-binary",
                ":all:", wheels_requirement(strings_join(package->specs, ","), package->version)));
    PUSH(command.environment, (Variable){"PIP_USER", "0"});
    return command;
}

Command installer_command(const char *installer, const Package *package, const char *prefix) {
    return (package->source == INSTALL_WITH_CONDA ? conda_command : pip_command)(installer, package,
                                                                                 prefix);
}

enum {
    LOCK_TIMEOUT_SECONDS = CACHE_DAY
};

static bool fail_to_write(const char *directory, const char *reason) {
    return report_error(NVS_DATA_DIRECTORY_UNUSABLE,
                        text_format("cannot install in %s: %s", directory, reason),
                        "make it writable only by you, or set XDG_DATA_HOME to another place");
}

/* Flushes at once, because the installer shares stdout and the next step takes long. */
static void announce(const char *step) {
    printf("%s\n", step);
    (void)fflush(stdout);
}

static bool claim_store(const char *directory) {
    if (!store_create(directory))
        return fail_to_write(directory, "it cannot be created, or others can write to it");
    if (store_lock(directory, 0))
        return true;
    announce("Waiting for another nvcc-safe provision to finish...");
    return store_lock(directory, LOCK_TIMEOUT_SECONDS) || fail_to_write(directory, os_error());
}

/* Installs the package and adds its name to `fresh`, unless another run has just installed it. An
 * addition leaves the prefix in place if it fails, because the installer then changes nothing. */
static bool install(const Installation *installation, const Package *package, Strings *fresh) {
    const char *directory = installation->directory;
    if (!package || (!package->is_addition && store_has(directory, package->name)))
        return true;
    announce(text_format("Installing %s...", package->label));
    const char *prefix = package->is_addition ? store_prefix(directory, package->name)
                                              : store_begin(directory, package->name);
    Outcome outcome = os_run(installer_command(installation->installer, package, prefix));
    if (os_interrupted() && !outcome_ok(outcome))
        os_exit_like(outcome);
    if (!outcome_ok(outcome))
        return report_error(NVS_INSTALL_FAILED,
                            text_format("%s could not install %s, so nothing was kept: %s",
                                        os_path_name(installation->installer), package->label,
                                        summarize_error(outcome)),
                            "read the installer's output above, check the network and the free "
                            "space, and try again");
    if (!package->is_addition)
        PUSH(*fresh, package->name);
    return true;
}

static TestBuild prove(const Installation *installation, const Package *gcc) {
    const InstallPlan *install_plan = &installation->install_plan;
    const char *directory = installation->directory;
    announce("Building a test program...");
    return run_test_build(installation->provisioner,
                          install_plan->cuda ? store_toolkit_root(directory, install_plan->cuda)
                                             : install_plan->toolkit->nvcc,
                          gcc ? store_prefix(directory, gcc->name) : NULL);
}

/* Publishes in reverse order, so that a build never sees a new toolkit without its compiler. */
static bool publish(const char *directory, Strings names) {
    for (; names.count > 0; names.count--)
        if (!store_publish(directory, LAST(names)))
            return fail_to_write(directory, os_error());
    return true;
}

bool installation_run(const Installation *installation, TestBuild *proof) {
    const InstallPlan *install_plan = &installation->install_plan;
    Strings fresh = {0};
    if (!claim_store(installation->directory) ||
        !install(installation, install_plan->cuda, &fresh) ||
        !install(installation, install_plan->libraries, &fresh))
        return false;

    bool needs_gcc = install_plan->gcc && !install_plan->gcc_is_optional;
    if (!needs_gcc) {
        *proof = prove(installation, NULL);
        needs_gcc = install_plan->gcc && proof->fault;
    }
    if (needs_gcc) {
        if (!install(installation, install_plan->gcc, &fresh))
            return false;
        *proof = prove(installation, install_plan->gcc);
    }
    if (proof->fault)
        return report_error(
            NVS_INSTALL_FAILS_TRIAL,
            text_format("the test program does not build, so nothing was kept: %s", proof->fault),
            "check the NVCC_* variables, or ask for another toolkit with "
            "--safe-toolkit-nvcc=VERSION");
    return publish(installation->directory, fresh);
}
