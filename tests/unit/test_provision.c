/* What `provision` decides to install, and what it says when it cannot. */
#include "support.h"

#include "provision/install_plan.h"
#include "toolchain/rank.h"

#include <string.h>

/* Each string is a list separated by spaces. */
typedef struct {
    const char *toolkits;  /* the first is the one that builds use now */
    const char *broken;    /* toolkits that fail with every compiler */
    const char *compilers; /* gcc-N, clang-N or msvc-N; the first is the requested compiler */
    const char *targets, *driver, *provisioned;
    const char *oldest, *newest, *preferred, *libraries;
    const char *complete; /* toolkits that have those libraries */
    const char *ours;     /* toolkits in the store, from the archives */
    bool is_offline;
    const char *installers, *platform, *distribution; /* [conda, linux-x86_64, Debian 12] */
} Scenario;

static Inventory inventory_of(Scenario scenario) {
    Inventory inventory = {
        .needs = {version_read(scenario.oldest), version_read_ceiling(scenario.newest),
                  version_read(scenario.preferred),
                  .libraries = text_split(scenario.libraries, " ")},
        .catalog = {.platform = scenario.platform ? scenario.platform : "linux-x86_64"},
        .distributions =
            scenario.distribution ? STRINGS(scenario.distribution) : STRINGS("debian 12", "debian"),
        .spec = {.kind = scenario.targets ? TARGETS_DECLARED : TARGETS_FALLBACK,
                 .all_major = !scenario.targets,
                 .driver = version_read(scenario.driver)},
        .is_offline = scenario.is_offline,
        .provisioned = text_split(scenario.provisioned, " "),
    };
    assert_null(
        archives_load(&(Value){.text = ""}, inventory.catalog.platform, &inventory.catalog.archives)
            .text);
    for (InstallSource source = 0; source < SOURCE_COUNT; source++)
        if (strstr(scenario.installers ? scenario.installers : "conda", source_names[source].key))
            inventory.installers[source] = "installer";
    Strings targets = text_split(scenario.targets, " ");
    EACH (const char *, text, targets) {
        Arch arch;
        assert_true(arch_parse(*text, &arch));
        PUSH(inventory.spec.targets, (Target){arch, image_name(IMAGE_MACHINE_CODE, arch)});
    }
    Strings versions = text_split(scenario.toolkits, " ");
    EACH (const char *, version, versions) {
        Toolkit toolkit = toolkit_of_release(version_read(*version));
        toolkit.home = toolkit.nvcc = *version;
        bool is_complete = strings_contain(text_split(scenario.complete, " "), *version);
        PUSH(inventory.installed,
             (Installed){toolkit, is_complete ? inventory.needs.libraries : (Strings){0},
                         strings_contain(text_split(scenario.ours, " "), *version),
                         INSTALL_FROM_ARCHIVES});
    }
    inventory.needs.current =
        inventory.installed.items ? &inventory.installed.items->toolkit : NULL;
    Strings names = text_split(scenario.compilers, " ");
    EACH (const char *, name, names)
        PUSH(inventory.compilers,
             (Compiler){.family = strstr(*name, "gcc")    ? FAMILY_GCC
                                  : strstr(*name, "msvc") ? FAMILY_MSVC
                                                          : FAMILY_CLANG,
                        .version = version_read(text_after_first(*name, "-"))});
    if (inventory.compilers.items)
        inventory.requested_compiler = inventory.compilers.items[0];
    return inventory;
}

static const char *fault_of(Scenario scenario, const Inventory *inventory, const Toolkit *toolkit) {
    if (strings_contain(text_split(scenario.broken, " "), toolkit->nvcc))
        return "no cudart";
    EACH (const Compiler, compiler, inventory->compilers)
        if (compiler->family == FAMILY_GCC &&
            version_compare(compiler->version, toolkit->gcc_max) <= 0)
            return NULL;
    return "unsupported version";
}

static InstallPlan install_plan_of(Scenario scenario) {
    Inventory inventory = inventory_of(scenario);
    InstallPlan install_plan = plan_install(&inventory);
    for (; install_plan.to_try; install_plan = plan_install(&inventory)) {
        assert_true(inventory.try_builds.count < inventory.installed.count);
        PUSH(inventory.try_builds, (TryBuild){install_plan.to_try->nvcc,
                                              fault_of(scenario, &inventory, install_plan.to_try)});
    }
    return install_plan;
}

