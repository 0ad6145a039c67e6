/* How the host compiler is chosen. */
#include "support.h"

/* The targets are written out so that only the compiler changes. */
static Planned plan_with(World world, const char *flags) {
    world.gpus = "8.6";
    return plan_on(world, text_format("-arch=sm_86 %s", flags));
}

static const char *command(World world, const char *flags) {
    return text_replace(plan_with(world, flags).command, "-arch=sm_86 ", "");
}

static const World too_new = {.compilers = "g++-14 clang++-17 g++-9 g++-16 g++-13 g++-12"};

TEST(a_default_that_passes_is_left_alone_and_nothing_is_searched) {
    Planned planned = plan_with((World){.compilers = "g++-11 g++-13"}, "k.cu");
    assert_string_equal(planned.command, "-arch=sm_86 k.cu");
    assert_null(planned.facts.compilers);
}

TEST(a_failing_default_is_silently_replaced_by_the_newest_older_one) {
    assert_string_equal(command(too_new, "k.cu"), "-ccbin g++-13 k.cu");
    assert_string_equal(plan_with(too_new, "k.cu").messages, "");
    assert_int_equal(plan_with(too_new, "k.cu").facts.trials.count, 3);
}

TEST(the_trial_outranks_the_range) {
    World world = {.compilers = "g++-11 g++-13 g++-9", .broken = "g++-11"};
    assert_string_equal(command(world, "k.cu"), "-ccbin g++-9 -std=c++17 k.cu");
    world = (World){.compilers = "g++-14 g++-13", .tolerated = "g++-14"};
    assert_string_equal(command(world, "-allow-unsupported-compiler k.cu"),
                        "-allow-unsupported-compiler k.cu");
}

TEST(the_closest_newer_compiler_is_tried_next_and_then_another_family) {
    World world = {.compilers = "g++-10 clang++-14 g++-13 g++-11", .broken = "g++-10"};
    assert_string_equal(command(world, "k.cu"), "-ccbin g++-11 -std=c++14 k.cu");
    world = (World){.compilers = "g++-14 clang++-14 clang++-19 clang++-16"};
    assert_string_equal(command(world, "k.cu"), "-ccbin clang++-16 k.cu");
}

TEST(compiles_links_and_probes_agree) {
    assert_string_equal(command(too_new, "a.o"), "-ccbin g++-13 a.o");
    assert_string_equal(command(too_new, "-E k.cu"), "-ccbin g++-13 -E k.cu");
    assert_string_equal(command(too_new, "-v __cmake_x"), "-ccbin g++-13 -v __cmake_x");
}

TEST(a_link_can_go_back_to_the_compiler_that_made_its_objects) {
    assert_string_equal(command_on_retry(too_new, "-arch=sm_86 a.o", RETRY_REQUESTED_COMPILER),
                        "-arch=sm_86 a.o");
    assert_string_equal(command_on_retry(too_new, "k.cu", RETRY_REQUESTED_COMPILER),
                        "(not offered)");
}

TEST(plain_cxx_is_compiled_by_a_compiler_that_is_too_new_for_cuda) {
    assert_string_equal(command(too_new, "-c a.cpp"), "-c a.cpp");
    assert_string_equal(command(too_new, "a.cpp k.o"), "-ccbin g++-13 a.cpp k.o");
}

TEST(a_failing_named_compiler_is_replaced_with_a_warning_and_not_repeated) {
    assert_string_equal(command(too_new, "-ccbin=g++-9 --compiler-bindir g++-16 k.cu"),
                        "-ccbin g++-13 -std=c++20 k.cu");
    assert_has(plan_with(too_new, "-ccbin g++-16 k.cu").messages, "warning NVS032");
    assert_string_equal(command(too_new, "-ccbin g++-9 -std=c++17 k.cu"),
                        "-ccbin g++-9 -std=c++17 k.cu");
    assert_string_equal(command(too_new, "-ccbin g++-16 a.o"), "-ccbin g++-16 a.o");
    assert_string_equal(command(too_new, "-ccbin gone a.o"), "-ccbin g++-13 a.o");
}

TEST(strict_refuses_and_off_leaves_it_to_nvcc) {
    World world = too_new;
    world.settings = "build.repair=strict";
    assert_has(plan_with(world, "-ccbin g++-16 k.cu").messages, "error NVS032");
    assert_string_equal(command(world, "k.cu"), "-ccbin g++-13 k.cu");
    world.settings = "build.repair=off";
    assert_string_equal(command(world, "-ccbin g++-16 k.cu"), "-ccbin g++-16 k.cu");
    assert_has(plan_with(world, "-ccbin g++-16 k.cu").messages_if_failed, "-ccbin g++-13");
}

