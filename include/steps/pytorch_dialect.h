/* Gives every file of a PyTorch extension the C++ standard that PyTorch's headers need. */
#pragma once

#include "settings/settings.h"

/* Raises build.dialect if one of the directories is PyTorch's, and warns if that overrides one of
 * the flags. It does so only under exec, where the host compiler's files get the same. */
void use_pytorch_dialect(Settings *settings, Strings include_directories, Strings flags);
