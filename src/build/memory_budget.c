#include "build/memory_budget.h"

enum {
    RESERVE_PER_CORE = 64, /* what a compile may grow by in the time that stopping it takes */
    RESERVE_DIVISOR = 16,
    /* A call that holds less has only just started, or a server is compiling for it. */
    WORTH_STOPPING = 48,
};

static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static bool is_of_build(const Budget *budget, const Claim *claim) {
    return text_equal(claim->build, budget->build);
}

static bool runs_in_build(const Budget *budget, const Claim *claim) {
    return is_of_build(budget, claim) && !claim->usage.is_suspended;
}

static int64_t expected_use(const Budget *budget, const Claim *claim) {
    int64_t each = larger(claim->megabytes, is_of_build(budget, claim) ? budget->estimate : 0);
    return larger(claim->threads * each, claim->usage.total);
}

int budget_reserve(const Budget *budget) {
    int64_t pool = budget->available;
    EACH (const Claim, claim, budget->claims)
        pool += claim->usage.total;
    int64_t growing = (int64_t)budget->claims.count < budget->cores ? (int64_t)budget->claims.count
                                                                    : budget->cores;
    return (int)larger(pool / RESERVE_DIVISOR, RESERVE_PER_CORE * larger(growing, 1));
}

int budget_highest_peak(const Budget *budget) {
    int64_t peak = 0;
    EACH (const Claim, claim, budget->claims)
        peak = larger(peak, is_of_build(budget, claim) ? claim->usage.largest_peak : 0);
    return (int)peak;
}

int64_t budget_spare(const Budget *budget) {
    int64_t in_system = budget->available ? budget->available - budget_reserve(budget) : INT64_MAX;
    int64_t under_cap = budget->cap ? budget->cap : INT64_MAX;
    EACH (const Claim, claim, budget->claims) {
        if (claim->is_alone && !claim->usage.is_suspended)
            return 0;
        in_system -= expected_use(budget, claim) - claim->usage.total;
        under_cap -= is_of_build(budget, claim) ? expected_use(budget, claim) : 0;
    }
    return in_system < under_cap ? in_system : under_cap;
}

bool budget_admits(const Budget *budget, const Claim *wanted) {
    bool is_running = false;
    EACH (const Claim, claim, budget->claims)
        is_running |= runs_in_build(budget, claim);
    return !is_running ||
           (!wanted->is_alone && expected_use(budget, wanted) <= budget_spare(budget));
}

int64_t budget_shortfall(const Budget *budget) {
    int64_t used = 0;
    EACH (const Claim, claim, budget->claims)
        used += is_of_build(budget, claim) ? claim->usage.total : 0;
    return larger(budget->available ? budget_reserve(budget) - budget->available : 0,
                  budget->cap ? used - budget->cap : 0);
}

/* The youngest give way, because they have the least work to lose. The oldest never does, so the
 * build always makes progress. */
bool budget_stops(const Budget *budget, int slot) {
    const Claim *own = NULL;
    bool has_older = false;
    int64_t freed_by_younger = 0;
    EACH (const Claim, claim, budget->claims) {
        if (!runs_in_build(budget, claim))
            continue;
        if (own && claim->usage.total >= WORTH_STOPPING)
            freed_by_younger += claim->usage.total;
        own = claim->slot == slot ? claim : own;
        has_older |= !own;
    }
    return own && has_older && own->usage.total >= WORTH_STOPPING &&
           budget_shortfall(budget) > freed_by_younger;
}
