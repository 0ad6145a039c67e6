/* Repairs of the targets that the build names itself. */
#include "support.h"

typedef struct {
    const char *toolkit, *gpus, *written, *repaired, *messages;
} Case;

static void check(const Case *rows, size_t count) {
    for (const Case *row = rows; row < rows + count; row++) {
        Planned planned =
            plan_on((World){.toolkits = row->toolkit, .gpus = row->gpus}, row->written);
        assert_string_equal(planned.command, row->repaired ? row->repaired : row->written);
        int warnings = 0;
        EACH (const Message, message, planned.plan.decisions.messages)
            warnings += message->code != NVS_GPU_TOO_NEW; /* that one is about the toolkit */
        if (warnings != (row->messages != NULL))
            fail_msg("%s draws: %s", row->written, planned.messages);
        assert_has(planned.messages, row->messages ? row->messages : "");
    }
}

#define CHECK(...)                                                                                 \
    do {                                                                                           \
        static const Case rows[] = {__VA_ARGS__};                                                  \
        check(rows, COUNT_OF(rows));                                                               \
    } while (0)

#define G(from, code) "-gencode=arch=compute_" #from ",code=" #code " "

TEST(a_list_that_runs_everywhere_stays) {
    CHECK({"12.4", "8.6", "-arch=sm_80 k.cu", NULL, NULL},
          {"12.4", "8.9", G(80, sm_80) "k.cu", "80>sm_80 k.cu", NULL},
          {"12.4", "9.0", "-arch=sm_90a k.cu", NULL, NULL},
          {"13.0", "10.3", "-arch=sm_100f k.cu", NULL, NULL},
          {"12.4", "9.0", "-arch=compute_52 k.cu", NULL, NULL},
          {"12.4", "12.0", "-arch=all k.cu", NULL, NULL});
}

TEST(dropped_entries_are_removed_in_every_spelling) {
    CHECK({"13.2", "8.6", "-arch=sm_35 k.cu", "86>sm_86 86>compute_86 k.cu", "NVS026"},
          {"13.2", "8.6", "--gpu-architecture compute_52 -code sm_52,compute_52 k.cu",
           "86>sm_86 86>compute_86 k.cu", "cannot build for sm_52"},
          {"13.2", "8.6", "-gencode=arch=compute_52,code=\"sm_52\" " G(80, sm_80) "k.cu",
           "80>sm_80 k.cu", "dropping the unsupported targets"},
          {"13.2", "8.6", "--generate-code arch=compute_70,code=[sm_70,sm_86] k.cu",
           "86>sm_86 86>compute_86 k.cu", "NVS026"},
          {"13.2", "8.6", "-arch=sm_35 -arch=sm_86 k.cu", "-arch=sm_86 k.cu", "NVS026"},
          {"13.2", "8.6", "-arch=sm_75 -arch=sm_35 k.cu", "86>sm_86 86>compute_86 k.cu", "NVS026"},
          {"13.2", "8.6", "-ptx -arch=sm_35 k.cu", "-arch=sm_86 -ptx k.cu", "NVS026"});
}

TEST(a_gpu_that_only_a_dropped_entry_covered_gets_a_new_entry) {
    CHECK({"13.2", "7.5", G(70, sm_70) G(90, sm_90) "-dc k.cu", "75>sm_75 90>sm_90 -dc k.cu",
           "NVS026"});
}

TEST(renamed_entries_take_the_toolkits_name) {
    CHECK({"13.0", "11.0", "-arch=sm_101a k.cu", "-arch=sm_110a k.cu", "sm_101a is called sm_110a"},
          {"12.9", "11.0", G(110, sm_110) "k.cu", "101>sm_101 k.cu", "sm_110 is called sm_101"});
}

TEST(too_new_entries_are_removed_beside_usable_ones_or_for_a_target) {
    CHECK({"12.4", "8.6", G(86, sm_86) G(121a, sm_121a) "k.cu", "86>sm_86 k.cu", "CUDA 12.9 or"},
          {"12.4", "12.0", "-arch=sm_120 k.cu", "90>compute_90 k.cu", "NVS026"},
          {"12.4", "8.6", G(86, sm_86) G(120, sm_120) "CMakeCUDACompilerABI.cu -o cmTC_1/a",
           "86>sm_86 CMakeCUDACompilerABI.cu -o cmTC_1/a", "NVS026"});
}

