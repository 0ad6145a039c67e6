/* Files and directories. After a failure, os_error() has the system's reason. */
#pragma once

#include "base/text.h"

const char *os_error(void);

typedef enum {
    FILE_MISSING,
    FILE_REGULAR,
    FILE_DIRECTORY,
    FILE_SPECIAL,
} FileKind;

/* These follow symbolic links. */
FileKind os_file_kind(const char *path);
bool os_is_program(const char *path);
bool os_same_file(const char *a, const char *b);

/* Returns text that is the same for every name of one file, or NULL. It follows links too. */
const char *os_file_identity(const char *path);

/* Whether the path itself is a symbolic link or, on Windows, a junction. */
bool os_is_link(const char *path);

/* Returns text that changes whenever the file or directory listing does, or "" if it is missing. */
const char *os_file_stamp(const char *path);

/* Returns the absolute path with every link resolved, or NULL. */
const char *os_real_path(const char *path);

/* Returns the sorted names in a directory, or an empty list if it cannot be read. */
Strings os_list_directory(const char *path);
bool os_can_list_directory(const char *path);
bool os_can_write_directory(const char *path);

/* A regular file open for reading. Opening anything else fails, and never blocks. */
typedef struct OsFile OsFile;
OsFile *os_open(const char *path);
uint64_t os_size(const OsFile *file);
bool os_read_at(OsFile *file, uint64_t offset, void *bytes, size_t size);
void os_close(OsFile *file);

/* Creates a private file, to be written in pieces and then closed. It fails if the file exists. */
OsFile *os_open_new(const char *path);
bool os_write(OsFile *file, const char *bytes, size_t size);

typedef enum {
    READ_OK,
    READ_FAILED,
    READ_TOO_LARGE,
} ReadStatus;

/* Reads a regular file of at most `limit` bytes. */
ReadStatus os_read_file(const char *path, size_t limit, Buffer *contents);

/* Creates a file that only this user can access. It fails if the file exists. */
bool os_create_file(const char *path, const char *bytes, size_t size);

/* Writes a file for the user, with the default permissions. */
bool os_save_file(const char *path, const char *text, bool may_overwrite);

/* Appends to a file of the user's. Other processes may append to it at the same time. */
bool os_append_file(const char *path, const char *text);

/* Replaces a file atomically: readers see the old file or the new one, never a partial one. */
bool os_replace_file(const char *path, const char *bytes, size_t size);

/* Moves a file, even across file systems. The file keeps its permissions. */
bool os_move_file(const char *from, const char *to);

/* Renames a file or directory in one step, within one file system. */
bool os_rename(const char *from, const char *to);

/* Copies a file to a path that does not exist, with its permissions. */
bool os_copy_file(const char *from, const char *to);

/* Dates a file back to 1980, the earliest year that a zip file can hold. */
bool os_backdate(const char *path);

/* Gives a file the permissions that installed files have. Windows needs none. */
bool os_set_installed_mode(const char *path, bool is_program);

void os_remove_tree(const char *path);

/* Removes the tree on any exit, including death by a signal. os_keep_at_exit() cancels that. */
void os_remove_at_exit(const char *path);
void os_keep_at_exit(const char *path);

/* Makes a symbolic link or, on Windows, another name for a file. It fails if `path` exists. */
bool os_make_link(const char *path, const char *target);

/* Returns the space left for this user on the directory's disk, or UINT64_MAX if it is unknown. */
uint64_t os_free_bytes(const char *directory);

/* Returns the seconds since the file was last written, or 0 if it is missing. */
int64_t os_file_age(const char *path);

/* Makes the directory and its missing parents, all private. Returns true if it then exists. */
bool os_make_directories(const char *path);

/* Makes or finds a directory that this user owns and nobody else can write to. */
bool os_claim_directory(const char *path);

/* Whether only this user and the administrator could put something else at this path. */
bool os_is_tamper_proof(const char *path);

/* Makes a private directory whose name starts with `prefix`, and checks that data can be written
 * there. It is removed on any exit, including death by a signal. Returns NULL on failure. */
const char *os_make_scratch_directory(const char *prefix);

/* Removes the scratch directories next to `own` that this user's killed calls left behind, but
 * never a running call's. Without `may_be_slow`, it does so only if the delay is negligible. */
void os_sweep_scratch_directories(const char *own, bool may_be_slow);

/* Whether the file, and any link to it at this path, belongs to this user, to the administrator or
 * to the owner of `directory`. */
bool os_has_trusted_owner(const char *path, const char *directory);

/* An exclusive lock that ends with the process. os_lock() returns NULL on an error or timeout,
 * and soon after the holder has been suspended. */
typedef struct OsLock OsLock;
OsLock *os_lock(const char *path, int wait_seconds);
void os_unlock(OsLock *lock);

/* The text of the locked file, which its holders use to share a little state. */
const char *os_read_locked(OsLock *lock);
void os_write_locked(OsLock *lock, const char *text);
/* While this is on, Ctrl-Z waits, so that it cannot strand a lock that every build needs. */
void os_defer_suspension(bool defers);
