#include "provision/libraries.h"

#include "machine/package_managers.h"
#include "machine/toolkit_files.h"
#include "provision/store.h"
#include "toolchain/rank.h"

static Rows libraries_lacking(const Toolkit *toolkit, const Package *package) {
    Rows lacking = {0};
    Rows rows = embedded_table("conf/libraries.tsv");
    EACH (const Row, row, rows)
        if (strings_contain(package->specs, row_cell(row, source_key(package->source))) &&
            !toolkit_has_header(toolkit, row_cell(row, "marker"), os_read_file))
            PUSH(lacking, *row);
    return lacking;
}

/* A toolkit that provision did not install belongs to another package manager. */
static Message not_provisioned(Machine *machine, const Toolkit *toolkit, Rows lacking) {
    Strings names = {0};
    EACH (const Row, row, lacking)
        PUSH(names, row_cell(row, "library"));
    const char *command = package_install_command(machine, toolkit, lacking, false);
    return message_error(NVS_MISSING_PACKAGE,
                         text_format("%s lacks %s, and provision changes only a toolkit that it "
                                     "installed itself",
                                     toolkit_label(toolkit), strings_phrase(names, "and")),
                         command ? command : "add them with the installer that it came from");
}

InstallPlan plan_libraries_install(Machine *machine, const Inventory *inventory,
                                   const char *directory, InstallPlan install_plan) {
    const Toolkit *toolkit = install_plan.toolkit;
    InstallSource own = is_from_wheels(toolkit) ? INSTALL_WITH_PIP : INSTALL_WITH_CONDA;
    Packages packages = available_packages(install_plan.cuda ? inventory->source : own, "libraries",
                                           inventory->platform);
    const Package *libraries = NULL;
    EACH (const Package, package, packages)
        if (version_compare(package->version, toolkit->version) == 0)
            libraries = package;
    if (!libraries)
        return (InstallPlan){.refusal = message_error(
                                 NVS_NO_PACKAGE,
                                 text_format("the libraries of CUDA %s cannot be provisioned on %s",
                                             version_text(toolkit->version), inventory->platform),
                                 "install them from NVIDIA, or ask for another release with "
                                 "--safe-toolkit-nvcc=VERSION")};
    if (!install_plan.cuda) {
        Rows lacking = libraries_lacking(toolkit, libraries);
        if (lacking.count == 0)
            return install_plan;
        if (!directory || !os_same_file(toolkit->home, store_toolkit_root(directory, libraries)))
            return (InstallPlan){.refusal = not_provisioned(machine, toolkit, lacking)};
    }
    install_plan.libraries = libraries;
    if (!install_plan.reason)
        install_plan.reason = text_format("%s lacks some libraries", toolkit_label(toolkit));
    return install_plan;
}
