#include "scan.h"

#include <string.h>

/* Limits the memory that a file can make us use. cuBLASLt has fewer than 10,000 records. */
enum {
    RECORD_LIMIT = 250 * 1000,
    IMPORT_NAME_LIMIT = 80, /* longer names are cut */
};

static const struct {
    bool (*recognizes)(Region file);
    DeviceFileKind (*walk)(Scan *scan, Region file);
} formats[] = {
    {is_elf, scan_elf},       {is_pe, scan_pe},   {is_coff_object, scan_coff_object},
    {is_fatbin, scan_fatbin}, {is_ptx, scan_ptx},
};

bool may_hold_device_code(Buffer head) {
    ByteSource source;
    Region file = source_wrap(&source, head);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].recognizes(file))
            return true;
    return is_archive(file) && !is_thin_archive(file);
}

DeviceFileKind scan_single_file(Scan *scan, Region file) {
    if (scan->extents) {
        PUSH(*scan->extents, (ObjectExtent){scan->file, scan->member, file.offset, file.size});
        return DEVICE_FILE_OBJECT;
    }
    size_t first_container = scan->code->containers.count;
    DeviceFileKind kind = DEVICE_FILE_UNKNOWN;
    scan->imports = (Strings){0};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i].recognizes(file)) {
            kind = formats[i].walk(scan, file);
            break;
        }
    }
    if (scan->import_prefix &&
        (scan->imports.count > 0 || scan->code->containers.count > first_container))
        PUSH(scan->code->imports, (Imports){scan->member, scan->imports, first_container});
    return kind;
}

static bool is_named(Region name, const char *wanted, size_t kept) {
    size_t size = strlen(wanted) + 1;
    return region_has(name, 0, wanted, size < kept ? size : kept);
}

SectionRole section_role(Region name, size_t kept) {
    if (is_named(name, ".nv_fatbin", kept))
        return SECTION_LOADABLE;
    return is_named(name, "__nv_relfatbin", kept) ? SECTION_RELOCATABLE : SECTION_OTHER;
}

static void count_record(Scan *scan, Region where) {
    if (++scan->records > RECORD_LIMIT)
        region_fail(where, "is corrupt: it claims more images than any real file has");
}

void scan_add_import(Scan *scan, Region name) {
    if (!region_has(name, 0, scan->import_prefix, strlen(scan->import_prefix)))
        return;
    count_record(scan, name);
    PUSH(scan->imports, region_load(region_head(name, IMPORT_NAME_LIMIT), IMPORT_NAME_LIMIT).data);
}

Container *scan_add_container(Scan *scan, Region bytes) {
    count_record(scan, bytes);
    Container container = {
        .file = scan->file, .member = scan->member, .offset = bytes.offset, .size = bytes.size};
    PUSH(scan->code->containers, container);
    return &LAST(scan->code->containers);
}

void scan_add_image(Scan *scan, Container *container, Region payload, Image image) {
    count_record(scan, payload);
    if (image.arch.sm < 10 || image.arch.sm > 999)
        region_fail(payload, "is corrupt: an image names no possible GPU architecture");
    image.offset = payload.offset;
    image.size = payload.size;
    if (image.compression == COMPRESSION_NONE)
        image.decompressed_size = payload.size;
    PUSH(container->images, image);
}

Container *scan_add_bare_image(Scan *scan, Region file, Image image) {
    Container *container = scan_add_container(scan, file);
    scan_add_image(scan, container, file, image);
    return container;
}
