/* What the searches of directories and of zip files share. */
#pragma once

#include "check/search.h"
#include "progress.h"
#include "text_index.h"

typedef struct SearchState {
    TextIndex visited; /* the identities of directories, and of files that were read */
    Progress progress;
    size_t warning_count;
    uint64_t unpack_allowance; /* the bytes that the outermost zip file may still unpack to */
    size_t kept_count;         /* it rises whenever the search keeps memory */
} SearchState;

/* A file to be read. */
typedef struct {
    FoundFile file;
    const char *contents;  /* the path to read, which for a member is that of a temporary copy */
    int zip_depth;         /* how many zip files enclose it */
    bool must_be_readable; /* whatever its name is, because it is a wheel or was asked for */
} SearchItem;

/* Most files leave nothing to report. search_release() frees what was allocated since the mark,
 * unless the search has kept something in the meantime. */
typedef struct {
    MemoryMark memory;
    size_t kept_count;
} SearchMark;

SearchMark search_mark(const PackageSearch *search);
void search_release(const PackageSearch *search, SearchMark mark);

typedef enum {
    CONTENT_OTHER,
    CONTENT_BINARY, /* it may have device code */
    CONTENT_ZIP,
} ContentKind;

/* `head` has the file's first DEVICE_CODE_HEAD_SIZE bytes. */
ContentKind content_kind(const char *path, Buffer head);

/* The same for a file on the disk. One that cannot be opened is a binary, and fails when read. */
ContentKind content_kind_of_file(const char *path);

/* Returns true the first time that it is given this file or directory, under any name. */
bool search_first_visit(PackageSearch *search, const char *path);

void search_item(PackageSearch *search, const SearchItem *item, ContentKind kind);
void search_zip(PackageSearch *search, SearchItem item);
void search_directory(PackageSearch *search, const char *root);

void search_add_message(PackageSearch *search, Message message);

/* Reports that the item cannot be read. `problem` is a phrase to follow its path. */
void search_report_problem(PackageSearch *search, const SearchItem *item, const char *problem);
