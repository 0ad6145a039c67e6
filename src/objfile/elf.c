#include "elf.h"

#include <string.h>

enum {
    CLASS_32 = 1,
    CLASS_64 = 2,
    DATA_LITTLE_ENDIAN = 1,
    SECTION_WITHOUT_BYTES = 8,
    INDEX_IN_SECTION_ZERO = 0xffff
};

static const struct {
    NumberField width, byte_order, abi_version, type, machine, version;
} common = {{4, 1}, {5, 1}, {8, 1}, {16, 2}, {18, 2}, {20, 4}};

struct ElfLayout {
    struct {
        NumberField segments, sections, flags, segment_size, segment_count, section_count,
            names_index;
    } header;
    struct {
        uint64_t record_size;
        NumberField name, type, offset, size, link;
    } section;
    struct {
        uint64_t record_size;
        NumberField name, info, other, section;
    } symbol;
};

static const struct ElfLayout layout_32 = {
    .header = {{28, 4}, {32, 4}, {36, 4}, {42, 2}, {44, 2}, {48, 2}, {50, 2}},
    .section = {40, {0, 4}, {4, 4}, {16, 4}, {20, 4}, {24, 4}},
    .symbol = {16, {0, 4}, {12, 1}, {13, 1}, {14, 2}},
};

static const struct ElfLayout layout_64 = {
    .header = {{32, 8}, {40, 8}, {48, 4}, {54, 2}, {56, 2}, {60, 2}, {62, 2}},
    .section = {64, {0, 4}, {4, 4}, {24, 8}, {32, 8}, {40, 4}},
    .symbol = {24, {0, 4}, {4, 1}, {5, 1}, {6, 2}},
};

static ElfSection unnamed_section(const Elf *elf, Region record) {
    const struct ElfLayout *layout = elf->layout;
    return (ElfSection){
        .name = region_head(record, 0),
        .type = region_field(record, layout->section.type),
        .link = region_field(record, layout->section.link),
        .offset = region_field(record, layout->section.offset),
        .size = region_field(record, layout->section.size),
    };
}

static Region section_record(const Elf *elf, uint64_t index) {
    uint64_t size = elf->layout->section.record_size;
    if (index >= elf->section_count)
        region_fail(elf->file, "is corrupt: it refers to a section that it does not have");
    return region_part(elf->section_table, index * size, size);
}

/* Numbers too large for the file's header are kept in the otherwise unused section 0. */
static void find_sections(Elf *elf) {
    const struct ElfLayout *layout = elf->layout;
    uint64_t at = region_field(elf->file, layout->header.sections);
    uint64_t count = region_field(elf->file, layout->header.section_count);
    uint64_t names_index = region_field(elf->file, layout->header.names_index);
    if (at == 0)
        region_fail(elf->file, "has no section table, so its device code cannot be found");

    ElfSection zero = unnamed_section(elf, region_from(elf->file, at));
    if (names_index == INDEX_IN_SECTION_ZERO)
        names_index = zero.link;
    elf->section_table =
        region_table(elf->file, at, count ? count : zero.size, layout->section.record_size);
    elf->section_count = elf->section_table.size / layout->section.record_size;
    elf->section_names = elf_contents(elf, unnamed_section(elf, section_record(elf, names_index)));
}

Elf elf_open(Region file) {
    uint64_t width = region_field(file, common.width);
    if (region_field(file, common.byte_order) != DATA_LITTLE_ENDIAN ||
        (width != CLASS_32 && width != CLASS_64))
        region_fail(file, "is an ELF file of a width or byte order that CUDA does not use");

    const struct ElfLayout *layout = width == CLASS_32 ? &layout_32 : &layout_64;
    Elf elf = {
        .file = file,
        .layout = layout,
        .abi_version = region_field(file, common.abi_version),
        .type = region_field(file, common.type),
        .machine = region_field(file, common.machine),
        .version = region_field(file, common.version),
        .flags = region_field(file, layout->header.flags),
    };
    find_sections(&elf);

    /* A cubin ends with its segment table, so check that table's bounds to detect truncation. */
    (void)region_table(file, region_field(file, layout->header.segments),
                       region_field(file, layout->header.segment_count),
                       region_field(file, layout->header.segment_size));
    return elf;
}

ElfSection elf_section(const Elf *elf, uint64_t index) {
    Region record = section_record(elf, index);
    ElfSection section = unnamed_section(elf, record);
    section.name = region_from(elf->section_names, region_field(record, elf->layout->section.name));
    return section;
}

Region elf_contents(const Elf *elf, ElfSection section) {
    if (section.type == SECTION_WITHOUT_BYTES)
        return region_head(elf->file, 0);
    return region_part(elf->file, section.offset, section.size);
}

Region elf_find(const Elf *elf, const char *name) {
    for (uint64_t i = 0; i < elf->section_count && region_ok(elf->file); i++) {
        ElfSection section = elf_section(elf, i);
        if (region_has(section.name, 0, name, strlen(name) + 1))
            return elf_contents(elf, section);
    }
    return region_head(elf->file, 0);
}

uint64_t elf_symbol_count(const Elf *elf, Region table) {
    return table.size / elf->layout->symbol.record_size;
}

ElfSymbol elf_symbol(const Elf *elf, Region table, uint64_t index) {
    const struct ElfLayout *layout = elf->layout;
    Region record = region_from(table, index * layout->symbol.record_size);
    return (ElfSymbol){
        .name = region_field(record, layout->symbol.name),
        .type = region_field(record, layout->symbol.info) & 0xf,
        .binding = region_field(record, layout->symbol.info) >> 4,
        .other = region_field(record, layout->symbol.other),
        .defined = region_field(record, layout->symbol.section) != 0,
    };
}

unsigned elf_word_size(const Elf *elf) {
    return elf->layout->header.sections.width;
}
