#include "provision/manual_install.h"

#include "base/embedded.h"
#include "base/releases.h"
#include "toolchain/arch_support.h"
#include "toolchain/rank.h"

/* The command for the distribution's package, which includes a compiler. NULL if it is unfit. */
static const char *packaged_toolkit_command(const Inventory *inventory) {
    Rows rows = embedded_table("conf/system_toolkits.tsv");
    EACH (const Row, row, rows) {
        Toolkit toolkit = toolkit_of_release(version_read(row_cell(row, "version")));
        if (strings_contain(inventory->distributions, row_cell(row, "system")) &&
            !inventory->missing_version && toolkit_supports_all(&toolkit, &inventory->spec))
            return row_cell(row, "command");
    }
    return NULL;
}

static const char *advise_nvidia(const Inventory *inventory, Version version) {
    Rows rows = embedded_table("conf/system_toolkits.tsv");
    EACH (const Row, row, rows)
        if (strings_contain(inventory->distributions, row_cell(row, "system")) &&
            !row_cell(row, "version"))
            return text_format("add NVIDIA's package repository and run: %s",
                               text_replace(row_cell(row, "command"), "{}",
                                            text_replace(version_text(version), ".", "-")));
    return text_format("install CUDA %s from NVIDIA", version_text(version));
}

static const char *advise_gcc(const Inventory *inventory, Version ceiling) {
    const char *command = gcc_install_command(inventory->distributions, ceiling);
    /* The table falls back to conda, which is of no use here. */
    if (command && !text_starts_with(command, "conda "))
        return text_format("run: %s", command);
    return text_format("install GCC %s or older, and add its directory to host.search",
                       version_text(ceiling));
}

static const char *advise_other_toolkit(const Inventory *inventory) {
    const char *command = packaged_toolkit_command(inventory);
    if (command)
        return text_format("run: %s", command);
    Toolkits released = released_toolkits();
    const Toolkit *best = best_toolkit(&released, &inventory->spec);
    if (toolkit_supports_all(best, &inventory->spec))
        return text_format("install CUDA %s from NVIDIA's archive", version_text(best->version));
    return "update the driver, or provision for one GPU at a time by naming it in gpu.targets";
}

static const char *what_is_needed(const TargetSpec *spec, Version oldest_available) {
    EACH (const Target, target, spec->targets) {
        Version last = chip_of(target->arch).last_toolkit;
        if (version_known(last) && version_compare(last, oldest_available) < 0)
            return text_format("%s needs CUDA %s or older", target->label, version_text(last));
    }
    if (!driver_runs_toolkit(spec->driver, oldest_available))
        return text_format("the driver supports only CUDA %s or older", version_text(spec->driver));
    return NULL;
}

static Message version_not_available(const Inventory *inventory, Packages packages) {
    Strings suitable = {0};
    EACH (const Package, package, packages) {
        Toolkit toolkit = toolkit_of_release(package->version);
        if (toolkit_supports_all(&toolkit, &inventory->spec))
            PUSH(suitable, version_text(package->version));
    }
    return message_error(
        NVS_NO_PACKAGE,
        text_format("toolkit.nvcc asks for CUDA %s, and no such toolkit can be provisioned for %s",
                    inventory->missing_version, target_spec_phrase(&inventory->spec)),
        suitable.count > 0
            ? text_format("set toolkit.nvcc to auto, %s", strings_phrase(suitable, "or"))
            : advise_other_toolkit(inventory));
}

Message no_toolkit_package(const Inventory *inventory) {
    Packages packages = available_packages(inventory->source, "CUDA", inventory->platform);
    if (packages.count == 0)
        return message_error(
            NVS_NO_PACKAGE, text_format("no toolkit can be provisioned on %s", inventory->platform),
            advise_other_toolkit(inventory));
    if (inventory->missing_version)
        return version_not_available(inventory, packages);
    const char *source = source_label(inventory->source);
    const char *need = what_is_needed(&inventory->spec, LAST(packages).version);
    return message_error(
        NVS_NO_PACKAGE,
        need ? text_format("%s, and %s has only %s", need, source, packages_range(packages))
             : text_format("none of %s's %s supports %s", source, packages_range(packages),
                           target_spec_phrase(&inventory->spec)),
        advise_other_toolkit(inventory));
}

Message no_compiler_package(const Inventory *inventory, const Toolkit *toolkit) {
    Packages packages = available_packages(inventory->source, "GCC", inventory->platform);
    return message_error(
        NVS_NO_PACKAGE,
        text_format("CUDA %s needs GCC %s or older, and %s", version_text(toolkit->version),
                    version_text(toolkit->gcc_max),
                    packages.count > 0
                        ? text_format("conda-forge has only %s", packages_range(packages))
                        : text_format("none can be provisioned on %s", inventory->platform)),
        advise_gcc(inventory, toolkit->gcc_max));
}

Message no_installer(const Inventory *inventory, const InstallPlan *install_plan) {
    Strings steps = {0};
    const char *packaged = install_plan->cuda ? packaged_toolkit_command(inventory) : NULL;
    if (packaged)
        PUSH(steps, text_format("run: %s", packaged));
    else if (install_plan->cuda)
        PUSH(steps, advise_nvidia(inventory, install_plan->cuda->version));
    else if (install_plan->libraries)
        PUSH(steps, "install the libraries from NVIDIA");
    if (!packaged && install_plan->gcc && !install_plan->gcc_is_optional)
        PUSH(steps, advise_gcc(inventory, install_plan->gcc->version));
    return message_error(
        NVS_NO_INSTALLER,
        install_plan_source(install_plan) == INSTALL_WITH_PIP
            ? "there is no uv or pip to install with"
            : "there is no micromamba, mamba or conda to install with",
        text_format("put one of them on PATH; or %s", strings_join(steps, "; then ")));
}
