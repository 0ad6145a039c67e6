/* nvcc-safe ARGS...: a whole call of nvcc, from its arguments to its exit status. */
#pragma once

#include "settings/build.h"

int compile(Build build, Strings arguments);
