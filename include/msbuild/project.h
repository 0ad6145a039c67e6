/* nvcc-safe --safe-msbuild REQUEST: brings a Visual C++ project's CUDA objects up to date, and
 * leaves lists beside the request that tell nvcc-safe.targets what to compile and link with. */
#pragma once

#include "settings/build.h"

int msbuild_update_project(Build build, Strings arguments);
