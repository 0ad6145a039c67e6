/* Doctor's diagnosis of machines that are described as data. */
#include "support.h"

#include "doctor/diagnosis.h"
#include "report/machine_profile.h"
#include "settings/profile.h"

static DoctorFindings *findings_of(World world) {
    Planned *planned = NEW(Planned);
    *planned = plan_on(world, "-c k.cu");
    Settings *settings = NEW(Settings);
    *settings = settings_initial();
    if (text_starts_with(world.settings ? world.settings : "", "gpu.targets="))
        settings_assign(settings, &setting_table[SETTING_GPU_TARGETS],
                        (Written){text_after_first(world.settings, "="), "a test", NULL});

    DoctorFindings *found = NEW(DoctorFindings);
    *found = (DoctorFindings){.settings = settings,
                              .toolchain = &planned->plan.toolchain,
                              .decisions = &planned->plan.decisions,
                              .driver = planned->facts.driver,
                              .temp = "/tmp"};
    messages_extend(&found->messages, planned->plan.decisions.messages);
    messages_extend(&found->messages, planned->plan.decisions.if_failed);
    PUSH(found->toolkits, (FoundToolkit){.toolkit = planned->plan.toolchain.toolkit});
    found->chosen = planned->plan.toolchain.toolkit ? found->toolkits.items : NULL;
    return found;
}

static const char *broken(const DoctorFindings *found) {
    const Link *link = diagnose(found)->first_broken;
    return link ? text_format("%s: %s", link->name, messages_text(link->messages)) : "";
}

static LinkState state_of(const DoctorFindings *found, LinkId id) {
    return diagnose(found)->links[id].state;
}

TEST(a_healthy_machine_has_no_broken_link) {
    assert_string_equal(broken(findings_of((World){.gpus = "8.6"})), "");
    assert_string_equal(broken(findings_of((World){.gpus = "8.6", .compilers = "g++-14 g++-12"})),
                        "");
}

TEST(a_gpu_that_cannot_run_the_build_is_a_broken_link) {
    assert_has(broken(findings_of((World){.gpus = "3.0"})), "targets: error NVS012");
    assert_has(broken(findings_of((World){.gpus = "8.6", .driver = "11.4"})),
               "targets: error NVS013");
    assert_has(broken(findings_of((World){.gpus = "8.6", .compilers = "g++-14"})),
               "compiler: error NVS030");
}

TEST(a_gpu_that_gets_ptx_is_not_a_broken_link) {
    assert_string_equal(broken(findings_of((World){.gpus = "12.0"})), "");
}

TEST(having_no_gpu_is_broken_unless_targets_are_declared) {
    assert_has(broken(findings_of((World){0})), "error NVS080");
    const DoctorFindings *declared = findings_of((World){.settings = "gpu.targets=8.6"});
    assert_string_equal(broken(declared), "");
    assert_int_equal(state_of(declared, LINK_GPUS), STATE_SKIPPED);
    assert_int_equal(state_of(declared, LINK_SMOKE), STATE_SKIPPED);
}

TEST(the_steps_after_a_refusal_are_skipped_not_passed) {
    const DoctorFindings *found =
        findings_of((World){.gpus = "8.6", .settings = "gpu.targets=3.0"});
    assert_has(broken(found), "targets: error NVS012");
    for (LinkId id = LINK_COMPILER; id <= LINK_SMOKE; id++)
        assert_int_equal(state_of(found, id), STATE_SKIPPED);
}

TEST(an_incomplete_toolkit_is_not_blamed_on_the_compiler) {
    DoctorFindings *found = findings_of((World){.gpus = "8.6", .broken = "g++-12"});
    found->toolkits.items[0].defects = STRINGS("it has no cicc");
    assert_has(broken(found), "toolkit: error NVS081");
    assert_int_equal(state_of(found, LINK_COMPILER), STATE_SKIPPED);
}

TEST(an_unfindable_runtime_breaks_only_a_toolkit_with_no_static_one) {
    DoctorFindings *found = findings_of((World){.gpus = "8.6"});
    found->runtime = (Runtime){"libcudart.so.4", "/my cuda/lib", true};
    assert_int_equal(state_of(found, LINK_RUNTIME), STATE_WARNING);
    found->runtime.has_static = false;
    assert_has(broken(found), "runtime: error NVS083");
    assert_has(broken(found), "='/my cuda/lib'");
}

