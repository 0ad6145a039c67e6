#include "os/process.h"

#include "../held_output.h"
#include "base/command_line.h"
#include "os/code_page.h"
#include "os/system.h"
#include "win32.h"

#include <stdio.h>

enum {
    PIPE_SIZE = 1 << 20,
    POLL_MS = 10,
    /* A job gets Ctrl-C from the console too, so give it time to remove a half-written file. */
    GRACE_MS = 2000,
    /* A process stuck inside a driver does not die. It is left behind. */
    KILL_TIMEOUT_MS = 5000,
};

typedef struct {
    HANDLE read_end;
    HeldStream held;
} Channel;

typedef struct {
    Command command;
    STARTUPINFOW streams;
    Channel output, errors;
    HANDLE process, job;
} Child;

static HANDLE inheritable_copy(HANDLE handle) {
    HANDLE copy = NULL;
    HANDLE self = GetCurrentProcess();
    if (handle && handle != INVALID_HANDLE_VALUE)
        (void)DuplicateHandle(self, handle, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
    return copy;
}

static HANDLE make_inheritable(HANDLE handle) {
    HANDLE copy = inheritable_copy(handle);
    close_handle(handle);
    return copy;
}

static HANDLE open_channel(Channel *channel, HeldStream held) {
    HANDLE write_end = NULL;
    channel->held = held;
    return CreatePipe(&channel->read_end, &write_end, NULL, PIPE_SIZE) ? make_inheritable(write_end)
                                                                       : NULL;
}

static bool stdout_is_stderr(void) {
    HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    return output == errors || (is_console(output) && is_console(errors));
}

/* cl.exe writes its diagnostics to stdout, so buffering a job's errors means buffering both. */
static bool open_streams(Child *child, Outcome *outcome) {
    STARTUPINFOW *streams = &child->streams;
    ChildKind kind = child->command.kind;
    const char *input = child->command.input;
    if (!input && kind == CHILD_PROBE)
        input = "NUL";
    streams->hStdInput = input ? make_inheritable(CreateFileW(wide_path(input), GENERIC_READ,
                                                              FILE_SHARE_READ | FILE_SHARE_WRITE,
                                                              NULL, OPEN_EXISTING, 0, NULL))
                               : inheritable_copy(GetStdHandle(STD_INPUT_HANDLE));
    if (input && !streams->hStdInput)
        return false;
    if (kind == CHILD_JOB || kind == CHILD_PROGRAM) {
        streams->hStdOutput = inheritable_copy(
            GetStdHandle(child->command.is_aside ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE));
        streams->hStdError = stdout_is_stderr() ? streams->hStdOutput
                                                : inheritable_copy(GetStdHandle(STD_ERROR_HANDLE));
        return true;
    }
    streams->hStdOutput =
        open_channel(&child->output, (HeldStream){outcome, .drops_overflow = kind == CHILD_PROBE});
    streams->hStdError =
        kind == CHILD_PROBE || stdout_is_stderr()
            ? streams->hStdOutput
            : open_channel(&child->errors, (HeldStream){outcome, .is_stderr = true});
    if (child->command.output)
        streams->hStdOutput = make_inheritable(CreateFileW(
            wide_path(child->command.output), GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL));
    return streams->hStdOutput && streams->hStdError;
}

static void close_streams(const STARTUPINFOW *streams) {
    close_handle(streams->hStdInput);
    close_handle(streams->hStdOutput);
    if (streams->hStdError != streams->hStdOutput)
        close_handle(streams->hStdError);
}

/* While this is on, the child and everything that it starts die with us, however we die. */
static void set_kill_on_close(HANDLE job, bool kills) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_BREAKAWAY_OK | (kills ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : 0);
    (void)SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

/* nvcc converts the working directory through the code page, so it gets the 8.3 form if that would
 * fail. NULL leaves the directory unchanged. */
static const wchar_t *directory_for(ChildKind kind) {
    const char *directory = os_working_directory();
    if (kind == CHILD_PROGRAM || !directory || os_text_to_narrow(directory))
        return NULL;
    return wide(os_short_path(directory));
}

static bool start(Child *child) {
    Command command = child->command;
    /* The name must end in .exe, because for a batch file the system would start a shell. */
    const char *program = os_program_name(command.path ? command.path : command.words.items[0]);
    DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT |
                  (command.kind == CHILD_PROGRAM ? CREATE_DEFAULT_ERROR_MODE : 0);
    PROCESS_INFORMATION started;
    if (!CreateProcessW(wide(program), wide(command_line_join(command.words)), NULL, NULL, TRUE,
                        flags, environment_block(command.environment),
                        command.directory ? wide(command.directory) : directory_for(command.kind),
                        &child->streams, &started))
        return false;
    child->process = started.hProcess;
    child->job = CreateJobObjectW(NULL, NULL);
    set_kill_on_close(child->job, true);
    (void)AssignProcessToJobObject(child->job, child->process);
    (void)ResumeThread(started.hThread);
    close_handle(started.hThread);
    return true;
}

/* Reads only what is available now, so that a child that never stops writing can still time out. */
static void drain(Channel *channel) {
    DWORD waiting = 0;
    if (!channel->read_end || !PeekNamedPipe(channel->read_end, NULL, 0, NULL, &waiting, NULL))
        return;
    char bytes[16384];
    for (DWORD got = 0; waiting > 0; waiting -= got) {
        DWORD wanted = waiting < sizeof bytes ? waiting : (DWORD)sizeof bytes;
        if (!ReadFile(channel->read_end, bytes, wanted, &got, NULL))
            return;
        if (!held_stream_add(&channel->held, bytes, got)) {
            close_handle(channel->read_end);
            channel->read_end = NULL;
            return;
        }
    }
}

/* Waits for the child, not for its streams: a server that it started may hold them open. */
static bool ends_in_time(Child *child) {
    ChildKind kind = child->command.kind;
    ULONGLONG limit_ms = (ULONGLONG)child->command.timeout_seconds * 1000;
    ULONGLONG deadline_ms = limit_ms > 0 ? GetTickCount64() + limit_ms : UINT64_MAX;
    for (;;) {
        bool has_ended = WaitForSingleObject(child->process, POLL_MS) != WAIT_TIMEOUT;
        drain(&child->output);
        drain(&child->errors);
        ULONGLONG now_ms = GetTickCount64();
        if (has_ended || now_ms > deadline_ms || (os_interrupted() && kind == CHILD_PROBE))
            return has_ended;
        if (os_interrupted() && kind != CHILD_PROGRAM && deadline_ms > now_ms + GRACE_MS)
            deadline_ms = now_ms + GRACE_MS;
    }
}

static void record_usage(HANDLE job, Outcome *outcome) {
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION times = {0};
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION memory = {0};
    (void)QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &times, sizeof times,
                                    NULL);
    (void)QueryInformationJobObject(job, JobObjectExtendedLimitInformation, &memory, sizeof memory,
                                    NULL);
    outcome->cpu_ms = (times.TotalUserTime.QuadPart + times.TotalKernelTime.QuadPart) / 10000;
    outcome->peak_megabytes = (int)(memory.PeakProcessMemoryUsed >> 20) + 1;
}

