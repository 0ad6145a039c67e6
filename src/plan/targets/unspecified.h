/* Chooses the targets for a build that does not specify any. */
#pragma once

#include "../planner.h"

/* `without_targets` removes any arch flags that are being replaced, such as -arch=native.
 * `replaced` is the entry among them that the toolkit rejects, or all zeros. */
bool plan_unspecified_targets(Planner *planner, Edits without_targets, Arch replaced);

/* Offers a retry with nvcc's default arch for the removed warp intrinsics only: a build that asked
 * for its GPU's arch must see all other errors. Returns true if the retry is taken. */
bool plan_old_intrinsics(Planner *planner, Edits without_targets);

/* The edits that drop each -arch, -code and -gencode. */
Edits without_target_flags(const Planner *planner);

/* Makes the call build `gencodes`, by these flags, in place of the targets planned so far. */
void replace_target_flags(Planner *planner, Gencodes gencodes, Strings flags);

Arch default_arch(const Toolkit *toolkit);

/* For a file that needs an older virtual arch. The link would compile its LTO code again for the
 * GPU's arch, so it gets machine code instead, which can be linked with LTO code. */
void plan_without_lto(Planner *planner);
