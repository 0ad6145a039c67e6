/* How the toolkit is chosen, and the messages when it or the driver does not support a GPU. */
#include "support.h"

static const char *chosen(World world) {
    Planned compile = plan_on(world, "-c k.cu");
    assert_non_null(compile.plan.toolchain.toolkit);
    /* Every call of a build must get the same toolkit. */
    assert_string_equal(plan_on(world, "--version").plan.toolchain.toolkit->nvcc,
                        compile.plan.toolchain.toolkit->nvcc);
    assert_string_equal(plan_on(world, "a.o").plan.toolchain.toolkit->nvcc,
                        compile.plan.toolchain.toolkit->nvcc);
    return version_text(compile.plan.toolchain.toolkit->version);
}

static const char *messages(World world) {
    return plan_on(world, "-c k.cu").messages;
}

TEST(the_first_on_path_stays_for_a_gpu_that_is_only_detected) {
    World world = {.toolkits = "13.0 12.9", .gpus = "6.1 8.6", .driver = "13.0"};
    assert_string_equal(chosen(world), "13.0");
    assert_has(messages(world),
               "warning NVS012: CUDA 13.0 cannot build for Card 6.1 (sm_61): 12.9 is the last");
    assert_has(messages(world), "export CUDA_HOME=/cuda-12.9 PATH=/cuda-12.9/bin:\"$PATH\"");
    assert_string_equal(plan_on(world, "k.cu").command, "86>sm_86 86>compute_86 k.cu");
}

TEST(declared_targets_or_best_allow_a_switch) {
    World world = {.toolkits = "13.0 12.4 12.9", .settings = "gpu.targets=6.1"};
    assert_string_equal(chosen(world), "12.9");
    assert_has(messages(world), "warning NVS015");
    assert_has(messages(world), "headers and libraries");
    world = (World){.toolkits = "12.0 13.0", .gpus = "12.0", .settings = "toolkit.nvcc=best"};
    assert_string_equal(chosen(world), "13.0");
}

TEST(a_first_toolkit_that_works_is_never_swapped_for_a_newer) {
    World world = {.toolkits = "12.0 13.2", .gpus = "8.6", .settings = "toolkit.nvcc=best"};
    assert_string_equal(chosen(world), "12.0");
    assert_null(plan_on(world, "k.cu").facts.toolkits);
}

TEST(a_pinned_toolkit_is_never_swapped) {
    World world = {
        .toolkits = "13.0 12.9", .settings = "gpu.targets=6.1", .toolkit_is_pinned = true};
    assert_string_equal(chosen(world), "13.0");
    assert_has(messages(world), "error NVS012");
}

TEST(strict_refuses_a_switch_and_off_declines_it) {
    World world = {.toolkits = "13.0 12.9", .settings = "gpu.targets=6.1 build.repair=strict"};
    assert_has(messages(world), "error NVS015");
    assert_string_equal(plan_on(world, "--version").messages, "");
    world.settings = "gpu.targets=6.1 build.repair=off";
    assert_has(messages(world), "error NVS012");
}

TEST(with_none_on_path_the_best_is_taken_in_silence) {
    World world = {.toolkits = "- 12.0 13.2 12.4 12.9", .gpus = "8.6", .driver = "12.4"};
    assert_string_equal(chosen(world), "12.4");
    assert_string_equal(messages(world), "");
    world.gpus = NULL;
    assert_string_equal(chosen(world), "13.2");
    assert_has(messages((World){.toolkits = "-"}), "error NVS010");
}

TEST(a_version_selects_among_the_installed_toolkits) {
    assert_string_equal(
        chosen((World){.toolkits = "13.0 12.4 12.9", .settings = "toolkit.nvcc=12"}), "12.9");
    assert_string_equal(
        chosen((World){.toolkits = "13.0 12.0 12.9", .settings = "toolkit.nvcc=12.0"}), "12.0");
    assert_has(messages((World){.settings = "toolkit.nvcc=11.8"}), "error NVS011");
    assert_has(messages((World){.settings = "toolkit.nvcc=11.8"}), "CUDA 12.4 at /cuda-12.4");
}

TEST(an_old_gpu_is_told_its_last_toolkit_and_that_ones_compilers) {
    const char *text = messages((World){.settings = "gpu.targets=3.0 gpu.driver=12.4"});
    assert_has(text, "error NVS012");
    assert_has(text, "install CUDA 10.2");
    assert_has(text, "GCC up to 8");
    assert_has(text, "MSVC up to 19.29");
}

TEST(gpus_that_no_one_toolkit_spans_are_told_which_covers_which) {
    assert_has(messages((World){.toolkits = "13.0", .settings = "gpu.targets=2.0,sm_90a"}),
               "CUDA 8.0 for sm_20, CUDA 13.0 at /cuda-13.0 for sm_90a");
}

