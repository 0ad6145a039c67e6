/* Repairs of flags, paths and libraries. */
#include "plan/flags/portable_call.h"
#include "support.h"

/* The targets are written out so that they do not change. */
static Planned plan_with(World world, const char *flags) {
    world.gpus = "8.6";
    Planned planned = plan_on(world, text_format("-arch=sm_86 %s", flags));
    planned.command = text_replace(planned.command, "-arch=sm_86 ", "");
    return planned;
}

static const World plain = {0};

TEST(host_and_linker_flags_are_forwarded_in_place) {
    const char *cases[][2] = {
        {"-pthread -fPIC k.cu", "-Xcompiler=-pthread -Xcompiler=-fPIC k.cu"},
        {"-Wall -march=native k.cu", "-Xcompiler=-Wall -Xcompiler=-march=native k.cu"},
        {"-fsanitize=address,undefined k.cu", "-Xcompiler=-fsanitize=address\\,undefined k.cu"},
        {"-Wl,-rpath,/a k.cu", "-Xlinker=-rpath,/a k.cu"},
        {"-Wl,-rpath,$ORIGIN k.cu", "-Xlinker=-rpath,$ORIGIN k.cu"},
        {"-Wl,-rpath,/it's k.cu", "-Xcompiler='-Wl\\,-rpath\\,/it'\\\\''s' k.cu"},
        {"-DPAIR=1,2 -DF(a,b)=a k.cu", "-DPAIR=1\\,2 -DF(a\\,b)=a k.cu"},
        {"-std=gnu++17 a.cpp", "-Xcompiler=-std=gnu++17 a.cpp"},
        {"-flto k.cu", "k.cu"},
        {"-z now k.cu", "-Xlinker=-z,now k.cu"},
        {"-std=gnu++17 k.cu", "-std=c++17 k.cu"},
        {"-std=c++1z k.cu", "-std=c++17 k.cu"},
        {"-std=c99 a.c", "-Xcompiler=-std=c99 a.c"},
        {"-Os -Werror k.cu", "-Xcompiler=-Os -Xcompiler=-Werror k.cu"},
        {"-Werror=return-type k.cu", "-Xcompiler=-Werror=return-type k.cu"},
        {"-pedantic k.cu", "k.cu"},
        {"-pedantic a.cpp", "-Xcompiler=-pedantic a.cpp"},
        {"-isystem/inc k.cu", "-isystem /inc k.cu"},
        {"-MQ a$.o k.cu", "-MT a$$.o k.cu"},
        {"-x cuda k.cpp", "-x cu k.cpp"},
        {"k.cu libz.so.1.2", "k.cu -Xlinker=libz.so.1.2"},
        {"k.cu -Wl,--start-group a.a -Wl,--end-group", "k.cu a.a"},
        {"k.cu -Wl,-Bstatic -lz -Wl,-Bdynamic -lm",
         "-Xnvlink=-lz k.cu -Xlinker=-Bstatic -Xlinker=-lz -Xlinker=-Bdynamic -lm"},
        {"k.cu -Wl,-Bstatic,-lz,-Bdynamic", "-Xnvlink=-lz k.cu -Xlinker=-Bstatic,-lz,-Bdynamic"},
        {"-nodlink a.o -Wl,-lz", "-nodlink a.o -Xlinker=-lz"},
        {"-DA=[1,2] -DB=x,.y -DC=x,f(1) k.cu", "-DA=[1\\,2] -DB=x\\,.y -DC=x\\,f(1) k.cu"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Planned planned = plan_with(plain, cases[i][0]);
        assert_string_equal(planned.command, cases[i][1]);
        assert_has(planned.messages, "warning NVS036");
        assert_int_equal(planned.plan.decisions.messages.count, 1);
    }
}

TEST(what_nvcc_takes_or_nobody_knows_is_passed_on) {
    const char *lines[] = {
        "-Xcompiler -fPIC k.cu",
        "-Werror=all-warnings k.cu",
        "-Werror reorder k.cu",
        "-Werror=new-kind k.cu",
        "-fnew-option k.cu",
        "--no-such-flag k.cu",
        "-DA=x,y.z k.cu",
        "-DA=f(a,b) k.cu",
        "-DA=x,B(y)=y,C(...),$D k.cu",
        "-nodlink -DA=1,2 a.o",
        "-O 10 k.cu",
        "-fassociative-math k.cu",
        "-forward-unknown-to-host-linker -fshort-enums -pthread k.cu",
        "-ftz=true -m64 -O3 k.cu",
        "-forward-unknown-to-host-compiler -fPIC -Wl,-z,now k.cu",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        assert_string_equal(plan_with(plain, lines[i]).command, lines[i]);
        assert_string_equal(plan_with(plain, lines[i]).messages, "");
    }
}

TEST(a_definition_that_nvcc_splits_is_explained_only_after_a_failure) {
    assert_has(command_on_retry(plain, "-DT=pair<a,b> k.cu", RETRY_WHOLE_DEFINITIONS),
               "-DT=pair<a\\,b>");
    assert_string_equal(plan_with(plain, "-DA=1,B=2,C k.cu").messages_if_failed, "");
}

TEST(a_flag_that_changes_the_abi_is_refused_unless_nvcc_would_pass_it_on) {
    const World arm = {.compilers = "aarch64-g++-12"};
    const World clang = {.compilers = "clang++-14"};
    const World windows = {.compilers = "msvc-19.39", .system = "windows"};
    const struct {
        World world;
        const char *flags, *severity; /* NULL for no NVS029 */
    } cases[] = {
        {plain, "-fshort-enums k.cu", "error"},
        {plain, "-fpack-struct=4 -fno-pack-struct -x cu k.cpp", "error"},
        {plain, "-fsigned-char -funsigned-char -ptx k.cu", "error"},
        {plain, "-Xclang -mms-bitfields k.cu", "error"},
        {plain, "-fabi-version=8 k.cu", "error"},
        {arm, "-fsigned-char k.cu", "error"},
        {plain, "--target=aarch64-linux-gnu -fsigned-char k.cu", "error"},
        {clang, "-malign-double k.cu", "error"},
        {windows, "/Zp1 k.cu", "error"},
        {windows, "-forward-unknown-opts /J k.cu", "error"},
        {plain, "-Xcompiler -O2,-fshort-wchar -pthread k.cu", "warning"},
        {plain, "-Xcompiler '-fshort-enums' k.cu", "warning"},
        {plain, "-forward-unknown-to-host-compiler -fshort-enums k.cu", "warning"},
        {windows, "-Xcompiler /Zp2 k.cu", "warning"},
        {plain, "-fshort-enums k.cpp", NULL},
        {plain, "-fshort-enums a.o", NULL},
        {plain, "-fshort-enums -M k.cu", NULL},
        {plain, "-fshort-enums -Xcompiler=-fno-short-enums k.cu", NULL},
        {plain, "-fsigned-char -malign-double -mlong-double-80 -fabi-version=11 k.cu", NULL},
        {arm, "-funsigned-char k.cu", NULL},
        {windows, "/Zp8 /JMC k.cu", NULL},
        {{.settings = "build.repair=off"}, "-fshort-enums k.cu", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *messages = plan_with(cases[i].world, cases[i].flags).messages;
        if (cases[i].severity)
            assert_has(messages, text_format("%s NVS029", cases[i].severity));
        else if (text_after_first(messages, "NVS029"))
            fail_msg("%s: %s", cases[i].flags, messages);
    }
}

TEST(a_directory_is_escaped_and_a_name_gets_a_wrapper_source) {
    assert_string_equal(plan_with(plain, "-c a$b/k.cu -o k.o").command, "-c a\\$b/k.cu -o k.o");
    Planned planned = plan_with(plain, "-c a,b.cu");
    assert_string_equal(planned.command, "-odir /tmp/outbox -c /tmp/nvcc_safe_0_source.cu");
    assert_string_equal(planned.plan.workarounds.wrapper_sources.items[0].text,
                        "#include \"/project/a,b.cu\"\n");
    assert_has(planned.messages, "warning NVS037");
}

TEST(a_path_that_works_as_written_is_left) {
    const char *lines[] = {"-c a,b/k.cu", "-c $HOME/k.cu", "-c a\\$b/k.cu", "-c k.cu -o a,b.o"};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_string_equal(plan_with(plain, lines[i]).command, lines[i]);
}

TEST(a_library_is_found_for_the_linker_and_the_loader) {
    World wheel = {.libraries = LIBRARY_VERSIONED};
    Planned planned = plan_with(wheel, "k.cu -lcublas,m");
    assert_string_equal(planned.command,
                        "k.cu -l:libcublas.so.13 -lm -L/wheel -Xlinker=-rpath,/wheel");
    assert_has(planned.messages, "warning NVS017");
    assert_string_equal(plan_with(wheel, "k.cu -lcuda").command, "k.cu -lcuda");
    assert_string_equal(plan_with(wheel, "-c k.cu -lcublas").command, "-c k.cu -lcublas");
}

TEST(a_header_conflict_gets_an_overlay_only_if_the_trial_shows_it) {
    Planned planned = plan_with((World){.conflict = "\"cospi\" \"rsqrt\""}, "-c k.cu");
    assert_string_equal(planned.command, "-I/overlay -c k.cu");
    assert_has(planned.messages, "sinpi and cospi and rsqrt");
    assert_string_equal(plan_with((World){.conflict = "__float128"}, "a.o").command, "a.o");
}

TEST(an_unsupported_compiler_is_the_last_resort_and_must_pass) {
    World world = {.compilers = "g++-14 g++-12", .tolerated = "g++-14"};
    assert_string_equal(plan_with(world, "k.cu").command, "-ccbin g++-12 k.cu");
    world.compilers = "g++-14";
    assert_string_equal(plan_with(world, "k.cu").command, "--allow-unsupported-compiler k.cu");
    assert_has(plan_with(world, "k.cu").messages, "warning NVS035");
    world.tolerated = NULL;
    assert_string_equal(plan_with(world, "k.cu").command, "k.cu");
}

TEST(a_dialect_that_nvcc_would_drop_names_the_compiler_that_takes_it) {
    World world = {.compilers = "g++-9 g++-12"};
    Planned planned = plan_with(world, "-std=c++20 k.cu");
    assert_has(planned.messages, "warning NVS034");
    assert_has(planned.messages, "GCC 10 or clang 11");
    assert_has(command_on_retry(world, "-std=c++20 k.cu", RETRY_NEWER_COMPILER), "-ccbin g++-12");

    world = (World){.toolkits = "13.3", .compilers = "g++-13 g++-14"};
    assert_has(plan_with(world, "-std=c++23 k.cu").messages, "GCC 14 or clang 18");
    assert_has(command_on_retry(world, "-std=c++23 k.cu", RETRY_NEWER_COMPILER), "-ccbin g++-14");
    world.toolkits = "13.2"; /* It refuses that dialect with any compiler. */
    assert_string_equal(plan_with(world, "-std=c++23 k.cu").messages, "");
}

TEST(strict_refuses_each_repair_and_off_makes_none) {
    const struct {
        World world;
        const char *line, *code;
    } cases[] = {
        {{0}, "-fPIC k.cu", "NVS036"},
        {{0}, "a,b.cu", "NVS037"},
        {{.libraries = LIBRARY_VERSIONED}, "k.cu -lcublas", "NVS017"},
        {{.conflict = "\"cospi\""}, "k.cu", "NVS039"},
        {{.compilers = "g++-14", .tolerated = "g++-14"}, "k.cu", "NVS035"},
        {{.compilers = "g++-9"}, "-std=c++20 k.cu", "NVS034"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        World world = cases[i].world;
        world.settings = "build.repair=strict";
        assert_has(plan_with(world, cases[i].line).messages,
                   text_format("error %s", cases[i].code));
        world.settings = "build.repair=off";
        assert_string_equal(plan_with(world, cases[i].line).command, cases[i].line);
        assert_string_equal(plan_with(world, cases[i].line).messages, "");
    }
}

static Places example_places(void) {
    Places places = {0};
    PUSH(places, (Place){"/usr", "/S/compiler"});
    PUSH(places, (Place){"/usr/my cuda", "/S/toolkit"});
    return places;
}

TEST(ccache_is_given_names_for_headers_but_not_for_other_paths) {
    Call call =
        call_from("-optf flags -G -c k.cpp -x cu -DROOT=/usr/share -MF k.d -I/usr2",
                  STRINGS("flags", "-isystem=/usr/a,b -gencode arch=compute_86,code=sm_86"));
    assert_string_equal(
        strings_join(portable_arguments(&call, example_places(), "x.o", "x.d", true), " "),
        "-o x.o -MF x.d -isystem /S/compiler/a -isystem b "
        "--generate-code=arch=compute_86,code=sm_86 --device-debug -c k.cpp "
        "-x cu --x=cu -DROOT=/usr/share -I /usr2 -g");
    call = call_from("-c k.cu -Xcompiler -fplugin=p.so", (Strings){0});
    assert_false(call_can_be_portable(&call));
}

TEST(a_dependency_gets_the_name_of_its_innermost_place_and_its_path_back) {
    const char *local = "k.o : /home/usr/k.cu /usr/my\\ cuda/a.h /usr/b.h\n/usr/b.h:\n";
    const char *portable = renames_apply(portable_dependencies(example_places()), local);
    assert_string_equal(portable,
                        "k.o : /home/usr/k.cu /S/toolkit/a.h /S/compiler/b.h\n/S/compiler/b.h:\n");
    assert_string_equal(renames_apply(local_dependencies(example_places()), portable), local);
}

TEST(sccache_is_not_given_a_call_that_it_would_get_wrong) {
    World world = {.settings = "build.launcher=sccache"};
    assert_true(plan_with(world, "-include a.h -c k.cu -o /dev/shm/k.o").plan.uses_launcher);
    EACH_STRING (flags, STRINGS("-include=a.h k.cu", "-Xcompiler -O2,-march=native k.cu",
                                "-mcpu=native k.cu", "k.cu -o /dev/stdout", "-x cu /dev/stdin"))
        assert_false(plan_with(world, text_format("-c %s", flags)).plan.uses_launcher);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_and_linker_flags_are_forwarded_in_place),
        cmocka_unit_test(what_nvcc_takes_or_nobody_knows_is_passed_on),
        cmocka_unit_test(a_definition_that_nvcc_splits_is_explained_only_after_a_failure),
        cmocka_unit_test(a_flag_that_changes_the_abi_is_refused_unless_nvcc_would_pass_it_on),
        cmocka_unit_test(a_directory_is_escaped_and_a_name_gets_a_wrapper_source),
        cmocka_unit_test(a_path_that_works_as_written_is_left),
        cmocka_unit_test(a_library_is_found_for_the_linker_and_the_loader),
        cmocka_unit_test(a_header_conflict_gets_an_overlay_only_if_the_trial_shows_it),
        cmocka_unit_test(an_unsupported_compiler_is_the_last_resort_and_must_pass),
        cmocka_unit_test(a_dialect_that_nvcc_would_drop_names_the_compiler_that_takes_it),
        cmocka_unit_test(strict_refuses_each_repair_and_off_makes_none),
        cmocka_unit_test(ccache_is_given_names_for_headers_but_not_for_other_paths),
        cmocka_unit_test(a_dependency_gets_the_name_of_its_innermost_place_and_its_path_back),
        cmocka_unit_test(sccache_is_not_given_a_call_that_it_would_get_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
