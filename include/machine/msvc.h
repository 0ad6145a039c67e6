/* Finds MSVC compilers. Their files are read and never run, so localized output is no problem. */
#pragma once

#include "machine/machine.h"

/* `ccbin` is cl.exe, its directory, or NULL for the first on PATH. */
Compiler find_requested_msvc(const char *ccbin);

/* Returns one compiler for each toolset and target processor of every Visual Studio. */
Compilers find_msvcs(Machine *machine);
