/* How much more work this machine, and the build that started us, can take. */
#pragma once

#include "base/text.h"

/* Each of these returns 0 if the system does not report the value. */
int os_cores(void);               /* the cores that we may use, within a container's quota */
int os_idle_cores(void);          /* those of the whole machine, which count ours as idle */
int os_available_megabytes(void); /* the available memory, within a container's limit */

/* How many processes of our own cgroup have been killed for memory. The system's count would
 * include those of every other job. */
int os_memory_kills(void);

/* The memory of a process and its descendants, in MiB. Only Linux reports it. */
typedef struct {
    int total;         /* what they hold now */
    int largest_peak;  /* the most that any one of them has held */
    bool is_suspended; /* as by Ctrl-Z */
} OsUsage;

/* A snapshot of which process started which. Taking it costs some milliseconds. */
typedef struct OsProcesses OsProcesses;
const OsProcesses *os_processes(void);

OsUsage os_usage_of(const OsProcesses *all, int root);
int os_process_id(void);
/* The nearest of our few closest ancestors that runs a program of this name, or 0. Sets `path` to
 * that program. macOS cannot tell. */
int os_ancestor_running(const char *name, const char **path);

/* Takes up to `wanted` tokens from make's jobserver, and never waits. `address` is the value of its
 * --jobserver-auth. Returns how many it took. Those that are not returned go back when we exit. */
int os_take_tokens(const char *address, int wanted);
void os_return_tokens(int count);

void os_pause(int milliseconds);

/* Milliseconds since some fixed moment. Setting the date does not affect it. */
int64_t os_clock_ms(void);
