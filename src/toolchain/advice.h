/* The advice that tells a user which toolkit or compiler to get. */
#pragma once

#include "toolchain/chooser.h"

/* Which toolkit to switch to or install to support every target. Needs `facts->toolkits`. */
const char *advise_toolkit(const Chooser *chooser);

/* How to get a host compiler that works. Needs `facts->toolkits` and `facts->distributions`. */
const char *advise_compiler(const Chooser *chooser);
