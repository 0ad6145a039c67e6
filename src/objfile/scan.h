/* A scan collects a file's containers. Each format has an is_*() and a scan_*() function. */
#pragma once

#include "objfile/device_code.h"
#include "region.h"

typedef struct {
    DeviceCode *code;
    const char *file, *member; /* the file and archive member being scanned */
    size_t records;            /* how many containers and images it holds in memory */
    const char *import_prefix; /* NULL if undefined symbols are not wanted */
    Strings imports;           /* of the object being scanned */
    ObjectExtents *extents;    /* if this is set, objects are listed here and not scanned */
} Scan;

/* Scans a file or an archive member, but not an archive. An unknown format is not an error here. */
DeviceFileKind scan_single_file(Scan *scan, Region file);

/* The returned pointer is valid until the next container is added. */
Container *scan_add_container(Scan *scan, Region bytes);
void scan_add_image(Scan *scan, Container *container, Region payload, Image image);

/* Adds a file that is one image and nothing else. */
Container *scan_add_bare_image(Scan *scan, Region file, Image image);

/* Records an undefined symbol if it has the prefix. The name ends at a NUL or the region's end. */
void scan_add_import(Scan *scan, Region name);

/* What a section of a host file holds, judging by its name. */
typedef enum {
    SECTION_OTHER,
    SECTION_LOADABLE,
    SECTION_RELOCATABLE,
} SectionRole;

/* `name` starts with the section's name, of which the format keeps at most `kept` characters. */
SectionRole section_role(Region name, size_t kept);
void scan_section(Scan *scan, Region contents, SectionRole role);

bool is_archive(Region file);
bool is_thin_archive(Region file);
bool is_coff_object(Region file);
bool is_elf(Region file);
bool is_fatbin(Region file);
bool is_pe(Region file);
bool is_ptx(Region file);

DeviceFileKind scan_archive(Scan *scan, Region file);
DeviceFileKind scan_coff_object(Scan *scan, Region file);
DeviceFileKind scan_elf(Scan *scan, Region file);
DeviceFileKind scan_fatbin(Scan *scan, Region file);
DeviceFileKind scan_pe(Scan *scan, Region file);
DeviceFileKind scan_ptx(Scan *scan, Region file);
