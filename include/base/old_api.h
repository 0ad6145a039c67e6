/* The headers that give an old source the API that later toolkits renamed, moved or changed.
 * conf/old_api.tsv lists them in groups, and conf/old_api/ has their definitions. */
#pragma once

#include "base/text.h"

Strings old_api_groups(void);

/* The files of the directory that is passed with -I for this group, by relative paths. */
FileCopies old_api_files(const char *group);

/* This further group has one file for each standard header, which only includes that header.
 * `-include atomic` would search the working directory first, and could find the user's program. */
#define STANDARD_HEADERS_GROUP "standard"

const char *file_that_includes(const char *standard_header);
