#include "build/admission.h"

#include "build/memory_budget.h"
#include "os/platform_traits.h"
#include "os/search.h"
#include "os/system.h"

/* Each compile appends a byte to the first on arrival, and to the second when it starts. */
#define ARRIVED_FILE "arrived"
#define STARTED_FILE "started"
#define PEAKS_FILE "peaks" /* a line of PEAK_LINE_SIZE bytes for each compile that has finished */
#define SHORTAGE_FILE "short" /* it exists once a compile has had to run again */

enum {
    STARTING_MEGABYTES = 256,  /* what any compile takes, too fast to be stopped in time */
    BORROWED_MEGABYTES = 1536, /* what a thread needs for a large file */
    /* One thread takes 3 to 5 GB for the files of flash-attention, and others that use CUTLASS. */
    UNWATCHED_MEGABYTES = 4096,
    /* Only the latest count, so that one huge file does not slow the whole rest of the build. */
    RECENT_PEAKS = 16,
    PEAK_LINE_SIZE = 10,
    LEDGER_POLL_MS = 20,
    SHORTEST_WAIT_MS = 100, /* less than this is spent on the locks alone */
    MEASURING_INTERVAL_MS = 1000,
    QUEUE_TIMEOUT_SECONDS = 5,
    /* The ledger is held for milliseconds, unless its holder has been suspended. */
    BRIEF_LOCK_SECONDS = 1,
    PATIENT_LOCK_SECONDS = 30,
    AMPLE_SPARE_MEGABYTES = 1024, /* for each running compile */
    WATCHING_COMPILES = 4,
    PAUSE_MS_PER_YOUNGER = 50,
};

static int least(int64_t a, int64_t b) {
    return (int)(a < b ? a : b);
}

static int most(int a, int b) {
    return a > b ? a : b;
}

static const char *build_file(const Admission *admission, const char *name) {
    return os_path_join(admission->claim.build, name);
}

int admission_waiting(const char *build) {
    uint64_t started = file_size(os_path_join(build, STARTED_FILE));
    uint64_t arrived = file_size(os_path_join(build, ARRIVED_FILE));
    return arrived > started ? (int)(arrived - started) : 0;
}

static int recent_peak(const Admission *admission) {
    OsFile *file = os_open(build_file(admission, PEAKS_FILE));
    if (!file)
        return 0;
    char lines[RECENT_PEAKS * PEAK_LINE_SIZE + 1] = "";
    uint64_t size = os_size(file);
    size_t wanted = size < sizeof lines ? (size_t)size : sizeof lines - 1;
    (void)os_read_at(file, size - wanted, lines, wanted);
    os_close(file);
    int highest = 0;
    EACH_STRING (line, text_split(lines, "\r\n"))
        highest = most(highest, text_number(line));
    return highest;
}

/* Compiles that cannot be measured and stopped must be expected to need much from the start. */
static int estimate_of(const Admission *admission, const Budget *budget) {
    bool can_watch = platform_traits()->can_watch_children;
    if (!admission->demand.waits_for_memory ||
        (can_watch && os_file_kind(build_file(admission, SHORTAGE_FILE)) == FILE_MISSING))
        return 0;
    int peak = most(recent_peak(admission), budget_highest_peak(budget));
    return peak || can_watch ? peak : UNWATCHED_MEGABYTES;
}

/* Measuring takes milliseconds, so it is left out where the answer is clear without it. */
static Budget budget_of(const Admission *admission, Claims claims, bool must_measure) {
    Budget budget = {claims, admission->claim.build, os_available_megabytes(),
                     admission->demand.cap, .cores = os_cores()};
    budget.estimate = estimate_of(admission, &budget);
    if (claims.count > 0 &&
        (must_measure || budget.cap || budget.estimate ||
         budget_spare(&budget) < (int64_t)claims.count * AMPLE_SPARE_MEGABYTES)) {
        const OsProcesses *all = os_processes();
        EACH (Claim, claim, claims)
            claim->usage = os_usage_of(all, claim->process);
        budget.estimate = estimate_of(admission, &budget);
    }
    return budget;
}

/* Returns 0 once the compile is in the ledger, or else the number of compiles that are. */
static size_t try_to_enter(Admission *admission, bool is_at_head) {
    bool waits = admission->demand.waits_for_memory;
    Ledger ledger =
        ledger_open(&admission->cache, waits ? PATIENT_LOCK_SECONDS : BRIEF_LOCK_SECONDS);
    Budget budget = budget_of(admission, ledger.claims, false);
    admission->reserve = budget_reserve(&budget);
    /* A call that is not at the head of the queue starts only if its build would stand still. */
    Claim wanted = admission->claim;
    wanted.is_alone |= !is_at_head;
    waits = waits && !budget_admits(&budget, &wanted);
    if (!waits)
        admission->slot = ledger_add(&ledger, &admission->claim);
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
    OsLock *turn = os_lock(build_file(admission, "passing"), 0);
    bool has_entered = turn && try_to_enter(admission, false) == 0;
    os_unlock(turn);
    return has_entered;
}

