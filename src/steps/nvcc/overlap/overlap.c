#include "steps/nvcc/overlap.h"

#include "args/outputs.h"
#include "machine/probe.h"
#include "machine/trial.h"
#include "os/search.h"
#include "os/system.h"
#include "schedule.h"
#include "steps/nvcc/command.h"

#include <string.h>

#define TRIAL_TARGET "object"
#define TRIAL_SOURCE                                                                               \
    "__device__ int value;\n"                                                                      \
    "namespace { __global__ void copy(int *to) { *to = value; } }\n"                               \
    "int main() { copy<<<1, 1>>>(0); }\n"

enum {
    DRY_RUN_SECONDS = CACHE_MINUTE,
    TRIAL_POLL_MS = 100,
    MEGABYTES_FOR_TRIAL = 2048, /* it takes about 500 beside the build, and has no claim on them */
    TRIAL_BYTE_LIMIT = 16 << 20,
    SCRIPT_BYTE_LIMIT = 1 << 12,
    STATUS_UNDER_THREADS = 255, /* what nvcc exits with for any error, if it has --threads */
};

/* A script in front of nvcc may do anything around a compile, unless all it does is start nvcc. */
static bool is_nvcc_itself(const char *path) {
    if (is_elf_file(path))
        return true;
    Strings words = {0};
    EACH_STRING (line, text_split(file_head(path, SCRIPT_BYTE_LIMIT), "\n"))
        strings_extend(&words, text_split(*line == '#' ? NULL : line, " "));
    return words.count == 3 && text_matches(strings_join(words, " "), "exec /* \"$@\"");
}

/* `command` is a call of nvcc, and `directory`, in our own, takes its temporary files. */
static Schedule schedule_for(const Toolchain *toolchain, Command command, const char *directory) {
    Command dry = {words_with_options(command.words, STRINGS("--dryrun")), .kind = CHILD_PROBE,
                   .timeout_seconds = DRY_RUN_SECONDS};
    Variables temp = scratch_variables(directory);
    EACH (const Variable, variable, command.environment)
        PUSH(dry.environment, *variable);
    EACH (const Variable, variable, temp)
        PUSH(dry.environment, *variable);
    Outcome outcome = os_make_directories(directory) ? os_run(dry) : (Outcome){0};
    if (!outcome_ok(outcome) || outcome.output.size >= HELD_BYTE_LIMIT)
        return (Schedule){.graph.why_not = "nvcc's dry run fails"};

    DryRun run = dry_run_parse(buffer_text(outcome.output));
    const char *path = dry_run_variable(&run, "PATH");
    Strings directories = path ? os_split_path_list(path) : path_directories();
    /* A script in front of GCC may add flags that the dry run does not show. */
    Strings hosts = run.why_not || run.commands.count == 0
                        ? (Strings){0}
                        : search_program(run.commands.items[0].items[0], directories);
    const Compiler *host = toolchain->host;
    bool is_gcc = host->family == FAMILY_GCC && hosts.count > 0 && is_elf_file(hosts.items[0]);
    bool is_recent = version_compare(toolchain->toolkit->version, (Version){12, 9}) >= 0;
    Schedule schedule = {
        graph_of(&run, (GraphOptions){directory, os_path_parent(os_path_parent(directory)),
                                      is_gcc ? host->version.major : 0, is_recent}),
        dry.environment, directories, .warnings = run.warnings, .may_split_ptxas = is_recent};
    EACH (const Variable, variable, run.environment)
        PUSH(schedule.environment, *variable);
    return schedule;
}

/* An object holds the name of nvcc's temporary source, in which the process id is hidden here. */
static uint64_t hash_of(const char *path) {
    Buffer bytes;
    (void)os_read_file(path, TRIAL_BYTE_LIMIT, &bytes);
    size_t length = strlen("tmpxft_00000000");
    for (size_t i = 0; i + length <= bytes.size; i++)
        if (text_starts_with(bytes.data + i, "tmpxft_"))
            memset(bytes.data + i, 0, length);
    return text_hash(buffer_text(bytes), bytes.size);
}

/* It writes `stem`.o and `stem`.d. */
static Command trial_call(Machine *machine, const Toolchain *toolchain, const char *source,
                          const char *stem) {
    Trial trial = toolchain->trial;
    trial.gencodes = (Gencodes){0};
    Strings words = trial_command(toolchain->toolkit, trial);
    strings_extend(&words, STRINGS("-MMD", "-MP", "-MT", TRIAL_TARGET, "-c", source, "-o",
                                   text_format("%s.o", stem)));
    return trial_probe(machine, trial, words, 0);
}

static bool trial_agrees(Machine *machine, const Toolchain *toolchain) {
    const char *source = machine_scratch_file(machine, "overlap.cu");
    const char *plain = machine_scratch_file(machine, "plain");
    const char *ours = machine_scratch_file(machine, "overlapped");
    if (!os_replace_file(source, TRIAL_SOURCE, strlen(TRIAL_SOURCE)))
        return false;
    OsChild *nvcc = os_child_start(trial_call(machine, toolchain, source, plain));
    Schedule schedule = schedule_for(toolchain, trial_call(machine, toolchain, source, ours), ours);
    schedule.dependencies = (DependencyFile){text_format("%s.d", ours), TRIAL_TARGET, true, true};
    bool agrees = !schedule.graph.why_not && outcome_ok(run_schedule(&schedule));
    while (nvcc && !os_child_outcome(nvcc) && !os_interrupted())
        os_children_wait((OsChildren){&nvcc, 1, 1}, TRIAL_POLL_MS);
    os_children_kill((OsChildren){&nvcc, nvcc != NULL, 1});
    os_stop_if_interrupted();
    EACH_STRING (suffix, STRINGS(".o", ".d"))
        agrees &= hash_of(text_format("%s%s", plain, suffix)) ==
                  hash_of(text_format("%s%s", ours, suffix));
    return agrees && nvcc && outcome_ok(*os_child_outcome(nvcc));
}

