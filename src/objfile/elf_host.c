/* Programs, shared libraries and objects in ELF. */
#include "cubin.h"
#include "scan.h"

enum {
    SECTION_SYMBOLS = 2,
    LTO_SYMBOL_TAIL_SIZE = 14, /* its kind, visibility, size and slot */
    LTO_UNDEFINED = 2,
    LTO_WEAK_UNDEFINED = 3,
};

static void scan_symbols(Scan *scan, const Elf *elf, ElfSection section) {
    Region table = elf_contents(elf, section);
    Region names = elf_contents(elf, elf_section(elf, section.link));
    for (uint64_t i = 0; i < elf_symbol_count(elf, table) && region_ok(table); i++) {
        ElfSymbol symbol = elf_symbol(elf, table, i);
        if (!symbol.defined)
            scan_add_import(scan, region_from(names, symbol.name));
    }
}

static Region after_string(Region text) {
    uint64_t length = 0;
    while (region_number(text, length, 1) != 0)
        length++;
    return region_from(text, length + 1);
}

/* GCC's -flto has a separate symbol table. Each entry starts with a name and a COMDAT group. */
static void scan_lto_symbols(Scan *scan, Region table) {
    while (table.size > 0) {
        Region tail = after_string(after_string(table));
        uint64_t kind = region_number(tail, 0, 1);
        if (kind == LTO_UNDEFINED || kind == LTO_WEAK_UNDEFINED)
            scan_add_import(scan, table);
        table = region_from(tail, LTO_SYMBOL_TAIL_SIZE);
    }
}

static DeviceFileKind kind_of(const Elf *elf) {
    if (elf->type == ELF_SHARED) /* position-independent programs have this type too */
        return elf_find(elf, ".interp").size > 0 ? DEVICE_FILE_PROGRAM : DEVICE_FILE_SHARED_LIBRARY;
    if (elf->type == ELF_RELOCATABLE || elf->type == ELF_EXECUTABLE)
        return elf->type == ELF_RELOCATABLE ? DEVICE_FILE_OBJECT : DEVICE_FILE_PROGRAM;
    region_fail(elf->file, "is an ELF file, but not a program, library or object");
    return DEVICE_FILE_UNKNOWN;
}

bool is_elf(Region file) {
    return REGION_STARTS_WITH(file, ELF_MAGIC);
}

DeviceFileKind scan_elf(Scan *scan, Region file) {
    Elf elf = elf_open(file);
    if (elf.machine == ELF_MACHINE_CUDA) {
        Image image = cubin_describe(&elf);
        scan_add_bare_image(scan, file, image)->relocatable = elf.type == ELF_RELOCATABLE;
        return DEVICE_FILE_CUBIN;
    }
    size_t containers_before = scan->code->containers.count;
    bool has_deferred_assembly = false;
    for (uint64_t i = 0; i < elf.section_count && region_ok(file); i++) {
        ElfSection section = elf_section(&elf, i);
        SectionRole role = section_role(section.name, SIZE_MAX);
        if (role != SECTION_OTHER)
            scan_section(scan, elf_contents(&elf, section), role);
        if (scan->import_prefix &&
            (section.type == SECTION_SYMBOLS || section.type == ELF_SECTION_DYNAMIC_SYMBOLS))
            scan_symbols(scan, &elf, section);
        if (scan->import_prefix && REGION_STARTS_WITH(section.name, ".gnu.lto_.symtab"))
            scan_lto_symbols(scan, elf_contents(&elf, section));
        has_deferred_assembly |= REGION_STARTS_WITH(section.name, ".gnu.lto_.asm");
    }
    /* nvcc passes the fatbin to GCC as inline assembly, which -flto assembles only at the link. */
    if (has_deferred_assembly && !scan->import_prefix &&
        scan->code->containers.count == containers_before)
        region_fail(file, "was compiled with -flto, which hides device code until it is linked");
    return kind_of(&elf);
}
