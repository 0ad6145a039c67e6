#include "provision/store.h"

#include "os/platform_traits.h"
#include "os/search.h"
#include "os/standard_paths.h"
#include "os/system.h"

#include <string.h>

#define PREFIXES "store"
#define LOCK "lock"
/* An addition to a prefix is put together under the first name. Once it is whole, it gets the
 * prefix's name with this suffix. */
#define ADDITION "addition"
#define READY ".ready"

/* conda expands variables in a prefix, nvcc passes its path to a shell, PATH is split at colons,
 * and conda-forge's GCC has its prefix in its specs file without quoting. */
#define MISREAD_CHARACTERS "$`\"'\\:;%{}|" WHITE_SPACE

const char *store_directory(void) {
    Strings paths = search_expand(os_standard_paths(PATHS_DATA));
    return paths.count > 0 ? paths.items[0] : NULL;
}

Message store_path_error(const char *directory) {
    if (!directory)
        return message_error(NVS_DATA_DIRECTORY_UNUSABLE,
                             "there is no data directory to install in",
                             "set HOME or XDG_DATA_HOME to an absolute path");
    const char *misread = strpbrk(directory, MISREAD_CHARACTERS);
    if (misread && !platform_traits()->uses_msvc)
        return message_error(
            NVS_DATA_DIRECTORY_UNUSABLE,
            text_format("the installed programs would misread the '%c' in %s", *misread, directory),
            "set XDG_DATA_HOME to a path without that character, and keep it set for builds");
    return (Message){0};
}

Message store_write_error(const char *directory, const char *reason) {
    return message_error(NVS_DATA_DIRECTORY_UNUSABLE,
                         text_format("cannot install in %s: %s", directory, reason),
                         "make it writable only by you, or set XDG_DATA_HOME to another place");
}

const char *store_prefix(const char *directory, const char *name) {
    return os_path_join(os_path_join(directory, PREFIXES), name);
}

const char *store_toolkit_root(const char *directory, const Package *package) {
    const char *prefix = store_prefix(directory, package->name);
    return package->source != INSTALL_WITH_PIP
               ? prefix
               : os_path_join(os_path_join(prefix, "nvidia"),
                              text_format("cu%d", package->version.major));
}

static const char *store_link(const char *directory, const char *name) {
    return os_path_join(directory, name);
}

static bool store_has(const char *directory, const char *name) {
    return os_file_kind(store_link(directory, name)) != FILE_MISSING;
}

static bool is_install_name(const char *name) {
    return text_matches(name, "cuda-#*") || text_matches(name, "gcc-#*");
}

Strings store_names(const char *directory) {
    Strings published = {0};
    EACH_STRING (name, directory ? os_list_directory(directory) : (Strings){0})
        if (is_install_name(name) && store_has(directory, name))
            PUSH(published, name);
    return published;
}

bool store_create(const char *directory) {
    /* The directory may be a link to a larger disk. */
    const char *real = os_real_path(directory);
    return os_claim_directory(real ? real : directory) &&
           os_make_directories(os_path_join(directory, PREFIXES));
}

static bool is_real_directory(const char *path) {
    return !os_is_link(path) && os_file_kind(path) == FILE_DIRECTORY;
}

/* Moves in what `to` lacks, and follows no link. Headers go last, so that a build that finds one
 * also finds its library. */
static bool merge(const char *from, const char *to) {
    if (!os_is_link(to) && os_file_kind(to) == FILE_MISSING)
        return os_rename(from, to);
    if (!is_real_directory(from) || !is_real_directory(to))
        return true;
    Strings names = os_list_directory(from);
    for (int pass = 0; pass < 2; pass++)
        EACH_STRING (name, names)
            if (text_equal(name, "include") == (pass == 1) &&
                !merge(os_path_join(from, name), os_path_join(to, name)))
                return false;
    return true;
}

static bool finish_addition(const char *directory, const char *name) {
    const char *prefix = store_prefix(directory, name);
    const char *ready = text_format("%s" READY, prefix);
    if (is_real_directory(ready) && !merge(ready, prefix))
        return false;
    os_remove_tree(ready);
    return true;
}

static void sweep(const char *directory) {
    os_remove_tree(store_prefix(directory, ADDITION));
    EACH_STRING (name, store_names(directory))
        (void)finish_addition(directory, name);
    Strings names = os_list_directory(directory);
    strings_extend(&names, os_list_directory(os_path_join(directory, PREFIXES)));
    EACH_STRING (name, names)
        if (is_install_name(name) && !store_has(directory, text_replace(name, READY, ""))) {
            os_remove_tree(store_link(directory, name));
            os_remove_tree(store_prefix(directory, name));
        }
}

void store_tidy(const char *directory) {
    os_unlock(store_lock(directory, 0).lock);
}

Store store_lock(const char *directory, int wait_seconds) {
    Store store = {directory, .lock = os_lock(os_path_join(directory, LOCK), wait_seconds)};
    if (store.lock)
        sweep(directory);
    return store;
}

void store_unlock(Store *store) {
    sweep(store->directory);
    /* Once the lock is gone, another run may use these names. */
    EACH_STRING (path, store->begun)
        os_keep_at_exit(path);
    os_unlock(store->lock);
}

const char *store_begin(Store *store, const char *name) {
    PUSH(store->begun, store_prefix(store->directory, name));
    os_remove_at_exit(LAST(store->begun));
    return LAST(store->begun);
}

bool store_publish(Store *store, const char *name) {
    const char *link = store_link(store->directory, name);
    if (platform_traits()->uses_msvc ? !os_create_file(link, "", 0)
                                     : !os_make_link(link, os_path_join(PREFIXES, name)))
        return false;
    os_keep_at_exit(store_prefix(store->directory, name));
    return true;
}

const char *store_begin_addition(Store *store) {
    return store_begin(store, ADDITION);
}

bool store_commit_addition(Store *store, const char *name) {
    const char *directory = store->directory;
    return os_rename(store_prefix(directory, ADDITION),
                     text_format("%s" READY, store_prefix(directory, name))) &&
           finish_addition(directory, name);
}

bool store_remove(Store *store, const char *name) {
    os_remove_tree(store_link(store->directory, name));
    sweep(store->directory);
    /* exec's folder of links to that toolkit now leads nowhere. */
    EACH_STRING (links, search_under(store->directory, text_format("exec/%s-*", name)))
        if (os_file_kind(os_path_join(links, "bin/nvcc")) == FILE_MISSING)
            os_remove_tree(links);
    return !store_has(store->directory, name) &&
           os_file_kind(store_prefix(store->directory, name)) == FILE_MISSING;
}
