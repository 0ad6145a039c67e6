/* The rest of a build compiles C++ with some toolkit's headers, and links its runtime, without
 * going through us. This step compares the chosen toolkit with every sign of that one: the build
 * system's record, the environment, the call's directories, and the objects of a link. */
#pragma once

#include "toolchain/chooser.h"

/* Each returns false after asking for the fact. The plan must have a toolkit. */
bool require_named_toolkits(Chooser *chooser);
bool require_runtime_directories(Chooser *chooser);
/* The major version of the first runtime that the call's -I or -L leads to, or 0. */
int major_named_by_call(const Chooser *chooser);
