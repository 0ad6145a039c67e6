/* The user's data directory. Its layout is documented in docs/commands.md, and must not change.
 *
 * A conda prefix cannot be moved, so each is created in its final place under store/, which is
 * never searched. The last step publishes it atomically, by making a link beside store/. On
 * Windows, where a link needs a privilege, an empty file takes the link's place. */
#pragma once

#include "base/message.h"
#include "os/files.h"
#include "provision/package_table.h"

/* The folder for archives that are not unpacked yet. */
#define STORE_DOWNLOADS "downloads"

/* NULL if the environment names no home. */
const char *store_directory(void);

/* An error if the directory's path rules out installing there. Otherwise it has no text. */
Message store_path_error(const char *directory);
Message store_write_error(const char *directory, const char *reason);

const char *store_prefix(const char *directory, const char *name);
/* Where the toolkit of this package is, or will be. */
const char *store_toolkit_root(const char *directory, const Package *package);
Strings store_names(const char *directory);

/* False if the directory cannot be created, or if other users can write to it. */
bool store_create(const char *directory);

/* Completes or removes what a killed run left behind, unless another run is active. */
void store_tidy(const char *directory);

/* The store while it is locked. */
typedef struct {
    const char *directory;
    OsLock *lock;
    Strings begun;
} Store;

/* Also tidies it. The result has no lock if another run keeps it. */
Store store_lock(const char *directory, int wait_seconds);
/* Removes whatever was begun and not published. */
void store_unlock(Store *store);

/* The prefix to install in. */
const char *store_begin(Store *store, const char *name);
bool store_publish(Store *store, const char *name);

/* To add to a prefix, put the files in this directory, and then commit them. Until then the prefix
 * is unchanged. If the commit is killed, the next run completes it. */
const char *store_begin_addition(Store *store);
bool store_commit_addition(Store *store, const char *name);

/* False if some of it remains. */
bool store_remove(Store *store, const char *name);
