#include "provision/supply.h"

#include "base/secrets.h"
#include "os/console.h"
#include "os/platform_traits.h"
#include "provision/download.h"
#include "provision/install.h"
#include "provision/installers.h"
#include "toolchain/rank.h"

enum {
    LOCK_TIMEOUT_SECONDS = CACHE_DAY
};

typedef struct {
    Provisioner *provisioner;
    ToolchainNeeds needs;
    Inventory inventory;
    InstallPlan plan;
    LIST_OF(TestBuild) test_builds; /* one for each of the inventory's try-builds */
} Supplying;

static TestBuild test_build_of(const Supplying *supplying, const Toolkit *toolkit) {
    for (size_t i = 0; i < supplying->test_builds.count; i++)
        if (text_equal(supplying->inventory.try_builds.items[i].nvcc, toolkit->nvcc))
            return supplying->test_builds.items[i];
    return (TestBuild){0};
}

static Message why_cannot_install(const Supplying *supplying) {
    Packages packages = planned_packages(&supplying->plan);
    /* Programs may depend on an installed package, so only the user may remove a broken one. */
    EACH (const Package, package, packages)
        if (package->libraries.count == 0 &&
            strings_contain(supplying->inventory.provisioned, package->name))
            return message_error(
                NVS_PROVISIONED_BROKEN,
                text_format("%s was installed by an earlier provision, but no longer works",
                            package->label),
                text_format("remove it, and then try again: nvcc-safe provision --remove=%s",
                            package->name));
    return packages.count > 0 ? store_path_error(supplying->provisioner->directory) : (Message){0};
}

/* Makes the plan, with the try-builds that it asks for. Earlier ones hold while the store has the
 * same packages. Returns an error, or no text. */
static Message decide(Supplying *supplying) {
    Provisioner *provisioner = supplying->provisioner;
    Inventory *inventory = &supplying->inventory;
    Inventory earlier = *inventory;
    Message error = take_inventory(provisioner, supplying->needs, inventory);
    if (error.text)
        return error;
    if (text_equal(strings_join(earlier.provisioned, " "),
                   strings_join(inventory->provisioned, " ")))
        inventory->try_builds = earlier.try_builds;
    supplying->test_builds.count = inventory->try_builds.count;

    for (const Toolkit *toolkit;
         (toolkit = (supplying->plan = plan_install(inventory)).to_try) != NULL;) {
        if (!provisioner->is_aside)
            provisioner_say(provisioner, text_format("Trying %s...", toolkit_label(toolkit)));
        PUSH(supplying->test_builds, run_test_build(provisioner, toolkit->nvcc, NULL));
        PUSH(inventory->try_builds, (TryBuild){toolkit->nvcc, LAST(supplying->test_builds).fault});
    }
    return supplying->plan.refusal.text ? supplying->plan.refusal : why_cannot_install(supplying);
}

/* The command, or the address. */
static const char *how_it_comes(const Supplying *supplying, const Package *package) {
    const Provisioner *provisioner = supplying->provisioner;
    if (package->source == INSTALL_FROM_ARCHIVES)
        return without_secrets(STRINGS(mirror_address(&provisioner->settings))).items[0];
    Command command = installer_command(supplying->inventory.installers[package->source], package,
                                        store_prefix(provisioner->directory, package->name));
    return strings_quoted(command.words, platform_traits()->quote);
}

static void show_plan(const Supplying *supplying) {
    const Provisioner *provisioner = supplying->provisioner;
    const InstallPlan *plan = &supplying->plan;
    provisioner_say(provisioner, plan->reason);
    provisioner_say(provisioner, text_format("To install in %s:", provisioner->directory));
    Packages packages = planned_packages(plan);
    EACH (const Package, package, packages) {
        bool is_optional = plan->gcc && plan->gcc_is_optional && package->name == plan->gcc->name;
        provisioner_say(
            provisioner,
            text_format(
                "  %s from %s, a download of %s%d MB%s", package->label,
                source_names[package->source].label,
                package->source == INSTALL_FROM_ARCHIVES ? "" : "about ", package->megabytes,
                is_optional ? ", only if no installed compiler works with this toolkit" : ""));
        if (!provisioner->is_aside || package->source == INSTALL_FROM_ARCHIVES)
            provisioner_say(provisioner, text_format("    %s", how_it_comes(supplying, package)));
    }
}

static Message ask_consent(const Provisioner *provisioner) {
    const char *why_not = "there is no terminal to ask for confirmation";
    if (os_input_is_terminal()) {
        os_write_errors(provisioner->is_aside ? "nvcc-safe: Install? [y/N] " : "Install? [y/N] ");
        if (text_matches_any(text_lower(text_trim(os_read_line())), "y yes"))
            return (Message){0};
        why_not = "the answer was not yes";
    }
    return message_error(NVS_NOT_CONFIRMED, text_format("nothing was installed: %s", why_not),
                         "run it again with --yes");
}

static Message lock_store(const Provisioner *provisioner, Store *store) {
    const char *directory = provisioner->directory;
    if (!store_create(directory))
        return store_write_error(directory, "it cannot be created, or others can write to it");
    *store = store_lock(directory, 0);
    if (!store->lock) {
        provisioner_say(provisioner, "Waiting for another nvcc-safe to finish installing...");
        *store = store_lock(directory, LOCK_TIMEOUT_SECONDS);
    }
    return store->lock ? (Message){0} : store_write_error(directory, os_error());
}

static Supplied carry_out(const Supplying *supplying, Store *store) {
    const InstallPlan *plan = &supplying->plan;
    Supplied supplied = {.has_installed = planned_packages(plan).count > 0,
                         .proof = test_build_of(supplying, plan->toolkit)};
    Message error = supplied.has_installed
                        ? install_planned(supplying->provisioner, &supplying->inventory, plan,
                                          store, &supplied.proof)
                        : (Message){0};
    if (error.text)
        return (Supplied){.refusal = error};
    const Step *step = supplied.proof.step;
    supplied.toolkit = plan->cuda && step ? step->plan.toolchain.toolkit : plan->toolkit;
    return supplied;
}

Supplied supply_with(Provisioner *provisioner, ToolchainNeeds needs, Consent consent) {
    if (provisioner->directory && consent != CONSENT_DRY_RUN)
        store_tidy(provisioner->directory);
    Supplying supplying = {provisioner, .needs = needs};
    Message error = decide(&supplying);
    if (error.text)
        return (Supplied){.refusal = error};
    if (planned_packages(&supplying.plan).count == 0)
        return carry_out(&supplying, NULL);

    show_plan(&supplying);
    if (consent == CONSENT_ASK)
        error = ask_consent(provisioner);
    Store store = {0};
    if (!error.text && consent != CONSENT_DRY_RUN)
        error = lock_store(provisioner, &store);
    if (!store.lock)
        return (Supplied){.refusal = error};
    /* Another run may have installed some of it meanwhile. */
    error = decide(&supplying);
    Supplied supplied = error.text ? (Supplied){.refusal = error} : carry_out(&supplying, &store);
    store_unlock(&store);
    return supplied;
}

Supplied supply_toolchain(Build build, Strings setting_flags, ToolchainNeeds needs,
                          bool is_confirmed) {
    Provisioner *provisioner = NEW(Provisioner);
    Message error = provisioner_open(provisioner, build, setting_flags);
    provisioner->is_aside = true;
    return error.text ? (Supplied){.refusal = error}
                      : supply_with(provisioner, needs, is_confirmed ? CONSENT_GIVEN : CONSENT_ASK);
}
