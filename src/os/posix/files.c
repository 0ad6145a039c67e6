#include "os/files.h"

#include "channel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

struct OsFile {
    int descriptor;
    uint64_t size;
};

const char *os_error(void) {
    return text_format("%s", strerror(errno));
}

FileKind os_file_kind(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return FILE_MISSING;
    if (S_ISREG(status.st_mode))
        return FILE_REGULAR;
    return S_ISDIR(status.st_mode) ? FILE_DIRECTORY : FILE_SPECIAL;
}

bool os_is_program(const char *path) {
    return os_file_kind(path) == FILE_REGULAR && access(path, X_OK) == 0;
}

bool os_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *os_file_identity(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    return text_format("%jx %jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

bool os_is_link(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

/* The stamp includes the change time because packages and `cp -p` restore the modification time. It
 * omits the device number, which varies from boot to boot. */
const char *os_file_stamp(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return "";
    return text_format("%jx %jx %jx.%lx %jx.%lx", (uintmax_t)status.st_ino,
                       (uintmax_t)status.st_size, (uintmax_t)status.st_mtim.tv_sec,
                       (unsigned long)status.st_mtim.tv_nsec, (uintmax_t)status.st_ctim.tv_sec,
                       (unsigned long)status.st_ctim.tv_nsec);
}

int64_t os_file_age(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 ? time(NULL) - status.st_mtime : 0;
}

const char *os_real_path(const char *path) {
    char *resolved = realpath(path, NULL);
    const char *copy = resolved ? text_format("%s", resolved) : NULL;
    free(resolved);
    return copy;
}

bool os_has_trusted_owner(const char *path, const char *directory) {
    struct stat statuses[2];
    struct stat parent;
    if (lstat(path, &statuses[0]) != 0 || stat(path, &statuses[1]) != 0 ||
        stat(directory, &parent) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (statuses[i].st_uid != geteuid() && statuses[i].st_uid != 0 &&
            statuses[i].st_uid != parent.st_uid)
            return false;
    return true;
}

/* Even opening a named pipe affects its writer, so the file type is checked first. */
OsFile *os_open(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
        return NULL;
    }
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return NULL;
    OsFile *file = NEW(OsFile);
    *file = (OsFile){descriptor, (uint64_t)status.st_size};
    return file;
}

uint64_t os_size(const OsFile *file) {
    return file->size;
}

bool os_read_at(OsFile *file, uint64_t offset, void *bytes, size_t size) {
    if (offset > file->size || size > file->size - offset)
        return false;
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(file->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return false;
    }
    return true;
}

void os_close(OsFile *file) {
    int reason = errno;
    channel_close(&file->descriptor);
    errno = reason;
}

OsFile *os_open_new(const char *path) {
    OsFile *file = NEW(OsFile);
    file->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return file->descriptor >= 0 ? file : NULL;
}

bool os_write(OsFile *file, const char *bytes, size_t size) {
    return write_fully(file->descriptor, bytes, size);
}

/* Reads until the end of the file, because files in /proc report a size of 0. */
static ReadStatus read_to_end(const OsFile *file, size_t limit, Buffer *contents) {
    while (file->size <= limit && contents->size <= limit) {
        char bytes[16384];
        ssize_t got = read(file->descriptor, bytes, sizeof bytes);
        if (got == 0)
            return READ_OK;
        if (got > 0)
            buffer_add(contents, bytes, (size_t)got);
        else if (errno != EINTR)
            return READ_FAILED;
    }
    return READ_TOO_LARGE;
}

ReadStatus os_read_file(const char *path, size_t limit, Buffer *contents) {
    *contents = (Buffer){0};
    OsFile *file = os_open(path);
    if (!file)
        return READ_FAILED;
    ReadStatus status = read_to_end(file, limit, contents);
    os_close(file);
    return status;
}

static bool write_and_close(int descriptor, const char *bytes, size_t size) {
    bool written = write_fully(descriptor, bytes, size);
    return close(descriptor) == 0 && written;
}

bool os_create_file(const char *path, const char *bytes, size_t size) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return descriptor >= 0 && write_and_close(descriptor, bytes, size);
}

bool os_save_file(const char *path, const char *text, bool may_overwrite) {
    int if_present = may_overwrite ? O_TRUNC : O_EXCL;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | if_present, 0666);
    return descriptor >= 0 && write_and_close(descriptor, text, strlen(text));
}

bool os_append_file(const char *path, const char *text) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return descriptor >= 0 && write_and_close(descriptor, text, strlen(text));
}

bool os_make_link(const char *path, const char *target) {
    return symlink(target, path) == 0;
}

bool os_replace_file(const char *path, const char *bytes, size_t size) {
    Buffer temp_path = {0};
    buffer_add_text(&temp_path, text_format("%s.XXXXXX", path));
    int descriptor = mkstemp(temp_path.data);
    if (descriptor < 0)
        return false;
    if (write_and_close(descriptor, bytes, size) && rename(temp_path.data, path) == 0)
        return true;
    (void)unlink(temp_path.data);
    return false;
}

static bool copy_contents(int from, int to) {
    for (;;) {
        char bytes[65536];
        ssize_t got = read(from, bytes, sizeof bytes);
        if (got == 0)
            return true;
        if (got < 0 ? errno != EINTR : !write_fully(to, bytes, (size_t)got))
            return false;
    }
}

/* The old file is unlinked and not overwritten, since it may be a program that is running. */
static bool copy_file(int from, const char *path) {
    struct stat status;
    if (fstat(from, &status) != 0 || (unlink(path) != 0 && errno != ENOENT))
        return false;
    int to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode & 0777);
    if (to < 0)
        return false;
    bool copied = copy_contents(from, to);
    if (close(to) == 0 && copied)
        return true;
    int reason = errno;
    (void)unlink(path);
    errno = reason;
    return false;
}

bool os_rename(const char *from, const char *to) {
    return rename(from, to) == 0;
}

bool os_set_installed_mode(const char *path, bool is_program) {
    return chmod(path, is_program ? 0755 : 0644) == 0;
}

bool os_copy_file(const char *from, const char *to) {
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return false;
    bool copied = copy_file(source, to);
    int reason = errno;
    (void)close(source);
    errno = reason;
    return copied;
}

bool os_move_file(const char *from, const char *to) {
    return rename(from, to) == 0 || (errno == EXDEV && os_copy_file(from, to) && unlink(from) == 0);
}

bool os_backdate(const char *path) {
    const struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = 316000000}};
    return utimensat(AT_FDCWD, path, times, 0) == 0;
}
