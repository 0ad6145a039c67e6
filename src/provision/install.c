#include "provision/install.h"

#include "os/system.h"
#include "provision/installers.h"
#include "provision/libraries.h"
#include "provision/refusals.h"

typedef struct {
    const Provisioner *provisioner;
    const Inventory *inventory;
    const InstallPlan *plan;
    Store *store;
    Strings fresh; /* the prefixes to publish */
} Installation;

static Message create(Installation *installation, const Package *package) {
    if (!package)
        return (Message){0};
    PUSH(installation->fresh, package->name);
    return run_installer(installation->provisioner, installation->inventory, package,
                         store_begin(installation->store, package->name));
}

static TestBuild prove(const Installation *installation, const Package *gcc) {
    const InstallPlan *plan = installation->plan;
    const char *directory = installation->store->directory;
    provisioner_say(installation->provisioner, "Building a test program...");
    return run_test_build(installation->provisioner,
                          plan->cuda ? store_toolkit_root(directory, plan->cuda)
                                     : plan->toolkit->nvcc,
                          gcc ? store_prefix(directory, gcc->name) : NULL);
}

static Message create_toolchain(Installation *installation, TestBuild *proof) {
    const InstallPlan *plan = installation->plan;
    Message error = create(installation, plan->cuda);
    bool needs_gcc = plan->gcc && !plan->gcc_is_optional;
    if (!error.text && !needs_gcc) {
        *proof = prove(installation, NULL);
        needs_gcc = plan->gcc && proof->fault;
    }
    if (!error.text && needs_gcc) {
        error = create(installation, plan->gcc);
        if (!error.text)
            *proof = prove(installation, plan->gcc);
    }
    if (error.text || !proof->fault)
        return error;
    return message_error(
        NVS_INSTALL_FAILS_TRIAL,
        text_format("the test program does not build, so nothing was kept: %s", proof->fault),
        plan->gcc || plan->gcc_is_optional
            ? "check the NVCC_* variables, or ask for another toolkit with "
              "--safe-toolkit-nvcc=VERSION"
            : advise_host_compiler(installation->inventory, plan->toolkit));
}

/* conda adds in place, and undoes an addition that fails. */
static Message add_libraries(const Installation *installation, const Toolkit *toolkit) {
    const Package *package = installation->plan->libraries;
    Store *store = installation->store;
    bool is_in_place = package->source == INSTALL_WITH_CONDA;
    Message error = run_installer(installation->provisioner, installation->inventory, package,
                                  is_in_place ? store_prefix(store->directory, package->name)
                                              : store_begin_addition(store));
    if (error.text)
        return error;
    if (!is_in_place && !store_commit_addition(store, package->name))
        return store_write_error(store->directory, os_error());
    Strings lacking = libraries_lacking(package->libraries, libraries_in(toolkit));
    if (lacking.count == 0)
        return (Message){0};
    return message_error(
        NVS_INSTALL_FAILED,
        text_format("what came from %s lacks the headers of %s",
                    source_names[package->source].label, strings_phrase(lacking, "and")),
        "install them from NVIDIA, or ask for another toolkit with --safe-toolkit-nvcc=VERSION");
}

/* Until now they were kept, so that a run that fails need not download them again. */
static void remove_downloads(const Installation *installation) {
    const char *downloads = os_path_join(installation->store->directory, STORE_DOWNLOADS);
    Packages packages = planned_packages(installation->plan);
    EACH (const Package, package, packages)
        EACH (const Archive, archive, package->archives)
            os_remove_tree(os_path_join(downloads, os_path_name(archive->path)));
    if (os_list_directory(downloads).count == 0)
        os_remove_tree(downloads);
}

Message install_planned(const Provisioner *provisioner, const Inventory *inventory,
                        const InstallPlan *install_plan, Store *store, TestBuild *proof) {
    Installation installation = {provisioner, inventory, install_plan, .store = store};
    /* The libraries are by far the largest part, so they wait until the rest is known to work. */
    Message error = install_plan->cuda || install_plan->gcc ? create_toolchain(&installation, proof)
                                                            : (Message){0};
    if (!error.text && install_plan->libraries)
        error = add_libraries(&installation, proof->step->plan.toolchain.toolkit);
    /* The order is reversed, so that a build never sees a new toolkit without its compiler. */
    for (Strings names = installation.fresh; !error.text && names.count > 0; names.count--)
        if (!store_publish(store, LAST(names)))
            error = store_write_error(store->directory, os_error());
    if (!error.text)
        remove_downloads(&installation);
    return error;
}
