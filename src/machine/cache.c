#include "machine/cache.h"

#include "os/search.h"
#include "os/standard_paths.h"
#include "os/system.h"

#include <stdlib.h>
#include <time.h>

enum {
    ENTRY_BYTE_LIMIT = 1 << 20,
    ENTRY_LIFETIME = 30 * CACHE_DAY,
    LOCK_TIMEOUT_SECONDS = CACHE_MINUTE, /* the holder of the lock may have been suspended */
};

/* The keys that this process has stored. */
static Strings fresh_keys;

/* The locks that cache_find() has taken and cache_store() will release, the innermost last. */
typedef struct {
    const char *key;
    OsLock *lock;
} HeldLock;
static LIST_OF(HeldLock) held_locks;

static const char *claim_facts_directory(const char *parent) {
    const char *directory = os_path_join(parent, "facts");
    return os_claim_directory(directory) ? directory : NULL;
}

static const char *choose_directory(const Settings *settings) {
    if (setting_is(settings, SETTING_CACHE_DIR, KEYWORD_OFF))
        return NULL;
    if (!setting_is(settings, SETTING_CACHE_DIR, KEYWORD_AUTO))
        return claim_facts_directory(settings->values[SETTING_CACHE_DIR].text);
    EACH_STRING (place, search_expand(os_standard_paths(PATHS_CACHE))) {
        /* We may create ~/.cache, but never the home directory itself. */
        bool has_home = os_file_kind(os_path_parent(os_path_parent(place))) == FILE_DIRECTORY;
        bool is_ours = has_home && os_claim_directory(place) && os_is_tamper_proof(place);
        const char *directory = is_ours ? claim_facts_directory(place) : NULL;
        if (directory)
            return directory;
    }
    return NULL;
}

Cache cache_open(const Settings *settings) {
    const char *self = os_own_path();
    return (Cache){
        .directory = choose_directory(settings),
        .owner = text_format("%s %s", os_machine_name(), self ? os_file_stamp(self) : ""),
        .wait_seconds = LOCK_TIMEOUT_SECONDS,
        .build = settings->build,
    };
}

static const char *whole_key(const Cache *cache, Strings key) {
    return text_format("%s\n%s", cache->owner, strings_join(key, "\n"));
}

static const char *file_for(const Cache *cache, const char *kind, const char *text) {
    return os_path_join(cache->directory, text_format("%s.%s.nvcc-safe", kind, text_digest(text)));
}

bool cache_is_current(Record record) {
    const char *expiry = record_get(record, "expires");
    if (expiry && strtoll(expiry, NULL, 10) <= time(NULL))
        return false;
    Strings paths = record_all(record, "watches");
    Strings stamps = record_all(record, "stamp");
    for (size_t i = 0; i < paths.count; i++)
        if (i == stamps.count || !text_equal(os_file_stamp(paths.items[i]), stamps.items[i]))
            return false;
    return true;
}

bool cache_peek(const Cache *cache, Strings key, Record *record) {
    const char *whole = whole_key(cache, key);
    if (!cache->directory || (cache->refreshes && !strings_contain(fresh_keys, whole)))
        return false;
    Buffer bytes;
    const char *path = file_for(cache, key.items[0], whole);
    return os_read_file(path, ENTRY_BYTE_LIMIT, &bytes) == READ_OK &&
           record_decode(bytes, record) && text_equal(record_get(*record, "key"), whole) &&
           cache_is_current(*record);
}

static void remove_old_entries(const Cache *cache) {
    EACH_STRING (path, search_under(cache->directory, "*.*.nvcc-safe*"))
        if (os_file_age(path) > ENTRY_LIFETIME && !text_starts_with(os_path_name(path), "lock."))
            os_remove_tree(path);
}

OsLock *cache_named_lock(const Cache *cache, const char *name, int wait_seconds) {
    const char *text = text_format("%s %s", os_machine_name(), name);
    return cache->directory ? os_lock(file_for(cache, "lock", text), wait_seconds) : NULL;
}

OsLock *cache_lock(Cache *cache, const char *kind) {
    if (!cache->directory)
        return NULL;
    if (!cache->has_missed)
        remove_old_entries(cache);
    cache->has_missed = true;
    OsLock *lock = cache_named_lock(cache, kind, cache->wait_seconds);
    if (!lock) /* the holder may be stuck, so do not wait for a lock again */
        cache->wait_seconds = 0;
    return lock;
}

bool cache_find(Cache *cache, Strings key, Record *record) {
    if (cache_peek(cache, key, record))
        return true;
    OsLock *lock = cache_lock(cache, key.items[0]);
    if (cache_peek(cache, key, record)) {
        os_unlock(lock);
        return true;
    }
    PUSH(held_locks, (HeldLock){whole_key(cache, key), lock});
    *record = (Record){0};
    return false;
}

void cache_store(const Cache *cache, Strings key, Record record) {
    if (!cache->directory)
        return;
    const char *whole = whole_key(cache, key);
    PUSH(fresh_keys, whole);
    record_add(&record, "key", whole);
    Buffer bytes = record_encode(record);
    (void)os_replace_file(file_for(cache, key.items[0], whole), bytes.data, bytes.size);
    if (held_locks.count > 0 && text_equal(LAST(held_locks).key, whole))
        os_unlock(held_locks.items[--held_locks.count].lock);
}

const char *cache_directory_for(const Cache *cache, Strings key) {
    const char *name = text_format("%s-%s", key.items[0], text_digest(whole_key(cache, key)));
    return cache->directory ? os_path_join(cache->directory, name) : NULL;
}

void cache_watch(Record *record, const char *path) {
    EACH (const Field, field, *record)
        if (text_equal(field->name, "watches") && text_equal(field->value, path))
            return;
    record_add(record, "watches", path);
    record_add(record, "stamp", os_file_stamp(path));
}

void cache_watch_all(Record *record, Strings paths) {
    EACH_STRING (path, paths)
        cache_watch(record, path);
}

void cache_expire(Record *record, int seconds) {
    record_add(record, "expires", text_format("%lld", (long long)time(NULL) + seconds));
}

const char *cache_fingerprint(Record record) {
    return text_digest(strings_join(record_all(record, "stamp"), ""));
}

void cache_key_variables(Strings *key, Strings names) {
    EACH_STRING (name, names) {
        const char *value = os_variable(name);
        if (value)
            PUSH(*key, text_format("%s=%s", name, value));
    }
}

bool cache_is_first_today(Cache *cache, const char *text) {
    /* exec shows each message once for each build, and a build should not lack any. */
    if (build_has_summary(cache->build))
        return true;
    Strings key = STRINGS("shown", text);
    Record record;
    if (cache_find(cache, key, &record))
        return false;
    cache_expire(&record, CACHE_DAY);
    cache_store(cache, key, record);
    return true;
}
