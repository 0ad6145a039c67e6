/* The packages that can be installed, from conf/conda_packages.tsv and the table of archives. */
#pragma once

#include "provision/archive_table.h"

/* In the order of preference: the archives are for what no package manager here can supply. */
typedef enum {
    INSTALL_WITH_CONDA,
    INSTALL_WITH_PIP,
    INSTALL_FROM_ARCHIVES,
    SOURCE_COUNT,
} InstallSource;

typedef struct {
    const char *key;      /* its name in the tables */
    const char *label;    /* "conda-forge" */
    const char *programs; /* those that can install from it, the fastest first */
} SourceNames;

extern const SourceNames source_names[SOURCE_COUNT];

/* What there is for one platform. */
typedef struct {
    const char *platform; /* as NVIDIA names it: "linux-x86_64" */
    Archives archives;
} Catalog;

/* One version of the toolkit or of GCC, which gets a prefix of its own, or some libraries. */
typedef struct {
    const char *name;  /* on disk: "cuda-12.9", "gcc-14" */
    const char *label; /* "CUDA 12.9", "GCC 14" */
    Version version;   /* a bare major stands for its newest release */
    InstallSource source;
    Strings specs;     /* for conda and pip */
    Archives archives; /* for the other source */
    int megabytes;     /* about how much it downloads */
    Strings libraries; /* if there are any, they go into the prefix of the toolkit of this name */
} Package;

typedef LIST_OF(Package) Packages;

/* Newest first. `part` is "CUDA", "GCC" or "libraries", which only lists the usual ones as specs.
 */
Packages available_packages(const Catalog *catalog, InstallSource source, const char *part);

/* The usual libraries of a release that the table has no list for. */
Strings common_library_names(void);

/* NULL if the list has no such version. */
const Package *package_of_version(Packages packages, Version version);

int megabytes_of_archives(Archives archives);