/* Only the head of the queue watches the memory, so small compiles cannot starve a large one. */
static void wait_for_memory(Admission *admission) {
    const char *queue_path = build_file(admission, "queue");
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
        wait_for_change(admission, running);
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

Admission admission_wait(const Cache *cache, Demand demand) {
    Admission admission = {demand, *cache,
                           (Claim){.process = os_process_id(),
                                   .threads = demand.own_threads,
                                   .megabytes = most(STARTING_MEGABYTES, demand.at_least),
                                   .is_alone = demand.is_alone,
                                   .build = ""},
                           .jobserver = jobserver_address()};
    if (!demand.waits_for_memory && demand.most_threads <= demand.own_threads)
        return admission;
    if (demand.waits_for_memory) {
        admission.claim.build = cache->build.directory;
        admission.cache.directory = cache->directory ? cache->directory : cache->build.directory;
        if (demand.is_alone || demand.at_least)
            (void)os_create_file(build_file(&admission, SHORTAGE_FILE), "", 0);
        (void)os_append_file(build_file(&admission, ARRIVED_FILE), ".");
        int64_t arrived_ms = os_clock_ms();
        wait_for_memory(&admission);
        int waited_ms = (int)(os_clock_ms() - arrived_ms);
        admission.waited_ms = waited_ms < SHORTEST_WAIT_MS ? 0 : waited_ms;
        (void)os_append_file(build_file(&admission, STARTED_FILE), ".");
    } else {
        (void)try_to_enter(&admission, true);
    }
    return admission;
}

static bool may_be_short(const Admission *admission) {
    return admission->demand.cap || os_available_megabytes() < admission->reserve;
}

static bool is_short(const Admission *admission) {
    if (!may_be_short(admission))
        return false;
    Budget budget = budget_of(admission, current_claims(admission), true);
    return budget_shortfall(&budget) > 0;
}

/* Calls that ask together would all see the same idle cores, so their claims count too. */
static int threads_to_spare(const Admission *admission, Claims claims) {
    int unclaimed = os_cores();
    EACH (const Claim, claim, claims)
        unclaimed -= claim->threads;
    if (unclaimed <= 0)
        return 0;
    Budget budget = budget_of(admission, claims, false);
    int64_t spare = budget.available ? budget_spare(&budget) : 0;
    int each = most(most(BORROWED_MEGABYTES, budget.estimate), budget_highest_peak(&budget));
    return spare > 0 ? least(unclaimed, spare / each) : 0;
}

/* A core is borrowed only if it is idle, there is memory for another thread, and make's jobserver
 * has a token for it. */
static void change_threads(Admission *admission, int change) {
    Ledger ledger = ledger_open(&admission->cache, BRIEF_LOCK_SECONDS);
    if (change > 0)
        change = ledger.lock ? least(change, threads_to_spare(admission, ledger.claims)) : 0;
    if (admission->jobserver && change > 0)
        change = os_take_tokens(admission->jobserver, change);
    if (admission->jobserver && change < 0)
        os_return_tokens(-change);
    admission->has_borrowed |= change > 0;
    admission->claim.threads += change;
    EACH (Claim, claim, ledger.claims)
        if (claim->slot == admission->claim.slot)
            claim->threads = admission->claim.threads;
    ledger_close(&ledger);
}

int admission_threads(Admission *admission, int wanted, int running) {
    Demand *demand = &admission->demand;
    int held = admission->claim.threads;
    if (!admission->slot)
        return held;
    MemoryMark mark = memory_mark();
    /* This is for good, or the memory that it frees would be borrowed again at once. */
    if (held > demand->own_threads && is_short(admission))
        demand->most_threads = held - 1;
    wanted = most(demand->own_threads, least(wanted, demand->most_threads));
    /* The threads that the compile holds but has not started yet will take idle cores too. */
    if (wanted > held)
        wanted = least(wanted, most(held, running + os_idle_cores()));
    if (wanted != held)
        change_threads(admission, wanted - held);
    memory_release(mark);
    return admission->claim.threads;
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
    if (!admission->slot || !admission->demand.waits_for_memory || os_clock_ms() < next_look_ms)
        return false;
    MemoryMark mark = memory_mark();
    bool must_stop = false;
    if (may_be_short(admission)) {
        Claims claims = current_claims(admission);
        int younger = count_younger(&admission->claim, claims);
        next_look_ms = os_clock_ms() + (int64_t)younger * PAUSE_MS_PER_YOUNGER;
        if (claims.count > 1 && younger < WATCHING_COMPILES) {
            Budget budget = budget_of(admission, claims, true);
            must_stop = budget_stops(&budget, admission->claim.slot);
        }
    }
    memory_release(mark);
    return must_stop;
}

void admission_end(const Admission *admission, Outcome outcome) {
    /* The next compile must see this peak when it sees the free slot. */
    if (admission->demand.waits_for_memory && outcome_ok(outcome))
        (void)os_append_file(build_file(admission, PEAKS_FILE),
                             text_format("%0*d\n", PEAK_LINE_SIZE - 1, outcome.peak_megabytes));
    os_unlock(admission->slot);
    if (admission->jobserver)
        os_return_tokens(admission->claim.threads - admission->demand.own_threads);
}
