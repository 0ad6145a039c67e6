#include "provision/refusals.h"

#include "base/embedded.h"
#include "base/releases.h"
#include "toolchain/host/msvc.h"
#include "toolchain/rank.h"
#include "toolchain/remedy.h"

const char *target_spec_phrase(const TargetSpec *spec) {
    Strings labels = target_labels(spec->targets);
    const char *gpus = labels.count > 0 ? strings_phrase(labels, "and") : "the major architectures";
    if (!version_known(spec->driver))
        return gpus;
    return text_format("%s on a driver for CUDA %s", gpus, version_text(spec->driver));
}

const char *needed_releases_phrase(Version oldest, Version newest) {
    if (version_compare(oldest, version_read(version_text(newest))) != 0)
        return releases_phrase((VersionRange){oldest, newest});
    return version_known(newest) ? text_format("CUDA %s", version_text(newest)) : NULL;
}

const char *advise_host_compiler(const Inventory *inventory, const Toolkit *toolkit) {
    if (toolkit->uses_msvc)
        return msvc_advice(toolkit);
    const char *command = gcc_install_command(inventory->distributions, toolkit->gcc_max);
    /* The table falls back to conda, which is of no use here. */
    if (command && !text_starts_with(command, "conda "))
        return text_format("run: %s", command);
    return text_format("install GCC %s or older, and add its directory to host.search",
                       version_text(toolkit->gcc_max));
}

/* The distribution's package includes a compiler. NULL if it does not fit. */
static const char *advise_distribution(const Inventory *inventory) {
    Rows rows = embedded_table("conf/system_toolkits.tsv");
    EACH (const Row, row, rows) {
        Toolkit toolkit = toolkit_of_release(version_read(row_cell(row, "version")));
        if (strings_contain(inventory->distributions, row_cell(row, "system")) &&
            needs_allow(&inventory->needs, toolkit.version) &&
            toolkit_supports_all(&toolkit, &inventory->spec))
            return text_format("run: %s", row_cell(row, "command"));
    }
    return NULL;
}

static Toolkits releases_for(const ToolchainNeeds *needs, const TargetSpec *spec) {
    Toolkits released = released_toolkits();
    Toolkits fitting = {0};
    EACH (const Toolkit, toolkit, released)
        if (needs_allow(needs, toolkit->version) && toolkit_supports_all(toolkit, spec))
            PUSH(fitting, *toolkit);
    return fitting;
}

/* Something that limits the releases, and the oldest and newest that it allows. */
typedef struct {
    const char *subject, *fix;
    Version oldest, newest;
} Limit;

typedef LIST_OF(Limit) Limits;

static Limits limits_of(const Inventory *inventory) {
    const TargetSpec *spec = &inventory->spec;
    const ToolchainNeeds any = {0};
    Limits limits = {0};
    PUSH(limits,
         (Limit){"the build needs", "change the code or the toolkit.nvcc that needs that release",
                 inventory->needs.oldest, inventory->needs.newest});
    for (size_t i = 0; spec->kind != TARGETS_FALLBACK && i < spec->targets.count; i++) {
        Target *target = &spec->targets.items[i];
        Toolkits all = releases_for(&any, &(TargetSpec){spec->kind, .targets = {target, 1, 1}});
        if (all.count > 0)
            PUSH(limits,
                 (Limit){text_format("%s needs", target->label),
                         text_format("set gpu.targets to other GPUs than %s", target->label),
                         all.items[0].version, chip_of(target->arch).last_toolkit});
    }
    Toolkits run = releases_for(&any, &(TargetSpec){TARGETS_FALLBACK, .driver = spec->driver});
    if (version_known(spec->driver) && run.count > 0)
        PUSH(limits,
             (Limit){"the driver runs only", "update the driver", .newest = LAST(run).version});
    return limits;
}

/* Ranges with no release in common always include two that have none. */
static Message conflict(const Inventory *inventory) {
    Limits limits = limits_of(inventory);
    EACH (const Limit, high, limits)
        EACH (const Limit, low, limits)
            if (version_known(low->newest) && version_compare(high->oldest, low->newest) > 0)
                return message_error(
                    NVS_NO_PACKAGE,
                    text_format("no toolkit fits: %s CUDA %s or newer, but %s CUDA %s or older",
                                high->subject, version_text(high->oldest), low->subject,
                                version_text(low->newest)),
                    text_format("%s, or %s", low->fix, high->fix));
    const char *range = needed_releases_phrase(inventory->needs.oldest, inventory->needs.newest);
    return message_error(NVS_NO_PACKAGE,
                         text_format("nvcc-safe knows no %s that supports %s",
                                     range ? range : "toolkit",
                                     target_spec_phrase(&inventory->spec)),
                         "check gpu.targets and toolkit.nvcc, or update the driver or nvcc-safe");
}

Message no_toolkit_package(const Inventory *inventory) {
    const ToolchainNeeds *needs = &inventory->needs;
    Toolkits fitting = releases_for(needs, &inventory->spec);
    if (fitting.count == 0)
        return conflict(inventory);
    const char *with = needs->wants_usual_libraries ? " with its libraries" : "";
    if (needs->libraries.count > 0)
        with = text_format(" with %s", strings_phrase(needs->libraries, "and"));
    const char *command = *with ? NULL : advise_distribution(inventory);
    return message_error(
        NVS_NO_PACKAGE,
        text_format("a build for %s needs %s%s, which nvcc-safe cannot install on %s",
                    target_spec_phrase(&inventory->spec),
                    needed_releases_phrase(fitting.items[0].version, LAST(fitting).version), with,
                    inventory->catalog.platform),
        command
            ? command
            : text_format("install CUDA %s%s from NVIDIA",
                          version_text(best_toolkit(&fitting, &inventory->spec)->version), with));
}

Message no_compiler_package(const Inventory *inventory, const Toolkit *toolkit,
                            const char *reason) {
    const char *text = text_format("nvcc-safe cannot install a host compiler for CUDA %s here",
                                   version_text(toolkit->version));
    return message_error(
        NVS_NO_PACKAGE,
        text_format("%s, and %s", text, reason ? reason : "none that is installed suits it"),
        advise_host_compiler(inventory, toolkit));
}

Message no_installer(const Inventory *inventory, const InstallPlan *install_plan,
                     Strings programs) {
    Packages packages = planned_packages(install_plan);
    const char *label = packages.count > 0 ? packages.items[0].label : "a toolkit";
    const char *by_hand =
        install_plan->cuda && !install_plan->libraries ? advise_distribution(inventory) : NULL;
    if (!install_plan->cuda && install_plan->gcc)
        by_hand = advise_host_compiler(inventory, install_plan->toolkit);
    else if (!by_hand)
        by_hand = text_format("install %s from NVIDIA", label);
    if (inventory->is_offline)
        return message_error(
            NVS_OFFLINE,
            text_format("%s would have to be downloaded, and download.offline is on", label),
            text_format("set download.offline = off; or %s", by_hand));
    return message_error(
        NVS_NO_INSTALLER,
        text_format("there is no %s to install %s with", strings_phrase(programs, "or"), label),
        text_format("put %s on PATH; or %s", programs.count > 1 ? "one of them" : "it", by_hand));
}
