/* The retry loop, with the real planner and a list of canned outputs in place of nvcc. */
#include "support.h"

#include "steps/retry.h"
#include "steps/step.h"

#define SHUFFLE "k.cu(1): error: identifier \"__shfl\" is undefined\n"
#define TYPO "k.cu(9): error: identifier \"nope\" is undefined\n"
#define CUDA_IN(file) file ":1:1: error: '__global__' does not name a type\n"

typedef struct {
    World world;
    const char *command_line;
    Strings outputs; /* the output of each failing run; any later run succeeds */
    bool is_piped;

    Planned *planned;
    Strings commands; /* the commands that were run */
    const char *before, *after;
    int status;
} Script;

static Attempt run_scripted(void *context) {
    Script *script = context;
    bool fails = script->commands.count < script->outputs.count;
    Attempt attempt =
        attempt_of(script->planned, fails ? 1 : 0,
                   fails ? script->outputs.items[script->commands.count] : "", (Strings){0});
    attempt.can_repeat = !script->is_piped;
    PUSH(script->commands, script->planned->command);
    return attempt;
}

static void plan_scripted(Script *script) {
    script->planned = NEW(Planned);
    *script->planned = plan_on(script->world, script->command_line);
}

static Replan replan_scripted(void *context, Retries retries, Attempt *attempt,
                              Messages *messages) {
    (void)messages;
    Script *script = context;
    script->world.retries = retries;
    plan_scripted(script);
    attempt->call = nvcc_tool_call(&script->planned->job, &script->planned->plan);
    return text_equal(script->planned->command, LAST(script->commands)) ? REPLAN_SAME_COMMAND
                                                                        : REPLAN_CHANGED;
}

static Script run_script(Script script) {
    script.world.gpus = "8.6";
    plan_scripted(&script);
    RetryResult result = run_with_retries(
        (RetrySteps){&script, run_scripted, replan_scripted,
                     .is_strict = text_equal(script.world.settings, "build.repair=strict")});
    script.before = messages_text(result.before);
    script.after = messages_text(result.after);
    script.status = result.attempt.outcome.code;
    return script;
}

TEST(an_ordinary_error_runs_once_and_gets_no_message) {
    Script done = run_script((Script){.command_line = "-c k.cu", .outputs = STRINGS(TYPO)});
    assert_int_equal(done.commands.count, 1);
    assert_int_equal(done.status, 1);
    assert_string_equal(text_format("%s%s", done.before, done.after), "");
}

TEST(a_retry_names_its_cause_and_the_first_error) {
    Script done = run_script((Script){.command_line = "-c k.cu", .outputs = STRINGS(SHUFFLE)});
    assert_int_equal(done.status, 0);
    assert_string_equal(LAST(done.commands), "52>sm_86 52>compute_52 -c k.cu");
    assert_has(done.before, "warning NVS023: the source uses a warp intrinsic");
    assert_has(done.before, "\"__shfl\" is undefined");
}

TEST(a_retry_is_taken_only_once) {
    Script done =
        run_script((Script){.command_line = "-c k.cu", .outputs = STRINGS(SHUFFLE, SHUFFLE)});
    assert_int_equal(done.commands.count, 2);
    assert_int_equal(done.status, 1);
}

TEST(retries_add_up) {
    Script done = run_script(
        (Script){.command_line = "-c k.cpp", .outputs = STRINGS(CUDA_IN("k.cpp"), SHUFFLE)});
    assert_string_equal(LAST(done.commands), "52>sm_86 52>compute_52 -x cu -c k.cpp");
    assert_has(done.before, "NVS038");
    assert_has(done.before, "NVS023");
}

TEST(all_retries_of_a_call_share_one_limit) {
    Strings outputs = {0};
    EACH_STRING (name, STRINGS("uint32_t", "FLT_MAX", "INT_MAX", "numeric_limits", "unique_ptr",
                               "sort", "array", "atomic", "exchange"))
        PUSH(outputs,
             text_format("k.cu(1): error: namespace \"std\" has no member \"%s\"\n", name));
    Script done = run_script((Script){.command_line = "-c k.cu", .outputs = outputs});
    assert_int_equal(done.commands.count, 8);
    assert_int_equal(done.status, 1);

    Script many = run_script((Script){.command_line = "-c a.cpp b.cpp c.cpp d.cpp",
                                      .outputs = STRINGS(CUDA_IN("a.cpp"), CUDA_IN("b.cpp"),
                                                         CUDA_IN("c.cpp"), CUDA_IN("d.cpp"))});
    assert_int_equal(many.status, 0);
    assert_null(text_after_first(many.before, "\n"));
    assert_has(many.before, "a.cpp, b.cpp, c.cpp and d.cpp");
}

TEST(an_input_that_cannot_be_read_again_is_never_retried) {
    Script done = run_script(
        (Script){.command_line = "-c k.cu", .outputs = STRINGS(SHUFFLE), .is_piped = true});
    assert_int_equal(done.commands.count, 1);
    assert_int_equal(done.status, 1);
}

TEST(strict_refuses_a_retry_that_would_warn) {
    Script done = run_script((Script){.world.settings = "build.repair=strict",
                                      .command_line = "-c k.cu",
                                      .outputs = STRINGS(SHUFFLE)});
    assert_int_equal(done.commands.count, 1);
    assert_has(done.after, "error NVS023");
}

TEST(fresh_facts_that_change_nothing_cost_no_run) {
    Script done = run_script(
        (Script){.world.compilers = "g++-14", .command_line = "-c k.cu", .outputs = STRINGS(TYPO)});
    assert_int_equal(done.commands.count, 1);
    assert_true(done.world.retries.is_taken[RETRY_FRESH_FACTS]);
    assert_has(done.after, "error NVS030");
}

static Script run_cccl_with_msvc(const char *command_line, const char *settings) {
    return run_script((Script){
        .world = {"13.2", .compilers = "msvc-19.44", .settings = settings, .system = "windows"},
        .command_line = command_line,
        .outputs = STRINGS("preprocessor.h(20): fatal error C1189: #error:  You can define "
                           "CCCL_IGNORE_MSVC_TRADITIONAL_PREPROCESSOR_WARNING\n")});
}

TEST(msvcs_conforming_preprocessor_is_added_last_and_only_after_a_failure) {
    Script done = run_cccl_with_msvc("-Xcompiler=/Zc:preprocessor- -c k.cu", NULL);
    assert_int_equal(done.commands.count, 2);
    assert_true(text_ends_with(done.commands.items[0], " -c k.cu"));
    assert_string_equal(done.commands.items[1],
                        text_format("%s -Xcompiler=/Zc:preprocessor", done.commands.items[0]));
    assert_has(done.before, "warning NVS106");

    assert_has(run_cccl_with_msvc("-c k.cu", "build.repair=strict").after, "error NVS106");
    assert_has(run_cccl_with_msvc("-c k.cu", "build.repair=off").after, "note NVS106");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ordinary_error_runs_once_and_gets_no_message),
        cmocka_unit_test(a_retry_names_its_cause_and_the_first_error),
        cmocka_unit_test(a_retry_is_taken_only_once),
        cmocka_unit_test(retries_add_up),
        cmocka_unit_test(all_retries_of_a_call_share_one_limit),
        cmocka_unit_test(an_input_that_cannot_be_read_again_is_never_retried),
        cmocka_unit_test(strict_refuses_a_retry_that_would_warn),
        cmocka_unit_test(fresh_facts_that_change_nothing_cost_no_run),
        cmocka_unit_test(msvcs_conforming_preprocessor_is_added_last_and_only_after_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
