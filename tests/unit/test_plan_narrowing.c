/* Which entries of the build's list gpu.only keeps. */
#include "support.h"

#include <string.h>

#define G(from, code) "-gencode=arch=compute_" #from ",code=" #code " "
#define SM(sm) G(sm, sm_##sm)
#define PTX(sm) G(sm, compute_##sm)
#define LTO(sm) G(sm, lto_##sm)
#define USUAL SM(75) SM(80) SM(86) SM(90) PTX(90)

static Planned narrowed(const char *gpus, const char *command_line) {
    return plan_on((World){.toolkits = "12.9", .gpus = gpus, .settings = "gpu.only=on"},
                   command_line);
}

static void assert_keeps(const char *gpus, const char *command_line, const char *kept) {
    Planned planned = narrowed(gpus, command_line);
    Strings entries = {0};
    EACH_STRING (word, text_split(planned.command, " "))
        if (strchr(word, '>') || text_starts_with(word, "-arch"))
            PUSH(entries, word);
    assert_string_equal(strings_join(entries, " "), kept);
}

TEST(each_gpu_keeps_the_entry_that_its_driver_would_load) {
    assert_keeps("8.6", USUAL "-c k.cu", "86>sm_86");
    assert_keeps("8.9", USUAL "-c k.cu", "86>sm_86");
    assert_keeps("7.5 9.0", USUAL "-c k.cu", "75>sm_75 90>sm_90");
    assert_keeps("8.6", SM(80) PTX(86) "-c k.cu", "80>sm_80");
    assert_keeps("8.6", G(75, sm_86) SM(80) "-c k.cu", "75>sm_86");
    assert_keeps("9.0", SM(80) SM(90) SM(90a) "-c k.cu", "90>sm_90 90a>sm_90a");
    assert_keeps("10.3", SM(100a) SM(100f) SM(120) "-c k.cu", "100f>sm_100f");
    assert_keeps("8.6", "-arch=all-major -c k.cu", "80>sm_80");
}

TEST(ptx_gets_the_machine_code_that_the_driver_would_make) {
    assert_keeps("12.0", USUAL "-c k.cu", "90>compute_90 90>sm_120");
    assert_keeps("8.7", USUAL PTX(80) "k.cu", "80>compute_80 80>sm_87");
    assert_keeps("9.0", "-arch=sm_80 -c k.cu", "80>compute_80 80>sm_90");
    assert_keeps("9.0a", PTX(80) "-c k.cu", "80>compute_80 80>sm_90");
    assert_keeps("7.5 8.6 9.0", SM(75) PTX(75) PTX(80) "-c k.cu",
                 "75>sm_75 80>compute_80 80>sm_86 80>sm_90");
    assert_has(narrowed("9.0", PTX(75) PTX(80) "-c k.cu").command, "LIST__=750\\,800 ");
}

TEST(ptx_stays_alone_where_machine_code_cannot_take_its_place) {
    const char *two = PTX(75) PTX(80);
    assert_keeps("13.0", text_format("%s-c k.cu", two), "80>compute_80");
    assert_keeps("8.6 13.0", text_format("%s-c k.cu", two), "80>compute_80");
    assert_keeps("10.3", PTX(90) PTX(100f) "-c k.cu", "100f>compute_100f");
    assert_keeps("9.0", LTO(80) PTX(75) PTX(80) "-c k.cu", "80>lto_80 80>compute_80");
    EACH_STRING (rest, STRINGS("-fatbin k.cu", "-dc k.cu", "-ewp -c k.cu", "k.o"))
        assert_keeps("9.0", text_format("%s%s", two, rest), "80>compute_80");
    EACH_STRING (rest, STRINGS("-ptx k.cu", "-dlto -c k.cu"))
        assert_keeps("9.0", text_format("-arch=compute_80 %s", rest), "-arch=compute_80");
}

TEST(sccache_is_not_asked_for_two_cubins_from_one_virtual_arch) {
    World world = {.gpus = "9.0", .settings = "gpu.only=on build.launcher=sccache"};
    assert_has(plan_on(world, "-arch=sm_80 -c k.cu").command, "80>sm_90");
    world.gpus = "8.0 9.0";
    Planned planned = plan_on(world, "-arch=sm_80 -c k.cu");
    assert_string_equal(planned.command, "-arch=sm_80 -c k.cu");
    assert_true(planned.plan.uses_launcher);
    assert_keeps("8.0 9.0", "-arch=sm_80 -dryrun -c k.cu", "-arch=sm_80");
}

