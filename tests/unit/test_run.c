/* The driver's log, run.allow, and the verdict on a run. The lines are as driver 580 writes them,
 * except for the older format, which is from NVIDIA's programming guide. */
#include "proof/run_verdict.h"
#include "support.h"

#include <string.h>

#define ON(thread, text) "[19:02:21.220][" #thread "][CUDA][E] " text "\n"
#define LINE(text) ON(139972373229568, text)
#define OLDER(call, text) "[22:21:32.099][25642][CUDA][E][" call "] " text "\n"
#define EMPTY_GRID                                                                                 \
    LINE("Grid Dimension X must be nonzero")                                                       \
    LINE("Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuLaunchKernel")
#define NO_CONTEXT                                                                                 \
    LINE("No CUDA context is current to the calling thread")                                       \
    LINE("Returning 201 (CUDA_ERROR_INVALID_CONTEXT) from cuCtxGetDevice_v2")

static Run *run_that_logs(const char *text) {
    Run *run = NEW(Run);
    *run = (Run){.program = "app",
                 .outcome.end = END_EXITED,
                 .driver = {.state = DRIVER_READY, .cuda = {13, 0}}};
    log_feed(&run->log, text, strlen(text));
    return run;
}

static const char *verdict_under(SettingId id, const char *value, const Run *run) {
    Settings settings = settings_initial();
    settings_assign(&settings, &setting_table[id], (Written){value, "a test", NULL});
    return messages_text(run_verdict(&settings, run));
}

static const char *verdict(const Run *run) {
    return verdict_under(SETTING_RUN_ALLOW, "", run);
}

TEST(a_failure_has_its_code_call_detail_and_count_however_the_log_is_cut) {
    const char *text = EMPTY_GRID NO_CONTEXT EMPTY_GRID;
    for (size_t cut = 0; cut <= strlen(text); cut++) {
        Log log = {0};
        log_feed(&log, text, cut);
        log_feed(&log, text + cut, strlen(text) - cut);
        assert_int_equal(log.failures.count, 2);
        Failure first = log.failures.items[0];
        assert_int_equal(first.code, 1);
        assert_int_equal(first.count, 2);
        assert_string_equal(first.call, "cuLaunchKernel");
        assert_string_equal(first.detail, "Grid Dimension X must be nonzero");
    }
}

TEST(another_threads_line_is_not_taken_as_the_detail) {
    const Run *run = run_that_logs(ON(1, "Sticky error detected") ON(
        12, "Returning 2 (CUDA_ERROR_OUT_OF_MEMORY) from cuMemAlloc_v2"));
    assert_null(run->log.failures.items[0].detail);
}

TEST(the_older_format_names_the_call_but_no_error) {
    const char *messages = verdict(run_that_logs(OLDER("cuLogsDumpToMemory", "buffer is NULL")));
    assert_has(messages, "a call failed: CUDA error from cuLogsDumpToMemory: buffer is NULL");
    assert_has(messages, "run.allow = usual, UNSPECIFIED:cuLogsDumpToMemory");
    assert_has(verdict(run_that_logs(OLDER("cudaLaunchKernel", "Block Dimensions (1,1,128) ..."))),
               "bad size");

    const Run *run = run_that_logs(OLDER("cuMemAlloc_v2", "out of memory"));
    EACH_STRING (entry, STRINGS("UNSPECIFIED:cuMemAlloc", "OUT_OF_MEMORY:cuMemAlloc"))
        assert_string_equal(verdict_under(SETTING_RUN_ALLOW, entry, run), "");
    assert_has(verdict_under(SETTING_RUN_ALLOW, "NOT_READY", run), "NVS075");
    assert_string_equal(verdict(run_that_logs(OLDER("cuCtxGetDevice", "no context")
                                                  OLDER("cuStreamQuery", "not ready"))),
                        "");
}

TEST(noise_is_no_failure) {
    const Run *run = run_that_logs("\n][E] Returning \n][E] Returning 1 (\n][E] Returning 1 (X)\n"
                                   "][E][\n][E][] x\n][E][f\n[1][2][CUDA][W][cuInit] x\n"
                                   "[1][2][CUDA][W] Returning 1 (X) from cuInit\n\xff\xfe\n");
    assert_int_equal(run->log.failures.count, 0);
}

TEST(a_long_line_is_cut_and_a_repeated_one_costs_no_memory) {
    Run *run = run_that_logs(text_format(LINE("%5000d") NO_CONTEXT, 7));
    MemoryMark before = memory_mark();
    for (int turn = 0; turn < 1000; turn++)
        log_feed(&run->log, NO_CONTEXT, strlen(NO_CONTEXT));
    assert_ptr_equal(memory_mark(), before);
    assert_int_equal(run->log.failures.items[0].count, 1001);
}

