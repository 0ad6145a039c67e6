#include "build/memory_budget.h"

enum {
    /* One thread takes 3 to 5 GB for the files of flash-attention, and others that use CUTLASS. */
    FIRST_ESTIMATE = 4096,
    SMALLEST_RESERVE = 64,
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

/* A compile that is well past its estimate is of some new kind, and may be only half way. */
static int peak_shown_by(const Claim *claim) {
    int peak = claim->usage.largest_peak;
    return peak > claim->megabytes + claim->megabytes / 4 ? 2 * peak : peak;
}

static int64_t expected_use(const Claim *claim) {
    int64_t each = larger(claim->megabytes, peak_shown_by(claim));
    return larger(claim->threads * each, claim->usage.total);
}

int budget_reserve(const Budget *budget) {
    int64_t pool = budget->available;
    EACH (const Claim, claim, budget->claims)
        pool += claim->usage.total;
    return (int)larger(pool / RESERVE_DIVISOR, SMALLEST_RESERVE);
}

int64_t budget_spare(const Budget *budget) {
    int64_t in_system = budget->available ? budget->available - budget_reserve(budget) : INT64_MAX;
    int64_t under_cap = budget->cap ? budget->cap : INT64_MAX;
    EACH (const Claim, claim, budget->claims) {
        if (claim->is_alone && !claim->usage.is_suspended)
            return 0;
        in_system -= expected_use(claim) - claim->usage.total;
        under_cap -= is_of_build(budget, claim) ? expected_use(claim) : 0;
    }
    return in_system < under_cap ? in_system : under_cap;
}

int budget_estimate(const Budget *budget, int recent) {
    int64_t estimate = recent ? recent : FIRST_ESTIMATE;
    EACH (const Claim, claim, budget->claims)
        if (is_of_build(budget, claim))
            estimate = larger(estimate, peak_shown_by(claim));
    return (int)estimate;
}

/* A quarter of the steps may be starting or reading, and the asker is one of the runnable. */
bool budget_has_busy_cores(const Budget *budget) {
    return 4 * (budget->runnable - 1) >= 3 * budget->cores;
}

/* Other builds do not count, because they may have cores of their own. A compile that is a cache
 * hit or runs elsewhere claims a core without using it, so the system must be busy too. */
bool budget_fills_cores(const Budget *budget) {
    int threads = 0;
    EACH (const Claim, claim, budget->claims)
        threads += is_of_build(budget, claim) && !claim->usage.is_suspended ? claim->threads : 0;
    return threads >= budget->cores && budget_has_busy_cores(budget);
}

/* Once the cores are full, the waiting compiles start only if they all fit. Starting most of them
 * would be no faster, and would leave the last few to run on an idle machine at the end. */
bool budget_admits(const Budget *budget, const Claim *wanted) {
    bool is_running = false;
    EACH (const Claim, claim, budget->claims)
        is_running |= is_of_build(budget, claim) && !claim->usage.is_suspended;
    int64_t compiles = 1 + (budget_fills_cores(budget) ? budget->others_waiting : 0);
    int64_t needed = compiles * wanted->threads * wanted->megabytes;
    return !is_running || (!wanted->is_alone && needed <= budget_spare(budget));
}

static bool is_exceeded(const Budget *budget) {
    int64_t used = 0;
    EACH (const Claim, claim, budget->claims)
        used += is_of_build(budget, claim) ? claim->usage.total : 0;
    return (budget->available && budget->available < budget_reserve(budget)) ||
           (budget->cap && used > budget->cap);
}

/* The youngest gives way, because it has the least work to lose. The oldest never does, so the
 * build always makes progress. */
const Claim *budget_claim_to_stop(const Budget *budget) {
    const Claim *youngest = NULL;
    bool has_older = false;
    EACH (const Claim, claim, budget->claims) {
        if (!is_of_build(budget, claim) || claim->usage.is_suspended)
            continue;
        if (has_older && claim->usage.total >= WORTH_STOPPING)
            youngest = claim;
        has_older = true;
    }
    return is_exceeded(budget) ? youngest : NULL;
}