TEST(the_variable_is_obeyed_on_every_toolkit) {
    World world = {.compilers = "g++-12 g++-11", .ccbin_variable = "g++-11"};
    assert_string_equal(command(world, "k.cu"), "-ccbin g++-11 k.cu");
    assert_string_equal(command(world, "-ccbin=g++-12 k.cu"), "-ccbin=g++-12 k.cu");
}

TEST(a_pinned_compiler_is_never_swapped) {
    World world = too_new;
    world.settings = "host.compiler=gcc-16";
    assert_string_equal(command(world, "k.cu"), "-ccbin g++-16 k.cu");
    assert_has(plan_with(world, "k.cu").messages_if_failed, "host.compiler = g++-13");
    world.settings = "host.compiler=g++-9";
    assert_string_equal(command(world, "-ccbin g++-12 k.cu"), "-ccbin g++-9 k.cu");
    assert_has(plan_with(world, "-ccbin g++-12 k.cu").messages, "contradicts");
    world.settings = "host.compiler=g++-5";
    assert_has(plan_with(world, "k.cu").messages, "error NVS031");
}

TEST(an_mpi_wrapper_is_never_replaced) {
    World world = {.compilers = "g++-12 mpic++-14"};
    assert_string_equal(command(world, "-ccbin mpic++-14 k.cu"), "-ccbin mpic++-14 k.cu");
    assert_has(plan_with(world, "-ccbin mpic++-14 k.cu").messages_if_failed, "OMPI_CXX");
}

TEST(a_cross_compiler_is_replaced_only_by_another_and_skips_detection) {
    World world = {.compilers = "g++-12 aarch64-g++-14 aarch64-g++-11"};
    Planned planned = plan_with(world, "-ccbin aarch64-g++-14 k.cu");
    assert_has(planned.command, "-ccbin aarch64-g++-11");
    assert_null(planned.facts.driver);
    assert_has(planned.plan.toolchain.smoke.skipped, "cross");
    assert_string_equal(command((World){0}, "-ccbin aarch64-gone k.cu"),
                        "-ccbin aarch64-gone k.cu");
    assert_string_equal(command((World){.compilers = "g++-14 aarch64-g++-11"}, "k.cu"), "k.cu");
    assert_null(plan_with((World){0}, "-target-dir sbsa-linux k.cu").facts.driver);
}

TEST(when_none_fits_nvcc_still_tries_and_then_the_fix_is_named) {
    Planned planned = plan_with((World){.compilers = "g++-14"}, "k.cu");
    assert_string_equal(planned.messages, "");
    assert_has(planned.messages_if_failed, "error NVS030");
    assert_has(planned.messages_if_failed, "GCC 6 to 13 or clang up to 17");
    assert_has(planned.messages_if_failed, "sudo apt install g++-12");
}

TEST(a_flag_that_nvcc_rejects_is_not_blamed_on_the_compiler) {
    Planned planned = plan_with((World){.compilers = "g++-12 g++-11"}, "-std=c++99 k.cu");
    assert_string_equal(planned.command, "-arch=sm_86 -std=c++99 k.cu");
    assert_string_equal(planned.messages_if_failed, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_default_that_passes_is_left_alone_and_nothing_is_searched),
        cmocka_unit_test(a_failing_default_is_silently_replaced_by_the_newest_older_one),
        cmocka_unit_test(the_trial_outranks_the_range),
        cmocka_unit_test(the_closest_newer_compiler_is_tried_next_and_then_another_family),
        cmocka_unit_test(compiles_links_and_probes_agree),
        cmocka_unit_test(a_link_can_go_back_to_the_compiler_that_made_its_objects),
        cmocka_unit_test(plain_cxx_is_compiled_by_a_compiler_that_is_too_new_for_cuda),
        cmocka_unit_test(a_failing_named_compiler_is_replaced_with_a_warning_and_not_repeated),
        cmocka_unit_test(strict_refuses_and_off_leaves_it_to_nvcc),
        cmocka_unit_test(the_variable_is_obeyed_on_every_toolkit),
        cmocka_unit_test(a_pinned_compiler_is_never_swapped),
        cmocka_unit_test(an_mpi_wrapper_is_never_replaced),
        cmocka_unit_test(a_cross_compiler_is_replaced_only_by_another_and_skips_detection),
        cmocka_unit_test(when_none_fits_nvcc_still_tries_and_then_the_fix_is_named),
        cmocka_unit_test(a_flag_that_nvcc_rejects_is_not_blamed_on_the_compiler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
