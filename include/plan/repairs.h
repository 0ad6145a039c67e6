/* The retries that suit nvcc, the host compiler and the linker alike. Each tool spells them. */
#pragma once

#include "facts/facts.h"
#include "plan/retries.h"
#include "settings/settings.h"

RetryOffer repair_offer(RetryKind kind);

/* What RETRY_OLD_API and RETRY_INCLUDE_HEADER come to. */
typedef struct {
    Strings directories;     /* to be searched before all others */
    Strings forced_includes; /* found in those directories */
    /* A dependency file outlives the cache, so a permanent file stands for each of ours. */
    Renames in_dependencies;
} PrivateHeaders;

bool needs_private_headers(const Retries *retries);
/* `root` is the directory of base/old_api.h's groups. If it is NULL, there are none. */
PrivateHeaders private_headers_for(const Retries *retries, const char *root,
                                   const Toolkit *toolkit);

/* The -l names that take this one's place, which may be itself or none. */
Strings libraries_in_place_of(const Retries *retries, const char *name);

/* A -std value raised to build.dialect, as from gnu++14 to gnu++17; or NULL if it may stay. */
const char *dialect_raised(const Settings *settings, const char *dialect);