static Strings trial_key(const Toolchain *toolchain) {
    return STRINGS("overlap", toolchain->toolkit->nvcc, toolchain->toolkit->fingerprint,
                   toolchain->host->fingerprint);
}

static bool passes_trial(const Step *step) {
    Cache cache = step->machine->cache;
    cache.refreshes = false;
    Strings key = trial_key(&step->plan.toolchain);
    Record record;
    if (!cache_find(&cache, key, &record)) {
        bool agrees = trial_agrees(step->machine, &step->plan.toolchain);
        record_add_number(&record, "agrees", agrees);
        if (!agrees) /* a full disk or a lack of memory may have been the cause */
            cache_expire(&record, CACHE_HOUR);
        cache_store(&cache, key, record);
    }
    return record_number(record, "agrees") != 0;
}

static void run_trial_into_cache(const void *step) {
    (void)passes_trial(step);
}

static const char *why_machine_cannot(const Step *step) {
    const char *scratch = step->machine->scratch.path;
    /* ptxas writes its flags into the cubin, and ours depend on the machine's load. */
    if (os_variable("SOURCE_DATE_EPOCH"))
        return "SOURCE_DATE_EPOCH asks for the same bytes every time";
    if (!step->machine->cache.directory || !scratch || !scratch_is_safe(scratch))
        return "it needs a cache and a temporary directory with a plain name";
    return is_nvcc_itself(step->plan.toolchain.toolkit->command) ? NULL : "this nvcc is a script";
}

static DependencyFile dependency_file_of(const Step *step) {
    const Call *call = &step->call;
    Strings paths = dependency_files_of(call, &step->job);
    Strings objects = outputs_of(call, &step->job);
    const Arg *target = call_last(call, ROLE_DEPENDENCY_TARGET);
    const Arg *flag = call_last(call, ROLE_DEPENDENCIES_WITH_COMPILE);
    if (paths.count != 1 || objects.count != 1)
        return (DependencyFile){0};
    return (DependencyFile){paths.items[0], target ? target->value : objects.items[0],
                            text_equal(flag->option->short_name, "MMD"),
                            call_last(call, ROLE_HEADER_TARGETS) != NULL};
}

/* With --threads, a dry run lists the subcommands in another order. */
static Schedule schedule_for_step(const Step *step, Edits edits, const char *directory) {
    Edits serial = edits_merge(edits, (Edits){0});
    edits_drop_role(&serial, &step->call, ROLE_THREADS);
    serial.added = (Strings){0};
    EACH_STRING (word, edits.added)
        if (!text_starts_with(word, "--threads="))
            PUSH(serial.added, word);
    Rewritten rewritten;
    Command command = nvcc_command(step, serial, step->machine->scratch.path, &rewritten);
    if (!rewritten_save(&rewritten))
        return (Schedule){.graph.why_not = "an options file cannot be copied"};
    Schedule schedule = schedule_for(&step->plan.toolchain, command, directory);
    schedule.dependencies = dependency_file_of(step);
    schedule.settings = &step->settings;
    return schedule;
}

Outcome run_overlapped(const Step *step, Edits edits, Admission *admission) {
    Outcome outcome = {.end = END_NOT_STARTED};
    Record record;
    if (why_machine_cannot(step))
        return outcome;
    /* The first call need not wait for the trial, but its result counts only if that passes. */
    bool is_known = cache_peek(&step->machine->cache, trial_key(&step->plan.toolchain), &record);
    if (is_known ? !record_number(record, "agrees")
                 : os_available_megabytes() < MEGABYTES_FOR_TRIAL)
        return outcome;
    OsTask *trial = is_known ? NULL : os_task_start(run_trial_into_cache, step);

    const char *directory = machine_scratch_file(step->machine, "steps");
    Schedule schedule = schedule_for_step(step, edits, directory);
    schedule.admission = admission;
    if (!schedule.graph.why_not)
        outcome = run_schedule(&schedule);
    os_remove_tree(directory);
    os_task_wait(trial);
    if (!is_known && !outcome.was_stopped && !passes_trial(step))
        outcome.end = END_NOT_STARTED;

    if (outcome.end == END_EXITED && outcome.code != 0 && step->plan.resources.nvcc_threads != 1)
        outcome.code = STATUS_UNDER_THREADS;
    return outcome;
}

const char *why_not_overlapped(const Step *step) {
    const char *why_not = why_machine_cannot(step);
    if (why_not)
        return why_not;
    if (!passes_trial(step))
        return "a trial with this toolkit and compiler did not give the same result both ways";
    return schedule_for_step(step, step->plan.edits, machine_scratch_file(step->machine, "steps"))
        .graph.why_not;
}
