#include "build/admission.h"

#include "build/memory_budget.h"
#include "build/peak_memory.h"
#include "os/search.h"
#include "os/system.h"

/* Each compile appends a byte to the first on arrival, and to the second when it starts. One that
 * is killed in between stays counted, which at worst keeps the build to one compile for each core.
 */
#define ARRIVED_FILE "arrived"
#define STARTED_FILE "started"

enum {
    BORROWED_MEGABYTES = 1536, /* what a thread needs for a large file; exec learns it instead */
    SETTLING_MS = 30,          /* lets a parallel build start the jobs that are ready */
    FIRST_JOBS_MS = 500,       /* lets it start all of its first jobs, on cores that are full */
    LEDGER_POLL_MS = 20,
    MEASURING_INTERVAL_MS = 1000,
    QUEUE_TIMEOUT_SECONDS = 5,
    /* The ledger is held for milliseconds, unless its holder has been suspended. */
    BRIEF_LOCK_SECONDS = 1,
    PATIENT_LOCK_SECONDS = 30,
    MANY_COMPILES = 32,
    AMPLE_SPARE_MEGABYTES = 1024, /* for each of them */
    WATCHING_COMPILES = 4,
    PAUSE_MS_PER_YOUNGER = 50,
};

static int least(int64_t a, int64_t b) {
    return (int)(a < b ? a : b);
}

static Budget budget_of(const Admission *admission, Claims claims) {
    return (Budget){.claims = claims,
                    .build = admission->claim.build,
                    .available = os_available_megabytes(),
                    .cap = admission->demand.cap};
}

int admission_waiting(const char *build) {
    uint64_t started = file_size(os_path_join(build, STARTED_FILE));
    uint64_t arrived = file_size(os_path_join(build, ARRIVED_FILE));
    return arrived > started ? (int)(arrived - started) : 0;
}

static void measure(Claims claims) {
    const OsProcesses *all = claims.count > 0 ? os_processes() : NULL;
    EACH (Claim, claim, claims)
        claim->usage = os_usage_of(all, claim->process);
}

/* Sets the claim's estimate, and returns whether the compile may start. */
static bool is_admitted(Admission *admission, Claims claims, bool is_at_head) {
    Budget budget = budget_of(admission, claims);
    budget.cores = os_cores();
    budget.runnable = os_runnable_threads();
    int waiting = admission_waiting(budget.build);
    budget.others_waiting = waiting > 0 ? waiting - 1 : 0;
    admission->are_cores_busy = budget_has_busy_cores(&budget);
    int recent = recent_peak(budget.build);
    int megabytes =
        admission->remembered ? admission->remembered : budget_estimate(&budget, recent);
    int at_least = admission->demand.at_least;
    admission->claim.megabytes = megabytes > at_least ? megabytes : at_least;
    admission->reserve = budget_reserve(&budget);
    /* A call that is not at the head of the queue starts only if its build would stand still. */
    Claim wanted = admission->claim;
    wanted.is_alone |= !is_at_head;
    /* The same goes for one that cannot know yet how many others are coming. */
    wanted.is_alone |= budget_fills_cores(&budget) && !recent &&
                       os_clock_ms() < admission->arrived_ms + FIRST_JOBS_MS;
    return budget_admits(&budget, &wanted);
}

/* On a large machine, compiles start faster than they could be measured. */
static bool is_worth_measuring(const Admission *admission, Claims claims) {
    Budget budget = budget_of(admission, claims);
    return claims.count < MANY_COMPILES ||
           budget_spare(&budget) < (int64_t)claims.count * AMPLE_SPARE_MEGABYTES;
}

