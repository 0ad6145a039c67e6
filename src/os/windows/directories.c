#include "os/files.h"

#include "os/process.h"
#include "os/system.h"
#include "win32.h"

#include <stdlib.h>
#include <string.h>

enum {
    PAUSE_MS = 20,
    REMOVE_TRIES = 10,
};

struct OsLock {
    HANDLE handle;
};

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Strings os_list_directory(const char *path) {
    Strings names = {0};
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(wide_path(os_path_join(path, "*")), &entry);
    if (search == INVALID_HANDLE_VALUE)
        return names;
    do {
        const char *name = from_wide(entry.cFileName);
        if (!text_equal(name, ".") && !text_equal(name, ".."))
            PUSH(names, name);
    } while (FindNextFileW(search, &entry));
    (void)FindClose(search);
    if (names.items)
        qsort(names.items, names.count, sizeof *names.items, compare_names);
    return names;
}

/* The root of an empty drive has no entry at all, not even a dot. */
bool os_can_list_directory(const char *path) {
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(wide_path(os_path_join(path, "*")), &entry);
    if (search == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_FILE_NOT_FOUND;
    (void)FindClose(search);
    return true;
}

/* A link or a junction is removed, and never entered. */
static bool try_remove_tree(const char *path) {
    const wchar_t *name = wide_path(path);
    DWORD attributes = GetFileAttributesW(name);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return true;
    if (attributes & FILE_ATTRIBUTE_READONLY)
        (void)SetFileAttributesW(name, FILE_ATTRIBUTE_NORMAL);
    if (!(attributes & FILE_ATTRIBUTE_DIRECTORY))
        return DeleteFileW(name);
    Strings names =
        attributes & FILE_ATTRIBUTE_REPARSE_POINT ? (Strings){0} : os_list_directory(path);
    EACH_STRING (entry, names)
        (void)try_remove_tree(os_path_join(path, entry));
    return RemoveDirectoryW(name);
}

/* An open file cannot be removed, and a killed subprocess takes a moment to close its files. */
void os_remove_tree(const char *path) {
    for (int tries = 1; !try_remove_tree(path) && tries < REMOVE_TRIES; tries++)
        Sleep(PAUSE_MS);
}

bool os_make_directories(const char *path) {
    if (os_file_kind(path) == FILE_MISSING) {
        const char *parent = os_path_parent(path);
        if (text_equal(parent, path) || !os_make_directories(parent))
            return false;
        if (!CreateDirectoryW(wide_path(path), security_private()) &&
            GetLastError() != ERROR_ALREADY_EXISTS)
            return false;
    }
    return os_file_kind(path) == FILE_DIRECTORY || fail_with_code(ERROR_DIRECTORY);
}

bool os_claim_directory(const char *path) {
    return os_make_directories(path) && security_is_ours(path);
}

/* On Windows, write access to a directory does not allow removing or renaming its private files. */
bool os_is_tamper_proof(const char *path) {
    (void)path;
    return true;
}

OsLock *os_lock(const char *path, int wait_seconds) {
    HANDLE handle = CreateFileW(wide_path(path), GENERIC_READ | GENERIC_WRITE,
                                FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_ALWAYS, 0, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return NULL;
    ULONGLONG deadline_ms = GetTickCount64() + (ULONGLONG)wait_seconds * 1000;
    while (!LockFile(handle, 0, 0, 1, 0)) {
        if (GetLastError() != ERROR_LOCK_VIOLATION || GetTickCount64() > deadline_ms) {
            close_handle(handle);
            return NULL;
        }
        Sleep(PAUSE_MS);
        os_stop_if_interrupted();
    }
    OsLock *lock = NEW(OsLock);
    lock->handle = handle;
    return lock;
}

void os_unlock(OsLock *lock) {
    if (!lock)
        return;
    (void)UnlockFile(lock->handle, 0, 0, 1, 0);
    close_handle(lock->handle);
}

const char *os_read_locked(OsLock *lock) {
    Buffer text = {0};
    char bytes[4096];
    (void)SetFilePointer(lock->handle, 0, NULL, FILE_BEGIN);
    for (DWORD got = 0; ReadFile(lock->handle, bytes, sizeof bytes, &got, NULL) && got > 0;)
        buffer_add(&text, bytes, got);
    return buffer_text(text);
}

/* The text ends at its NUL. */
void os_write_locked(OsLock *lock, const char *text) {
    DWORD written = 0;
    (void)SetFilePointer(lock->handle, 0, NULL, FILE_BEGIN);
    (void)WriteFile(lock->handle, text, (DWORD)strlen(text) + 1, &written, NULL);
}

uint64_t os_free_bytes(const char *directory) {
    ULARGE_INTEGER available;
    return GetDiskFreeSpaceExW(wide_path(os_path_join(directory, "")), &available, NULL, NULL)
               ? available.QuadPart
               : UINT64_MAX;
}

void os_defer_suspension(bool defers) {
    (void)defers;
}