static const char *text_of(Message message) {
    return messages_text((Messages){&message, 1, 1});
}

/* Returns "cuda-12.9 (gcc-12)" with an optional GCC in brackets, "keep 12.4", or the refusal. */
static const char *install_summary(Scenario scenario) {
    InstallPlan install_plan = install_plan_of(scenario);
    if (install_plan.refusal.text)
        return text_of(install_plan.refusal);
    Strings parts = STRINGS(install_plan.cuda ? install_plan.cuda->name
                                              : text_format("keep %s", install_plan.toolkit->nvcc));
    if (install_plan.gcc)
        PUSH(parts,
             text_format(install_plan.gcc_is_optional ? "(%s)" : "%s", install_plan.gcc->name));
    if (install_plan.cuda && install_plan.cuda->source != INSTALL_WITH_CONDA)
        PUSH(parts, source_names[install_plan.cuda->source].key);
    if (install_plan.libraries)
        PUSH(parts, text_format("+%s", strings_join(install_plan.libraries->libraries, "+")));
    return strings_join(parts, " ");
}

#define assert_refuses(expected, ...) assert_has(install_summary((Scenario){__VA_ARGS__}), expected)
#define assert_installs(expected, ...)                                                             \
    assert_string_equal(install_summary((Scenario){__VA_ARGS__}), expected)

TEST(a_machine_that_works_needs_nothing) {
    assert_installs("keep 12.4", .toolkits = "12.4 13.2", .compilers = "gcc-12", .targets = "8.6");
    assert_installs("keep 12.0", .toolkits = "12.0", .compilers = "gcc-16 gcc-11");
    /* A GPU that runs the code through the JIT counts as working. */
    assert_installs("keep 12.4", .toolkits = "12.4", .compilers = "gcc-12", .targets = "12.0");
}

TEST(another_installed_toolkit_comes_before_a_download) {
    assert_installs("keep 12.4", .toolkits = "13.2 12.0 12.4", .compilers = "gcc-12",
                    .targets = "6.1");
    assert_installs("keep 12.4 gcc-13", .toolkits = "13.2 12.4", .compilers = "gcc-16",
                    .targets = "6.1");
    assert_installs("keep 12.0", .toolkits = "12.4 12.0", .broken = "12.4", .compilers = "gcc-12");
}

TEST(the_toolkit_is_chosen_by_gpu_and_then_by_driver) {
    assert_installs("cuda-12.9 gcc-14", .toolkits = "13.2", .compilers = "gcc-16",
                    .targets = "6.1");
    assert_installs("cuda-13.2 gcc-15", .targets = "8.6");
    assert_installs("cuda-13.2 gcc-15", .targets = NULL);
    assert_installs("cuda-13.0 gcc-15", .targets = "8.6", .driver = "13.0");
    assert_installs("cuda-12.6 gcc-13", .toolkits = "13.2", .targets = "8.6", .driver = "12.7");
    assert_installs("cuda-12.8 gcc-14", .targets = "6.1 12.0", .driver = "12.8");
}

TEST(gcc_is_no_newer_than_the_requested_compiler_if_possible) {
    assert_installs("keep 12.0 gcc-12", .toolkits = "12.0", .compilers = "gcc-14");
    assert_installs("cuda-13.2 (gcc-9)", .compilers = "gcc-9.4");
    assert_installs("cuda-13.2 gcc-7", .compilers = "gcc-4.8");
    assert_installs("keep 12.4 gcc-13", .toolkits = "12.4", .compilers = "clang-14 gcc-16");
}

TEST(gcc_is_optional_when_an_installed_compiler_should_work) {
    assert_installs("cuda-12.9 (gcc-12)", .compilers = "gcc-12.2", .targets = "6.1");
    assert_installs("cuda-12.9 (gcc-14)", .compilers = "clang-14", .targets = "6.1");
    assert_installs("cuda-12.9", .compilers = "gcc-16 gcc-14", .targets = "6.1",
                    .provisioned = "gcc-14");
}

TEST(a_toolkit_that_fails_with_a_gcc_in_range_is_replaced) {
    Scenario scenario = {
        .toolkits = "12.4", .broken = "12.4", .compilers = "gcc-12", .targets = "6.1"};
    assert_string_equal(install_summary(scenario), "cuda-12.9 (gcc-12)");
    assert_has(install_plan_of(scenario).reason, "no cudart");
    /* If no other toolkit is available, the last resort is another build of GCC. */
    assert_installs("keep 11.8 gcc-11", .toolkits = "11.8", .broken = "11.8", .compilers = "gcc-11",
                    .targets = "3.5");
}

