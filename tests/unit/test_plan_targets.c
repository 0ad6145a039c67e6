/* The targets that a build gets when it names none. */
#include "support.h"

static const char *command(World world, const char *command_line) {
    return plan_on(world, command_line).command;
}

static const World two_gpus = {.gpus = "9.0 6.1 9.0"};
static const World one_gpu = {.gpus = "8.6"};

TEST(machine_code_for_each_gpu_and_ptx_for_the_highest) {
    Planned planned = plan_on(two_gpus, "-c k.cu");
    assert_string_equal(planned.command, "61>sm_61 90>sm_90 90>compute_90 -c k.cu");
    assert_string_equal(planned.messages, "");
}

TEST(native_is_replaced_by_the_chosen_targets) {
    assert_string_equal(command(one_gpu, "-O3 -arch=sm_70 -arch native k.cu"),
                        "86>sm_86 86>compute_86 -O3 k.cu");
    assert_string_equal(command(one_gpu, "-arch=native -gencode=arch=compute_70,code=sm_70 k.cu"),
                        "86>sm_86 86>compute_86 70>sm_70 k.cu");
}

TEST(a_list_that_runs_is_left_as_written) {
    const char *lines[] = {
        "-arch=sm_80 -c k.cu", "-arch=all-major k.cu",      "-arch=native -arch=sm_86 k.cu",
        "-arch=nonsense k.cu", "-optf unreadable k.cu",     "-fatbin k.cubin",
        "--version",           "-v __cmake_determine_cuda",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_string_equal(command(one_gpu, lines[i]), lines[i]);
}

TEST(every_step_of_a_build_gets_the_same_targets) {
    const char *lines[] = {"-E k.cu",     "-M k.cu",    "--dryrun k.cu",
                           "-c host.cpp", "-dlink a.o", "a.o"};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_string_equal(command(one_gpu, lines[i]),
                            text_format("86>sm_86 86>compute_86 %s", lines[i]));
}

TEST(single_target_outputs_get_the_lowest) {
    assert_string_equal(command(two_gpus, "-ptx k.cu"), "-arch=sm_61 -ptx k.cu");
    assert_string_equal(command(two_gpus, "-cubin -arch=native k.cu"), "-arch=sm_61 -cubin k.cu");
}

TEST(a_gpu_that_the_toolkit_lacks_gets_the_closest_code) {
    const char *cases[][3] = {
        {"12.4", "12.0", "90>compute_90"},
        {"12.4", "6.1,12.0", "61>sm_61 90>compute_90"},
        {"12.8", "12.1", "120>sm_120 120>compute_120"},
        {"11.7", "8.9", "86>sm_86 86>compute_86"}, /* not 87, which is a Tegra */
        {"11.1", "8.7", "86>compute_86"},          /* a Tegra runs no other chip's code */
        {"12.9", "11.0", "101>sm_101 101>compute_101"},
        {"13.0", "10.1", "110>sm_110 110>compute_110"},
        {"14.1", "9.0", "90>sm_90 90>compute_90"},
        {"8.0", "2.1", "20>sm_21 20>compute_20"},
        {"13.0", "sm_90a", "90a>sm_90a 90a>compute_90a"},
        {"13.0", "100,100f", "100f>sm_100f 100f>compute_100f"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        World world = {.toolkits = cases[i][0],
                       .compilers = "g++-0",
                       .settings = text_format("gpu.targets=%s", cases[i][1])};
        Planned planned = plan_on(world, "k.cu");
        assert_string_equal(planned.command, text_format("%s k.cu", cases[i][2]));
        assert_string_equal(planned.messages, "");
    }
}

TEST(with_no_gpu_the_fallback_is_used_and_reported_once) {
    Planned planned = plan_on((World){.toolkits = "13.0"}, "-c k.cu");
    assert_string_equal(
        planned.command,
        "75>sm_75 80>sm_80 90>sm_90 100>sm_100 110>sm_110 120>sm_120 120>compute_120 -c k.cu");
    assert_has(planned.messages, "note NVS020");
    assert_true(planned.plan.decisions.messages.items[0].once);
    assert_string_equal(command((World){.settings = "gpu.fallback=3.5,8.0"}, "k.cu"),
                        "80>sm_80 80>compute_80 k.cu");
    assert_string_equal(plan_on((World){0}, "-arch=sm_80 k.cu").messages, "");
}

TEST(our_targets_add_no_warning_that_plain_nvcc_lacks) {
    assert_has(command((World){.toolkits = "11.8", .compilers = "g++-11"}, "k.cu"),
               "-Wno-deprecated-gpu-targets");
    assert_null(text_after_first(command((World){.toolkits = "12.9"}, "k.cu"), "-Wno"));
}

TEST(lto_is_written_as_nvcc_takes_it) {
    const char *gencodes = "61>lto_61 61>compute_61 90>lto_90 90>compute_90";
    assert_string_equal(command(two_gpus, "-dc -dlto k.cu"), text_format("%s -dc k.cu", gencodes));
    assert_string_equal(command(two_gpus, "-c -lto k.cu"),
                        text_format("%s -rdc=true -c k.cu", gencodes));
    assert_string_equal(command(two_gpus, "-dlto a.o"),
                        "61>sm_61 90>sm_90 90>compute_90 -dlto a.o");
    assert_string_equal(command(one_gpu, "-dlto k.cu"), "-arch=sm_86 -dlto k.cu");
    assert_string_equal(command(two_gpus, "-dlto k.cu"), "-arch=all -dlto k.cu");
}

TEST(a_device_link_gets_only_what_all_inputs_support) {
    World world = {.gpus = "8.6 9.0", .inputs = "a.o:sm_86,sm_90 lib.a:sm_80"};
    Planned planned = plan_on(world, "-dlink a.o lib.a");
    assert_string_equal(planned.command, "86>sm_86 86>compute_86 -dlink a.o lib.a");
    assert_has(planned.messages, "warning NVS025: lib.a contains code only for sm_80");

    world = (World){.gpus = "9.0", .inputs = "lib.a:sm_80"};
    assert_string_equal(command(world, "-rdc=true k.cu lib.a"),
                        "80>sm_80 80>compute_80 -rdc=true k.cu lib.a");
    world.inputs = "lib.a:sm_52,compute_52";
    assert_string_equal(command(world, "lib.a"), "90>sm_90 90>compute_90 lib.a");
}

TEST(without_a_gpu_a_link_follows_its_inputs_in_silence) {
    Planned planned = plan_on((World){.inputs = "a.o:sm_86,compute_86"}, "a.o");
    assert_string_equal(planned.command, "86>sm_86 90>sm_90 90>compute_90 a.o");
    assert_string_equal(planned.messages, "");
}

TEST(a_source_can_be_retried_for_the_default_arch) {
    assert_string_equal(command_on_retry(two_gpus, "-c k.cu", RETRY_DEFAULT_ARCH),
                        "52>sm_61 52>sm_90 52>compute_52 -c k.cu");
    assert_string_equal(command_on_retry(two_gpus, "-ptx k.cu", RETRY_DEFAULT_ARCH), "-ptx k.cu");
    assert_string_equal(command_on_retry(two_gpus, "-c -dlto k.cu", RETRY_DEFAULT_ARCH),
                        "52>sm_61 52>sm_90 52>compute_52 -rdc=true -c k.cu");
}

TEST(a_link_is_never_retried_for_an_image_with_no_kernels) {
    World world = {.gpus = "8.6", .inputs = "a.o:sm_86"};
    assert_string_equal(command_on_retry(world, "a.o", RETRY_DEFAULT_ARCH), "(not offered)");
    assert_string_equal(command_on_retry(world, "h.cpp a.o", RETRY_DEFAULT_ARCH), "(not offered)");
}

TEST(ptx_is_checked_only_where_plain_nvcc_would_check_it) {
    World world = {.toolkits = "13.2", .gpus = "9.0"};
    assert_has(plan_on(world, "-ptx k.cu").command, "--skip-ptx-semantics-check");
    assert_string_equal(plan_on(world, "-arch=native -ptx k.cu").command, "-arch=sm_90 -ptx k.cu");
    world.toolkits = "13.0";
    assert_has(plan_on(world, "-ptx k.cu").command, "-Xptxas=--version");
    world.gpus = "8.9";
    assert_string_equal(plan_on(world, "-ptx k.cu").command, "-arch=sm_89 -ptx k.cu");
}

TEST(the_smoke_kernel_runs_on_the_gpus_that_the_build_covers) {
    World world = {.gpus = "3.0 9.0 8.6", .settings = "gpu.targets=8.0,6.1"};
    SmokePlan smoke = plan_on(world, "k.cu").plan.toolchain.smoke;
    assert_int_equal(smoke.ordinals.count, 1);
    assert_int_equal(smoke.ordinals.items[0], 2);
    Trial trial = plan_on(world, "k.cu").plan.toolchain.trial;
    assert_string_equal(strings_join(gencodes_names(trial.gencodes), " "), "sm_80 compute_80");
    assert_has(plan_on((World){0}, "k.cu").plan.toolchain.smoke.skipped, "no GPU");
}

TEST(the_driver_is_asked_only_when_it_matters) {
    assert_null(plan_on(one_gpu, "--version").facts.driver);
    assert_null(
        plan_on((World){.settings = "gpu.targets=86 gpu.driver=12.4 smoke.mode=off"}, "k.cu")
            .facts.driver);
    assert_non_null(plan_on(one_gpu, "k.cu").facts.driver);
}

TEST(threads_are_added_only_where_the_build_gives_none) {
    World world = {.gpus = "8.6", .settings = "build.threads=3"};
    assert_string_equal(command(world, "-arch=sm_86 k.cu"), "--threads=3 -arch=sm_86 k.cu");
    assert_string_equal(command(world, "-arch=sm_86 -t0 k.cu"), "-arch=sm_86 -t0 k.cu");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(machine_code_for_each_gpu_and_ptx_for_the_highest),
        cmocka_unit_test(native_is_replaced_by_the_chosen_targets),
        cmocka_unit_test(a_list_that_runs_is_left_as_written),
        cmocka_unit_test(every_step_of_a_build_gets_the_same_targets),
        cmocka_unit_test(single_target_outputs_get_the_lowest),
        cmocka_unit_test(a_gpu_that_the_toolkit_lacks_gets_the_closest_code),
        cmocka_unit_test(with_no_gpu_the_fallback_is_used_and_reported_once),
        cmocka_unit_test(our_targets_add_no_warning_that_plain_nvcc_lacks),
        cmocka_unit_test(lto_is_written_as_nvcc_takes_it),
        cmocka_unit_test(a_device_link_gets_only_what_all_inputs_support),
        cmocka_unit_test(without_a_gpu_a_link_follows_its_inputs_in_silence),
        cmocka_unit_test(a_source_can_be_retried_for_the_default_arch),
        cmocka_unit_test(a_link_is_never_retried_for_an_image_with_no_kernels),
        cmocka_unit_test(ptx_is_checked_only_where_plain_nvcc_would_check_it),
        cmocka_unit_test(the_smoke_kernel_runs_on_the_gpus_that_the_build_covers),
        cmocka_unit_test(the_driver_is_asked_only_when_it_matters),
        cmocka_unit_test(threads_are_added_only_where_the_build_gives_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
