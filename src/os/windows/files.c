#include "os/files.h"

#include "os/code_page.h"
#include "win32.h"

#include <string.h>

enum {
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
    READ_LIMIT = 1 << 20,
    TICKS_PER_SECOND = 10000000,
    /* A virus scanner may briefly hold the new file open, and a reader may hold the old one. */
    MOVE_TRIES = 10,
    MOVE_PAUSE_MS = 20,
};

struct OsFile {
    HANDLE handle;
    uint64_t size;
};

static uint64_t to_uint64(DWORD high, DWORD low) {
    return (uint64_t)high << 32 | low;
}

static uint64_t ticks(FILETIME time) {
    return to_uint64(time.dwHighDateTime, time.dwLowDateTime);
}

/* This follows links, opens directories too, and does not need read permission. */
static HANDLE open_for_metadata(const char *path) {
    return CreateFileW(wide_path(path), 0, SHARE_ALL, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

static bool get_file_info(const char *path, BY_HANDLE_FILE_INFORMATION *info) {
    HANDLE handle = open_for_metadata(path);
    bool known = handle != INVALID_HANDLE_VALUE && GetFileInformationByHandle(handle, info);
    close_handle(handle);
    return known;
}

/* Devices are recognised by name, because even querying a named pipe uses up its connection. */
static bool is_device(const char *path) {
    return text_starts_with(path, "\\\\.\\") || text_equal(text_lower(path), "nul");
}

FileKind os_file_kind(const char *path) {
    if (is_device(path))
        return FILE_SPECIAL;
    DWORD attributes = GetFileAttributesW(wide_path(path));
    BY_HANDLE_FILE_INFORMATION target;
    if (attributes == INVALID_FILE_ATTRIBUTES ||
        ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) && !get_file_info(path, &target)))
        return FILE_MISSING;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_DIRECTORY : FILE_REGULAR;
}

/* A batch file does not count as a program, because only a shell can run it. */
bool os_is_program(const char *path) {
    return text_equal(os_program_name(path), path) && os_file_kind(path) == FILE_REGULAR;
}

bool os_same_file(const char *a, const char *b) {
    BY_HANDLE_FILE_INFORMATION first;
    BY_HANDLE_FILE_INFORMATION second;
    return get_file_info(a, &first) && get_file_info(b, &second) &&
           first.dwVolumeSerialNumber == second.dwVolumeSerialNumber &&
           first.nFileIndexHigh == second.nFileIndexHigh &&
           first.nFileIndexLow == second.nFileIndexLow;
}

/* Some network and RAM disks give every file the index 0. */
const char *os_file_identity(const char *path) {
    BY_HANDLE_FILE_INFORMATION info;
    if (is_device(path) || !get_file_info(path, &info))
        return NULL;
    uint64_t index = to_uint64(info.nFileIndexHigh, info.nFileIndexLow);
    return index == 0 ? os_real_path(path)
                      : text_format("%lx %jx", info.dwVolumeSerialNumber, (uintmax_t)index);
}

bool os_is_link(const char *path) {
    DWORD attributes = GetFileAttributesW(wide_path(path));
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT);
}

/* The stamp includes the file index because installers restore the file times. */
const char *os_file_stamp(const char *path) {
    BY_HANDLE_FILE_INFORMATION info;
    if (is_device(path) || !get_file_info(path, &info))
        return "";
    return text_format("%jx %jx %jx", (uintmax_t)to_uint64(info.nFileIndexHigh, info.nFileIndexLow),
                       (uintmax_t)to_uint64(info.nFileSizeHigh, info.nFileSizeLow),
                       (uintmax_t)ticks(info.ftLastWriteTime));
}

int64_t os_file_age(const char *path) {
    WIN32_FILE_ATTRIBUTE_DATA info;
    if (!GetFileAttributesExW(wide_path(path), GetFileExInfoStandard, &info))
        return 0;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return ((int64_t)ticks(now) - (int64_t)ticks(info.ftLastWriteTime)) / TICKS_PER_SECOND;
}

static DWORD final_path(const void *handle, wchar_t *answer, DWORD room) {
    return GetFinalPathNameByHandleW(*(const HANDLE *)handle, answer, room, 0);
}

const char *os_real_path(const char *path) {
    HANDLE handle = open_for_metadata(path);
    if (handle == INVALID_HANDLE_VALUE)
        return NULL;
    const char *real = query_text(final_path, &handle);
    close_handle(handle);
    /* RAM disks often report no final path, and nvcc's tools prefer a share's drive letter. */
    if (!real || text_starts_with(real, "\\\\?\\UNC\\"))
        return full_path(path);
    return text_starts_with(real, "\\\\?\\") ? text_after(real, "\\\\?\\") : real;
}

