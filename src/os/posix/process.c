#include "os/process.h"

#include "channel.h"
#include "clock.h"
#include "lifetime.h"
#include "orphans.h"
#include "os/files.h"
#include "os/resources.h"
#include "os/system.h"
#include "process_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    POLL_INTERVAL_MS = 100,
    /* A process stuck inside a driver does not die even by SIGKILL. It is left behind. */
    KILL_TIMEOUT_MS = 1000,
    /* Taking a running kernel off the GPU is slower. */
    PROGRAM_KILL_TIMEOUT_MS = 10000,
};

typedef struct OsChild {
    Command command;
    Outcome outcome;
    bool drops_overflow;
    pid_t id;
    Channel output, errors;
    bool merged; /* both streams go to `output` */
    Processes earlier_children;
    int oom_kills; /* os_memory_kills() when we first read it, or -1 */
    struct rusage usage;
    int64_t next_stop_check_ms;
} Child;

static char **null_terminated(Strings list) {
    char **vector = memory_allocate(list.count + 1, sizeof *vector);
    return list.items ? memcpy(vector, list.items, list.count * sizeof *vector) : vector;
}

static bool is_changed(const char *entry, const Variable *from, const Variable *end) {
    for (; from < end; from++) {
        const char *rest = text_after(entry, from->name);
        if (rest && *rest == '=')
            return true;
    }
    return false;
}

static Strings environment_with(Variables changes) {
    Strings inherited = os_environment();
    if (changes.count == 0)
        return inherited;
    const Variable *end = changes.items + changes.count;
    Strings entries = {0};
    EACH_STRING (entry, inherited)
        if (!is_changed(entry, changes.items, end))
            PUSH(entries, entry);
    EACH (const Variable, change, changes) {
        const char *entry = text_format("%s=%s", change->name, change->value ? change->value : "");
        if (change->value && !is_changed(entry, change + 1, end))
            PUSH(entries, entry);
    }
    return entries;
}

