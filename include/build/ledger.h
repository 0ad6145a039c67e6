/* The cores and memory that this user's running compiles have claimed on this machine.
 *
 * The ledger is one locked file in the cache. A claim counts only while its owner holds the lock of
 * its slot, so a call that is killed gives its share back. */
#pragma once

#include "machine/cache.h"
#include "os/resources.h"

typedef struct {
    int slot, process;
    int threads;
    int megabytes;     /* that each thread is expected to need at its peak */
    OsUsage usage;     /* all zero, unless the reader has measured it */
    bool is_alone;     /* no other compile may start while this one runs */
    const char *build; /* the directory of its exec, or "" */
} Claim;

typedef LIST_OF(Claim) Claims;

typedef struct {
    const Cache *cache;
    OsLock *lock;  /* NULL if the ledger cannot be used */
    Claims claims; /* the oldest first */
} Ledger;

/* Locks the ledger, and reads the claims that still count. */
Ledger ledger_open(const Cache *cache, int wait_seconds);

/* Gives the claim a slot and adds it. It counts until the returned lock is released. */
OsLock *ledger_add(Ledger *ledger, Claim *claim);

/* Saves the claims, and unlocks the ledger. */
void ledger_close(Ledger *ledger);