TEST(the_release_is_in_the_range) {
    assert_installs("cuda-12.4 gcc-13", .toolkits = "13.2", .oldest = "12.4", .newest = "12.4");
    assert_installs("cuda-12.9 gcc-14", .oldest = "12", .newest = "12");
    assert_installs("keep 12.0", .toolkits = "13.2 12.0", .compilers = "gcc-12", .newest = "12.9");
    assert_installs("cuda-13.2 (gcc-12)", .toolkits = "12.0", .compilers = "gcc-12",
                    .oldest = "12.8");
}

TEST(the_preferred_release_wins_unless_the_current_one_serves) {
    assert_installs("keep 12.4", .toolkits = "12.4 12.8", .compilers = "gcc-12",
                    .preferred = "12.8");
    assert_installs("cuda-12.8 (gcc-12)", .toolkits = "13.0 12.4", .compilers = "gcc-12",
                    .newest = "12.9", .preferred = "12.8");
    assert_installs("keep 12.4", .toolkits = "13.0 12.4", .compilers = "gcc-12", .newest = "12.9",
                    .preferred = "12.8", .is_offline = true);
    assert_installs("cuda-12.9 gcc-14", .targets = "6.1", .preferred = "13.0");
}

TEST(the_archives_supply_what_the_package_managers_cannot) {
    const char *all = "conda pip archives";
    assert_installs("cuda-12.9 gcc-14", .installers = all, .newest = "12.9");
    assert_installs("cuda-13.4 gcc-15 pip", .installers = all, .oldest = "13.3", .newest = "13.4");
    assert_installs("cuda-11.8 gcc-11 archives", .installers = all, .targets = "3.5");
    assert_installs("cuda-11.4 (gcc-9) archives", .installers = all, .compilers = "gcc-9",
                    .targets = "8.6", .driver = "11.4");
    assert_installs("cuda-12.9 archives", .installers = "pip archives", .compilers = "gcc-13",
                    .targets = "6.1");
    assert_installs("cuda-12.0 gcc-12 archives +NPP", .installers = all, .newest = "12.0",
                    .libraries = "NPP");
    assert_installs("cuda-12.6 archives", .installers = "pip archives", .compilers = "gcc-11",
                    .targets = "8.7", .driver = "12.6", .platform = "linux-aarch64");
    assert_installs("cuda-11.8 archives", .installers = "pip archives", .compilers = "msvc-19.29",
                    .newest = "11.8", .platform = "windows-x86_64");
}

TEST(only_the_lacking_libraries_are_installed_with_what_they_need) {
    Scenario scenario = {.toolkits = "13.0 11.8",
                         .ours = "11.8",
                         .compilers = "gcc-11",
                         .installers = "archives",
                         .newest = "12.9",
                         .libraries = "cuSOLVER"};
    assert_string_equal(install_summary(scenario), "keep 11.8 +cuSOLVER+cuBLAS+cuSPARSE");
    scenario.complete = "11.8";
    assert_string_equal(install_summary(scenario), "keep 11.8");
    scenario.complete = scenario.ours = NULL;
    assert_string_equal(install_summary(scenario),
                        "cuda-12.9 archives +cuSOLVER+cuBLAS+cuSPARSE+nvJitLink");
    assert_installs("cuda-11.8 archives", .compilers = "gcc-11", .installers = "archives",
                    .newest = "11.8", .libraries = "CCCL");
    assert_refuses("11.8 with cuDNN, which nvcc-safe cannot install", .compilers = "gcc-11",
                   .installers = "conda archives", .newest = "11.8", .libraries = "cuDNN");
    /* The store's 12.9 cannot get NCCL, and cannot be replaced. */
    assert_installs("cuda-12.8 (gcc-11) +NCCL", .toolkits = "12.9", .ours = "12.9",
                    .compilers = "gcc-11", .installers = "conda archives", .newest = "12.9",
                    .libraries = "NCCL");
}

