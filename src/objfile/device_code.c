/* Opens a file, detects its format, lists its containers and answers questions about them. */
#include "objfile/device_code.h"

#include "scan.h"

#define MAGIC(literal) literal, sizeof(literal) - 1

enum {
    BULKY_SIZE = 32 << 20,
    /* A device link comes before the libraries, which may bring thousands of containers. */
    LINK_CANDIDATE_LIMIT = 32,
};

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

static bool container_holds(const Container *container, ImageKind kind) {
    EACH (const Image, image, container->images)
        if (image->kind == kind)
            return true;
    return false;
}

/* A device link with only PTX targets writes no image, and the driver links the leftovers instead.
 * It also keeps all of cudadevrt, which is then the only leftover with machine code. */
Containers containers_in_use(const DeviceCode *code) {
    bool has_empty_link = false;
    EACH (const Container, container, code->containers)
        has_empty_link |= container->images.count == 0;
    Containers in_use = {0};
    EACH (const Container, container, code->containers) {
        bool replaces_link = has_empty_link && !container_holds(container, IMAGE_MACHINE_CODE);
        if (container->images.count > 0 && (!container->leftover || replaces_link))
            PUSH(in_use, container);
    }
    return in_use;
}

bool containers_include(Containers containers, const Container *container) {
    EACH (const Container *, item, containers)
        if (*item == container)
            return true;
    return false;
}

Strings containers_image_names(Containers containers) {
    Strings names = {0};
    for (ImageKind kind = IMAGE_MACHINE_CODE; kind <= IMAGE_LTO; kind++) {
        Archs archs = {0};
        EACH (const Container *, container, containers)
            EACH (const Image, image, (*container)->images)
                if (image->kind == kind)
                    archs_insert(&archs, image->arch);
        EACH (const Arch, arch, archs)
            PUSH(names, image_name(kind, *arch));
    }
    return names;
}

const Image *container_smallest_image(const Container *container) {
    const Image *smallest = NULL;
    EACH (const Image, image, container->images)
        if (image->kind != IMAGE_LTO &&
            (!smallest || image->decompressed_size < smallest->decompressed_size))
            smallest = image;
    return smallest;
}

uint64_t image_size_in_memory(const Image *image) {
    return image->concat_size ? image->concat_size : image->decompressed_size;
}

/* An uncompressed cubin is parsed directly from the file, so its size does not matter. */
bool image_is_large(const Image *image) {
    bool is_loaded = image->compression != COMPRESSION_NONE || image->kind == IMAGE_PTX;
    return is_loaded && image_size_in_memory(image) > BULKY_SIZE;
}

/* The first container comes from the link itself, so its toolkit also supplied the runtime. */
static Version toolkit_of(const DeviceCode *code) {
    EACH (const Container, container, code->containers)
        EACH (const Image, image, container->images)
            if (version_known(image->toolkit) ||
                (image->kind == IMAGE_MACHINE_CODE && !image_is_large(image)))
                return image_toolkit(container, image);
    return (Version){0, 0};
}

static Strings kernels_of(const Container *container) {
    const Image *sample = container_smallest_image(container);
    Strings kernels = {0};
    if (sample)
        (void)image_kernels(container, sample, &kernels);
    return kernels;
}

/* A device link has the kernels of its inputs. An image too large to list is assumed to be a device
 * link, because little else gets that large. */
static bool is_link_of(const Container *container, Strings input_kernels) {
    const Image *sample = container_smallest_image(container);
    if (sample && image_is_large(sample))
        return true;
    Strings kernels = kernels_of(container);
    return kernels.count > 0 && strings_contain(input_kernels, kernels.items[0]);
}

/* A device link holds no PTX. */
static void mark_device_links(DeviceCode *code) {
    Strings linked = {0};
    EACH (const Container, container, code->containers)
        if (container->leftover)
            strings_extend(&linked, kernels_of(container));

    size_t candidates = 0;
    EACH (Container, container, code->containers) {
        if (linked.count == 0 || container->leftover || container_holds(container, IMAGE_PTX))
            continue;
        if (++candidates > LINK_CANDIDATE_LIMIT)
            return;
        container->device_link = is_link_of(container, linked);
    }
}

/* Facts about a file that need its payloads. Only a few are read, so a huge library stays cheap. */
void device_code_inspect(DeviceCode *code) {
    if (code->is_inspected)
        return;
    code->is_inspected = true;
    code->toolkit = toolkit_of(code);
    MemoryMark mark = memory_mark();
    mark_device_links(code);
    memory_release(mark);
}