/* Returns 0 once the compile is in the ledger, or else the number of compiles that are. */
static size_t try_to_enter(Admission *admission, bool is_at_head) {
    bool waits = admission->demand.waits_for_memory;
    Ledger ledger =
        ledger_open(&admission->cache, waits ? PATIENT_LOCK_SECONDS : BRIEF_LOCK_SECONDS);
    if (waits && is_worth_measuring(admission, ledger.claims))
        measure(ledger.claims);
    waits = waits && !is_admitted(admission, ledger.claims, is_at_head);
    if (!waits)
        admission->slot = ledger_add(&ledger, &admission->claim);
    if (!waits && admission->demand.waits_for_memory)
        (void)os_append_file(os_path_join(admission->claim.build, STARTED_FILE), ".");
    ledger_close(&ledger);
    return waits ? ledger.claims.count : 0;
}

static Claims current_claims(const Admission *admission) {
    Ledger ledger = ledger_open(&admission->cache, BRIEF_LOCK_SECONDS);
    ledger_close(&ledger);
    return ledger.claims;
}

/* Waits until some compile ends, or until it is time to see whether other memory has been freed. */
static void wait_for_change(const Admission *admission, size_t running) {
    int64_t deadline_ms = os_clock_ms() + MEASURING_INTERVAL_MS;
    do {
        os_pause(LEDGER_POLL_MS);
        os_stop_if_interrupted();
    } while (current_claims(admission).count == running && os_clock_ms() < deadline_ms);
}

/* The call at the head of the queue may have been suspended. Hundreds of others may wonder about
 * that at the same moment, so only one of them looks. */
static bool try_to_pass_head(Admission *admission) {
    OsLock *turn = os_lock(os_path_join(admission->claim.build, "passing"), 0);
    bool has_entered = turn && try_to_enter(admission, false) == 0;
    os_unlock(turn);
    return has_entered;
}

/* Only the head of the queue watches the memory, so small compiles cannot starve a large one. */
static void wait_for_memory(Admission *admission) {
    const char *queue_path = os_path_join(admission->claim.build, "queue");
    OsLock *queue = NULL;
    for (MemoryMark mark = memory_mark();; memory_release(mark)) {
        int64_t timeout_ms = os_clock_ms() + (int64_t)QUEUE_TIMEOUT_SECONDS * 1000;
        queue = os_lock(queue_path, QUEUE_TIMEOUT_SECONDS);
        /* A lock that fails early cannot be had at all, and then there is no queue. */
        if (queue || os_clock_ms() < timeout_ms)
            break;
        if (try_to_pass_head(admission))
            return;
    }
    for (MemoryMark mark = memory_mark();; memory_release(mark)) {
        size_t running = try_to_enter(admission, true);
        if (running == 0)
            break;
        int64_t start_ms = os_clock_ms();
        wait_for_change(admission, running);
        admission->waited_ms += admission->are_cores_busy ? 0 : (int)(os_clock_ms() - start_ms);
    }
    os_unlock(queue);
}

/* NULL if there is no jobserver. The last flag wins. make before 4.2 wrote --jobserver-fds. */
static const char *jobserver_address(void) {
    const char *address = NULL;
    EACH_STRING (flag, text_split(os_variable("MAKEFLAGS"), " "))
        if (text_matches(flag, "--jobserver-auth=*") || text_matches(flag, "--jobserver-fds=*"))
            address = text_after_first(flag, "=");
    return address;
}

static bool has_token(const char *jobserver) {
    Buffer token = os_take_tokens(jobserver, 1);
    os_return_tokens(jobserver, token);
    return token.size > 0;
}

/* Calls that start together would all see the same idle cores, so their claims count too. */
static int threads_to_spare(const Admission *admission, Claims claims, int cores) {
    int unclaimed = cores;
    EACH (const Claim, claim, claims)
        unclaimed -= claim->threads;
    int idle = least(unclaimed, cores - os_runnable_threads());
    if (idle <= 0)
        return 0;
    if (claims.count > 1) /* our own compile has not started yet */
        measure(claims);
    Budget budget = budget_of(admission, claims);
    int64_t spare = budget.available ? budget_spare(&budget) : 0;
    return spare > 0 ? least(idle, spare / admission->claim.megabytes) : 0;
}