TEST(probes_and_invalid_targets_are_left_for_nvcc_to_reject) {
    const char *lines[] = {
        "-arch=sm_120 k.cu",
        "-arch=sm_86 " G(120, sm_120) "src.cu -o CMakeFiles/cmTC_1.dir/src.o",
        "-arch=sm_86 " G(120, sm_120) "/b/meson-private/tmp1/testfile.cu",
        "-arch=sm_86 " G(77, sm_77) "k.cu",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        Planned planned = plan_on((World){.gpus = "8.6"}, lines[i]);
        assert_int_equal(planned.plan.edits.replaced.count, 0);
        assert_string_equal(planned.messages, "");
    }
    assert_has(plan_on((World){.gpus = "8.6"}, lines[0]).messages_if_failed, "CUDA 12.8 or later");
}

TEST(a_missed_gpu_gets_machine_code_from_a_listed_virtual_arch) {
    CHECK({"12.4", "9.0", G(70, sm_70) G(80, sm_80) "k.cu", "80>sm_90 70>sm_70 80>sm_80 k.cu",
           "NVS027"},
          {"12.4", "7.5", G(61, sm_61) G(90, sm_90) "k.cu", "61>sm_75 61>sm_61 90>sm_90 k.cu",
           "Card 7.5"},
          {"12.4", "12.0", G(80, sm_80) "k.cu", "80>compute_80 80>sm_80 k.cu", "NVS027"});
}

TEST(ptx_that_the_driver_cannot_read_covers_no_gpu) {
    Planned planned =
        plan_on((World){.toolkits = "13.2", .gpus = "9.0", .driver = "13.0"}, "-arch=sm_75 k.cu");
    assert_string_equal(planned.command, "75>sm_90 -arch=sm_75 k.cu");
    assert_has(planned.messages, "a driver for CUDA 13.0 cannot read PTX from CUDA 13.2");
}

TEST(nothing_is_added_that_could_change_the_program) {
    CHECK({"12.4", "8.6", "-arch=sm_90 k.cu", NULL, "could leave kernels empty"},
          {"12.9", "10.0", G(90a, sm_90a) "k.cu", "90a>sm_90a k.cu", "NVS028"},
          {"12.4", "9.0", G(80, sm_80) "-dc k.cu", "80>sm_80 -dc k.cu", "relocatable"},
          {"12.4", "9.0", G(80, lto_80) "-dc k.cu", "80>lto_80 -dc k.cu", NULL},
          {"12.4", "9.0", "-arch=sm_80 -cubin -code=sm_80 k.cu", NULL, "only one target"});
}

TEST(a_device_link_gains_only_what_every_input_holds) {
    World world = {.gpus = "9.0", .inputs = "a.o:sm_80,sm_90 b.o:sm_80"};
    Planned planned = plan_on(world, G(80, sm_80) "-dlink a.o b.o");
    assert_string_equal(planned.command, "80>sm_80 -dlink a.o b.o");
    assert_has(planned.messages, "an input of the link has no code for that GPU");
    world.inputs = "a.o:sm_80,sm_90";
    assert_string_equal(plan_on(world, G(80, sm_80) "-dlink a.o").command,
                        "80>sm_90 80>sm_80 -dlink a.o");
}

TEST(a_link_that_would_skip_an_object_gains_the_gpu) {
    World world = {.gpus = "8.6", .inputs = "a.o:sm_86,compute_86"};
    Planned planned = plan_on(world, "-arch=sm_80 a.o");
    assert_string_equal(planned.command, "86>sm_86 -arch=sm_80 a.o");
    assert_has(planned.messages, "a.o has no code for sm_80");
    assert_string_equal(command_on_retry(world, "-arch=sm_80 a.o", RETRY_LINKABLE_TARGETS),
                        "86>sm_86 a.o");
    world.inputs = "a.o:sm_90";
    assert_has(plan_on(world, "-arch=sm_80 a.o").messages, "NVS028");
}

