/* The planner with Windows's platform traits, on whatever system runs the tests. */
#include "support.h"

#include "args/outputs.h"
#include "base/command_line.h"
#include "msbuild/request.h"

#include <string.h>

#define SM_86 "86>sm_86 86>compute_86"

/* msvc-19.29 is a toolset's x64 compiler, and msvc-19.29-x86 is its x86 compiler. The first
 * compiler in the list is the one that the developer prompt selects. */
static World pc(const char *toolkits, const char *compilers) {
    return (World){
        .toolkits = toolkits, .compilers = compilers, .gpus = "8.6", .system = "windows"};
}

TEST(a_toolset_in_range_is_left_alone) {
    Planned planned = plan_on(pc("11.8", "msvc-19.39 msvc-19.29"), "-c k.cu");
    assert_string_equal(planned.command, SM_86 " -c k.cu");
    assert_int_equal(planned.plan.edits.environment.count, 0);
}

TEST(a_replacement_brings_its_environment_to_the_call_and_the_trial) {
    Planned planned = plan_on(pc("11.8", "msvc-19.44 msvc-19.29 msvc-19.38"),
                              "--force-cl-env-setup -ccbin msvc-19.44 -c k.cu");
    assert_string_equal(planned.command, "-ccbin msvc-19.38 --use-local-env " SM_86 " -c k.cu");
    assert_has(planned.messages, "warning NVS032");
    assert_string_equal(planned.plan.edits.environment.items[0].value, "msvc-19.38");
    assert_string_equal(LAST(planned.facts.trials).environment.items[0].value, "msvc-19.38");

    World as_written = pc("11.8", "msvc-19.44 msvc-19.38");
    as_written.retries.is_taken[RETRY_REQUESTED_COMPILER] = true;
    assert_int_equal(plan_on(as_written, "k.obj").plan.edits.environment.count, 0);
}

TEST(a_device_link_gets_the_toolset_that_compiled) {
    Planned planned =
        plan_on(pc("11.8", "msvc-19.44 msvc-19.29"), "-ccbin msvc-19.44 -dlink k.obj");
    assert_has(planned.command, "-ccbin msvc-19.29 --use-local-env");
}

TEST(the_stls_minimum_cuda_needs_no_trial_and_can_be_waived) {
    World world = pc("12.3", "msvc-19.39-floor msvc-19.38");
    Planned planned = plan_on(world, "-c k.cu");
    assert_has(planned.command, "-ccbin msvc-19.38");
    assert_int_equal(planned.facts.trials.count, 1);
    planned = plan_on(world, "-D_ALLOW_COMPILER_AND_STL_VERSION_MISMATCH -c k.cu");
    assert_null(strstr(planned.command, "-ccbin"));
}

TEST(the_machine_flag_silently_selects_that_compiler_and_is_no_cross_build) {
    World world = pc("11.8", "msvc-19.29-x86 msvc-19.39 msvc-19.29");
    Planned planned = plan_on(world, "-ccbin msvc-19.29-x86 -c k.cu");
    assert_has(planned.command, "-ccbin msvc-19.29 --use-local-env");
    assert_string_equal(planned.messages, "");
    planned = plan_on(world, "--machine 32 -c k.cu");
    assert_string_equal(planned.command, SM_86 " --machine 32 -c k.cu");
}

TEST(old_toolkits_are_told_the_year) {
    World world = pc("9.1", "msvc-19.16 msvc-19.0");
    world.gpus = "6.1";
    Planned planned = plan_on(world, "--use-local-env --cl-version 2017 -c k.cu");
    assert_string_equal(planned.command, "-ccbin msvc-19.0 --use-local-env --cl-version 2015 "
                                         "61>sm_61 61>compute_61 -c k.cu");
}

TEST(advice_names_the_toolset_and_an_installed_toolkit_that_would_do) {
    Planned planned = plan_on(pc("11.8 12.4", "msvc-19.44"), "-c k.cu");
    assert_has(planned.messages_if_failed, "CUDA 11.8 supports MSVC 19.10 to 19.39");
    assert_has(planned.messages_if_failed, "MSVC v143 build tools, no newer than v14.39");
    assert_has(planned.messages_if_failed, "elsewhere run: set \"CUDA_HOME=");
}

TEST(slashes_start_flags_on_windows_alone) {
    World world = pc("12.4", "msvc-19.39");
    const char *line = "-arch=sm_86 /EHsc /Fda,b /Iinc /OPT:REF /DEBUG -c /Data/k.cu";
    assert_string_equal(plan_on(world, line).command,
                        "-arch=sm_86 -Xcompiler=/EHsc -Xcompiler=\"/Fda,b\" -Iinc "
                        "-Xlinker=/OPT:REF -Xlinker=/DEBUG -c /Data/k.cu");
    assert_string_equal(plan_on((World){0}, line).command, line);
    line = "-arch=sm_86 -forward-unknown-opts -forward-slash-prefix-opts /EHsc -Zi -c a$b/k.cu";
    assert_string_equal(plan_on(world, line).command, line);
}

