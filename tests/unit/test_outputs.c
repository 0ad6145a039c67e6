/* The names that nvcc gives its outputs, as --dryrun shows them. */
#include "support.h"

#include "proof/outputs.h"

TEST(each_phase_has_its_names) {
    const char *cases[][2] = {
        {"k.cu", "a.out"},
        {"-shared k.o -odir o", "o/a.out"},
        {"-c -odir o s/a.b.cu m.cpp", "o/a.b.o o/m.o"},
        {"-c -odir o k.cu -o x.o", "x.o"},
        {"-dc k.cu old.o", "k.o"},
        {"-c -ptx k.cu", "k.ptx"},
        {"-fatbin -cubin k.cu", "k.cubin"},
        {"-fatbin k.ptx", "k.fatbin"},
        {"-enable-tile -tilecubin -c k.cu", "k.tile.cubin"},
        {"-enable-tile -tilefatbin k.cu", "k.tile.fatbin"},
        {"-enable-tile -tilebc k.cu", ""},
        {"-tile-only -cubin k.cu", "k.tile.cubin"},
        {"-tile-only -c k.cu", "k.o"},
        {"-dlink k.o", "a_dlink.o"},
        {"-dlink -cubin k.o", "a_dlink.cubin"},
        {"-lib k.cu", "a.a"},
        {"-c -x cu -", ""},
        {"-ptx k.cu -o -", ""},
        {"-optix-ir k.cu", ""},
        {"-cuda k.cu", ""},
        {"-M k.cu -o k.o", ""},
        {"--dryrun -c k.cu", ""},
        {"--run app", ""},
        {"--version", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Call call = call_from(cases[i][0], (Strings){0});
        Job job = job_of(&call);
        assert_string_equal(strings_join(outputs_with_device_code(&call, &job), " "), cases[i][1]);
    }
}

TEST(a_links_own_code_comes_before_its_archives) {
    DeviceCode output = {.kind = DEVICE_FILE_PROGRAM};
    for (int i = 0; i < 9; i++)
        PUSH(output.containers, (Container){0});
    const struct {
        const char *command_line;
        size_t own;
    } cases[] = {
        {"a.cu b.cu m.cpp", 9},       {"-lblas a.cu b.cu m.cpp", 3}, {"a.cu libblas.a b.cu", 2},
        {"-rdc=true a.cu -lblas", 1}, {"-nodlink a.cu -lblas", 1},   {"-x cu a.cpp -lblas", 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Call call = call_from(cases[i].command_line, (Strings){0});
        Job job = job_of(&call);
        assert_int_equal(
            output_without_archives(output_origin_of(&call, &job), &output).containers.count,
            cases[i].own);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_phase_has_its_names),
        cmocka_unit_test(a_links_own_code_comes_before_its_archives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
