#include "os/resources.h"

#include "win32.h"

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

int os_ancestor_running(const char *name, const char **path) {
    (void)name;
    (void)path;
    return 0;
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
