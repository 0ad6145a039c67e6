/* Lets the host compiler start before ptxas has made the machine code.
 *
 * fatbinary writes a C source that holds the device code as an asm statement. The host compiler
 * gets the source of an empty fatbin in its place, with an .incbin for the data, and stops at
 * assembly. The assembler then reads the real fatbin. Each file's name is a stem and one of these:
 */
#pragma once

#include <stdbool.h>

#define EMPTY_FATBIN_SOURCE ".empty.c"
#define REAL_FATBIN_SOURCE ".real.c"
#define REAL_FATBIN ".fatbin"

bool write_fatbin_placeholder(const char *stem, const char *path);

/* Whether the real source differs from the empty one in nothing but the data. */
bool fatbin_placeholder_holds(const char *stem);