static bool stdout_is_stderr(void) {
    struct stat output;
    struct stat errors;
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
           output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

static bool open_channels(Child *child) {
    ChildKind kind = child->command.kind;
    if (kind == CHILD_JOB || kind == CHILD_PROGRAM)
        return true;
    HeldStream held = {&child->outcome, .drops_overflow = child->drops_overflow,
                       .is_shown = child->command.shows_held_output};
    if (kind == CHILD_PROBE) {
        child->merged = true;
        return channel_open(&child->output, -1, held);
    }
    /* Under `2>&1` one channel keeps the lines in their order. */
    child->merged = kind == CHILD_JOB_HOLDING_ALL && stdout_is_stderr();
    if (kind == CHILD_JOB_HOLDING_ALL && !channel_open(&child->output, STDOUT_FILENO, held))
        return false;
    held.is_stderr = true;
    return child->merged || channel_open(&child->errors, STDERR_FILENO, held);
}

static bool redirect(int from, int to) {
    return from < 0 || dup2(from, to) >= 0;
}

/* Runs in the child. Returns only on failure. */
static void exec_child(const Child *child, char **words, char **environment, const sigset_t *mask) {
    const char *input = child->command.input;
    if (child->command.kind == CHILD_PROBE) {
        (void)setpgid(0, 0);
        input = input ? input : "/dev/null";
    }
    lifetime_die_with_parent();
    lifetime_enter_child();
    (void)sigprocmask(SIG_SETMASK, mask, NULL);

    int source = input ? open(input, O_RDONLY | O_CLOEXEC) : -1;
    const char *output = child->command.output;
    int sink = output ? open(output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)
                      : child->output.write_end;
    sink = child->command.is_aside ? STDERR_FILENO : sink;
    const char *directory = child->command.directory;
    if ((!directory || chdir(directory) == 0) && (!input || source >= 0) &&
        (!output || sink >= 0) && redirect(source, STDIN_FILENO) && redirect(sink, STDOUT_FILENO) &&
        redirect(child->merged ? child->output.write_end : child->errors.write_end, STDERR_FILENO))
        (void)execve(child->command.path ? child->command.path : words[0], words, environment);
}

#ifdef __linux__

/* Returns the child's id, or -1. Sets `reason` to the child's errno if its exec failed.
 *
 * This uses vfork(), because fork() copies page tables that exec then drops, which costs a tenth of
 * a call with a warm cache. posix_spawn() cannot make the child die when we do. */
static pid_t fork_and_exec(const Child *child, char **words, char **environment,
                           const sigset_t *mask, volatile int *reason) {
    /* NOLINTBEGIN(clang-analyzer-*.vfork,clang-analyzer-*.Vfork): it makes system calls alone */
    pid_t id = vfork();
    if (id == 0) {
        exec_child(child, words, environment, mask);
        *reason = errno;
        _exit(127);
    }
    /* NOLINTEND(clang-analyzer-*.vfork,clang-analyzer-*.Vfork) */
    return id;
}

#else

/* On macOS, vfork() shares no memory, so the child's errno comes back through a pipe. */
static pid_t fork_and_exec(const Child *child, char **words, char **environment,
                           const sigset_t *mask, volatile int *reason) {
    int ends[2];
    if (pipe(ends) != 0)
        return -1;
    pid_t id = fork();
    if (id == 0) {
        (void)close(ends[0]);
        (void)fcntl(ends[1], F_SETFD, FD_CLOEXEC);
        exec_child(child, words, environment, mask);
        int error = errno;
        _exit(write(ends[1], &error, sizeof error) < 0 ? 126 : 127);
    }
    int error = errno;
    (void)close(ends[1]);
    if (read(ends[0], &error, sizeof error) > 0)
        *reason = error;
    (void)close(ends[0]);
    errno = error;
    return id;
}

#endif

static bool start(Child *child, char **words, char **environment) {
    sigset_t all;
    sigset_t mask;
    (void)sigfillset(&all);
    (void)sigprocmask(SIG_SETMASK, &all, &mask);

    volatile int reason = 0;
    pid_t id = fork_and_exec(child, words, environment, &mask, &reason);
    if (id < 0)
        reason = errno;
    else if (reason != 0)
        (void)waitpid(id, NULL, 0);
    child->id = id;
    (void)sigprocmask(SIG_SETMASK, &mask, NULL);
    errno = reason;
    return reason == 0;
}

/* As in execvp(), a command that the user named may be a script with no #! line. */
static bool start_command(Child *child) {
    char **environment = null_terminated(environment_with(child->command.environment));
    if (start(child, null_terminated(child->command.words), environment))
        return true;
    if (errno != ENOEXEC || !child->command.path)
        return false;
    Strings words = STRINGS("/bin/sh", child->command.path);
    strings_extend(&words, strings_after(child->command.words, 1));
    child->command.path = NULL;
    return start(child, null_terminated(words), environment);
}

static void kill_child(const Child *child) {
    (void)kill(child->command.kind == CHILD_PROBE ? -child->id : child->id, SIGKILL);
}

/* Waits for output or a signal, and reads the output. Returns false if the wait timed out. */
static bool poll_children(OsChildren children, int wait_ms) {
    MemoryMark mark = memory_mark();
    struct pollfd *watched = memory_allocate(2 * children.count + 1, sizeof *watched);
    nfds_t count = 0;
    watched[count++] = (struct pollfd){.fd = lifetime_wakeup_descriptor(), .events = POLLIN};
    EACH (Child *, child, children) {
        watched[count++] = (struct pollfd){.fd = (*child)->output.read_end, .events = POLLIN};
        watched[count++] = (struct pollfd){.fd = (*child)->errors.read_end, .events = POLLIN};
    }
    int events = poll(watched, count, wait_ms);
    memory_release(mark);
    EACH (Child *, child, children) {
        channel_drain(&(*child)->output);
        channel_drain(&(*child)->errors);
    }
    return events != 0;
}

static bool poll_child(Child *child, int wait_ms) {
    return poll_children((OsChildren){&child, 1, 1}, wait_ms);
}

/* A shell with job control has a process group of its own, so its `suspend` stops only itself. The
 * shell that started us would then wait forever, for a terminal that nobody reads. */
static void stop_with_child(pid_t child) {
    pid_t group = getpgid(child);
    if (group == getpgrp())
        return;
    int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC | O_NOCTTY);
    if (tcgetpgrp(terminal) == group || tcgetpgrp(terminal) == getpgrp()) {
        (void)kill(0, SIGTSTP);
        /* After `bg`, the system stops us here again, until `fg` gives us the terminal. */
        if (tcgetpgrp(terminal) != group)
            (void)tcsetpgrp(terminal, group);
        (void)kill(-group, SIGCONT);
    }
    channel_close(&terminal);
}

