#include "proof/smoke.h"

#include "base/cuda_errors.h"
#include "machine/probe.h"
#include "machine/trial.h"
#include "os/code_page.h"
#include "os/system.h"
#include "toolchain/exports.h"

enum {
    LINK_SECONDS = 2 * CACHE_MINUTE
};

static Strings key_for(const Machine *machine, const Toolchain *toolchain,
                       const SmokeResult *result) {
    const Driver *driver = machine->facts.driver;
    const Trial *trial = &toolchain->trial;
    const Gpu *gpu = result->gpu;
    Strings key =
        STRINGS("smoke", gpu->name, arch_text(gpu->arch),
                text_equal(gpu->uuid, "-") ? text_format("%d", result->ordinal) : gpu->uuid,
                driver->library, os_file_stamp(driver->library), version_text(driver->cuda),
                toolchain->toolkit->fingerprint, trial->fingerprint);
    /* Only this GPU's gencodes are in the key, so adding another GPU does not repeat its test. */
    Trial for_this_gpu = *trial;
    for_this_gpu.gencodes = (Gencodes){0};
    EACH (const Gencode, code, trial->gencodes)
        if (code->kind == IMAGE_MACHINE_CODE && arch_major(code->arch) == arch_major(gpu->arch))
            PUSH(for_this_gpu.gencodes, *code);
    strings_extend(&key, trial_command(toolchain->toolkit, for_this_gpu));
    return key;
}

static void set_verdict(SmokeResult *result, SmokeVerdict verdict, const char *cause,
                        const char *fix) {
    *result = (SmokeResult){result->ordinal, result->gpu, verdict, cause, fix};
}

static void store(Machine *machine, const Toolchain *toolchain, const SmokeResult *result) {
    Record record = {0};
    record_add_number(&record, "verdict", (int)result->verdict);
    record_add(&record, "cause", result->cause);
    record_add(&record, "fix", result->fix);
    if (result->verdict != SMOKE_PASSED) {
        record_add(&record, "timeout", machine->settings->values[SETTING_SMOKE_TIMEOUT].text);
        cache_expire(&record, 10 * CACHE_MINUTE);
    }
    cache_store(&machine->cache, key_for(machine, toolchain, result), record);
}

static SmokeResults look_up(Machine *machine, const Toolchain *toolchain, bool will_run) {
    SmokeResults results = {0};
    if (toolchain->smoke.skipped)
        return results;
    const char *timeout = machine->settings->values[SETTING_SMOKE_TIMEOUT].text;
    /* Under `require` a cached failure would stop the build, so the kernel is tried again. */
    bool retries = will_run && setting_is(machine->settings, SETTING_SMOKE_MODE, KEYWORD_REQUIRE);
    EACH (const int, ordinal, toolchain->smoke.ordinals) {
        SmokeResult result = {*ordinal, .gpu = &machine->facts.driver->gpus.items[*ordinal]};
        Record record;
        if (cache_peek(&machine->cache, key_for(machine, toolchain, &result), &record) &&
            (record_number(record, "verdict") == SMOKE_PASSED ||
             (!retries && text_equal(record_get(record, "timeout"), timeout))))
            set_verdict(&result, (SmokeVerdict)record_number(record, "verdict"),
                        record_get(record, "cause"), record_get(record, "fix"));
        PUSH(results, result);
    }
    return results;
}

SmokeResults smoke_cached_results(Machine *machine, const Toolchain *toolchain) {
    return look_up(machine, toolchain, false);
}

/* The trial compile has usually just made the object, and then only the link is left. */
Outcome smoke_build(Machine *machine, const Toolchain *toolchain, const char *program) {
    const Trial *trial = &toolchain->trial;
    if (!trial_has_object(machine, toolchain->toolkit, *trial)) {
        Outcome outcome = trial_compile(machine, toolchain->toolkit, *trial);
        if (!outcome_ok(outcome))
            return outcome;
    }
    Strings words = trial_command(toolchain->toolkit, *trial);
    strings_extend(
        &words, STRINGS(machine->last_trial_object, toolkit_cxx_library_flag(toolchain->toolkit)));
    strings_extend(&words, STRINGS("-o", program));
    return os_run(trial_probe(machine, *trial, words, LINK_SECONDS));
}

static void read_answer(SmokeResult *result, const char *answer) {
    int code = text_number(answer);
    CudaError error = cuda_error(code);
    if (text_equal(answer, "passed"))
        set_verdict(result, SMOKE_PASSED, NULL, NULL);
    else if (code == 0)
        set_verdict(result, SMOKE_FAILED, "it ran, and wrote wrong values", error.fix);
    else
        set_verdict(result, error.is_transient ? SMOKE_SKIPPED : SMOKE_FAILED,
                    text_format("CUDA error %s", text_replace(answer, text_format("%d ", code),
                                                              text_format("%d, ", code))),
                    error.fix);
}

