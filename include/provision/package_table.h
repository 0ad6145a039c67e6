/* The packages that can be installed, from conf/conda_packages.tsv. */
#pragma once

#include "base/text.h"
#include "base/version.h"

typedef enum {
    INSTALL_WITH_CONDA,
    INSTALL_WITH_PIP,
} InstallSource;

/* The source's name in the tables: "conda" or "pip". */
const char *source_key(InstallSource source);
/* "conda-forge" or "PyPI". */
const char *source_label(InstallSource source);

/* One version of the toolkit or of GCC, which gets a prefix of its own, or of the libraries. */
typedef struct {
    const char *name;  /* on disk: "cuda-12.9", "gcc-14" */
    const char *label; /* "CUDA 12.9", "GCC 14" */
    Version version;   /* a bare major stands for its newest release */
    Strings specs;
    int megabytes;    /* about how much it downloads, or 0 if that is unknown */
    bool is_addition; /* it goes into the prefix of the toolkit that has the same name */
    InstallSource source;
} Package;

typedef LIST_OF(Package) Packages;

/* Newest first. `part` is "CUDA", "libraries" or "GCC", and `platform` is like "linux x86_64". */
Packages available_packages(InstallSource source, const char *part, const char *platform);

/* "CUDA 12.0 to 13.2", of a list that is not empty. */
const char *packages_range(Packages packages);