/* A core is borrowed only if it is idle, there is enough memory for another thread, and make's
 * jobserver has a token for it. */
static void borrow_cores(Admission *admission) {
    int cores = os_cores();
    const char *jobserver = admission->jobserver = jobserver_address();
    if (os_runnable_threads() >= cores || (jobserver && !has_token(jobserver)))
        return;
    if (jobserver || admission->claim.slot > 0)
        os_pause(SETTLING_MS);

    Ledger ledger = ledger_open(&admission->cache, BRIEF_LOCK_SECONDS);
    EACH (Claim, claim, ledger.claims) {
        if (claim->slot != admission->claim.slot)
            continue;
        int extra = least(admission->demand.useful_threads - 1,
                          threads_to_spare(admission, ledger.claims, cores));
        if (jobserver)
            admission->tokens = os_take_tokens(jobserver, (size_t)extra);
        admission->borrowed_threads = jobserver ? (int)admission->tokens.size : extra;
        claim->threads += admission->borrowed_threads;
    }
    ledger_close(&ledger);
}

Admission admission_wait(const Cache *cache, Demand demand) {
    Admission admission = {demand, *cache, .claim = {.build = ""}};
    if (!demand.waits_for_memory && demand.useful_threads < 2)
        return admission;
    admission.claim = (Claim){.process = os_process_id(),
                              .threads = demand.own_threads,
                              .megabytes = BORROWED_MEGABYTES,
                              .build = ""};
    if (demand.waits_for_memory) {
        admission.claim.build = cache->build.directory;
        admission.claim.is_alone = demand.is_alone;
        admission.cache.directory = cache->directory ? cache->directory : cache->build.directory;
        admission.remembered = remembered_peak(&admission.cache, demand.name);
        admission.arrived_ms = os_clock_ms();
        (void)os_append_file(os_path_join(admission.claim.build, ARRIVED_FILE), ".");
        wait_for_memory(&admission);
    } else {
        (void)try_to_enter(&admission, true);
    }
    if (admission.slot && demand.useful_threads > 1)
        borrow_cores(&admission);
    return admission;
}

static int count_younger(const Claim *own, Claims claims) {
    int younger = 0;
    EACH (const Claim, claim, claims)
        younger = claim->slot == own->slot ? 0 : younger + text_equal(claim->build, own->build);
    return younger;
}

/* Only the youngest few measure the memory, and the older a compile is, the less often it looks.
 * Otherwise the compiles of a large build would keep the ledger locked all the time. */
bool admission_must_stop(const void *context) {
    static int64_t next_look_ms;
    const Admission *admission = context;
    if (!admission->slot || os_clock_ms() < next_look_ms)
        return false;
    MemoryMark mark = memory_mark();
    bool must_stop = false;
    if (admission->demand.cap || os_available_megabytes() < admission->reserve) {
        Claims claims = current_claims(admission);
        int younger = count_younger(&admission->claim, claims);
        next_look_ms = os_clock_ms() + (int64_t)younger * PAUSE_MS_PER_YOUNGER;
        if (claims.count > 1 && younger < WATCHING_COMPILES) {
            measure(claims);
            Budget budget = budget_of(admission, claims);
            const Claim *victim = budget_claim_to_stop(&budget);
            must_stop = victim && victim->slot == admission->claim.slot;
        }
    }
    memory_release(mark);
    return must_stop;
}

void admission_end(const Admission *admission, Outcome outcome) {
    const Demand *demand = &admission->demand;
    int peak = outcome.peak_megabytes;
    /* The next compile must see this peak when it sees the free slot. */
    if (demand->waits_for_memory && outcome_ok(outcome) && peak > 0) {
        add_recent_peak(admission->claim.build, peak);
        if (peak > admission->remembered || !demand->may_be_cache_hit)
            remember_peak(&admission->cache, demand->name, peak);
    }
    os_unlock(admission->slot);
    if (admission->jobserver)
        os_return_tokens(admission->jobserver, admission->tokens);
}
