/* ccache in front of nvcc-safe would store our object under the build's plain command, and return
 * it later for another GPU or toolkit. So the two change places, and ccache becomes the launcher.
 */
#pragma once

#include "steps/step.h"

/* Holds the KEY=VALUE settings of a ccache command, one on each line, for the launcher. */
#define CCACHE_SETTINGS_VARIABLE "NVCC_SAFE_CCACHE_SETTINGS"

/* Under exec, for a command that starts with a cache or a link to one: makes that cache the
 * launcher of this process and its children, and returns the rest of the command. */
Strings take_over_from_cache(Strings command);

/* Outside exec, ccache has started us. It first asks us to preprocess. If that fails, it replaces
 * itself with the compile, and stores nothing. So the first function fails that run, and the second
 * recognizes the compile. */
bool may_run_below_ccache(const Step *step);
void resume_after_ccache(Build build);
