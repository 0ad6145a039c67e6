/* Searches directories and zip files, such as wheels, for the files that have device code. */
#pragma once

#include "proof/imports.h"
#include "report/check.h"

/* It decides whether the advice is to install another build or to rebuild. */
typedef enum {
    SOURCE_FOLDER,
    SOURCE_WHEEL,
    SOURCE_INSTALLED,
} PackageSource;

/* The package that a file belongs to. */
typedef struct {
    PackageSource source;
    const char *name, *version; /* the version may be NULL */
    const char
        *path; /* of its wheel, metadata or folder; it tells two packages of one name apart */
} Owner;

typedef struct {
    const char *path;      /* a member's is that of its zip file, a slash and its name */
    const char *disk_path; /* of the file, or of the outermost zip file that holds it */
    Owner owner;
    bool has_device_code; /* if not, it is listed for its rpath */
    size_t index;         /* in Findings.files, if it has device code */
    Strings stray_rpath;  /* the directories that point into the build machine */
} FoundFile;

typedef LIST_OF(FoundFile) FoundFiles;

typedef struct {
    Machine *machine;
    Findings *findings;
    /* Checks a file. One from a zip file is on the disk only until this returns. */
    FileFindings (*check)(void *context, DeviceCode code);
    void *context;

    Strings paths; /* those that were searched without an error */
    FoundFiles found;
    ImportedFiles extensions; /* what Python may load, with or without device code */
    size_t error_count;
    struct SearchState *state;
} PackageSearch;

/* Searches the path if it is a directory or a zip file, and returns false for anything else. Files
 * and messages are added to the findings. A file with several names is found only once. */
bool search_for_device_code(PackageSearch *search, const char *path);