TEST(a_repaired_list_is_narrowed_too) {
    assert_keeps("9.0", SM(75) SM(80) "-c k.cu", "80>sm_90");
    assert_keeps("8.0", SM(35) SM(75) SM(80) "-c k.cu", "80>sm_80");
}

TEST(a_list_that_serves_no_gpu_keeps_one_entry) {
    assert_keeps("8.6", SM(120) SM(100) PTX(90) "-c k.cu", "100>sm_100");
    assert_keeps("12.0", SM(90a) SM(100a) "-c k.cu", "100a>sm_100a");
}

TEST(relocatable_code_keeps_what_its_link_may_ask_for) {
    assert_keeps("9.0", USUAL "-dc k.cu", "90>sm_90 90>compute_90");
    assert_keeps("9.0", USUAL "-dlink k.o", "90>sm_90");
    assert_keeps("12.0", USUAL "-dc k.cu", "90>compute_90 90>sm_90");
    assert_keeps("12.0", USUAL "-dlink k.o", "90>compute_90 90>sm_90");
    assert_keeps("8.6", LTO(75) PTX(75) LTO(80) PTX(80) "-dc k.cu", "80>lto_80 80>compute_80");
    assert_keeps("8.6", SM(75) SM(80) "-dlto -dlink k.o", "80>sm_80");
    assert_keeps("8.6", "-arch=all -dlto -dc k.cu", "-arch=sm_86");
    assert_keeps("7.5 8.6", "-arch=all -dlto -dc k.cu", "-arch=all");
}

TEST(the_source_still_sees_the_whole_list) {
    assert_has(narrowed("8.6", SM(90a) USUAL "-c k.cu").command,
               "-U__CUDA_ARCH_LIST__ -D__CUDA_ARCH_LIST__=750\\,800\\,860\\,900 ");
}

TEST(other_calls_are_left_alone) {
    EACH_STRING (rest, STRINGS("-E k.cu", "-c host.cpp", "-gencode=junk -c k.cu",
                               "-c CMakeCUDACompilerId.cu")) {
        const char *line = text_format(SM(75) SM(80) "%s", rest);
        Planned planned = narrowed("8.6", line);
        assert_has(planned.command, "75>sm_75 80>sm_80");
        assert_string_equal(planned.messages, "");
    }
    assert_string_equal(narrowed("8.6", "-c k.cu").command, "86>sm_86 86>compute_86 -c k.cu");
}

TEST(with_no_gpu_the_list_stays_and_a_note_says_so) {
    Planned planned = narrowed(NULL, SM(75) SM(80) "-c k.cu");
    assert_string_equal(planned.command, "75>sm_75 80>sm_80 -c k.cu");
    assert_has(planned.messages, "NVS181");
}

TEST(when_it_is_off_the_saving_is_only_estimated) {
    Planned planned = plan_on((World){.gpus = "8.6"}, USUAL "-c k.cu");
    assert_has(planned.command, "75>sm_75 80>sm_80 86>sm_86 90>sm_90 90>compute_90");
    assert_int_equal(planned.plan.percent_for_other_gpus, 60);
    assert_int_equal(narrowed("8.6", USUAL "-c k.cu").plan.percent_for_other_gpus, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_gpu_keeps_the_entry_that_its_driver_would_load),
        cmocka_unit_test(ptx_gets_the_machine_code_that_the_driver_would_make),
        cmocka_unit_test(ptx_stays_alone_where_machine_code_cannot_take_its_place),
        cmocka_unit_test(sccache_is_not_asked_for_two_cubins_from_one_virtual_arch),
        cmocka_unit_test(a_repaired_list_is_narrowed_too),
        cmocka_unit_test(a_list_that_serves_no_gpu_keeps_one_entry),
        cmocka_unit_test(relocatable_code_keeps_what_its_link_may_ask_for),
        cmocka_unit_test(the_source_still_sees_the_whole_list),
        cmocka_unit_test(other_calls_are_left_alone),
        cmocka_unit_test(with_no_gpu_the_list_stays_and_a_note_says_so),
        cmocka_unit_test(when_it_is_off_the_saving_is_only_estimated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
