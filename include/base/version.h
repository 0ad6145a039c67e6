/* The version of a toolkit, driver, compiler or PTX ISA. All zeros means that it is unknown. */
#pragma once

#include <stdbool.h>

typedef struct {
    int major, minor;
} Version;

/* Reads the "12" or "12.4" that the text starts with. NULL gives an unknown version. */
Version version_read(const char *text);

/* Reads an upper bound, where a bare "12" covers every 12.x. */
Version version_read_ceiling(const char *text);

bool version_known(Version version);
int version_compare(Version a, Version b);
/* Whether the text names this version. A bare "12" names every 12.x. */
bool version_matches(Version version, const char *text);
const char *version_text(Version version);
