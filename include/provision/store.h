/* The user's data directory. Its layout is documented in docs/commands.md, and must not change.
 *
 * A conda prefix cannot be moved, so each is created in its final place under store/, which is
 * never searched. The last step publishes it atomically, by making a link beside store/. On
 * Windows, where a link needs a privilege, an empty file takes the link's place. */
#pragma once

#include "base/message.h"
#include "provision/package_table.h"

/* NULL if the environment names no home. */
const char *store_directory(void);

/* An error if the directory's path rules out installing there. Otherwise it has no text. */
Message store_path_error(const char *directory);

const char *store_prefix(const char *directory, const char *name);
/* Where the toolkit of this package is, or will be. */
const char *store_toolkit_root(const char *directory, const Package *package);
const char *store_link(const char *directory, const char *name);
bool store_has(const char *directory, const char *name);
Strings store_names(const char *directory);

/* False if the directory cannot be created, or if other users can write to it. */
bool store_create(const char *directory);

/* Removes what a killed run or a partial removal left behind, unless another run is active. */
void store_tidy(const char *directory);

/* Locks the store until this process ends, and tidies it. Call it before the two below. */
bool store_lock(const char *directory, int wait_seconds);

/* The prefix to install in. Unless it is published, it is removed when this process ends. */
const char *store_begin(const char *directory, const char *name);
bool store_publish(const char *directory, const char *name);
