/* Two subcommands start on a guess, which is checked before anything uses their results:
 *
 *  - cicc runs beside cudafe++, and makes the module id itself; see module_id.h.
 *  - ptxas runs on several threads, on the guess that it will print nothing.
 *
 * If a guess was wrong, that subcommand and all later ones run again, as nvcc wrote them. */
#include "schedule.h"

#include "build/events.h"
#include "fatbin.h"
#include "module_id.h"
#include "os/search.h"

#include <string.h>

/* Threads are known to change no instruction under these. For relocatable code they do. */
#define PLAIN_PTXAS_FLAGS "-arch=* -m64 -o -w -O# --fmad* -maxrregcount* --warning-as-error"

enum {
    PTX_BYTES_PER_THREAD = 128 << 10,
    MOST_PTXAS_THREADS = 8,
    POLL_MS = 100,
};

typedef enum {
    TASK_WAITING,
    TASK_RUNNING,
    TASK_ENDED,
} TaskState;

typedef struct {
    const Subcommand *subcommand;
    TaskState state;
    OsChild *child;
    Outcome outcome;
    int threads;
    int64_t start_ms;
    bool has_guessed_wrong;
    const char *own_module_id; /* the file of a guess that has not been checked, or NULL */
} Task;

typedef struct {
    const Schedule *schedule;
    LIST_OF(Task) tasks;
    int threads, wanted_threads; /* as the admission was last asked */
    int64_t next_look_ms;
    Outcome total;
} Scheduler;

static bool has_final_outcome(const Task *task) {
    return task->state == TASK_ENDED && !task->own_module_id;
}

static bool has_succeeded(const Task *task) {
    return has_final_outcome(task) && outcome_ok(task->outcome);
}

static OsChildren children_from(const Scheduler *scheduler, const Task *first) {
    OsChildren children = {0};
    EACH (const Task, task, scheduler->tasks)
        if (task >= first && task->state == TASK_RUNNING)
            PUSH(children, task->child);
    return children;
}

static int running_threads(const Scheduler *scheduler) {
    int threads = 0;
    EACH (const Task, task, scheduler->tasks)
        threads += task->state == TASK_RUNNING ? task->threads : 0;
    return threads;
}

static bool is_ready(const Scheduler *scheduler, const Task *task) {
    bool is_ready = task->state == TASK_WAITING;
    EACH (const size_t, earlier, task->subcommand->after)
        is_ready &= has_succeeded(&scheduler->tasks.items[*earlier]);
    return is_ready;
}

static int useful_threads(const Scheduler *scheduler, const Task *task) {
    const Subcommand *subcommand = task->subcommand;
    if (subcommand->kind != SUBCOMMAND_PTXAS || !scheduler->schedule->may_split_ptxas ||
        task->has_guessed_wrong || subcommand->inputs.count == 0)
        return 1;
    EACH_STRING (word, subcommand->words)
        if (*word == '-' && !text_matches_any(word, PLAIN_PTXAS_FLAGS))
            return 1;
    uint64_t threads = 1 + file_size(subcommand->inputs.items[0]) / PTX_BYTES_PER_THREAD;
    return threads < MOST_PTXAS_THREADS ? (int)threads : MOST_PTXAS_THREADS;
}

/* Notes in the task what it has guessed. */
static Strings words_with_guesses(const Scheduler *scheduler, Task *task) {
    const Subcommand *subcommand = task->subcommand;
    Strings words = subcommand->words;
    const char *module_id = subcommand->module_id.path;
    if (module_id && !*read_module_id(module_id)) {
        task->own_module_id = text_format("%s.%td", module_id, task - scheduler->tasks.items);
        os_remove_tree(task->own_module_id);
        words = words_with_options(words_replaced(words, module_id, task->own_module_id),
                                   STRINGS("--gen_module_id_file"));
    }
    if (task->threads > 1)
        words =
            words_with_options(words, STRINGS(text_format("--split-compile=%d", task->threads)));
    return words;
}

static void end(Scheduler *scheduler, Task *task, Outcome outcome) {
    task->state = TASK_ENDED;
    task->outcome = outcome;
    Outcome *total = &scheduler->total;
    total->cpu_ms += outcome.cpu_ms;
    if (outcome.peak_megabytes > total->peak_megabytes)
        total->peak_megabytes = outcome.peak_megabytes;
    if (scheduler->schedule->settings && task->child)
        event_subcommand(scheduler->schedule->settings, task->subcommand->name,
                         os_clock_ms() - task->start_ms, outcome.peak_megabytes);
}