TEST(a_conflict_names_its_two_needs) {
    assert_refuses("the build needs CUDA 12.0 or newer, but sm_35 needs CUDA 11.8 or older",
                   .oldest = "12.0", .targets = "8.6 3.5");
    assert_refuses("sm_90a needs CUDA 12.0 or newer, but the build needs CUDA 11.8 or older",
                   .newest = "11.8", .targets = "9.0a");
    assert_refuses("the build needs CUDA 13.0 or newer, but the driver runs only CUDA 12.9 or "
                   "older | update the driver",
                   .oldest = "13", .newest = "13", .driver = "12.4");
    assert_refuses("sm_90a needs CUDA 12.0 or newer, but sm_35", .targets = "3.5 9.0a");
    assert_refuses("knows no toolkit that supports sm_99a", .targets = "9.9a");
}

TEST(what_no_source_has_is_reported) {
    assert_refuses("install CUDA 10.2 from NVIDIA", .targets = "3.0");
    assert_refuses("cannot install on darwin-aarch64", .platform = "darwin-aarch64");
    assert_refuses("sudo apt install nvidia-cuda-toolkit", .newest = "11.2",
                   .distribution = "debian 11");
}

TEST(a_compiler_that_cannot_be_installed_gets_the_systems_own_way) {
    assert_refuses("run: sudo apt install g++-5", .toolkits = "8.0", .compilers = "gcc-8",
                   .targets = "2.0", .distribution = "ubuntu 18.04");
    assert_refuses("or run: sudo apt install g++-12", .toolkits = "12.0", .compilers = "gcc-14",
                   .installers = "");
    assert_refuses("run: sudo apt install g++-11", .installers = "archives", .newest = "11.8");
    assert_refuses("install GCC 14 or older", .installers = "archives", .newest = "12.9",
                   .distribution = "arch");
    assert_refuses("add the MSVC v143 build tools, no newer than v14.39", .installers = "archives",
                   .newest = "11.8", .platform = "windows-x86_64");
    /* A compiler that is too new may still pass the test build. */
    assert_installs("cuda-11.8 archives", .compilers = "gcc-12", .installers = "archives",
                    .newest = "11.8");
}

TEST(a_missing_installer_and_the_offline_switch_are_named) {
    assert_refuses("NVS043: there is no curl to install CUDA 11.8 with | put it on PATH; or run: "
                   "sudo apt install nvidia-cuda-toolkit",
                   .targets = "3.5");
    assert_refuses("no micromamba, mamba, conda or curl", .installers = "pip",
                   .compilers = "gcc-12", .targets = "6.1");
    assert_refuses("NVS191: CUDA 13.2 would have to be downloaded", .is_offline = true);
}

TEST(every_toolkit_package_is_a_known_release_with_a_gcc_and_its_usual_libraries) {
    for (InstallSource source = 0; source < SOURCE_COUNT; source++) {
        Inventory inventory = inventory_of((Scenario){.installers = "conda pip archives"});
        inventory.needs.wants_usual_libraries = true;
        Packages packages = available_packages(&inventory.catalog, source, "CUDA");
        assert_true(packages.count > 0);
        EACH (const Package, package, packages) {
            inventory.needs.oldest = inventory.needs.newest = package->version;
            InstallPlan install_plan = plan_install(&inventory);
            assert_string_equal(install_plan.cuda->name, package->name);
            assert_true(install_plan.gcc && install_plan.libraries->libraries.count >= 10);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_machine_that_works_needs_nothing),
        cmocka_unit_test(another_installed_toolkit_comes_before_a_download),
        cmocka_unit_test(the_toolkit_is_chosen_by_gpu_and_then_by_driver),
        cmocka_unit_test(gcc_is_no_newer_than_the_requested_compiler_if_possible),
        cmocka_unit_test(gcc_is_optional_when_an_installed_compiler_should_work),
        cmocka_unit_test(a_toolkit_that_fails_with_a_gcc_in_range_is_replaced),
        cmocka_unit_test(the_release_is_in_the_range),
        cmocka_unit_test(the_preferred_release_wins_unless_the_current_one_serves),
        cmocka_unit_test(the_archives_supply_what_the_package_managers_cannot),
        cmocka_unit_test(only_the_lacking_libraries_are_installed_with_what_they_need),
        cmocka_unit_test(a_conflict_names_its_two_needs),
        cmocka_unit_test(what_no_source_has_is_reported),
        cmocka_unit_test(a_compiler_that_cannot_be_installed_gets_the_systems_own_way),
        cmocka_unit_test(a_missing_installer_and_the_offline_switch_are_named),
        cmocka_unit_test(
            every_toolkit_package_is_a_known_release_with_a_gcc_and_its_usual_libraries),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