TEST(an_old_driver_is_told_the_update_and_the_toolkit) {
    World world = {.toolkits = "13.2", .settings = "gpu.targets=8.6,9.0 gpu.driver=12.4"};
    assert_int_equal(plan_on(world, "k.cu").plan.decisions.messages.count, 1);
    assert_has(messages(world), "error NVS013");
    assert_has(messages(world), "update the driver to 580 or later, or install CUDA 12.4");

    world = (World){.toolkits = "13.2", .gpus = "8.6", .driver = "12.4"};
    assert_has(messages(world), "warning NVS013");
    assert_string_equal(plan_on(world, "k.cu").command, "86>sm_86 86>compute_86 k.cu");
}

TEST(machine_code_crosses_minors_but_ptx_does_not) {
    assert_string_equal(
        messages((World){.toolkits = "13.2", .settings = "gpu.targets=9.0 gpu.driver=13.0"}), "");
    assert_has(messages((World){.settings = "gpu.targets=12.0 gpu.driver=12.2"}), "error NVS013");
    assert_has(messages((World){.toolkits = "10.2",
                                .compilers = "g++-8",
                                .settings = "gpu.targets=61 gpu.driver=10.1"}),
               "to 440 or later");
}

TEST(a_card_past_its_last_driver_is_not_told_to_update) {
    const char *text = messages((World){
        .toolkits = "9.2", .compilers = "g++-7", .settings = "gpu.targets=2.0,6.1 gpu.driver=9.1"});
    assert_has(text, "install CUDA 8.0");
    assert_null(text_after_first(text, "update the driver"));
}

TEST(the_local_driver_is_checked_only_for_local_gpus) {
    World world = {
        .toolkits = "13.0", .gpus = "6.1", .driver = "12.2", .settings = "gpu.targets=9.0"};
    assert_string_equal(messages(world), "");
    world.gpus = "9.0";
    assert_has(messages(world), "error NVS013");
}

TEST(a_declared_suffix_must_be_supported_too) {
    assert_has(messages((World){.toolkits = "11.8", .settings = "gpu.targets=90a"}),
               "error NVS014: CUDA 11.8 cannot build for sm_90a: 12.0 is the first");
}

TEST(queries_are_never_refused_for_a_gpu) {
    World world = {.settings = "gpu.targets=3.0"};
    assert_string_equal(plan_on(world, "--list-gpu-code").messages, "");
    assert_string_equal(plan_on(world, "-v __cmake_determine_cuda").messages, "");
}

/* Returns the severity of the message with this code, or "". */
static const char *verdict(World world, const char *command_line, MessageCode code) {
    Planned planned = plan_on(world, command_line);
    EACH (const Message, message, planned.plan.decisions.messages)
        if (message->code == code)
            return message_severity(*message);
    return "";
}

TEST(variables_that_disagree_with_path_are_named_once) {
    World world = {.toolkits = "12.0", .variables = "CUDA_HOME=12.9 CUDA_PATH=12.4"};
    assert_string_equal(chosen(world), "12.9");
    assert_has(messages(world),
               "warning NVS018: CUDA_HOME names CUDA 12.9 at /cuda-12.9, CUDA_PATH "
               "names CUDA 12.4 at /cuda-12.4 and the first nvcc on PATH is CUDA 12.0");
    assert_has(messages(world), ": export CUDA_HOME=/cuda-12.0 CUDA_PATH=/cuda-12.0");
    assert_true(plan_on(world, "-c k.cu").plan.decisions.messages.items[0].once);
    world.toolkits = "-";
    assert_has(messages(world), ": export CUDA_PATH=/cuda-12.9");

    assert_string_equal(verdict((World){.toolkits = "12.9", .variables = "CUDA_HOME=12.9"},
                                "-c k.cu", NVS_TOOLKITS_DISAGREE),
                        "");
    assert_string_equal(verdict((World){.toolkits = "-", .variables = "CUDA_HOME=12.9"}, "-c k.cu",
                                NVS_TOOLKITS_DISAGREE),
                        "");
    world =
        (World){.toolkits = "13.2", .variables = "CUDA_HOME=12.9", .settings = "toolkit.nvcc=12"};
    assert_string_equal(verdict(world, "-c k.cu", NVS_TOOLKITS_DISAGREE), "");
}

