/* NVIDIA's redistributable archives and their hashes, from conf/archives.tsv or download.table. */
#pragma once

#include "base/version.h"
#include "settings/settings.h"

typedef struct {
    Version release;
    const char *component; /* "cuda_nvcc" */
    const char *path;      /* from the top of the mirror */
    uint64_t bytes;
    const char *sha256;
} Archive;

typedef LIST_OF(Archive) Archives;

/* Reads one platform's archives, newest release first. Returns an error, or no text. */
Message archives_load(const Value *table_setting, const char *platform, Archives *archives);

/* Those of the components that the release has. `components` are separated by spaces or by |. */
Archives archives_named(Archives archives, Version release, const char *components);
