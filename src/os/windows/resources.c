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

int os_idle_cores(void) {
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

/* No compile borrows cores on Windows. */
int os_take_tokens(const char *address, int wanted) {
    (void)address;
    (void)wanted;
    return 0;
}

void os_return_tokens(int count) {
    (void)count;
}

void os_pause(int milliseconds) {
    Sleep((DWORD)milliseconds);
}

int64_t os_clock_ms(void) {
    return (int64_t)GetTickCount64();
}