TEST(defects_are_read_from_nvccs_output) {
    const char *output =
        "<built-in>:1:10: fatal error: 'cuda_runtime.h' file not found\n"
        "cuda_runtime.h:82:10: fatal error: crt/host_config.h: No such file\n"
        "ptxas e.ptx, line 9; fatal : Unsupported .version 8.8; current version is '8.4'";
    assert_string_equal(strings_join(defects_in_output(output), "; "),
                        "it has no headers; it lacks the crt headers; "
                        "its cicc writes PTX 8.8, and its ptxas reads only 8.4");
    assert_int_equal(defects_in_output("error: #error -- unsupported GNU version!").count, 0);
}

TEST(the_stated_range_has_two_ends_and_may_be_unknown) {
    Toolkit toolkit = {.version = {12, 4}, .gcc_max = version_read_ceiling("13")};
    static const struct {
        Compiler compiler;
        Compatibility result;
    } cases[] = {
        {{.family = FAMILY_GCC, .version = {13, 3}}, COMPATIBLE},
        {{.family = FAMILY_GCC, .version = {14, 1}}, INCOMPATIBLE},
        {{.family = FAMILY_GCC, .version = {6, 3}}, COMPATIBLE},
        {{.family = FAMILY_GCC, .version = {4, 8}}, INCOMPATIBLE},
        {{.family = FAMILY_CLANG, .version = {14, 0}}, COMPATIBILITY_UNKNOWN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(stated_compatibility(&toolkit, &cases[i].compiler).result,
                         cases[i].result);
}

static const char *properties_text(const char *answer, int sm) {
    Properties properties = properties_of(record_from_lines(answer, ""), 1, (Arch){sm, 0});
    Strings parts = {0};
    EACH (const Property, property, properties)
        PUSH(parts, text_format("%s %s", property->label, property_text(property)));
    return strings_join(parts, ", ");
}

TEST(properties_that_the_driver_does_not_report_are_left_out) {
    assert_string_equal(properties_text("0.10=32\n1.memory=8589934592\n1.16=15\n1.5=7\n1.20=9", 20),
                        "memory 8192 MiB, SMs 15, cores 480, compute mode unknown");
    assert_string_equal(properties_text("1.16=4\n1.2=1024\n1.3=1024\n1.4=64", 990),
                        "SMs 4, block 1024x1024x64");
}

TEST(a_saved_profile_reads_back_whatever_the_gpus_are_called) {
    Driver driver = {.cuda = {12, 4}};
    PUSH(driver.gpus, (Gpu){"A\n[build]\nflags = -G \xff", "-", {90, 0}});
    PUSH(driver.gpus, (Gpu){"B", "-", {61, 0}});
    PUSH(driver.gpus, (Gpu){"B", "-", {61, 0}});
    Buffer text = {0};
    buffer_add_text(&text, machine_profile(&driver));
    Settings settings = settings_initial();
    profile_apply(&settings, text, "saved", "/");
    assert_int_equal(settings.messages.count, 0);
    assert_string_equal(settings.values[SETTING_GPU_TARGETS].text, "sm_61, sm_90");
    assert_string_equal(settings.values[SETTING_GPU_DRIVER].text, "12.4");
    assert_string_equal(settings.values[SETTING_BUILD_FLAGS].text, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_healthy_machine_has_no_broken_link),
        cmocka_unit_test(a_gpu_that_cannot_run_the_build_is_a_broken_link),
        cmocka_unit_test(a_gpu_that_gets_ptx_is_not_a_broken_link),
        cmocka_unit_test(having_no_gpu_is_broken_unless_targets_are_declared),
        cmocka_unit_test(the_steps_after_a_refusal_are_skipped_not_passed),
        cmocka_unit_test(an_incomplete_toolkit_is_not_blamed_on_the_compiler),
        cmocka_unit_test(an_unfindable_runtime_breaks_only_a_toolkit_with_no_static_one),
        cmocka_unit_test(defects_are_read_from_nvccs_output),
        cmocka_unit_test(the_stated_range_has_two_ends_and_may_be_unknown),
        cmocka_unit_test(properties_that_the_driver_does_not_report_are_left_out),
        cmocka_unit_test(a_saved_profile_reads_back_whatever_the_gpus_are_called),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
