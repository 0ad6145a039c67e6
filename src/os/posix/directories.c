#include "os/files.h"

#include "clock.h"
#include "os/process.h"
#include "os/resources.h"
#include "os/system.h"
#include "process_tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

struct OsLock {
    int descriptor;
};

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Strings os_list_directory(const char *path) {
    Strings names = {0};
    DIR *directory = opendir(path);
    if (!directory)
        return names;
    for (struct dirent *entry = readdir(directory); entry; entry = readdir(directory))
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            PUSH(names, text_slice(entry->d_name, strlen(entry->d_name)));
    (void)closedir(directory);
    if (names.items)
        qsort(names.items, names.count, sizeof *names.items, compare_names);
    return names;
}

bool os_can_list_directory(const char *path) {
    return access(path, R_OK | X_OK) == 0;
}

/* This works through descriptors, so that a symlink swapped in cannot lead it out of the tree. */
static void remove_contents(int parent, const char *name) {
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *directory = descriptor >= 0 ? fdopendir(descriptor) : NULL;
    if (!directory)
        return;
    for (struct dirent *entry = readdir(directory); entry; entry = readdir(directory)) {
        if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, "..") ||
            unlinkat(descriptor, entry->d_name, 0) == 0)
            continue;
        remove_contents(descriptor, entry->d_name);
        (void)unlinkat(descriptor, entry->d_name, AT_REMOVEDIR);
    }
    (void)closedir(directory);
}

void os_remove_tree(const char *path) {
    /* The subprocesses of a killed nvcc outlive it, and may add a file while we are removing. */
    for (int tries = 0; tries < 5; tries++) {
        remove_contents(AT_FDCWD, path);
        if (rmdir(path) == 0 || errno == ENOENT || (errno == ENOTDIR && unlink(path) == 0))
            return;
    }
}

bool os_make_directories(const char *path) {
    Strings missing = {0};
    for (; os_file_kind(path) == FILE_MISSING; path = os_path_parent(path)) {
        if (strings_contain(missing, path))
            return false;
        PUSH(missing, path);
    }
    for (; missing.count > 0; missing.count--) {
        path = LAST(missing);
        if (mkdir(path, 0700) != 0 && errno != EEXIST)
            return false;
    }
    errno = ENOTDIR;
    return os_file_kind(path) == FILE_DIRECTORY;
}

/* Under sudo, HOME may be another user's. A directory that root made there would lock them out. */
static bool is_under_other_users_directory(const char *path) {
    struct stat status;
    for (; stat(path, &status) != 0; path = os_path_parent(path))
        if (text_equal(path, os_path_parent(path)))
            return true;
    return status.st_uid != geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

bool os_claim_directory(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0 && (is_under_other_users_directory(path) ||
                                      !os_make_directories(path) || lstat(path, &status) != 0))
        return false;
    return S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH)) && access(path, W_OK) == 0;
}

/* The owner of / counts as root, because root has another ID in a user namespace. A group with the
 * user's ID is taken to be that user's private group. */
static bool is_tamper_proof_as_written(const char *path, uid_t user, uid_t root) {
    for (; !text_equal(path, os_path_parent(path)); path = os_path_parent(path)) {
        struct stat status;
        if (lstat(path, &status) != 0 ||
            (status.st_uid != user && status.st_uid != root && status.st_uid != 0))
            return false;
        mode_t others = S_IWOTH | (status.st_gid == user ? 0 : S_IWGRP);
        if (S_ISDIR(status.st_mode) && (status.st_mode & others) && !(status.st_mode & S_ISVTX))
            return false;
    }
    return true;
}

bool os_is_tamper_proof(const char *path) {
    struct stat top;
    const char *real = os_real_path(path);
    uid_t user = geteuid();
    return real && stat("/", &top) == 0 && is_tamper_proof_as_written(real, user, top.st_uid) &&
           (text_equal(real, path) || is_tamper_proof_as_written(path, user, top.st_uid));
}

/* flock() works over NFS too. */
enum {
    LONGEST_LOCK_PAUSE_MS = 100,
    PAUSES_PER_LOOK = 10, /* at the holder of the lock */
};

OsLock *os_lock(const char *path, int wait_seconds) {
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (descriptor < 0)
        return NULL;
    int64_t deadline_ms = clock_ms() + (int64_t)wait_seconds * 1000;
    for (int pause_ms = 1, long_pauses = 0; flock(descriptor, LOCK_EX | LOCK_NB) != 0;) {
        if (errno != EWOULDBLOCK || clock_ms() >= deadline_ms ||
            (pause_ms >= LONGEST_LOCK_PAUSE_MS && ++long_pauses % PAUSES_PER_LOOK == 1 &&
             process_holding_lock_is_stopped(descriptor))) {
            (void)close(descriptor);
            return NULL;
        }
        os_pause(pause_ms);
        /* A short wait ends promptly, and many long ones cost little. */
        pause_ms += pause_ms < LONGEST_LOCK_PAUSE_MS ? 1 + pause_ms / 8 : 0;
        os_stop_if_interrupted();
    }
    OsLock *lock = NEW(OsLock);
    lock->descriptor = descriptor;
    return lock;
}

void os_unlock(OsLock *lock) {
    /* A task forked since os_lock() shares the lock, so close() alone would not release it. */
    if (lock && flock(lock->descriptor, LOCK_UN) == 0)
        (void)close(lock->descriptor);
}

void os_defer_suspension(bool defers) {
    sigset_t signals;
    (void)sigemptyset(&signals);
    (void)sigaddset(&signals, SIGTSTP);
    (void)sigprocmask(defers ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL);
}

const char *os_read_locked(OsLock *lock) {
    Buffer text = {0};
    char bytes[4096];
    for (ssize_t got; (got = pread(lock->descriptor, bytes, sizeof bytes, (off_t)text.size)) > 0;)
        buffer_add(&text, bytes, (size_t)got);
    return buffer_text(text);
}

/* The text ends at its NUL. Truncating the file instead would make ext4 write it to the disk. */
void os_write_locked(OsLock *lock, const char *text) {
    ssize_t written = pwrite(lock->descriptor, text, strlen(text) + 1, 0);
    (void)written; /* a reader must expect stale text anyway, since a holder may be killed */
}

uint64_t os_free_bytes(const char *directory) {
    struct statvfs disk;
    if (statvfs(directory, &disk) != 0 || disk.f_blocks == 0)
        return UINT64_MAX;
    bool is_out_of_inodes = disk.f_files > 0 && disk.f_favail == 0;
    return is_out_of_inodes ? 0 : (uint64_t)disk.f_bavail * disk.f_frsize;
}

bool os_can_write_directory(const char *path) {
    return access(path, W_OK) == 0;
}