static bool write_dependencies(const Scheduler *scheduler, const Task *task) {
    Strings preprocessed = {0};
    for (const Task *earlier = scheduler->tasks.items; earlier < task; earlier++)
        if (earlier->subcommand->kind == SUBCOMMAND_PREPROCESS)
            strings_extend(&preprocessed, earlier->subcommand->outputs);
    DependencyFile file = scheduler->schedule->dependencies;
    return text_equal(LAST(task->subcommand->words), file.path) &&
           write_dependency_file(file, preprocessed);
}

static void start(Scheduler *scheduler, Task *task, int threads) {
    const Subcommand *subcommand = task->subcommand;
    if (subcommand->kind == SUBCOMMAND_DEPENDENCIES) {
        end(scheduler, task,
            (Outcome){.end = write_dependencies(scheduler, task) ? END_EXITED : END_NOT_STARTED});
        return;
    }
    task->threads = threads;
    task->start_ms = os_clock_ms();
    Strings found =
        search_program(subcommand->words.items[0], scheduler->schedule->path_directories);
    if (found.count > 0 &&
        (subcommand->kind != SUBCOMMAND_ASSEMBLE || fatbin_placeholder_holds(subcommand->fatbin)))
        task->child = os_child_start((Command){words_with_guesses(scheduler, task),
                                               scheduler->schedule->environment,
                                               CHILD_JOB_HOLDING_ALL, .path = found.items[0]});
    if (task->child)
        task->state = TASK_RUNNING;
    else
        end(scheduler, task, (Outcome){.end = END_NOT_STARTED});
}

static bool has_printed(Outcome outcome) {
    return outcome.output.size > 0 || outcome.errors.size > 0;
}

static void collect(Scheduler *scheduler, Task *task) {
    const Outcome *ended = task->state == TASK_RUNNING ? os_child_outcome(task->child) : NULL;
    if (!ended)
        return;
    const Subcommand *subcommand = task->subcommand;
    Outcome outcome = *ended;
    /* As nvcc's shell reports it. The table of failures then knows that memory ran out. */
    if (outcome.end == END_SIGNALLED && outcome.code == SIGNAL_KILL) {
        outcome.end = END_EXITED;
        outcome.code = SHELL_SIGNAL_BASE + SIGNAL_KILL;
        buffer_add_text(&outcome.errors, "Killed\n");
    }
    bool is_our_own = subcommand->fatbin != NULL;
    if (outcome.end != END_EXITED || (is_our_own && !outcome_ok(outcome)) ||
        outcome.output.size >= HELD_BYTE_LIMIT || outcome.errors.size >= HELD_BYTE_LIMIT ||
        (subcommand->kind == SUBCOMMAND_EMPTY_FATBIN &&
         (has_printed(outcome) ||
          !write_fatbin_placeholder(subcommand->fatbin, subcommand->outputs.items[0]))))
        outcome.end = END_NOT_STARTED;
    end(scheduler, task, outcome);
}

/* Later tasks may have read its files, or guessed from them, so they all start again. */
static void restart_from(Scheduler *scheduler, Task *first) {
    os_children_kill(children_from(scheduler, first));
    for (Task *task = first; task <= &LAST(scheduler->tasks); task++) {
        if (task->state == TASK_RUNNING)
            end(scheduler, task, *os_child_outcome(task->child));
        EACH_STRING (path, task->subcommand->outputs)
            os_remove_tree(path);
        *task = (Task){task->subcommand, .has_guessed_wrong = task->has_guessed_wrong};
    }
}

static bool is_module_id_wrong(const Scheduler *scheduler, Task *task) {
    const Subcommand *subcommand = task->subcommand;
    const char *right = read_module_id(subcommand->module_id.path);
    const char *own = read_module_id(task->own_module_id);
    bool has_ended = task->state == TASK_ENDED;
    if (!*right)
        return has_succeeded(&scheduler->tasks.items[subcommand->module_id.writer]);
    bool differs = *own && !text_equal(own, right);
    if (differs && !can_replace_module_id(subcommand, own, right))
        return true;
    if (!has_ended && !text_equal(own, right))
        return false;
    task->own_module_id = NULL;
    /* A front end makes the id when it first needs it, so one that fails early may have none. */
    if (!differs)
        return !*own && outcome_ok(task->outcome);
    return strstr(buffer_text(task->outcome.errors), own) ||
           strstr(buffer_text(task->outcome.output), own) ||
           (outcome_ok(task->outcome) && !replace_module_id(subcommand, own, right));
}