TEST(two_majors_are_refused_where_objects_can_meet) {
    World world = {.toolkits = "13.2", .variables = "CUDA_HOME=12.9"};
    EACH_STRING (line, STRINGS("-c k.cu", "k.cu m.o", "-shared k.cu", "k.cu -lown", "-lib k.cu",
                               "k.cu x.so", "-Xlinker -shared k.cu"))
        assert_string_equal(verdict(world, line, NVS_TOOLKITS_DISAGREE), "error");
    EACH_STRING (
        line, STRINGS("k.cu m.cpp -lcublas -lm", "-ptx k.cu", "-E k.cu", "-I/cuda-12.9/i -c k.cu"))
        assert_string_equal(verdict(world, line, NVS_TOOLKITS_DISAGREE), "warning");

    Strings commands = plan_on(world, "-c k.cu").plan.decisions.messages.items[0].commands;
    assert_string_equal(strings_join(commands, "\n"),
                        "export CUDA_HOME=/cuda-13.2\nexport PATH=/cuda-12.9/bin:\"$PATH\"");
    Planned follows_call = plan_on(world, "-I/cuda-13.2/i -c k.cu");
    assert_int_equal(follows_call.plan.toolchain.toolkit->version.major, 13);
    assert_false(messages_have_error(follows_call.plan.decisions.messages));
}

TEST(every_spelling_of_a_directory_is_seen) {
    Strings lines =
        STRINGS("-I/cuda-13.2/i", "-I /a,/cuda-13.2/i", "--include-path=/cuda-13.2/i",
                "-isystem /cuda-13.2/i", "-isystem=/cuda-13.2/i", "-isystem/cuda-13.2/i",
                "-idirafter /cuda-13.2/i", "-Xcompiler -O2,-I/cuda-13.2/i",
                "-Xcompiler -isystem -Xcompiler /cuda-13.2/i", "-Xcompiler='-I/cuda-13.2/i'",
                "-Xcompiler -O2\t-I\"/cuda-13.2/i\"", "-L/cuda-13.2/l", "-Xlinker -L,/cuda-13.2/l",
                "-Xlinker=--library-path=/cuda-13.2/l", "-Wl,-L/cuda-13.2/l",
                "-Xcompiler -Wl\\,-L\\,/cuda-13.2/l", "-Xnvlink -L/cuda-13.2/l");
    EACH (const char *, line, lines)
        if (!*verdict((World){0}, text_format("k.cu %s", *line), NVS_FOREIGN_HEADERS))
            fail_msg("%s went unseen", *line);
    lines = STRINGS("-I/cuda-12.4/i", "-include /cuda-13.2/x.h", "-Xlinker -rpath,/cuda-13.2/l");
    EACH (const char *, line, lines)
        assert_string_equal(verdict((World){0}, text_format("k.cu %s", *line), NVS_FOREIGN_HEADERS),
                            "");
}

