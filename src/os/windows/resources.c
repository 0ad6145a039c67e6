#include "os/resources.h"

#include "win32.h"

#include <tlhelp32.h>

enum {
    ANCESTOR_LIMIT = 4,
    LONGEST_PATH = 32768, /* the system's own limit, in characters */
};

int os_cores(void) {
    DWORD_PTR allowed = 0;
    DWORD_PTR all = 0;
    (void)GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    int cores = 0;
    for (; allowed != 0; allowed &= allowed - 1)
        cores++;
    return cores;
}

int os_runnable_threads(void) {
    return 0;
}

int os_available_megabytes(void) {
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    return GlobalMemoryStatusEx(&memory) ? (int)(memory.ullAvailPhys >> 20) + 1 : 0;
}

const OsProcesses *os_processes(void) {
    return NULL;
}

OsUsage os_usage_of(const OsProcesses *all, int root) {
    (void)all;
    (void)root;
    return (OsUsage){0};
}

int os_memory_kills(void) {
    return 0;
}

/* The result's id is 0 if there is no such process. */
static PROCESSENTRY32W process_entry(HANDLE snapshot, DWORD id) {
    PROCESSENTRY32W entry = {.dwSize = sizeof entry};
    for (BOOL has = Process32FirstW(snapshot, &entry); has; has = Process32NextW(snapshot, &entry))
        if (entry.th32ProcessID == id)
            return entry;
    return (PROCESSENTRY32W){0};
}

static const char *program_of(DWORD id) {
    DWORD room = LONGEST_PATH;
    wchar_t *path = memory_allocate(room, sizeof *path);
    HANDLE process = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, id);
    bool is_known = process && QueryFullProcessImageNameW(process, 0, path, &room);
    close_handle(process);
    return is_known ? from_wide(path) : NULL;
}

int os_ancestor_running(const char *name, const char **path) {
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
    PROCESSENTRY32W entry = process_entry(snapshot, GetCurrentProcessId());
    *path = NULL;
    for (int depth = 0; !*path && entry.th32ProcessID != 0 && depth < ANCESTOR_LIMIT; depth++) {
        entry = process_entry(snapshot, entry.th32ParentProcessID);
        if (text_equal(text_lower(from_wide(entry.szExeFile)), text_format("%s.exe", name)))
            *path = program_of(entry.th32ProcessID);
    }
    close_handle(snapshot);
    return *path ? (int)entry.th32ProcessID : 0;
}

int os_process_id(void) {
    return (int)GetCurrentProcessId();
}

/* On Windows, make's jobserver is a named semaphore. */
static HANDLE open_jobserver(const char *address) {
    return OpenSemaphoreW(SEMAPHORE_MODIFY_STATE | SYNCHRONIZE, FALSE, wide(address));
}

Buffer os_take_tokens(const char *address, size_t wanted) {
    Buffer tokens = {0};
    HANDLE jobserver = open_jobserver(address);
    while (jobserver && tokens.size < wanted && WaitForSingleObject(jobserver, 0) == WAIT_OBJECT_0)
        buffer_add_text(&tokens, "+");
    close_handle(jobserver);
    return tokens;
}

void os_return_tokens(const char *address, Buffer tokens) {
    HANDLE jobserver = tokens.size > 0 ? open_jobserver(address) : NULL;
    if (jobserver)
        (void)ReleaseSemaphore(jobserver, (LONG)tokens.size, NULL);
    close_handle(jobserver);
}

void os_pause(int milliseconds) {
    Sleep((DWORD)milliseconds);
}

int64_t os_clock_ms(void) {
    return (int64_t)GetTickCount64();
}
