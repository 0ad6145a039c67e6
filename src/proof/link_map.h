/* A model of glibc's dynamic loader. It reads files, and runs nothing. */
#pragma once

#include "objfile/shared_object.h"

typedef struct MappedFile {
    const char *name; /* by which it was asked for */
    const char *path;
    const SharedObject *object;      /* NULL if the file cannot be read */
    const struct MappedFile *parent; /* the file whose need brought it in, or the program */
} MappedFile;

typedef LIST_OF(const MappedFile *) MappedFiles;

/* The files of one process. A copy may load more, and the original does not change. */
typedef struct {
    Strings library_path; /* LD_LIBRARY_PATH */
    MappedFiles files;    /* the program is the first */
    MappedFiles global;   /* those whose symbols every other file sees */
    struct ObjectCache *cache;
} LinkMap;

typedef enum {
    LINK_FAULT_LIBRARY,
    LINK_FAULT_VERSION,
    LINK_FAULT_SYMBOL,
} LinkFaultKind;

typedef struct {
    LinkFaultKind kind;
    const MappedFile *file;     /* the one with the need */
    const char *name;           /* of the library, the version or the symbol */
    const MappedFile *provider; /* the file that lacks the version, or NULL */
} LinkFault;

typedef struct {
    LIST_OF(LinkFault) faults; /* in the order in which the loader would meet them */
    MappedFiles scope;         /* the file and all that it needs */
    bool is_incomplete; /* a library is missing or unreadable, and may define any of the symbols */
} LinkResult;

/* Starts a program, with LD_PRELOAD. The map has no files if the model cannot account for the
 * program, as with another C library. `cache` is that of an earlier map, or NULL. */
LinkMap link_map_start(const char *program, Strings library_path, struct ObjectCache *cache);

/* Does what dlopen() does with RTLD_NOW, but keeps the files even after a fault. `object` may be
 * NULL, to have it read from the path. Python's symbols and the GPU driver are taken as given. */
LinkResult link_map_open(LinkMap *map, const char *path, const SharedObject *object,
                         bool is_global);

/* The file that the loader's search gives to `parent`, whatever is loaded already, or NULL. */
const MappedFile *link_map_search(const LinkMap *map, const MappedFile *parent, const char *name);

/* The first of these files that has this name, or that defines this symbol; or NULL. */
const MappedFile *mapped_file_named(MappedFiles files, const char *name);
const MappedFile *mapped_file_defining(MappedFiles files, const char *symbol);
