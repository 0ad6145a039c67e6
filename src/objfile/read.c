/* Opens a file, detects its format and lists its containers. */
#include "scan.h"

#define MAGIC(literal) literal, sizeof(literal) - 1

/* Files that a user may well expect to work, so the refusal should say what they are. */
static const struct {
    const char *magic;
    size_t size;
    const char *problem;
} foreign_formats[] = {
    {MAGIC("\xcf\xfa\xed\xfe"), "is a Mach-O file, which cannot be read"},
    {MAGIC("\xce\xfa\xed\xfe"), "is a Mach-O file, which cannot be read"},
    {MAGIC("BC\xc0\xde"), "is LLVM bitcode, which has no device code until it is linked"},
    {MAGIC("\xed\x43\x4e\x7f"), "is OptiX or LTO IR, which the driver cannot load directly"},
    {MAGIC("\0\0\xff\xff"), "is a /GL or import object, which cannot be read until it is linked"},
    {MAGIC("MZ"), "is truncated or corrupt: it has an MZ header but no PE header"},
    {MAGIC("PK\3\4"), "is a zip file or a wheel: unpack it first"},
    {MAGIC("#!"), "is a script, not a compiled program"},
};

static const char *why_unknown(Region file) {
    if (file.size == 0)
        return "is empty";
    for (size_t i = 0; i < COUNT_OF(foreign_formats); i++)
        if (region_has(file, 0, foreign_formats[i].magic, foreign_formats[i].size))
            return foreign_formats[i].problem;
    return "is not a program, library, object, archive, fatbin, cubin or PTX file";
}

/* The host linker copies a device link's inputs along with its output. If a file has only
 * relocatable containers, no device link has been done yet. */
static void mark_leftovers(DeviceCode *code) {
    bool device_linked = false;
    EACH (const Container, container, code->containers)
        device_linked |= !container->relocatable;
    EACH (Container, container, code->containers) {
        container->leftover = container->relocatable && device_linked;
        container->relocatable &= !device_linked;
    }
}

DeviceCode device_code_read_with_imports(const char *path, const char *prefix) {
    DeviceCode code = {.path = path};
    Scan scan = {.code = &code, .file = path, .import_prefix = prefix};
    ByteSource source;
    Region file = source_open(&source, path);
    code.kind = is_archive(file) ? scan_archive(&scan, file) : scan_single_file(&scan, file);
    if (code.kind == DEVICE_FILE_UNKNOWN)
        region_fail(file, why_unknown(file));

    code.problem = source_close(&source);
    if (code.problem && !prefix)
        return (DeviceCode){.path = path, .kind = code.kind, .problem = code.problem};
    if (code.kind == DEVICE_FILE_PROGRAM || code.kind == DEVICE_FILE_SHARED_LIBRARY)
        mark_leftovers(&code);
    return code;
}

DeviceCode device_code_read(const char *path) {
    return device_code_read_with_imports(path, NULL);
}

ObjectExtents object_extents(const char *path) {
    ObjectExtents extents = {0};
    Scan scan = {.code = &(DeviceCode){.path = path}, .file = path, .extents = &extents};
    ByteSource source;
    Region file = source_open(&source, path);
    (void)(is_archive(file) ? scan_archive(&scan, file) : scan_single_file(&scan, file));
    return source_close(&source) ? (ObjectExtents){0} : extents;
}

const char *device_file_kind_name(DeviceFileKind kind) {
    static const char *const names[] = {
        [DEVICE_FILE_UNKNOWN] = "file",
        [DEVICE_FILE_PROGRAM] = "program",
        [DEVICE_FILE_SHARED_LIBRARY] = "shared library",
        [DEVICE_FILE_OBJECT] = "object",
        [DEVICE_FILE_ARCHIVE] = "archive",
        [DEVICE_FILE_FATBIN] = "fatbin",
        [DEVICE_FILE_CUBIN] = "cubin",
        [DEVICE_FILE_PTX] = "PTX file",
    };
    return names[kind];
}
