#include "build/ledger.h"

/* A claim is one line of these numbers, and then its build, with tabs between them. */
enum {
    FIELD_SLOT,
    FIELD_PROCESS,
    FIELD_THREADS,
    FIELD_MEGABYTES,
    FIELD_IS_ALONE,
    FIELD_BUILD,
};

static OsLock *lock_slot(const Cache *cache, int slot) {
    return cache_named_lock(cache, text_format("slot %d", slot), 0);
}

static Claim claim_from(Strings fields) {
    return (Claim){
        .slot = text_number(fields.items[FIELD_SLOT]),
        .process = text_number(fields.items[FIELD_PROCESS]),
        .threads = text_number(fields.items[FIELD_THREADS]),
        .megabytes = text_number(fields.items[FIELD_MEGABYTES]),
        .is_alone = text_number(fields.items[FIELD_IS_ALONE]) != 0,
        .build = fields.count > FIELD_BUILD ? fields.items[FIELD_BUILD] : "",
    };
}

Ledger ledger_open(const Cache *cache, int wait_seconds) {
    os_defer_suspension(true);
    Ledger ledger = {cache, cache_named_lock(cache, "ledger", wait_seconds), {0}};
    os_defer_suspension(ledger.lock != NULL);
    EACH_STRING (line, text_split(ledger.lock ? os_read_locked(ledger.lock) : NULL, "\n")) {
        Strings fields = text_split(line, "\t");
        if (fields.count < FIELD_BUILD)
            continue;
        Claim claim = claim_from(fields);
        OsLock *vacant = lock_slot(cache, claim.slot);
        if (!vacant)
            PUSH(ledger.claims, claim);
        os_unlock(vacant);
    }
    return ledger;
}

static bool has_slot(Claims claims, int slot) {
    EACH (const Claim, claim, claims)
        if (claim->slot == slot)
            return true;
    return false;
}

OsLock *ledger_add(Ledger *ledger, Claim *claim) {
    claim->slot = 0;
    while (has_slot(ledger->claims, claim->slot))
        claim->slot++;
    OsLock *lock = ledger->lock ? lock_slot(ledger->cache, claim->slot) : NULL;
    if (lock)
        PUSH(ledger->claims, *claim);
    return lock;
}

void ledger_close(Ledger *ledger) {
    if (!ledger->lock)
        return;
    Buffer text = {0};
    EACH (const Claim, claim, ledger->claims)
        buffer_add_text(&text, text_format("%d\t%d\t%d\t%d\t%d\t%s\n", claim->slot, claim->process,
                                           claim->threads, claim->megabytes, claim->is_alone,
                                           claim->build));
    os_write_locked(ledger->lock, buffer_text(text));
    os_unlock(ledger->lock);
    ledger->lock = NULL;
    os_defer_suspension(false);
}
