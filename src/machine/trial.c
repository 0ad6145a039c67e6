#include "machine/trial.h"

#include "base/failure_table.h"
#include "machine/compiler.h"
#include "machine/overlay.h"
#include "machine/probe.h"
#include "os/search.h"
#include "os/standard_paths.h"
#include "os/system.h"

#include <string.h>

enum {
    TRIAL_SECONDS = 2 * CACHE_MINUTE,
    LAST_SIGNAL = 64,
};

Strings trial_command(const Toolkit *toolkit, Trial trial) {
    Strings words = STRINGS(toolkit->command);
    if (trial.ccbin)
        strings_extend(&words, STRINGS("-ccbin", trial.ccbin));
    if (trial.overlay)
        PUSH(words, text_format("-I%s", trial.overlay));
    if (toolkit->unsearched_runtime)
        PUSH(words, text_format("-L%s", toolkit->unsearched_runtime));
    strings_extend(&words, trial.setup_flags);
    strings_extend(&words, trial.flags);
    strings_extend(&words, gencodes_flags(trial.gencodes));
    return words;
}

Command trial_probe(Machine *machine, Trial trial, Strings words, int timeout_seconds) {
    Command command = machine_probe(machine, words, timeout_seconds);
    PUSH_ALL(command.environment, trial.environment);
    return command;
}

/* The flags are left out, because an object from any C++ dialect will do for the smoke test. */
static const char *object_identity(const Toolkit *toolkit, Trial trial) {
    trial.flags = (Strings){0};
    return strings_join(trial_command(toolkit, trial), "\n");
}

bool trial_has_object(const Machine *machine, const Toolkit *toolkit, Trial trial) {
    return machine->last_trial_object &&
           text_equal(machine->last_trial, object_identity(toolkit, trial));
}

Outcome trial_compile(Machine *machine, const Toolkit *toolkit, Trial trial) {
    const char *text = embedded_text("kernels/smoke.cu");
    const char *source = machine_scratch_file(machine, "smoke.cu");
    const char *object =
        machine_scratch_file(machine, text_format("smoke%s", platform_traits()->object_suffix));
    machine->last_trial_object = NULL;
    if (!source || !os_replace_file(source, text, strlen(text)))
        return (Outcome){.end = END_NOT_STARTED};

    Strings words = trial_command(toolkit, trial);
    strings_extend(&words, STRINGS("-c", source, "-o", object));
    Outcome outcome = os_run(trial_probe(machine, trial, words, TRIAL_SECONDS));
    if (outcome_ok(outcome)) {
        machine->last_trial = object_identity(toolkit, trial);
        machine->last_trial_object = object;
    }
    return outcome;
}

/* Watches any sysroot or toolchain directory that a flag names. */
static void watch_flag_paths(Record *record, Strings flags) {
    EACH_STRING (flag, flags) {
        const char *value = strrchr(flag, '=');
        if (value && os_file_kind(value + 1) == FILE_DIRECTORY)
            cache_watch_all(record, STRINGS(value + 1, os_path_join(value + 1, "usr/include")));
    }
}

/* Whether the failure came from the machine's state, and so says nothing about the compiler. If a
 * signal kills a step, nvcc exits with the signal's number, or with 128 plus that number. */
static bool is_transient(Outcome outcome) {
    return known_lines(buffer_text(outcome.output), "trial").count > 0 ||
           outcome.end != END_EXITED || outcome.memory_ran_out || outcome.code == SIGNAL_KILL ||
           (outcome.code > SHELL_SIGNAL_BASE && outcome.code <= SHELL_SIGNAL_BASE + LAST_SIGNAL);
}

static Record run_trial(Machine *machine, const Toolkit *toolkit, Trial trial) {
    Record record = {0};
    watch_flag_paths(&record, trial.flags);
    Outcome outcome = trial_compile(machine, toolkit, trial);
    if (outcome_ok(outcome)) {
        record_add_number(&record, "result", TRIAL_PASSED);
        return record;
    }
    record_add(&record, "error", summarize_error(outcome));
    record_add_number(&record, "shown", (int)conflicts_shown_by(buffer_text(outcome.output)));
    bool may_pass_later = is_transient(outcome);
    record_add_number(&record, "result", may_pass_later ? TRIAL_INCONCLUSIVE : TRIAL_FAILED);
    /* Installing a package may fix the failure. A transient failure is not cached, except for a
     * timeout, which every other call would otherwise have to wait for too. */
    cache_watch_all(&record, search_expand(os_standard_paths(PATHS_PACKAGE_DATABASE)));
    if (outcome.end == END_TIMED_OUT)
        cache_expire(&record, 10 * CACHE_MINUTE);
    else
        cache_expire(&record, may_pass_later ? 0 : CACHE_HOUR);
    return record;
}

static Strings key_for(const Toolkit *toolkit, Trial trial) {
    Strings key =
        STRINGS("trial", toolkit->nvcc, toolkit->fingerprint, trial.fingerprint, trial.ccbin);
    strings_extend(&key, trial.flags);
    PUSH(key, text_format("overlay %x", trial.fixed));
    cache_key_variables(&key, compiler_variables());
    /* nvcc.profile appends to these variables, so they change where nvcc finds its files. */
    cache_key_variables(&key, STRINGS("INCLUDES", "SYSTEM_INCLUDES", "LIBRARIES", "CICC_PATH",
                                      "NVVMIR_LIBRARY_DIR"));
    return key;
}

/* The fingerprints cover the programs that a trial runs, except for the assembler. So a pass holds
 * under another PATH too, such as the new one that pip makes for each build. */
static Strings key_for_pass(const Toolkit *toolkit, Trial trial) {
    Strings key = {0};
    EACH_STRING (part, key_for(toolkit, trial))
        if (toolkit->uses_msvc || !text_starts_with(part, "PATH="))
            PUSH(key, part);
    Strings assemblers = search_program("as", path_directories());
    PUSH(key, assemblers.count > 0 ? assemblers.items[0] : "no assembler");
    return key;
}

/* A refresh need not repeat a trial that passed. A pass cannot be a fluke, and the key changes
 * whenever the toolkit or the compiler does. */
static bool has_passed(const Machine *machine, const Toolkit *toolkit, Trial trial,
                       Record *record) {
    Cache as_stored = machine->cache;
    as_stored.refreshes = false;
    return cache_peek(&as_stored, key_for_pass(toolkit, trial), record);
}

bool trial_is_cached(const Machine *machine, const Toolkit *toolkit, Trial trial) {
    Record record;
    return has_passed(machine, toolkit, trial, &record) ||
           cache_peek(&machine->cache, key_for(toolkit, trial), &record);
}

Trial find_trial(Machine *machine, const Toolkit *toolkit, Trial trial) {
    trial.overlay = trial.fixed ? find_overlay(machine, toolkit, trial.fixed) : NULL;
    if (trial.fixed && !trial.overlay) {
        trial.result = TRIAL_FAILED;
        trial.error_summary = "the headers conflict, and a corrected copy cannot be written";
        return trial;
    }

    Strings key = key_for(toolkit, trial);
    Record record;
    if (!has_passed(machine, toolkit, trial, &record) &&
        !cache_find(&machine->cache, key, &record)) {
        record = run_trial(machine, toolkit, trial);
        if (record_number(record, "result") == TRIAL_PASSED)
            cache_store(&machine->cache, key_for_pass(toolkit, trial), record);
        cache_store(&machine->cache, key, record);
    }
    trial.result = (TrialResult)record_number(record, "result");
    trial.error_summary = record_get(record, "error");
    trial.shown = (HeaderConflicts)record_number(record, "shown");
    return trial;
}
