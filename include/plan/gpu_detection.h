/* CMake finds the native archs by building a small program that lists this machine's GPUs. If the
 * build is for other GPUs, or there is none, that program is made to list the targets instead. */
#pragma once

#include "toolchain/toolchain.h"

bool detects_gpus(const char *source);

/* The text of the header to include before such a source, or NULL if it needs none. */
const char *gpu_detection_header(const char *source, const Toolchain *toolchain,
                                 const Settings *settings);