TEST(a_log_past_the_limit_is_no_pass) {
    Buffer text = {0};
    for (int call = 0; call <= LOG_FAILURE_LIMIT; call++)
        buffer_add_text(&text,
                        text_format(LINE("Returning 600 (CUDA_ERROR_NOT_READY) from f%d"), call));
    assert_has(verdict(run_that_logs(buffer_text(text))), "over 1000 kinds");
}

TEST(each_silent_fault_is_named) {
    static const struct {
        const char *log, *cause;
    } cases[] = {
        {EMPTY_GRID, "bad size"},
        {LINE("Total threads per block 2048 exceeds device limit of 1024") NO_CONTEXT, "bad size"},
        {LINE("Returning 209 (CUDA_ERROR_NO_BINARY_FOR_GPU) from cuLibraryGetKernel"), "no kernel"},
        {LINE("Returning 222 (CUDA_ERROR_UNSUPPORTED_PTX_VERSION) from cuLibraryGetKernel"), "PTX"},
        {LINE("Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuMemcpyHtoD_v2"), "is invalid"},
        {LINE("Returning 1234 (CUDA_ERROR_OF_THE_FUTURE) from cuNew"),
         "usual, OF_THE_FUTURE:cuNew"},
        {LINE("Returning 1234 (CUDA_ERROR_OF_THE_FUTURE) from cuNew"), "a call failed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_has(verdict(run_that_logs(cases[i].log)), "error NVS075");
        assert_has(verdict(run_that_logs(cases[i].log)), cases[i].cause);
    }
}

TEST(a_sticky_error_is_reported_once) {
    const char *messages = verdict(
        run_that_logs(LINE("Returning 700 (CUDA_ERROR_ILLEGAL_ADDRESS) from cuMemcpyDtoH_v2")
                          LINE("Returning 700 (CUDA_ERROR_ILLEGAL_ADDRESS) from cuMemFree_v2")));
    assert_has(messages, "illegal address");
    assert_null(strstr(messages, "cuMemFree"));
}

TEST(usual_errors_pass_unless_the_list_leaves_them_out) {
    const char *asks = LINE("Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuGetProcAddress_v2");
    assert_string_equal(verdict(run_that_logs(asks)), "");
    assert_string_equal(verdict(run_that_logs(NO_CONTEXT)), "");
    assert_has(verdict_under(SETTING_RUN_ALLOW, "none", run_that_logs(NO_CONTEXT)), "NVS075");
    assert_has(verdict(run_that_logs(
                   LINE("Returning 201 (CUDA_ERROR_INVALID_CONTEXT) from cuMemAlloc_v2"))),
               "NVS075");
}

TEST(an_error_has_many_spellings) {
    Failure failure = {2, "CUDA_ERROR_OUT_OF_MEMORY", "cuMemAlloc_v2", NULL, 1};
    Strings right =
        STRINGS("2", "CUDA_ERROR_OUT_OF_MEMORY", "out_of_memory", "*:cuMem*",
                "cudaErrorMemoryAllocation", "2:cuMemAlloc_v2", run_allow_entry(&failure));
    EACH (const char *, entry, right)
        assert_true(run_allows(STRINGS(*entry), &failure));
    assert_false(run_allows(STRINGS("usual", "none", "20", "OUT_OF", "2:cuMemAllocHost", "2:", ":",
                                    "cudaErrorLaunchFailure"),
                            &failure));
}

TEST(a_driver_without_a_log_is_no_pass) {
    Run *run = run_that_logs("");
    run->driver.cuda = (Version){12, 6};
    assert_has(verdict(run), "warning NVS077");
    assert_has(verdict_under(SETTING_SMOKE_MODE, "require", run), "error NVS077");
    run->driver.cuda = (Version){12, 8};
    assert_string_equal(verdict(run), "");
    run->built_by = (Version){12, 4};
    assert_has(verdict(run), "note NVS077");
}

TEST(errors_before_the_time_limit_are_reported_too) {
    Run *run = run_that_logs(EMPTY_GRID);
    run->outcome.end = END_TIMED_OUT;
    assert_has(verdict(run), "NVS075");
    assert_has(verdict(run), "NVS076");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_has_its_code_call_detail_and_count_however_the_log_is_cut),
        cmocka_unit_test(another_threads_line_is_not_taken_as_the_detail),
        cmocka_unit_test(the_older_format_names_the_call_but_no_error),
        cmocka_unit_test(noise_is_no_failure),
        cmocka_unit_test(a_long_line_is_cut_and_a_repeated_one_costs_no_memory),
        cmocka_unit_test(a_log_past_the_limit_is_no_pass),
        cmocka_unit_test(each_silent_fault_is_named),
        cmocka_unit_test(a_sticky_error_is_reported_once),
        cmocka_unit_test(usual_errors_pass_unless_the_list_leaves_them_out),
        cmocka_unit_test(an_error_has_many_spellings),
        cmocka_unit_test(a_driver_without_a_log_is_no_pass),
        cmocka_unit_test(errors_before_the_time_limit_are_reported_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
