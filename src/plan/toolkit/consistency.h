/* The rest of a build compiles C++ with some toolkit's headers, and links its runtime, without
 * going through us. This step compares the chosen toolkit with every sign of that one: the build
 * system's record, the environment, the call's directories, and the objects of a link. */
#pragma once

#include "../planner.h"
#include "args/call.h"

bool call_is_from_pytorch(const Call *call);

/* The directories that may be a PyTorch extension's CUDA_HOME; none for any other call. */
Strings pytorch_homes(const Call *call);

/* Each returns false after asking for the fact. The plan must have a toolkit. */
bool require_named_toolkits(Planner *planner);
bool require_runtime_directories(Planner *planner);
/* The major version of the first runtime that the call's -I or -L leads to, or 0. */
int major_named_by_call(const Planner *planner);
