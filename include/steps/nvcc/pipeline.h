/* nvcc-safe ARGS...: a whole call of nvcc, from its arguments to its exit status. */
#pragma once

#include "base/text.h"

int compile(Strings arguments);