TEST(on_arm_the_toolset_is_for_the_toolkits_processor) {
    World world = pc("13.2-arm64", "msvc-19.44 msvc-19.44-arm64");
    world.processor = "aarch64";
    assert_string_equal(plan_on(world, "--machine 64 -c k.cu").command,
                        "-ccbin msvc-19.44-arm64 --use-local-env " SM_86 " --machine 64 -c k.cu");
    world.toolkits = "13.2";
    assert_string_equal(plan_on(world, "-c k.cu").command, SM_86 " -c k.cu");
}

TEST(paths_get_their_aliases) {
    World world = pc("12.4", "msvc-19.39");
    Planned planned =
        plan_on(world, "-arch=sm_86 -I\xC3\xA9,HOME -c \xC3\xA9/k.cu -o \xC3\xA9/k.obj");
    assert_string_equal(planned.command, "-arch=sm_86 -I E~1 -I HOME -c E~1/k.cu -o E~1/k.obj");
    assert_has(planned.messages, "warning NVS100");
    planned = plan_on(world, "-arch=sm_86 -c \xC3\xA9.cu");
    assert_string_equal(planned.command, "-odir /tmp/outbox -arch=sm_86 -c E~1.cu");
    assert_string_equal(renames_apply(planned.plan.workarounds.stems, "E~1.obj"), "\xC3\xA9.obj");
    assert_has(plan_on(world, "-c \xC3\xB1.cu").command, "-c /tmp/nvcc_safe_0_source.cu");
    assert_has(plan_on(world, "-I\xC3\xB1 -c k.cu").messages,
               "warning NVS101: nvcc cannot open \xC3\xB1");
    world.settings = "build.repair=strict";
    assert_has(plan_on(world, "-c \xC3\xA9.cu").messages, "error NVS100");
}

TEST(outputs_have_windowss_names) {
    Call call = plan_on(pc("12.4", "msvc-19.39"), "-c k.cu").call;
    Job job = job_of(&call);
    assert_string_equal(outputs_of(&call, &job).items[0], "k.obj");
}

TEST(any_words_survive_a_command_line) {
    assert_string_equal(command_line_join(STRINGS("a\\b", "c d\\", "e\\\"f", "")),
                        "a\\b \"c d\\\\\" e\\\\\\\"f \"\"");
    assert_string_equal(command_line_split("\"a\"\"b\"").items[0], "a\"b");
    for (int round = 0; round < 5000; round++) {
        Strings words = {0};
        while (words.count < 3) {
            Buffer word = {0};
            for (size_t left = random_below(7); left > 0; left--)
                buffer_add(&word, &"\\\\\" \ta"[random_below(6)], 1);
            PUSH(words, buffer_text(word));
        }
        assert_string_equal(strings_join(command_line_split(command_line_join(words)), "|"),
                            strings_join(words, "|"));
    }
}

TEST(a_projects_settings_become_flags) {
    MsbuildRequest request =
        msbuild_request_parse("\xEF\xBB\xBF[Platform]\r\nx64\r\n[Source]\r\nk.cu\r\n"
                              "[LanguageStandard]\r\nstdcpp17\r\n[RuntimeLibrary]\r\n"
                              "MultiThreaded\r\n[AdditionalIncludeDirectories]\r\nC:\\a\\\r\n"
                              "[Options]\r\n-G -I\"x y\"\r\n");
    assert_string_equal(strings_join(msbuild_flags(request.project, (Version){0}, true), "|"),
                        "--machine=64");
    Record flags = {0};
    record_add(&flags, "AdditionalOptions", "/Fpx.pch /fp:strict");
    assert_string_equal(strings_join(msbuild_flags(flags, (Version){13, 2}, true), "|"),
                        "-Xcompiler=/fp:strict");
    Record source = request.sources.items[0];
    assert_string_equal(strings_join(msbuild_flags(source, (Version){11, 0}, true), "|"),
                        "-IC:\\a\\.|-std=c++17|-Xcompiler=/MT|-G|-Ix y");
    assert_string_equal(strings_join(msbuild_flags(source, (Version){10, 2}, false), "|"),
                        "-IC:\\a\\.|-G|-Ix y");
    assert_string_equal(
        strings_join(prerequisites_in("C:/k.obj : k.cu \\\r\n    C:/a\\ b/c.h\r\n"), "|"),
        "k.cu|C:/a b/c.h");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_toolset_in_range_is_left_alone),
        cmocka_unit_test(a_replacement_brings_its_environment_to_the_call_and_the_trial),
        cmocka_unit_test(a_device_link_gets_the_toolset_that_compiled),
        cmocka_unit_test(the_stls_minimum_cuda_needs_no_trial_and_can_be_waived),
        cmocka_unit_test(the_machine_flag_silently_selects_that_compiler_and_is_no_cross_build),
        cmocka_unit_test(old_toolkits_are_told_the_year),
        cmocka_unit_test(advice_names_the_toolset_and_an_installed_toolkit_that_would_do),
        cmocka_unit_test(slashes_start_flags_on_windows_alone),
        cmocka_unit_test(on_arm_the_toolset_is_for_the_toolkits_processor),
        cmocka_unit_test(paths_get_their_aliases),
        cmocka_unit_test(outputs_have_windowss_names),
        cmocka_unit_test(any_words_survive_a_command_line),
        cmocka_unit_test(a_projects_settings_become_flags),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
