/* Makes a toolkit out of NVIDIA's archives. */
#pragma once

#include "base/message.h"

/* Adds what is in the archive's top folder to the directory, and writes nothing outside it. Returns
 * an error, or no text. */
Message unpack_archive(const char *path, const char *component, const char *directory);

/* Adds the names that NVIDIA's installers have and its archives lack, such as lib64. */
bool complete_layout(const char *root, const char *platform);
