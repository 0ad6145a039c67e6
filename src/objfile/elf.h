/* Reads 32-bit and 64-bit little-endian ELF, the format of both host files and cubins. */
#pragma once

#include "region.h"

#define ELF_MAGIC "\177ELF"

enum {
    ELF_RELOCATABLE = 1,
    ELF_EXECUTABLE = 2,
    ELF_SHARED = 3,
    ELF_SECTION_DYNAMIC_SYMBOLS = 11,
    ELF_MACHINE_CUDA = 190
};

typedef struct {
    Region file;
    const struct ElfLayout *layout;
    uint64_t abi_version, type, machine, version, flags;
    uint64_t section_count;
    Region section_table, section_names;
} Elf;

typedef struct {
    Region name; /* starts at the name, and extends past its NUL */
    uint64_t type, link;
    uint64_t offset, size; /* unchecked until elf_contents() */
} ElfSection;

typedef struct {
    uint64_t name, type, binding, other;
    bool defined;
} ElfSymbol;

Elf elf_open(Region file);

ElfSection elf_section(const Elf *elf, uint64_t index);
Region elf_contents(const Elf *elf, ElfSection section);

/* The contents of the section with this name. Empty if there is none. */
Region elf_find(const Elf *elf, const char *name);

uint64_t elf_symbol_count(const Elf *elf, Region table);
ElfSymbol elf_symbol(const Elf *elf, Region table, uint64_t index);

/* The size in bytes of an address. */
unsigned elf_word_size(const Elf *elf);
