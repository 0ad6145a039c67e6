/* The files that a toolkit should have. Packages and wheels install them one by one. */
#pragma once

#include "facts/facts.h"

/* What a call needs of a toolkit, one bit each. */
typedef unsigned Needs;
enum {
    NEEDS_HEADERS = 1,
    NEEDS_COMPILER = 2,
    NEEDS_DEVICE_LINKER = 4,
    NEEDS_RUNTIME = 8,
};

/* Whether the toolkit's runtime headers are of another release than its nvcc. */
bool has_foreign_headers(const Toolkit *toolkit);

/* Whether nvcc would find this header among the toolkit's own. */
bool toolkit_has_header(const Toolkit *toolkit, const char *name, FileReader read);

/* The toolkit's directory that has this header or this -l library, whether or not any tool searches
 * it; or NULL. */
const char *toolkit_header_directory(const Toolkit *toolkit, const char *name, FileReader read);
const char *toolkit_library_directory(const Toolkit *toolkit, const char *name, FileReader read);

/* The names of the needed files that the toolkit lacks. The result is never cached. */
Strings find_missing_parts(const Toolkit *toolkit, Needs needs);
