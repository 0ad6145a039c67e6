/* What the summary says about a slow build. Times are in seconds. */
#include "support.h"

#include "exec/timeline.h"

#include <string.h>

/* `spans` reads "0-10 10-25": a compile for each, whose files are 0.cu, 1.cu and so on. */
static Timeline compiles(const char *spans) {
    Events events = {0};
    int process = 0;
    EACH_STRING (span, text_split(spans, " ")) {
        PUSH(events, (Event){(int64_t)text_number(span) * 1000, process, EVENT_START,
                             STRINGS(TOOL_NVCC, "/project", text_format("%d.cu", process))});
        PUSH(events, (Event){(int64_t)text_number(strchr(span, '-') + 1) * 1000, process, EVENT_END,
                             STRINGS(TOOL_NVCC, "0", "-")});
        process++;
    }
    return timeline_of(events);
}

static const char *notes(Timeline timeline, const char *command, BuildTimes build) {
    build.command = text_split(command, " ");
    build.cores = build.cores ? build.cores : 16;
    build.wall_ms = 100000;
    build.cpu_ms = build.cpu_ms ? build.cpu_ms : 100000;
    return messages_text(timeline_notes(&timeline, build));
}

TEST(other_gpus_are_named_only_if_they_took_most_of_a_slow_build) {
    Timeline timeline = {.ms_for_other_gpus = 60000};
    assert_has(notes(timeline, "make", (BuildTimes){0}), "NVS182");
    assert_string_equal(notes(timeline, "make", (BuildTimes){.cpu_ms = 200000}), "");
    timeline.ms_for_other_gpus = 6000;
    assert_string_equal(notes(timeline, "make", (BuildTimes){.cpu_ms = 10000}), "");
}

TEST(a_serial_build_is_told_what_its_own_tool_takes) {
    Timeline serial = compiles("0-30 30-60 60-100");
    assert_has(notes(serial, "make", (BuildTimes){0}), "1 compile at a time on 16 cores");
    assert_has(notes(serial, "make -j1", (BuildTimes){0}), "pass -j16 to make");
    assert_has(notes(serial, "cmake --build .", (BuildTimes){0}), "pass -j16 to cmake");
    assert_has(notes(serial, "pip install .", (BuildTimes){0}), "install ninja");
    assert_has(notes(serial, "pip install .", (BuildTimes){.max_jobs = "1"}), "set MAX_JOBS=16");
}

TEST(more_jobs_are_not_advised_where_they_would_not_help) {
    Timeline serial = compiles("0-30 30-60 60-100");
    EACH_STRING (command,
                 STRINGS("make -j", "make -j 8", "make -kj8", "make --jobs=8 all", "ninja"))
        assert_string_equal(notes(serial, command, (BuildTimes){0}), "");
    assert_string_equal(notes(serial, "make", (BuildTimes){.make_flags = " -j8"}), "");
    assert_string_equal(notes(serial, "cmake --build .", (BuildTimes){.cmake_jobs = "8"}), "");
    assert_string_equal(notes(serial, "make", (BuildTimes){.cores = 1}), "");
    assert_string_equal(notes(serial, "make", (BuildTimes){.cpu_ms = 1500000}), "");
    assert_string_equal(notes(compiles("0-90 90-100"), "make", (BuildTimes){0}), "");
    serial.reruns = 2;
    assert_null(strstr(notes(serial, "make", (BuildTimes){0}), "-j16"));
}

TEST(a_file_that_holds_up_the_end_is_named) {
    assert_has(notes(compiles("0-40 10-100 0-10"), "make -j", (BuildTimes){0}),
               "1.cu held up the end: it was the only CUDA step for 60 s");
    assert_string_equal(notes(compiles("0-90 10-100"), "make -j", (BuildTimes){0}), "");
}

TEST(memory_is_named_after_a_rerun_or_a_long_wait) {
    assert_string_equal(notes((Timeline){.longest_wait_ms = 5000}, "make", (BuildTimes){0}), "");
    assert_has(notes((Timeline){.longest_wait_ms = 60000}, "make", (BuildTimes){0}), "waited");
    assert_has(notes((Timeline){.reruns = 2}, "make", (BuildTimes){0}), "ran short, so 2 compiles");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_gpus_are_named_only_if_they_took_most_of_a_slow_build),
        cmocka_unit_test(a_serial_build_is_told_what_its_own_tool_takes),
        cmocka_unit_test(more_jobs_are_not_advised_where_they_would_not_help),
        cmocka_unit_test(a_file_that_holds_up_the_end_is_named),
        cmocka_unit_test(memory_is_named_after_a_rerun_or_a_long_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
