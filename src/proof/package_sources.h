/* What a package's Python files show about how it loads its libraries. They are read as text, so
 * every answer errs towards "it may well work". */
#pragma once

#include "base/text.h"

/* The directory of the top-level package that holds the file, or the file if it is in none. */
const char *top_package_of(const char *path);

/* Whether importing the top-level package is sure to load this library. */
bool is_loaded_on_import(const char *library);

typedef struct {
    bool imports_pytorch;
    bool opens_libraries; /* through ctypes, so symbols may come from anywhere */
    bool binds_lazily;
    bool may_preload; /* the library that was asked about */
} PackageLoading;

/* `needed` is the name of a library, and `copy` is where the environment has one. Both may be NULL.
 */
PackageLoading package_loading(const char *top, const char *needed, const char *copy);
