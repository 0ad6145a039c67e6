#include "provision/installers.h"

#include "base/releases.h"
#include "machine/package_managers.h"
#include "machine/probe.h"
#include "os/search.h"
#include "os/system.h"
#include "provision/download.h"
#include "provision/store.h"
#include "provision/unpack.h"

const char *find_installer(InstallSource source) {
    if (source == INSTALL_WITH_CONDA)
        return find_conda();
    EACH_STRING (name, text_split(source_names[source].programs, " "))
        EACH_STRING (path, search_program(name, path_directories()))
            return os_path_is_absolute(path) ? path : os_real_path(path);
    return NULL;
}

static Command conda_command(const char *installer, const Package *package, const char *prefix) {
    bool adds = package->libraries.count > 0;
    Command command = {.words = STRINGS(installer, adds ? "install" : "create", "--yes", "--prefix",
                                        prefix, "--override-channels", "--channel", "conda-forge"),
                       .kind = CHILD_JOB};
    if (adds)
        PUSH(command.words, text_format("cuda-version=%s", version_text(package->version)));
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

static Message install_archives(const Provisioner *provisioner, const Inventory *inventory,
                                const Package *package, const char *prefix) {
    const char *downloads = os_path_join(provisioner->directory, STORE_DOWNLOADS);
    if (!os_make_directories(downloads))
        return store_write_error(provisioner->directory, os_error());
    EACH (Archive, archive, package->archives) {
        const char *name = os_path_name(archive->path);
        provisioner_say(provisioner, text_format("  %s, %d MB", name,
                                                 megabytes_of_archives((Archives){archive, 1, 1})));
        Message error =
            download_archive(inventory->installers[package->source],
                             mirror_address(&provisioner->settings), archive, downloads);
        if (!error.text)
            error = unpack_archive(os_path_join(downloads, name), archive->component, prefix);
        if (error.text)
            return error;
    }
    /* The links that a toolkit already has stay when the libraries are added. */
    return complete_layout(prefix, inventory->catalog.platform)
               ? (Message){0}
               : store_write_error(provisioner->directory, os_error());
}

Message run_installer(const Provisioner *provisioner, const Inventory *inventory,
                      const Package *package, const char *prefix) {
    provisioner_say(provisioner, text_format("Installing %s...", package->label));
    if (package->source == INSTALL_FROM_ARCHIVES)
        return install_archives(provisioner, inventory, package, prefix);
    const char *installer = inventory->installers[package->source];
    Command command = installer_command(installer, package, prefix);
    command.is_aside = provisioner->is_aside;
    Outcome outcome = os_run(command);
    if (os_interrupted() && !outcome_ok(outcome))
        os_exit_like(outcome);
    if (outcome_ok(outcome))
        return (Message){0};
    return message_error(
        NVS_INSTALL_FAILED,
        text_format("%s could not install %s, so nothing was kept: %s", os_path_name(installer),
                    package->label, summarize_error(outcome)),
        "read the installer's output above, check the network and the free space, and try again");
}
