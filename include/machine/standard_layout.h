/* Builds expect the layout of NVIDIA's installer: bin/, include/, lib64/ and targets/ under one
 * root. conda's, pip's and Debian's toolkits each lack a part of it. */
#pragma once

#include "facts/facts.h"

/* A root that has that layout: the toolkit's own, or else a folder of links to its files. The
 * folder is in the data directory and not in the cache, since build trees keep its path. NULL if it
 * cannot be made. */
const char *root_with_standard_layout(const Toolkit *toolkit);

/* Whether that function has made this root. */
bool is_folder_of_links(const char *root);

/* A lasting directory of exec's own, which is made if it is missing; or NULL. */
const char *exec_data_directory(const char *name);

bool has_standard_layout(const Toolkit *toolkit);

/* Whether it holds other software too, as a conda environment and /usr do. */
bool is_shared_prefix(const char *root);
