/* Finds out facts, through the cache, as the planner asks for them. */
#pragma once

#include "facts/facts.h"
#include "machine/cache.h"
#include "machine/scratch.h"
#include "os/task.h"

typedef struct {
    const Settings *settings;
    Cache cache;
    Scratch scratch;
    Facts facts;
    Messages messages; /* warnings about toolkits that a search skipped */
    /* The last trial that passed in this call, and its object, for the smoke test to link. */
    const char *last_trial, *last_trial_object;
    /* The driver is slow to start, so it is queried in parallel with the toolkit and compiler. */
    bool expects_driver;
    OsTask *driver_task;
    bool is_driver_predicted; /* facts.driver is only a prediction, and the task has the answer */
} Machine;

Machine machine_open(const Settings *settings);

/* Drops the facts that have been found, so that the planner asks for them again. */
void machine_clear_facts(Machine *machine);

void machine_answer(Machine *machine, const Question *question);

/* These two find the fact if it is not known yet. */
const Driver *machine_driver(Machine *machine);
const Toolkits *machine_toolkits(Machine *machine);

/* Called on a cache miss. Queries the driver in the background if this call will need it. */
void machine_prefetch_driver(Machine *machine);

/* Waits for that query. Until then ASK_DRIVER may be answered with a prediction, so that the trial
 * compile can start, which saves a tenth of a first call. If it was, this drops the facts and
 * returns true: the plan must be remade. */
bool machine_finish_prefetch(Machine *machine);

/* A path in the call's temporary directory, or NULL if there is none. */
const char *machine_scratch_file(Machine *machine, const char *name);