/* We must also reap the orphans of a user's program, or it would see them as still running. */
static bool has_ended(Child *child, int *status) {
    ChildKind kind = child->command.kind;
    for (;;) {
        pid_t ended = wait4(kind == CHILD_PROGRAM ? -1 : child->id, status,
                            WNOHANG | (kind == CHILD_JOB ? WUNTRACED : 0), &child->usage);
        if (ended == child->id && WIFSTOPPED(*status))
            stop_with_child(child->id);
        else if (ended <= 0 || ended == child->id)
            return ended != 0;
    }
}

/* The killing is repeated, since nvcc may have been between two steps. A job is left alone once the
 * user has seen some of its output. */
static void stop_if_asked(Child *child) {
    Outcome *outcome = &child->outcome;
    const Command *command = &child->command;
    if (!command->must_stop || clock_ms() < child->next_stop_check_ms)
        return;
    child->next_stop_check_ms = clock_ms() + POLL_INTERVAL_MS;
    if (!outcome->was_stopped && !outcome->was_passed_on)
        outcome->was_stopped = command->must_stop(command->context);
    if (outcome->was_stopped)
        process_tree_kill_leaves(&child->id, 1, SIGKILL);
}

static void record_end(Child *child, int status) {
    const struct rusage *usage = &child->usage;
    Outcome *outcome = &child->outcome;
    outcome->end = WIFSIGNALED(status) ? END_SIGNALLED : END_EXITED;
    outcome->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    outcome->cpu_ms = (int64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000 +
                      (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / 1000;
#ifdef __APPLE__
    outcome->peak_megabytes = (int)(usage->ru_maxrss >> 20) + 1;
#else
    outcome->peak_megabytes = (int)(usage->ru_maxrss >> 10) + 1;
#endif
}

/* Waits for the child, not for its streams: a daemon that it started may hold them open. */
static bool ends_by(Child *child, int64_t deadline_ms, int *status) {
    for (;;) {
        int pending = lifetime_take_signal();
        if (child->command.kind == CHILD_PROBE && os_interrupted())
            kill_child(child);
        else if (pending != 0)
            (void)kill(child->id, pending);

        if (has_ended(child, status)) {
            (void)poll_child(child, 0);
            return true;
        }
        stop_if_asked(child);
        int64_t left_ms = deadline_ms - clock_ms();
        if (left_ms <= 0)
            return false;
        /* The wait is capped in case our caller started us with SIGCHLD blocked. The OOM count is
         * slow to read, so it is read only once the child is quiet. */
        if (!poll_child(child, left_ms < POLL_INTERVAL_MS ? (int)left_ms : POLL_INTERVAL_MS) &&
            child->oom_kills < 0)
            child->oom_kills = os_memory_kills();
    }
}

static void await(Child *child) {
    Outcome *outcome = &child->outcome;
    int64_t limit_ms = (int64_t)child->command.timeout_seconds * 1000;
    bool is_program = child->command.kind == CHILD_PROGRAM;
    int wait_ms = is_program ? PROGRAM_KILL_TIMEOUT_MS : KILL_TIMEOUT_MS;
    int status = 0;
    bool is_late = !ends_by(child, limit_ms > 0 ? clock_ms() + limit_ms : INT64_MAX, &status);
    if (is_late) {
        kill_child(child);
        (void)ends_by(child, clock_ms() + wait_ms, &status);
    }
    record_end(child, is_late ? 0 : status);
    outcome->end = is_late ? END_TIMED_OUT : outcome->end;
    outcome->memory_ran_out =
        !outcome_ok(*outcome) && child->oom_kills >= 0 && os_memory_kills() > child->oom_kills;
    if (is_program && (is_late || os_interrupted()))
        orphans_kill(child->earlier_children, clock_ms() + wait_ms);
}

static void close_channels(Child *child) {
    channel_close(&child->output.read_end);
    channel_close(&child->errors.read_end);
}

/* On failure, errno has the reason. */
static bool open_and_start(Child *child, Command command, bool drops_overflow) {
    *child = (Child){command,
                     {.end = END_NOT_STARTED},
                     drops_overflow,
                     .output = NO_CHANNEL,
                     .errors = NO_CHANNEL,
                     .oom_kills = -1};
    if (command.kind == CHILD_PROGRAM)
        child->earlier_children = orphans_adopt();
    bool started = open_channels(child) && start_command(child);
    int reason = errno;
    channel_close(&child->output.write_end);
    channel_close(&child->errors.write_end);
    if (!started)
        close_channels(child);
    errno = reason;
    return started;
}

Outcome os_run(Command command) {
    os_stop_if_interrupted();
    Child child;
    if (!open_and_start(&child, command, command.kind == CHILD_PROBE))
        return child.outcome;
    await(&child);
    close_channels(&child);
    /* The output of an interrupted probe must not be used as its result. */
    if (command.kind == CHILD_PROBE)
        os_stop_if_interrupted();
    return child.outcome;
}

OsChild *os_child_start(Command command) {
    Child *child = NEW(Child);
    return open_and_start(child, command, true) ? child : NULL;
}

void os_children_wait(OsChildren children, int milliseconds) {
    (void)poll_children(children, milliseconds);
    (void)lifetime_take_signal();
}

const Outcome *os_child_outcome(OsChild *child) {
    int status = 0;
    if (child->outcome.end == END_NOT_STARTED && has_ended(child, &status)) {
        (void)poll_child(child, 0);
        close_channels(child);
        record_end(child, status);
    }
    return child->outcome.end == END_NOT_STARTED ? NULL : &child->outcome;
}

/* A compiler gets a moment to remove its unfinished output. */
void os_children_kill(OsChildren children) {
    pid_t *ids = memory_allocate(children.count + 1, sizeof *ids);
    int64_t deadline_ms = clock_ms() + POLL_INTERVAL_MS;
    for (bool is_first = true;; is_first = false) {
        size_t count = 0;
        EACH (Child *, child, children)
            if (!os_child_outcome(*child))
                ids[count++] = (*child)->id;
        if (count == 0)
            return;
        if (is_first || clock_ms() >= deadline_ms)
            process_tree_kill_leaves(ids, count, is_first ? SIGTERM : SIGKILL);
        os_children_wait(children, POLL_INTERVAL_MS);
    }
}

Buffer os_read_input(void) {
    Buffer input = {0};
    for (;;) {
        char bytes[16384];
        os_stop_if_interrupted();
        ssize_t got = read(STDIN_FILENO, bytes, sizeof bytes);
        if (got > 0)
            buffer_add(&input, bytes, (size_t)got);
        else if (got < 0 && errno == EAGAIN)
            (void)poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1);
        else if (got == 0 || errno != EINTR)
            return input;
    }
}

bool os_input_is_terminal(void) {
    return isatty(STDIN_FILENO);
}

const char *os_read_line(void) {
    Buffer line = {0};
    for (char byte = 0; byte != '\n';) {
        os_stop_if_interrupted();
        ssize_t got = read(STDIN_FILENO, &byte, 1);
        if (got > 0)
            buffer_add(&line, &byte, 1);
        else if (got == 0 || errno != EINTR)
            return "";
    }
    return buffer_text(line);
}
