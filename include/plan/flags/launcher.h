/* Supports build.launcher, and keeps a compiler cache from returning a stale object. */
#pragma once

#include "args/gencodes.h"
#include "args/rewrite.h"
#include "facts/facts.h"

/* Holds the path of the nvcc that the launcher is to run. nvcc-safe uses no launcher when this is
 * set, so a launcher that calls nvcc-safe again cannot recurse. */
#define LAUNCHED_VARIABLE "NVCC_SAFE_LAUNCHED_NVCC"

typedef enum {
    LAUNCHER_OTHER,
    LAUNCHER_CCACHE,
    LAUNCHER_SCCACHE,
} LauncherKind;

LauncherKind launcher_kind(const char *program);

/* sccache replays nvcc's steps, and loses a cubin if one virtual arch gives two. */
bool sccache_can_build(Gencodes gencodes);

/* Extends `edits` to name the host compiler and request a full dependency list, in the forms that
 * ccache recognizes. The list goes to `spare_file` if the call did not ask for one. */
Edits ccache_edits(const Call *call, const Compiler *requested, Edits edits,
                   const char *spare_file);

/* Moves NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, which ccache does not hash, into the arguments,
 * and turns on ccache's depend mode. `prepended` and `appended` are their inherited values. */
void ccache_rewrite(Rewritten *rewritten, const char *prepended, const char *appended);