static bool offers_default_arch(const char *gpu, const char *line) {
    return !text_equal(command_on_retry((World){.gpus = gpu}, line, RETRY_DEFAULT_ARCH),
                       "(not offered)");
}

TEST(a_build_that_asked_for_a_new_gpu_sees_its_errors) {
    assert_false(offers_default_arch("8.6", "-arch=native k.cu"));
    assert_false(offers_default_arch("12.0", "-arch=sm_120 k.cu"));
    assert_false(offers_default_arch("8.6", "-arch=sm_86 -c k.cu -o CMakeFiles/a.dir/k.o"));
    assert_true(offers_default_arch("8.6", "-arch=sm_35 k.cu"));
}

TEST(a_source_that_is_only_named_like_a_probe_is_repaired) {
    CHECK({"12.4", "8.6", "-arch=sm_90 sanitycheck_all.cu", NULL, "NVS028"},
          {"12.4", "8.6", G(86, sm_86) G(120, sm_120) "conftest_x.cu", "86>sm_86 conftest_x.cu",
           "NVS026"});
}

TEST(compiles_and_device_links_stay_in_step) {
    World world = {"13.2", "8.6", .inputs = "k.o:sm_86,compute_86"};
    assert_string_equal(plan_on(world, "-arch=sm_35 -dc k.cu").command,
                        "86>sm_86 86>compute_86 -dc k.cu");
    assert_string_equal(plan_on(world, "-arch=sm_35 -dlink k.o").command,
                        "86>sm_86 86>compute_86 -dlink k.o");
}

TEST(a_retry_can_remove_the_added_targets) {
    assert_string_equal(
        command_on_retry((World){.gpus = "9.0"}, G(80, sm_80) "k.cu", RETRY_WITHOUT_ADDED_TARGETS),
        "80>sm_80 k.cu");
}

TEST(the_fallbacks_gpus_are_never_added) {
    Planned planned = plan_on((World){0}, G(80, sm_80) "k.cu");
    assert_string_equal(planned.command, "80>sm_80 k.cu");
    assert_string_equal(planned.messages, "");
}

TEST(strict_refuses_and_off_passes_on) {
    const char *lines[][2] = {{"-arch=sm_35 k.cu", "error NVS026"},
                              {"-arch=compute_80 -code=sm_80 k.cu", "error NVS027"}};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        World world = {"13.2", "9.0", .settings = "build.repair=strict"};
        assert_has(plan_on(world, lines[i][0]).messages, lines[i][1]);
        world.settings = "build.repair=off";
        assert_string_equal(plan_on(world, lines[i][0]).command, lines[i][0]);
        assert_string_equal(plan_on(world, lines[i][0]).messages, "");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_that_runs_everywhere_stays),
        cmocka_unit_test(dropped_entries_are_removed_in_every_spelling),
        cmocka_unit_test(a_gpu_that_only_a_dropped_entry_covered_gets_a_new_entry),
        cmocka_unit_test(renamed_entries_take_the_toolkits_name),
        cmocka_unit_test(too_new_entries_are_removed_beside_usable_ones_or_for_a_target),
        cmocka_unit_test(probes_and_invalid_targets_are_left_for_nvcc_to_reject),
        cmocka_unit_test(a_missed_gpu_gets_machine_code_from_a_listed_virtual_arch),
        cmocka_unit_test(ptx_that_the_driver_cannot_read_covers_no_gpu),
        cmocka_unit_test(nothing_is_added_that_could_change_the_program),
        cmocka_unit_test(a_device_link_gains_only_what_every_input_holds),
        cmocka_unit_test(a_link_that_would_skip_an_object_gains_the_gpu),
        cmocka_unit_test(a_build_that_asked_for_a_new_gpu_sees_its_errors),
        cmocka_unit_test(a_source_that_is_only_named_like_a_probe_is_repaired),
        cmocka_unit_test(compiles_and_device_links_stay_in_step),
        cmocka_unit_test(a_retry_can_remove_the_added_targets),
        cmocka_unit_test(the_fallbacks_gpus_are_never_added),
        cmocka_unit_test(strict_refuses_and_off_passes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