static bool has_guessed_wrong(const Scheduler *scheduler, Task *task) {
    if (task->own_module_id)
        return is_module_id_wrong(scheduler, task);
    return task->state == TASK_ENDED && task->threads > 1 &&
           (has_printed(task->outcome) || !outcome_ok(task->outcome));
}

static void update(Scheduler *scheduler) {
    EACH (Task, task, scheduler->tasks) {
        collect(scheduler, task);
        MemoryMark mark = memory_mark();
        bool is_wrong = has_guessed_wrong(scheduler, task);
        memory_release(mark);
        task->has_guessed_wrong |= is_wrong;
        if (is_wrong)
            restart_from(scheduler, task);
    }
}

/* The machine is asked again when our needs change, and otherwise only now and then. */
static void ask_for_threads(Scheduler *scheduler, int wanted, bool is_time_to_look) {
    Admission *admission = scheduler->schedule->admission;
    if (!admission)
        scheduler->threads = wanted;
    else if (wanted != scheduler->wanted_threads || is_time_to_look)
        scheduler->threads = admission_threads(admission, wanted, running_threads(scheduler));
    scheduler->wanted_threads = wanted;
}

/* Earlier tasks come first, so no error shows later than with nvcc. Returns whether any started. */
static bool start_ready_tasks(Scheduler *scheduler, bool is_time_to_look) {
    int ready = 0;
    int wanted = running_threads(scheduler);
    EACH (const Task, task, scheduler->tasks)
        if (is_ready(scheduler, task)) {
            ready++;
            wanted += useful_threads(scheduler, task);
        }
    ask_for_threads(scheduler, wanted, is_time_to_look);

    bool has_started = false;
    EACH (Task, task, scheduler->tasks) {
        int free = scheduler->threads - running_threads(scheduler);
        if (free <= 0 || !is_ready(scheduler, task))
            continue;
        int useful = useful_threads(scheduler, task);
        int left_by_others = --ready > 0 ? free - ready : free;
        start(scheduler, task,
              left_by_others < 1        ? 1
              : left_by_others < useful ? left_by_others
                                        : useful);
        has_started = true;
    }
    return has_started;
}

/* Threads were borrowed from memory that has since run out. */
static void shed_threads(Scheduler *scheduler) {
    for (Task *task = &LAST(scheduler->tasks); running_threads(scheduler) > scheduler->threads;
         task--)
        if (task->state == TASK_RUNNING)
            restart_from(scheduler, task);
}

/* The first task that has not succeeded, or the last one. */
static const Task *deciding_task(const Scheduler *scheduler) {
    const Task *task = scheduler->tasks.items;
    while (task < &LAST(scheduler->tasks) && has_succeeded(task))
        task++;
    return task;
}

static void run_tasks(Scheduler *scheduler) {
    Admission *admission = scheduler->schedule->admission;
    OsChildren children = {0};
    while (!os_interrupted()) {
        update(scheduler);
        if (has_final_outcome(deciding_task(scheduler)))
            return;
        bool is_time_to_look = os_clock_ms() >= scheduler->next_look_ms;
        if (is_time_to_look)
            scheduler->next_look_ms = os_clock_ms() + POLL_MS;
        if (start_ready_tasks(scheduler, is_time_to_look))
            continue;
        shed_threads(scheduler);
        if (is_time_to_look && admission && admission_must_stop(admission)) {
            scheduler->total.was_stopped = true;
            return;
        }
        children.count = 0;
        EACH (const Task, task, scheduler->tasks)
            if (task->state == TASK_RUNNING)
                PUSH(children, task->child);
        os_children_wait(children, POLL_MS);
    }
}

Outcome run_schedule(const Schedule *schedule) {
    Scheduler scheduler = {.schedule = schedule};
    EACH (const Subcommand, subcommand, schedule->graph.subcommands)
        PUSH(scheduler.tasks, (Task){.subcommand = subcommand});
    run_tasks(&scheduler);

    const Task *last = deciding_task(&scheduler);
    Outcome *total = &scheduler.total;
    total->end = total->was_stopped ? END_SIGNALLED : last->outcome.end;
    total->code = total->was_stopped ? SIGNAL_KILL : last->outcome.code;
    buffer_add_text(&total->errors, schedule->warnings);
    for (const Task *task = scheduler.tasks.items; task <= last; task++) {
        buffer_add(&total->output, buffer_text(task->outcome.output), task->outcome.output.size);
        buffer_add(&total->errors, buffer_text(task->outcome.errors), task->outcome.errors.size);
    }
    restart_from(&scheduler, scheduler.tasks.items);
    os_stop_if_interrupted();
    return *total;
}
