/* Makes a CMake or Meson build directory forget its toolkit, and keep the user's options. */
#pragma once

#include "base/text.h"

/* Returns a command that must then run under exec, or no words: CMake configures again by itself.
 */
Strings forget_toolkit(const char *tree);