TEST(another_majors_headers_are_refused_and_its_libraries_if_our_choice_caused_it) {
    static const struct {
        World world;
        const char *flags, *verdict;
    } cases[] = {
        {{.toolkits = "13.2", .variables = "CUDA_PATH=12.9"},
         "-I/cuda-12.4/i -L/cuda-13.0/l",
         "error"},
        {{.toolkits = "13.2 12.9", .settings = "toolkit.nvcc=12"}, "-I/cuda-13.2/i", "error"},
        {{.toolkits = "13.2 12.9", .settings = "gpu.targets=6.1"}, "-I/cuda-13.2/i", "error"},
        {{.toolkits = "12.9"}, "-I/cuda-13.2/i", "error"},
        {{.toolkits = "12.9"}, "-L/cuda-13.2/l", "warning"},
        {{.toolkits = "12.4", .variables = "CUDA_HOME=12.9"}, "-I/cuda-12.4/i", "warning"},
        {{.toolkits = "12.4", .variables = "CUDA_HOME=12.9"}, "-I/cuda-13.2/i", "error"},
        {{.toolkits = "-", .variables = "CUDA_HOME=12.9"}, "-I/cuda-13.2/i", "error"},
        {{.toolkits = "13.2", .variables = "CUDA_HOME=12.9"},
         "-isystem /cuda-13.2/i -I/cuda-12.9/i",
         "warning"},
        {{.toolkits = "13.2 12.9", .settings = "toolkit.nvcc=12 build.repair=off"},
         "-I/cuda-13.2/i",
         ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *line = text_format("-c k.cu %s", cases[i].flags);
        assert_string_equal(verdict(cases[i].world, line, NVS_FOREIGN_HEADERS), cases[i].verdict);
    }
    assert_string_equal(chosen((World){.toolkits = "12.9 13.2"}), "12.9");
}

TEST(an_object_must_match_the_runtime_that_we_chose) {
    static const struct {
        const char *plain, *chosen, *objects, *verdict;
    } cases[] = {
        {"13.2", "12.9", "p.o:cudaGetDeviceProperties", "error"},
        {"13.2", "12.9", "p.o:cudaStreamGetCaptureInfo_ptsz", "error"},
        {"13.2", "12.9", "k.o:13.2", "error"},
        {"13.2", "12.9", "k.o:cudaGetDeviceProperties,12.9", "error"},
        {"13.2", "12.9", "+k.o:12.9 +p.o:cudaGetDeviceProperties", "error"},
        {"13.2", "12.9", "p.o:cudaMalloc,cudaMemAdvise k.o:cudaGetDeviceProperties_v2,12.4", ""},
        {"13.2", "12.9", "k.o:cudaGetDeviceProperties,11.8", ""},
        {"13.2", "12.9", "p.o:cudaGetDeviceProperties,cudaThreadSynchronize", ""},
        {"13.2", "12.9", "+p.o:cudaGetDeviceProperties +k.o:11.8", ""},
        {"11.8", "12.9", "p.o:cudaGetDeviceProperties", ""},
        {"12.4", "12.9", "p.o:cudaGetDeviceProperties", ""},
        {"12.9", "13.2", "k.o:cudaMalloc,12.9 p.o:cudaGetDeviceProperties", ""},
        {"12.9", "13.2", "k.o:cudaMemAdvise,12.9", "error"},
        {"12.9", "13.2", "k.o:cudaGetDeviceProperties,11.8", "error"},
        {"12.9", "13.2", "p.o:cudaGetDeviceProperties_v2", "error"},
        {"12.9", "13.2", "+p.o:cudaGetDeviceProperties_v2", "warning"},
        {"14.0", "13.2", "k.o:14.0", "error"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        World world = {.toolkits = text_format("%s %s", cases[i].plain, cases[i].chosen),
                       .settings = text_format("toolkit.nvcc=%s", cases[i].chosen),
                       .objects = cases[i].objects};
        if (!text_equal(verdict(world, "a.o", NVS_FOREIGN_OBJECT), cases[i].verdict))
            fail_msg("%s: %s", cases[i].objects, plan_on(world, "a.o").messages);
    }
}

TEST(a_refused_link_names_the_member_the_cause_and_the_fix) {
    World world = {.toolkits = "13.2 12.9",
                   .settings = "toolkit.nvcc=12.9",
                   .objects = "+m.o:cudaMalloc +p.o:cudaGetDeviceProperties"};
    const char *text = text_after_first(plan_on(world, "lib.a").messages, "error NVS019");
    assert_has(text, "lib.a(p.o) calls cudaGetDeviceProperties");
    assert_has(text, "chosen by toolkit.nvcc");
    assert_has(text, ", set toolkit.nvcc = /cuda-13.2");
    world.settings = "toolkit.nvcc=12.9 build.repair=off";
    assert_string_equal(verdict(world, "lib.a", NVS_FOREIGN_OBJECT), "");
}

TEST(an_ordinary_call_reads_no_object_and_looks_for_no_other_toolkit) {
    assert_null(plan_on((World){0}, "a.o -I/cuda-12.4/i").facts.named_toolkits);
    assert_null(plan_on((World){.variables = "CUDA_HOME=12.9"}, "a.o").facts.link_files);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_on_path_stays_for_a_gpu_that_is_only_detected),
        cmocka_unit_test(declared_targets_or_best_allow_a_switch),
        cmocka_unit_test(a_first_toolkit_that_works_is_never_swapped_for_a_newer),
        cmocka_unit_test(a_pinned_toolkit_is_never_swapped),
        cmocka_unit_test(strict_refuses_a_switch_and_off_declines_it),
        cmocka_unit_test(with_none_on_path_the_best_is_taken_in_silence),
        cmocka_unit_test(a_version_selects_among_the_installed_toolkits),
        cmocka_unit_test(an_old_gpu_is_told_its_last_toolkit_and_that_ones_compilers),
        cmocka_unit_test(gpus_that_no_one_toolkit_spans_are_told_which_covers_which),
        cmocka_unit_test(an_old_driver_is_told_the_update_and_the_toolkit),
        cmocka_unit_test(machine_code_crosses_minors_but_ptx_does_not),
        cmocka_unit_test(a_card_past_its_last_driver_is_not_told_to_update),
        cmocka_unit_test(the_local_driver_is_checked_only_for_local_gpus),
        cmocka_unit_test(a_declared_suffix_must_be_supported_too),
        cmocka_unit_test(queries_are_never_refused_for_a_gpu),
        cmocka_unit_test(variables_that_disagree_with_path_are_named_once),
        cmocka_unit_test(two_majors_are_refused_where_objects_can_meet),
        cmocka_unit_test(every_spelling_of_a_directory_is_seen),
        cmocka_unit_test(
            another_majors_headers_are_refused_and_its_libraries_if_our_choice_caused_it),
        cmocka_unit_test(an_object_must_match_the_runtime_that_we_chose),
        cmocka_unit_test(a_refused_link_names_the_member_the_cause_and_the_fix),
        cmocka_unit_test(an_ordinary_call_reads_no_object_and_looks_for_no_other_toolkit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
