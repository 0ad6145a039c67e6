#include "provision/installer.h"

#include "base/releases.h"
#include "machine/package_managers.h"
#include "os/search.h"
#include "os/system.h"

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