static void explain_no_answer(SmokeResult *result, Outcome outcome) {
    const char *fix = cuda_error(0).fix;
    if (outcome.end == END_NOT_STARTED)
        fix = "set temp.dir to a directory from which programs may run";
    if (outcome.end == END_TIMED_OUT)
        fix = "check nvidia-smi for a stuck GPU; if it is only slow, raise smoke.timeout";
    set_verdict(result, outcome.end == END_NOT_STARTED ? SMOKE_SKIPPED : SMOKE_FAILED,
                summarize_error(outcome), fix);
}

/* Gives a verdict for at least one GPU. The program stops at the first GPU that does not pass. */
static void run_program(Machine *machine, const Toolchain *toolchain, const char *program,
                        SmokeResults results) {
    Strings words = STRINGS(program);
    EACH (const SmokeResult, result, results)
        if (result->verdict == SMOKE_NOT_RUN)
            PUSH(words, text_format("%d", result->ordinal));
    Command command =
        machine_probe(machine, words, machine->settings->values[SETTING_SMOKE_TIMEOUT].number);
    /* Toolkits before 5.5 have only a shared runtime. */
    Strings search = os_split_path_list(os_nonempty_variable(os_library_search_variable()));
    strings_extend(&search, toolchain->toolkit->library_directories);
    PUSH(command.environment, (Variable){os_library_search_variable(), os_join_path_list(search)});

    Outcome outcome = os_run(command);
    Record answers = record_from_lines(buffer_text(outcome.output), "smoke ");
    EACH (SmokeResult, result, results) {
        const char *answer = record_get(answers, text_format("%d", result->ordinal));
        if (result->verdict != SMOKE_NOT_RUN)
            continue;
        if (answer)
            read_answer(result, answer);
        else if (answers.count == 0) /* the first GPU had the whole time limit to itself */
            explain_no_answer(result, outcome);
        if (result->verdict != SMOKE_NOT_RUN)
            store(machine, toolchain, result);
        if (result->verdict != SMOKE_PASSED)
            break;
    }
}

static bool all_have_run(SmokeResults results) {
    EACH (const SmokeResult, result, results)
        if (result->verdict == SMOKE_NOT_RUN)
            return false;
    return true;
}

bool smoke_is_due(Machine *machine, const Toolchain *toolchain) {
    return !all_have_run(look_up(machine, toolchain, true));
}

static void run_on_each_gpu(Machine *machine, const Toolchain *toolchain, SmokeResults results) {
    const char *program = machine_scratch_file(machine, os_program_name("smoke"));
    Outcome built = smoke_build(machine, toolchain, program);
    for (size_t i = 0; outcome_ok(built) && i < results.count && !all_have_run(results); i++)
        run_program(machine, toolchain, program, results);
    EACH (SmokeResult, result, results) {
        if (result->verdict != SMOKE_NOT_RUN)
            continue;
        set_verdict(result, SMOKE_SKIPPED,
                    text_format("it could not be built: %s", summarize_error(built)),
                    "check that the toolkit has its runtime library, cudart");
        store(machine, toolchain, result);
    }
}

SmokeResults smoke_prove(Machine *machine, const Toolchain *toolchain) {
    SmokeResults results = look_up(machine, toolchain, true);
    if (all_have_run(results))
        return results;
    OsLock *lock = cache_lock(&machine->cache, "smoke");
    results = look_up(machine, toolchain, true);
    if (!all_have_run(results))
        run_on_each_gpu(machine, toolchain, results);
    os_unlock(lock);
    return results;
}

Messages smoke_messages(const Settings *settings, const Toolchain *toolchain,
                        SmokeResults results) {
    bool required = setting_is(settings, SETTING_SMOKE_MODE, KEYWORD_REQUIRE);
    Messages messages = {0};
    if (required && toolchain->smoke.skipped) {
        const char *text =
            text_format("smoke.mode is require, and the smoke kernel was skipped: %s",
                        toolchain->smoke.skipped);
        PUSH(messages,
             message_error(
                 NVS_SMOKE_SKIPPED, text,
                 "build on a machine with a working target GPU, or set smoke.mode = auto"));
    }
    EACH (const SmokeResult, result, results) {
        if (result->verdict != SMOKE_FAILED && result->verdict != SMOKE_SKIPPED)
            continue;
        bool failed = result->verdict == SMOKE_FAILED;
        const char *text = text_format("the smoke kernel from CUDA %s %s on GPU %d, %s: %s",
                                       version_text(toolchain->toolkit->version),
                                       failed ? "failed" : "was skipped", result->ordinal,
                                       result->gpu->name, result->cause);
        MessageCode code = failed ? NVS_SMOKE_FAILED : NVS_SMOKE_SKIPPED;
        if (required)
            PUSH(messages, message_error(code, text, result->fix));
        else if (failed)
            PUSH(messages,
                 message_warning(code, text,
                                 text_format("%s; smoke.mode = off skips the test", result->fix)));
        else
            PUSH(messages, message_once(message_note(code, text, result->fix)));
    }
    return messages;
}
