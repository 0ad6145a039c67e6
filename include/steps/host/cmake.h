/* A configure step of CMake under exec. It runs once, and its output is shown as it comes. */
#pragma once

#include "base/message.h"
#include "settings/build.h"

_Noreturn void run_cmake(Build build, Strings command);

/* For a build directory in which CMake has recorded that it found no CUDA compiler. */
Message configured_without_cuda(const char *tree, bool has_toolkit);
