#include "os/resources.h"

#include "channel.h"
#include "clock.h"
#include "lifetime.h"
#include "os/files.h"
#include "os/system.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CGROUP_ROOT "/sys/fs/cgroup"

static const char *read_text(const char *directory, const char *name) {
    Buffer text;
    (void)os_read_file(os_path_join(directory, name), 1 << 16, &text);
    return buffer_text(text);
}

/* Returns 0 if there is no number, and for "max" and -1, which mean that there is no limit. */
static uint64_t parse_amount(const char *text) {
    long long value = text ? strtoll(text, NULL, 10) : 0;
    return value > 0 ? (uint64_t)value : 0;
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* Returns our cgroup and its ancestors, each of which may set a limit. Cgroup v1 has a separate
 * tree for each controller. In a container, only the root may exist. */
static Strings cgroups_for(const char *controller, bool *is_version_1) {
    const char *path = NULL;
    *is_version_1 = false;
    EACH_STRING (line, text_split(read_text("/proc/self", "cgroup"), "\n")) {
        const char *fields = text_after_first(line, ":");
        if (!fields || *is_version_1)
            continue;
        *is_version_1 = strings_contain(text_split(text_until(fields, ":"), ","), controller);
        path = *is_version_1 || *fields == ':' ? text_after_first(fields, ":") : path;
    }

    Strings groups = STRINGS(*is_version_1 ? os_path_join(CGROUP_ROOT, controller) : CGROUP_ROOT);
    EACH_STRING (name, text_split(path, "/")) {
        const char *group = os_path_join(LAST(groups), name);
        PUSH(groups, group);
    }
    return groups;
}

static int count_cores(void) {
#ifdef __linux__
    cpu_set_t allowed = {0};
    (void)sched_getaffinity(0, sizeof allowed, &allowed);
    uint64_t cores = (uint64_t)CPU_COUNT(&allowed);
#else
    uint64_t cores = 0;
#endif
    bool is_version_1 = false;
    EACH_STRING (group, cgroups_for("cpu", &is_version_1)) {
        const char *quota = read_text(group, is_version_1 ? "cpu.cfs_quota_us" : "cpu.max");
        if (parse_amount(quota) == 0)
            continue;
        uint64_t period = parse_amount(is_version_1 ? read_text(group, "cpu.cfs_period_us")
                                                    : text_after_first(quota, " "));
        cores = period > 0 ? least(cores, parse_amount(quota) / period) : cores;
    }
    return (int)cores;
}

int os_cores(void) {
    static int cores = -1;
    if (cores < 0)
        cores = count_cores();
    return cores;
}

/* The count of runnable threads is the whole machine's, also in a container. */
int os_idle_cores(void) {
    Strings fields = text_split(read_text("/proc", "loadavg"), " ");
    int others = fields.count > 3 ? text_number(fields.items[3]) - 1 : 0;
    long idle = sysconf(_SC_NPROCESSORS_ONLN) - others;
    return idle > 0 ? (int)idle : 0;
}

/* A cgroup's usage includes its cached files, which the kernel drops before it kills anything. */
int os_available_megabytes(void) {
    static const struct {
        const char *limit, *usage, *cached;
    } files[] = {
        {"memory.max", "memory.current", "inactive_file active_file"},
        {"memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file total_active_file"},
    };
    const char *kilobytes = text_after_first(read_text("/proc", "meminfo"), "MemAvailable:");
    if (!kilobytes)
        return 0;
    uint64_t spare = parse_amount(kilobytes) << 10;
    bool is_version_1 = false;
    EACH_STRING (group, cgroups_for("memory", &is_version_1)) {
        uint64_t limit = parse_amount(read_text(group, files[is_version_1].limit));
        if (limit == 0 || limit > INT64_MAX / 2)
            continue;
        uint64_t used = parse_amount(read_text(group, files[is_version_1].usage));
        const char *statistics = read_text(group, "memory.stat");
        EACH_STRING (name, text_split(files[is_version_1].cached, " "))
            used -=
                least(used, parse_amount(text_after_first(statistics, text_format("\n%s ", name))));
        spare = least(spare, limit - least(limit, used));
    }
    return (int)(spare >> 20) + 1;
}

int os_memory_kills(void) {
    bool is_version_1 = false;
    Strings groups = cgroups_for("memory", &is_version_1);
    const char *count = NULL;
    /* A container sees its own group as the root, whatever path /proc gives. */
    EACH_STRING (group, STRINGS(LAST(groups), groups.items[0])) {
        const char *events =
            read_text(group, is_version_1 ? "memory.oom_control" : "memory.events");
        count = count ? count : text_after_first(events, "\noom_kill ");
    }
    return text_number(count);
}

int os_process_id(void) {
    return (int)getpid();
}

/* make passes a fifo, or the two descriptors of a pipe. We reopen the pipe so that we can read it
 * without blocking and without changing make's end. Before 4.4, make closes both descriptors for a
 * recipe that is not marked with +, so their numbers may now belong to other files. */
static int open_jobserver(const char *address) {
    const char *path = text_after(address, "fifo:");
    if (!path) {
        int ends[] = {text_number(address), text_number(text_after_first(address, ","))};
        for (size_t i = 0; i < COUNT_OF(ends); i++)
            if (ends[i] <= STDERR_FILENO || fcntl(ends[i], F_GETFD) != 0)
                return -1;
        path = text_format("/proc/self/fd/%d", ends[0]);
        if (!os_same_file(path, text_format("/proc/self/fd/%d", ends[1])))
            return -1;
    }
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        return -1;
    return open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

/* A token must go back as the byte that it was. */
static char held_tokens[UCHAR_MAX];
static int held_count;
static const char *jobserver_address;

int os_take_tokens(const char *address, int wanted) {
    int jobserver = open_jobserver(address);
    ssize_t got = read(jobserver, held_tokens + held_count,
                       least((uint64_t)wanted, sizeof held_tokens - (size_t)held_count));
    channel_close(&jobserver);
    jobserver_address = address;
    held_count += got > 0 ? (int)got : 0;
    return got > 0 ? (int)got : 0;
}

void os_return_tokens(int count) {
    int jobserver = count > 0 ? open_jobserver(jobserver_address) : -1;
    held_count -= count;
    (void)write_fully(jobserver, held_tokens + held_count, (size_t)count);
    channel_close(&jobserver);
}

void tokens_return_all(void) {
    os_return_tokens(held_count);
}

void os_pause(int milliseconds) {
    (void)poll(NULL, 0, milliseconds);
}

int64_t os_clock_ms(void) {
    return clock_ms();
}