OsFile *os_open(const char *path) {
    if (is_device(path)) {
        SetLastError(ERROR_NOT_SUPPORTED);
        return NULL;
    }
    HANDLE handle =
        CreateFileW(wide_path(path), GENERIC_READ, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    LARGE_INTEGER size;
    if (handle == INVALID_HANDLE_VALUE || !GetFileSizeEx(handle, &size)) {
        close_handle(handle);
        return NULL;
    }
    OsFile *file = NEW(OsFile);
    *file = (OsFile){handle, (uint64_t)size.QuadPart};
    return file;
}

uint64_t os_size(const OsFile *file) {
    return file->size;
}

bool os_read_at(OsFile *file, uint64_t offset, void *bytes, size_t size) {
    if (offset > file->size || size > file->size - offset)
        return false;
    DWORD got = 0;
    for (size_t done = 0; done < size; done += got) {
        OVERLAPPED position = {0};
        position.Offset = (DWORD)(offset + done);
        position.OffsetHigh = (DWORD)((offset + done) >> 32);
        DWORD wanted = size - done < READ_LIMIT ? (DWORD)(size - done) : READ_LIMIT;
        if (!ReadFile(file->handle, (char *)bytes + done, wanted, &got, &position) || got == 0)
            return false;
    }
    return true;
}

void os_close(OsFile *file) {
    close_handle(file->handle);
    file->handle = NULL;
}

OsFile *os_open_new(const char *path) {
    OsFile *file = NEW(OsFile);
    file->handle = CreateFileW(wide_path(path), GENERIC_WRITE, SHARE_ALL, security_private(),
                               CREATE_NEW, 0, NULL);
    return file->handle != INVALID_HANDLE_VALUE ? file : NULL;
}

bool os_write(OsFile *file, const char *bytes, size_t size) {
    return write_fully(file->handle, bytes, size);
}

ReadStatus os_read_file(const char *path, size_t limit, Buffer *contents) {
    *contents = (Buffer){0};
    OsFile *file = os_open(path);
    if (!file)
        return READ_FAILED;
    ReadStatus status = READ_TOO_LARGE;
    if (file->size <= limit) {
        size_t size = (size_t)file->size;
        *contents = (Buffer){memory_allocate(size + 1, 1), size, size + 1};
        status = os_read_at(file, 0, contents->data, size) ? READ_OK : READ_FAILED;
    }
    os_close(file);
    return status;
}

static bool write_file(const char *path, const char *bytes, size_t size, DWORD disposition,
                       SECURITY_ATTRIBUTES *access) {
    HANDLE handle =
        CreateFileW(wide_path(path), GENERIC_WRITE, FILE_SHARE_READ, access, disposition, 0, NULL);
    bool written = handle != INVALID_HANDLE_VALUE && write_fully(handle, bytes, size);
    close_handle(handle);
    return written;
}

bool os_create_file(const char *path, const char *bytes, size_t size) {
    return write_file(path, bytes, size, CREATE_NEW, security_private());
}

bool os_save_file(const char *path, const char *text, bool may_overwrite) {
    return write_file(path, text, strlen(text), may_overwrite ? CREATE_ALWAYS : CREATE_NEW, NULL);
}

bool os_append_file(const char *path, const char *text) {
    HANDLE handle =
        CreateFileW(wide_path(path), FILE_APPEND_DATA, SHARE_ALL, NULL, OPEN_ALWAYS, 0, NULL);
    bool written = handle != INVALID_HANDLE_VALUE && write_fully(handle, text, strlen(text));
    close_handle(handle);
    return written;
}

bool os_set_installed_mode(const char *path, bool is_program) {
    (void)path, (void)is_program;
    return true;
}

bool os_rename(const char *from, const char *to) {
    for (int tries = 1; !MoveFileExW(wide_path(from), wide_path(to), MOVEFILE_REPLACE_EXISTING);
         tries++) {
        DWORD reason = GetLastError();
        if (tries == MOVE_TRIES ||
            (reason != ERROR_SHARING_VIOLATION && reason != ERROR_ACCESS_DENIED))
            return false;
        Sleep(MOVE_PAUSE_MS);
    }
    return true;
}

static const char *temp_path_for(const char *path) {
    return text_format("%s.%lx", path, GetCurrentProcessId());
}

static bool commit_temp_file(const char *path, bool is_written) {
    if (is_written && os_rename(temp_path_for(path), path))
        return true;
    DWORD reason = GetLastError();
    (void)DeleteFileW(wide_path(temp_path_for(path)));
    return fail_with_code(reason);
}

bool os_replace_file(const char *path, const char *bytes, size_t size) {
    return commit_temp_file(path,
                            write_file(temp_path_for(path), bytes, size, CREATE_ALWAYS, NULL));
}

/* This copies, because a moved file would keep the permissions of our private directory. */
bool os_move_file(const char *from, const char *to) {
    return commit_temp_file(to, CopyFileW(wide_path(from), wide_path(temp_path_for(to)), FALSE)) &&
           DeleteFileW(wide_path(from));
}

/* A symbolic link needs a privilege. A hard link needs the same volume, so elsewhere this copies.
 */
bool os_make_link(const char *path, const char *target) {
    return CreateHardLinkW(wide_path(path), wide_path(target), NULL) ||
           (os_file_kind(path) == FILE_MISSING &&
            commit_temp_file(path,
                             CopyFileW(wide_path(target), wide_path(temp_path_for(path)), FALSE)));
}

bool os_copy_file(const char *from, const char *to) {
    return CopyFileW(wide_path(from), wide_path(to), TRUE);
}

bool os_backdate(const char *path) {
    FILETIME time;
    HANDLE handle = CreateFileW(wide_path(path), FILE_WRITE_ATTRIBUTES, FILE_SHARE_READ, NULL,
                                OPEN_EXISTING, 0, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return false;
    bool is_set =
        SystemTimeToFileTime(&(SYSTEMTIME){.wYear = 1980, .wMonth = 1, .wDay = 6}, &time) &&
        SetFileTime(handle, NULL, NULL, &time);
    close_handle(handle);
    return is_set;
}

bool os_can_write_directory(const char *path) {
    HANDLE handle = CreateFileW(wide_path(path), FILE_ADD_FILE,
                                FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                                OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (handle != INVALID_HANDLE_VALUE)
        close_handle(handle);
    return handle != INVALID_HANDLE_VALUE;
}
