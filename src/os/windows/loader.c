#include "os/loader.h"

#include "os/code_page.h"
#include "os/files.h"
#include "os/system.h"
#include "win32.h"

#include <string.h>

/* A program that is mapped as it would be for running. Its contents are not trusted. */
typedef struct {
    const char *start;
    size_t size;
} Image;

static bool read_image(Image image, size_t offset, void *into, size_t size) {
    return offset <= image.size && size <= image.size - offset &&
           ReadProcessMemory(GetCurrentProcess(), image.start + offset, into, size, NULL);
}

static const char *name_at(Image image, size_t offset) {
    Buffer name = {0};
    for (char byte = 0; read_image(image, offset + name.size, &byte, 1) && byte;)
        buffer_add(&name, &byte, 1);
    return buffer_text(name);
}

static Strings imports_of(const char *start) {
    /* Windows has validated the headers. The 32-bit and 64-bit layouts agree on SizeOfImage. */
    const void *headers = start + ((const IMAGE_DOS_HEADER *)(const void *)start)->e_lfanew;
    const IMAGE_OPTIONAL_HEADER32 *header32 =
        &((const IMAGE_NT_HEADERS32 *)headers)->OptionalHeader;
    const IMAGE_DATA_DIRECTORY *tables =
        header32->Magic == IMAGE_NT_OPTIONAL_HDR32_MAGIC
            ? header32->DataDirectory
            : ((const IMAGE_NT_HEADERS64 *)headers)->OptionalHeader.DataDirectory;
    Image image = {start, header32->SizeOfImage};

    Strings names = {0};
    IMAGE_IMPORT_DESCRIPTOR import;
    for (size_t at = tables[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
         at != 0 && read_image(image, at, &import, sizeof import) && import.Name != 0;
         at += sizeof import)
        PUSH(names, name_at(image, import.Name));
    return names;
}

/* Names that start with api-ms- or ext-ms- are API sets of the system, and have no files. */
static bool would_be_found(const char *name, const char *program) {
    return text_starts_with(text_lower(name), "api-ms-") ||
           text_starts_with(text_lower(name), "ext-ms-") ||
           os_file_kind(os_path_join(os_path_parent(program), name)) == FILE_REGULAR ||
           SearchPathW(NULL, wide(name), NULL, 0, NULL, NULL) > 0;
}

Strings os_missing_libraries(const char *program) {
    Strings missing = {0};
    HANDLE file = CreateFileW(wide_path(program), GENERIC_READ, FILE_SHARE_READ, NULL,
                              OPEN_EXISTING, 0, NULL);
    HANDLE mapping = file == INVALID_HANDLE_VALUE
                         ? NULL
                         : CreateFileMappingW(file, NULL, PAGE_READONLY | SEC_IMAGE, 0, 0, NULL);
    const char *start = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0) : NULL;
    EACH_STRING (name, start ? imports_of(start) : missing)
        if (!would_be_found(name, program))
            strings_add_new(&missing, name);
    if (start)
        (void)UnmapViewOfFile(start);
    close_handle(mapping);
    close_handle(file);
    return missing;
}

const char *os_shared_library_pattern(const char *stem) {
    return text_format("%s%zu_#*.dll", stem, 8 * sizeof(void *));
}

const char *os_static_library_name(const char *stem) {
    return text_format("%s_static.lib", stem);
}

bool os_loader_knows(const char *path) {
    return SearchPathW(NULL, wide(os_path_name(path)), NULL, 0, NULL, NULL) > 0;
}

Strings os_known_libraries(void) {
    return (Strings){0};
}

Strings os_default_library_directories(void) {
    return (Strings){0};
}

Version os_program_version(const char *path) {
    DWORD size = GetFileVersionInfoSizeW(wide_path(path), NULL);
    void *resource = memory_allocate(size, 1);
    void *found = NULL;
    UINT length = 0;
    VS_FIXEDFILEINFO fixed;
    if (size == 0 || !GetFileVersionInfoW(wide_path(path), 0, size, resource) ||
        !VerQueryValueW(resource, L"\\", &found, &length) || length < sizeof fixed)
        return (Version){0};
    memcpy(&fixed, found, sizeof fixed);
    return (Version){HIWORD(fixed.dwFileVersionMS), LOWORD(fixed.dwFileVersionMS)};
}
