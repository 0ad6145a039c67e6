/* Keeps the products of an earlier toolchain out of a build, without losing any.
 *
 * Each file is renamed into a directory at the top of its tree, so that directory is the whole
 * record, and it survives a kill together with the files. One that may be prebuilt leaves a copy
 * behind, dated so far back that a build tool makes it again if it has a rule for it. */
#pragma once

#include "exec/products.h"

#define ASIDE_DIRECTORY ".nvcc-safe-aside"

/* The files must be below `tree`. Prints an error if it fails, and the caller then puts them back.
 */
bool set_aside(const char *tree, Products products);

/* For a build that needs files which it has no rule for: leaves a copy of each object, or else of
 * each library, that has not been made again. With `named_in`, only of those that this text names.
 * Returns how many. */
size_t copy_back_missing(const char *tree, const char *named_in);

/* Puts back what the build has not made again. Unless it has succeeded, what it made in place of a
 * file that may be prebuilt is not trusted. Does nothing while another process has the files. */
void put_back(const char *tree, bool has_succeeded);