static void await(Child *child, Outcome *outcome) {
    bool has_ended = ends_in_time(child);
    if (has_ended && !os_interrupted()) {
        /* mspdbsrv and compiler caches leave a server behind, which other compiles are using. */
        set_kill_on_close(child->job, false);
    } else {
        (void)TerminateJobObject(child->job, STATUS_CONTROL_C_EXIT);
        (void)TerminateProcess(child->process, STATUS_CONTROL_C_EXIT);
        (void)WaitForSingleObject(child->process, KILL_TIMEOUT_MS);
    }
    DWORD status = STATUS_CONTROL_C_EXIT;
    if (has_ended)
        (void)GetExitCodeProcess(child->process, &status);
    outcome->end = has_ended || os_interrupted() ? END_EXITED : END_TIMED_OUT;
    outcome->code = (int)status;
    record_usage(child->job, outcome);
}

Outcome os_run(Command command) {
    os_stop_if_interrupted();
    (void)fflush(stdout);
    if (command.kind != CHILD_PROBE)
        console_restore();
    Outcome outcome = {.end = END_NOT_STARTED};
    Child child = {.command = command,
                   .streams = {.cb = sizeof child.streams, .dwFlags = STARTF_USESTDHANDLES}};
    bool started = open_streams(&child, &outcome) && start(&child);
    close_streams(&child.streams);
    if (started)
        await(&child, &outcome);
    close_handle(child.output.read_end);
    close_handle(child.errors.read_end);
    close_handle(child.process);
    close_handle(child.job);

    /* The output of an interrupted probe must not be used as its result. */
    if (command.kind == CHILD_PROBE)
        os_stop_if_interrupted();
    return outcome;
}

/* PlatformTraits tells the callers that children cannot be watched here. */
OsChild *os_child_start(Command command) {
    (void)command;
    return NULL;
}

void os_children_wait(OsChildren children, int milliseconds) {
    (void)children;
    (void)milliseconds;
}

const Outcome *os_child_outcome(OsChild *child) {
    (void)child;
    return NULL;
}

void os_children_kill(OsChildren children) {
    (void)children;
}
