#include "objfile/shared_object.h"

#include "elf.h"
#include "scan.h"

#include <stdlib.h>
#include <string.h>

enum {
    SECTION_DYNAMIC = 6,
    SECTION_VERSIONS_DEFINED = 0x6ffffffd,
    SECTION_VERSIONS_NEEDED = 0x6ffffffe,
    TAG_NEEDED = 1,
    TAG_SONAME = 14,
    TAG_RPATH = 15,
    TAG_BIND_NOW = 24,
    TAG_RUNPATH = 29,
    TAG_FLAGS = 30,
    FLAG_BIND_NOW = 8,
    VERSION_IS_WEAK = 2,
    BINDING_LOCAL = 0,
    BINDING_GLOBAL = 1,
    NAME_SIZE_LIMIT = 64 << 10,
    TABLE_SIZE_LIMIT = 256 << 20,
};

/* These records are the same in 32-bit and 64-bit files. `first` and `next` are relative offsets.
 */
static const struct {
    NumberField library, first, next;
} needed_library = {{4, 4}, {8, 4}, {12, 4}};
static const struct { NumberField flags, name, next; } needed_version = {{4, 2}, {8, 4}, {12, 4}};
static const struct { NumberField first, next, name; } defined_version = {{12, 4}, {16, 4}, {0, 4}};

static const char *name_at(Region names, uint64_t at) {
    Region name = region_head(region_from(names, at), NAME_SIZE_LIMIT);
    uint64_t length = 0;
    while (region_number(name, length, 1) != 0)
        length++;
    return region_load(region_head(name, length), NAME_SIZE_LIMIT).data;
}

/* The last record of a chain is followed by an empty region. */
static Region next_record(Region record, NumberField next) {
    uint64_t step = region_field(record, next);
    return step > 0 ? region_from(record, step) : region_head(record, 0);
}

static void read_tags(SharedObject *object, Region entries, Region names, unsigned word) {
    for (uint64_t size = (uint64_t)2 * word; entries.size >= size;
         entries = region_from(entries, size)) {
        uint64_t tag = region_number(entries, 0, word);
        uint64_t value = region_number(entries, word, word);
        if (tag == 0)
            return;
        if (tag == TAG_NEEDED)
            PUSH(object->needed, name_at(names, value));
        if (tag == TAG_SONAME)
            object->soname = name_at(names, value);
        if (tag == TAG_RUNPATH || (tag == TAG_RPATH && !object->is_runpath))
            object->rpath = text_split(name_at(names, value), ":");
        object->is_runpath |= tag == TAG_RUNPATH;
        object->binds_now |= tag == TAG_BIND_NOW || (tag == TAG_FLAGS && (value & FLAG_BIND_NOW));
    }
}

static void read_version_needs(SharedObject *object, Region record, Region names) {
    for (; record.size > 0; record = next_record(record, needed_library.next)) {
        const char *library = name_at(names, region_field(record, needed_library.library));
        for (Region version = next_record(record, needed_library.first); version.size > 0;
             version = next_record(version, needed_version.next))
            if (!(region_field(version, needed_version.flags) & VERSION_IS_WEAK))
                PUSH(object->version_needs,
                     (VersionNeed){library,
                                   name_at(names, region_field(version, needed_version.name))});
    }
}

static void read_versions(SharedObject *object, Region record, Region names) {
    for (; record.size > 0; record = next_record(record, defined_version.next))
        PUSH(object->versions,
             name_at(names, region_field(next_record(record, defined_version.first),
                                         defined_version.name)));
}

static int compare_hashes(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void read_symbols(SharedObject *object, const Elf *elf, Region table, Region names) {
    uint64_t count = elf_symbol_count(elf, region_head(table, TABLE_SIZE_LIMIT));
    uint64_t *hashes = memory_allocate((size_t)count, sizeof *hashes);
    size_t hash_count = 0;
    /* The names of definitions are in no order, so the whole table is loaded for a moment. */
    MemoryMark mark = memory_mark();
    Buffer text = region_load(names, TABLE_SIZE_LIMIT);
    for (uint64_t i = 0; i < count && region_ok(table); i++) {
        ElfSymbol symbol = elf_symbol(elf, table, i);
        const char *name = text.data + (symbol.name < text.size ? symbol.name : text.size);
        const char *end = name;
        while (*end && end - name < NAME_SIZE_LIMIT)
            end++;
        if (symbol.defined && symbol.binding != BINDING_LOCAL)
            hashes[hash_count++] = text_hash(name, (size_t)(end - name));
    }
    memory_release(mark);
    qsort(hashes, hash_count, sizeof *hashes, compare_hashes);
    object->defined.items = hashes;
    object->defined.count = hash_count;

    for (uint64_t i = 0; i < count && region_ok(table); i++) {
        ElfSymbol symbol = elf_symbol(elf, table, i);
        if (!symbol.defined && symbol.binding == BINDING_GLOBAL)
            PUSH(object->undefined, name_at(names, symbol.name));
    }
}

const SharedObject *shared_object_read(const char *path, bool with_symbols) {
    ByteSource source;
    Region file = source_open(&source, path);
    Elf elf = is_elf(file) ? elf_open(file) : (Elf){0};
    SharedObject *object = NEW(SharedObject);
    for (uint64_t i = 0; i < elf.section_count && region_ok(file); i++) {
        ElfSection section = elf_section(&elf, i);
        bool is_about_symbols = section.type == ELF_SECTION_DYNAMIC_SYMBOLS ||
                                section.type == SECTION_VERSIONS_NEEDED ||
                                section.type == SECTION_VERSIONS_DEFINED;
        if (section.type != SECTION_DYNAMIC && !(with_symbols && is_about_symbols))
            continue;
        Region contents = elf_contents(&elf, section);
        Region names = elf_contents(&elf, elf_section(&elf, section.link));
        if (section.type == SECTION_DYNAMIC) {
            object->machine = elf.machine << 8 | elf_word_size(&elf);
            read_tags(object, contents, names, elf_word_size(&elf));
        } else if (section.type == SECTION_VERSIONS_NEEDED) {
            read_version_needs(object, contents, names);
        } else if (section.type == SECTION_VERSIONS_DEFINED) {
            read_versions(object, contents, names);
        } else if (!object->defined.items) {
            read_symbols(object, &elf, contents, names);
        }
    }
    return source_close(&source) || object->machine == 0 ? NULL : object;
}

bool shared_object_defines(const SharedObject *object, const char *symbol) {
    uint64_t hash = text_hash(symbol, strlen(symbol));
    return object->defined.count > 0 && bsearch(&hash, object->defined.items, object->defined.count,
                                                sizeof hash, compare_hashes);
}
