/* All of /proc is read, because many kernels are built without the lists of children. */
#include "process_tree.h"

#include "os/files.h"
#include "os/resources.h"
#include "os/system.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PROC_BYTE_LIMIT = 1 << 20,
    ANCESTOR_LIMIT = 4,
};

typedef struct {
    int id, parent;
    bool has_children;
} Process;

struct OsProcesses {
    Process *items;
    size_t count, capacity;
};

static const char *read_proc(int id, const char *name) {
    Buffer text;
    (void)os_read_file(text_format("/proc/%d/%s", id, name), PROC_BYTE_LIMIT, &text);
    return buffer_text(text);
}

/* The line starts "ID (NAME) STATE PARENT", and the name may hold any character. */
static int parent_of(int id) {
    MemoryMark mark = memory_mark();
    const char *rest = strrchr(read_proc(id, "stat"), ')');
    int parent = rest && strlen(rest) > strlen(") S ") ? text_number(rest + strlen(") S ")) : 0;
    memory_release(mark);
    return parent;
}

const OsProcesses *os_processes(void) {
    OsProcesses *all = NEW(OsProcesses);
    EACH_STRING (name, os_list_directory("/proc")) {
        int id = text_number(name);
        int parent = id > 0 ? parent_of(id) : 0;
        if (parent > 0)
            PUSH(*all, (Process){id, parent, false});
    }
    return all;
}

static OsProcesses tree_of(const OsProcesses *all, int root) {
    OsProcesses tree = {0};
    PUSH(tree, (Process){.id = root});
    /* An id that was reused while /proc was read could make a loop. */
    for (size_t i = 0; i < tree.count && i <= all->count; i++)
        EACH (const Process, process, *all)
            if (process->parent == tree.items[i].id) {
                tree.items[i].has_children = true;
                PUSH(tree, *process);
            }
    return tree;
}

static int megabytes_in(const char *status, const char *field) {
    const char *value = text_after_first(status, field);
    return value ? text_number(value + strspn(value, " \t")) >> 10 : 0;
}

OsUsage os_usage_of(const OsProcesses *all, int root) {
    OsUsage usage = {0};
    OsProcesses tree = tree_of(all, root);
    EACH (const Process, process, tree) {
        const char *status = read_proc(process->id, "status");
        int peak = megabytes_in(status, "\nVmHWM:");
        usage.total += megabytes_in(status, "\nVmRSS:");
        usage.largest_peak = peak > usage.largest_peak ? peak : usage.largest_peak;
        usage.is_suspended |= process->id == root && text_after_first(status, "\nState:\tT");
    }
    return usage;
}

void process_tree_kill_leaves(const pid_t *roots, size_t count, int number) {
    MemoryMark mark = memory_mark();
    const OsProcesses *all = os_processes();
    for (size_t i = 0; i < count; i++) {
        OsProcesses tree = tree_of(all, roots[i]);
        EACH (const Process, process, tree)
            if (!process->has_children)
                (void)kill(process->id, number);
    }
    memory_release(mark);
}

int os_ancestor_running(const char *name, const char **path) {
    int id = (int)getppid();
    for (int depth = 0; id > 1 && depth < ANCESTOR_LIMIT; depth++, id = parent_of(id)) {
        *path = os_real_path(text_format("/proc/%d/exe", id));
        if (*path && text_equal(os_path_name(*path), name))
            return id;
    }
    return 0;
}

/* A line reads "1: FLOCK ADVISORY WRITE PID MAJOR:MINOR:INODE 0 EOF". The device is not compared,
 * because Btrfs and overlays report another one to stat(). */
bool process_holding_lock_is_stopped(int descriptor) {
    MemoryMark mark = memory_mark();
    struct stat status;
    Buffer locks = {0};
    if (fstat(descriptor, &status) == 0)
        (void)os_read_file("/proc/locks", PROC_BYTE_LIMIT, &locks);
    bool is_stopped = false;
    EACH_STRING (line, text_split(buffer_text(locks), "\n"))
        if (strstr(line, text_format(":%ju ", (uintmax_t)status.st_ino)))
            is_stopped |= strstr(read_proc(text_number(text_after_first(line, "WRITE ")), "status"),
                                 "\nState:\tT") != NULL;
    memory_release(mark);
    return is_stopped;
}
