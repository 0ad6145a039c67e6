/* Which calls are overlapped, and how a dry run becomes a graph. */
#include "support.h"

#include "../../src/steps/nvcc/overlap/graph.h"

#define CUDAFE                                                                                     \
    "#$ cudafe++ --gen_c_file_name /t/k.cpp --stub_file_name k.stub.c --gen_module_id_file "       \
    "--module_id_file_name /t/id /t/host.ii\n"
#define DEVICE                                                                                     \
    "#$ gcc -E k.cu -o /t/device.ii\n"                                                             \
    "#$ cicc -arch compute_90 --include_file_name k.fatbin.c --module_id_file_name /t/id "         \
    "--stub_file_name /t/k.stub.c /t/device.ii -o /t/k.ptx\n"                                      \
    "#$ ptxas -arch=sm_90 /t/k.ptx -o /t/k.cubin\n"
#define FATBINARY                                                                                  \
    "#$ fatbinary --image3=kind=elf,file=/t/k.cubin --embedded-fatbin=/t/k.fatbin.c\n"             \
    "#$ rm /t/k.fatbin\n"
#define UP_TO_HOST "#$ gcc -E k.cu -o /t/host.ii\n" CUDAFE DEVICE FATBINARY

static const char *words(const char *line) {
    DryRun run = dry_run_parse(text_format("#$ TOP=/a b\n#$ %s\n", line));
    return run.why_not ? "(refused)" : strings_join(run.commands.items[0], "|");
}

TEST(words_are_split_as_the_shell_splits_them) {
    assert_string_equal(words("\"$TOP/cicc\"  -a \"b c\"d ''"), "/a b/cicc|-a|b cd|");
    assert_string_equal(words("gcc \"X=\\\"\\$\\n\\\"\" '-f\"$' \\; é"),
                        "gcc|X=\"$\\n\"|-f\"$|;|é");
}

TEST(a_line_that_needs_a_shell_is_refused) {
    EACH_STRING (line, STRINGS("gcc $TOP", "gcc \"$HOME\"", "gcc \"`id`\"", "gcc \"$(id)\"", "a; b",
                               "gcc *.c", "gcc ~/x", "gcc >x", "gcc \"open", "gcc 'open", "gcc #",
                               "gcc \\", "gcc\n#$ LATE=1", "gcc\nstray text"))
        assert_string_equal(words(line), "(refused)");
}

/* Each subcommand's name, with the indexes that it waits for. */
static const char *graph(const char *dry_run, int gcc) {
    DryRun run = dry_run_parse(dry_run);
    Graph made = graph_of(&run, (GraphOptions){"/t", "/", gcc, false});
    Strings parts = {0};
    EACH (const Subcommand, subcommand, made.subcommands) {
        const char *text = text_format("%s:", subcommand->name);
        for (size_t index = 0; index < made.subcommands.count; index++) {
            bool waits = false;
            EACH (const size_t, earlier, subcommand->after)
                waits |= *earlier == index;
            text = waits ? text_format("%s%zu", text, index) : text;
        }
        PUSH(parts, text);
    }
    return made.why_not ? "(refused)" : strings_join(parts, " ");
}

#define FRONT "preprocessor: cudafe++:0 preprocessor: cicc compute_90:2 ptxas sm_90:3 fatbinary:4 "

TEST(gcc_does_not_wait_for_ptxas_and_the_output_is_written_last) {
    assert_string_equal(graph(UP_TO_HOST "#$ gcc -c -x c++ -O2 /t/k.cpp -o k.o\n", 12),
                        FRONT "fatbinary: host compiler:136 assembler:01234567");
}

TEST(another_compiler_or_an_unknown_flag_waits_for_the_device_code) {
    assert_string_equal(graph(UP_TO_HOST "#$ clang -c /t/k.cpp -o /t/k.o\n", 0),
                        FRONT "host compiler:135");
    EACH_STRING (flag, STRINGS("-gsplit-dwarf", "-fstack-usage", "-Wa,-al", "-MD", "@more"))
        assert_string_equal(
            graph(text_format(UP_TO_HOST "#$ gcc -c %s /t/k.cpp -o /t/k.o\n", flag), 12),
            FRONT "host compiler:012345");
}

TEST(a_shape_that_is_not_known_is_refused) {
    EACH_STRING (text, STRINGS("", UP_TO_HOST "#$ tileiras /t/k.ptx -o /t/k.tile\n",
                               UP_TO_HOST "#$ gcc -c -flto /t/k.cpp -o k.o\n",
                               UP_TO_HOST "#$ rm k.o\n", UP_TO_HOST "#$ -- Write a script --\n",
                               "#$ fatbinary --image=file=/t/a,sm=90 --embedded-fatbin=/t/b\n",
                               "#$ gcc -E k.cu -o /t/host.ii\n" CUDAFE DEVICE
                               "#$ gcc -c /t/k.cpp -o k.o\n"))
        assert_string_equal(graph(text, 12), "(refused)");
}

static bool overlaps(World world, const char *command_line) {
    world.gpus = "8.6";
    return plan_on(world, command_line).plan.resources.overlaps;
}

TEST(only_ordinary_compiles_are_planned_to_overlap) {
    EACH_STRING (call, STRINGS("-c k.cu", "k.cu main.cpp", "-dc -dlto k.cu", "-t4 -MMD -c k.cu",
                               "-MD -MT dir/k.o -MF dir/k.o.d -c k.cu -o dir/k.o"))
        assert_true(overlaps((World){0}, call));
    EACH_STRING (call,
                 STRINGS("-c main.cpp", "-ptx k.cu", "-fatbin k.cu", "-cuda k.cu", "-E k.cu",
                         "-keep -c k.cu", "-v -c k.cu", "-t1 -c k.cu", "-dlto k.cu", "-MD k.cu",
                         "-MD -c a.cu b.cu", "-MD -MMD -c k.cu", "-MD -odir out -c k.cu",
                         "-x cu -c -", "-frandom-seed=1 -c k.cu", "-dryrun -c k.cu"))
        assert_false(overlaps((World){0}, call));
    assert_false(overlaps((World){.settings = "build.threads=1"}, "-c k.cu"));
    assert_false(overlaps((World){.settings = "build.launcher=ccache"}, "-c k.cu"));
    assert_false(overlaps((World){.system = "darwin"}, "-c k.cu"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_split_as_the_shell_splits_them),
        cmocka_unit_test(a_line_that_needs_a_shell_is_refused),
        cmocka_unit_test(gcc_does_not_wait_for_ptxas_and_the_output_is_written_last),
        cmocka_unit_test(another_compiler_or_an_unknown_flag_waits_for_the_device_code),
        cmocka_unit_test(a_shape_that_is_not_known_is_refused),
        cmocka_unit_test(only_ordinary_compiles_are_planned_to_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
