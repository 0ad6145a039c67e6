/* The module id is a part of the names of a file's private symbols, and must be the same in its
 * host and device code. A front end makes it from the file's first public definition. cicc may need
 * it before it has seen one, and then makes another than cudafe++ does. */
#pragma once

#include "graph.h"

/* Returns "" until the file has been written. */
const char *read_module_id(const char *path);

/* Whether the subcommand's outputs would hold the id only as text, which can be replaced. */
bool can_replace_module_id(const Subcommand *subcommand, const char *from, const char *to);

bool replace_module_id(const Subcommand *subcommand, const char *from, const char *to);
