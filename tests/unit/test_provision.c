/* What `provision` decides to install, and what it says when it cannot. */
#include "support.h"

#include "provision/manual_install.h"
#include "toolchain/rank.h"

#include <string.h>

/* Each string is a list separated by spaces. */
typedef struct {
    const char *toolkits;  /* the first is the one that builds use now */
    const char *broken;    /* toolkits that fail with every compiler */
    const char *compilers; /* gcc-N or clang-N; the first is the requested compiler */
    const char *targets, *driver, *missing_version, *provisioned;
    const char *platform, *distribution; /* [linux x86_64, Debian 12] */
} Scenario;

static Inventory inventory_of(Scenario scenario) {
    Inventory inventory = {
        .platform = scenario.platform ? scenario.platform : "linux x86_64",
        .distributions =
            scenario.distribution ? STRINGS(scenario.distribution) : STRINGS("debian 12", "debian"),
        .spec = {.kind = scenario.targets ? TARGETS_DECLARED : TARGETS_FALLBACK,
                 .all_major = !scenario.targets,
                 .driver = version_read(scenario.driver)},
        .missing_version = scenario.missing_version,
        .provisioned = text_split(scenario.provisioned, " "),
    };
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
        PUSH(inventory.toolkits, toolkit);
    }
    inventory.current = scenario.missing_version ? NULL : inventory.toolkits.items;
    Strings names = text_split(scenario.compilers, " ");
    EACH (const char *, name, names)
        PUSH(inventory.compilers,
             (Compiler){.family = strstr(*name, "gcc") ? FAMILY_GCC : FAMILY_CLANG,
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
        assert_true(inventory.try_builds.count < inventory.toolkits.count);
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
    return strings_join(parts, " ");
}

static const char *without_installer(Scenario scenario) {
    Inventory inventory = inventory_of(scenario);
    InstallPlan install_plan = install_plan_of(scenario);
    return text_of(no_installer(&inventory, &install_plan));
}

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
    assert_installs("cuda-12.4 gcc-13", .toolkits = "13.2", .targets = "8.6", .driver = "12.5");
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

TEST(a_version_in_the_settings_is_the_one_installed) {
    assert_installs("cuda-12.4 gcc-13", .toolkits = "13.2", .missing_version = "12.4");
    assert_installs("cuda-12.9 gcc-14", .missing_version = "12");
    assert_has(install_summary((Scenario){.missing_version = "11.8"}),
               "NVS042: toolkit.nvcc asks for CUDA 11.8");
    assert_has(install_summary((Scenario){.missing_version = "13", .targets = "6.1"}),
               "to auto, 12.9, 12.8");
}

TEST(a_package_that_conda_forge_lacks_is_reported) {
    assert_installs("error NVS042: sm_35 needs CUDA 11.8 or older, and conda-forge has only CUDA "
                    "12.0 to 13.2 | run: sudo apt install nvidia-cuda-toolkit",
                    .toolkits = "13.2", .targets = "3.5");
    assert_has(install_summary((Scenario){.targets = "3.0"}),
               "install CUDA 10.2 from NVIDIA's archive");
    assert_has(install_summary((Scenario){.targets = "8.6", .driver = "11.4"}),
               "supports only CUDA 11.4 or older");
    assert_has(install_summary((Scenario){.platform = "darwin arm64"}),
               "no toolkit can be provisioned on darwin arm64");
    assert_has(install_summary((Scenario){.targets = "3.5 9.0a"}), "one GPU at a time");
    assert_has(install_summary((Scenario){.targets = "9.9a"}),
               "none of conda-forge's CUDA 12.0 to 13.2 supports");
    assert_installs(
        "error NVS042: CUDA 8.0 needs GCC 5 or older, and conda-forge has only GCC 7 to "
        "15 | run: sudo apt install g++-5",
        .toolkits = "8.0", .compilers = "gcc-8", .targets = "2.0", .distribution = "ubuntu 18.04");
}

TEST(with_no_installer_the_distributions_command_is_given) {
    assert_has(without_installer((Scenario){.toolkits = "12.0", .compilers = "gcc-14"}),
               "or run: sudo apt install g++-12");
    assert_has(without_installer((Scenario){.targets = "6.1"}), "apt install nvidia-cuda-toolkit");
    assert_has(without_installer((Scenario){.targets = "6.1", .distribution = "fedora"}),
               "run: sudo dnf install cuda-toolkit-12-9; then run: sudo dnf install gcc14-c++");
    assert_has(without_installer((Scenario){.targets = "6.1", .distribution = "nixos"}),
               "install CUDA 12.9 from NVIDIA; then install GCC 14 or older");
}

TEST(every_toolkit_package_is_a_known_release_with_a_gcc_package) {
    Packages packages = available_packages(INSTALL_WITH_CONDA, "CUDA", "linux x86_64");
    assert_true(packages.count > 0);
    EACH (const Package, package, packages) {
        InstallPlan install_plan =
            install_plan_of((Scenario){.missing_version = version_text(package->version)});
        assert_string_equal(install_plan.cuda->name, package->name);
        assert_int_equal(version_compare(install_plan.gcc->version, install_plan.toolkit->gcc_max),
                         0);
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
        cmocka_unit_test(a_version_in_the_settings_is_the_one_installed),
        cmocka_unit_test(a_package_that_conda_forge_lacks_is_reported),
        cmocka_unit_test(with_no_installer_the_distributions_command_is_given),
        cmocka_unit_test(every_toolkit_package_is_a_known_release_with_a_gcc_package),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
