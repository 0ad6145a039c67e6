/* What can be said about host compilers without running them. */
#pragma once

#include "facts/facts.h"

/* Returns a label such as "GCC 12.2", or NULL if the family is unknown. */
const char *compiler_label(const Compiler *compiler);

/* MPI's and Cray's wrappers add headers and libraries that no other compiler would. */
bool compiler_is_wrapper(const char *ccbin);

/* The canonical name of the processor at the start of a target triple, a target directory or a
 * cross compiler's name, or NULL. */
const char *processor_named(const char *text);

/* Maps a C driver to its C++ driver (gcc-12 to g++-12), since only that can link C++. */
const char *cxx_driver_name(const char *name);

/* The value of -ccbin that selects this compiler. */
const char *compiler_ccbin(const Compiler *compiler);

/* The version in the form of _MSC_VER, such as 1929. */
int msvc_number(Version version);

bool compiler_is_above_range(const Compiler *compiler, const Toolkit *toolkit);

/* The installed compilers for the same processor and system, best first. `requested` does the final
 * link, so its own family comes first, from its version down, and then any other compiler whose
 * objects it can link. */
Compilers compilers_to_try(const Compiler *requested, const char *processor, Compilers installed);

/* A path to the compiler that nvcc's shell will not misread, or NULL. */
const char *compiler_safe_path(const Compiler *compiler);

/* The C++ standard with no -std. NULL if it is unknown, or older than C++11. */
const char *default_dialect_of(const Compiler *compiler);
