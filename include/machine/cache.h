/* The cache of facts. Each fact is one small file, which is replaced atomically.
 *
 * The key holds the fact's inputs and this machine's name. An entry also lists the files that it
 * depends on, and is valid only while they are unchanged. Any error is treated as a miss. */
#pragma once

#include "base/record.h"
#include "os/files.h"
#include "settings/settings.h"

enum {
    CACHE_MINUTE = 60,
    CACHE_HOUR = 60 * CACHE_MINUTE,
    CACHE_DAY = 24 * CACHE_HOUR,
};

typedef struct {
    const char *directory; /* NULL if none can be used */
    const char *owner;     /* this machine and this build of nvcc-safe */
    int wait_seconds;      /* how long to wait for a lock that another process holds */
    bool refreshes;        /* ignore entries that other processes stored */
    bool has_missed;
    Build build;
} Cache;

Cache cache_open(const Settings *settings);

bool cache_peek(const Cache *cache, Strings key, Record *record);

/* On a miss, takes the lock that the key's first word names and looks again. If it still misses,
 * `record` is empty and the caller must call cache_store(), which releases the lock. Of many calls
 * that start together, one therefore does the work and the others read its result. */
bool cache_find(Cache *cache, Strings key, Record *record);

/* For work that stores several facts. NULL if there is no cache, or the wait was too long. */
OsLock *cache_lock(Cache *cache, const char *kind);

/* Takes a lock that this user's calls on this machine share. NULL if another call keeps it. */
OsLock *cache_named_lock(const Cache *cache, const char *name, int wait_seconds);

void cache_store(const Cache *cache, Strings key, Record record);

/* The path of a persistent directory for a fact's files. NULL if there is no cache. */
const char *cache_directory_for(const Cache *cache, Strings key);

/* Makes the fact depend on a file as it is now, or on its absence. */
void cache_watch(Record *record, const char *path);
void cache_watch_all(Record *record, Strings paths);

/* Whether the watched files are unchanged and the entry has not expired. */
bool cache_is_current(Record record);

/* Sets an expiry time, for a fact that can change without any file changing. */
void cache_expire(Record *record, int seconds);

/* A hash of the watched files' stamps, for use in the keys of facts that depend on this one. */
const char *cache_fingerprint(Record record);

/* Adds NAME=VALUE to the key for each of these environment variables that is set. */
void cache_key_variables(Strings *key, Strings names);

/* True the first time in a day that it is asked about this text. */
bool cache_is_first_today(Cache *cache, const char *text);
