/* The start of every build and every step: the settings, then the facts, then a toolchain. */
#pragma once

#include "machine/machine.h"
#include "toolchain/chooser.h"

typedef struct {
    Call call; /* for a whole build, only the flags that all of its nvcc calls get */
    Settings settings;
    Machine *machine;
    Toolchain toolchain;
    Decisions decisions;
    const char *launcher; /* its path, or NULL */
    Messages messages;    /* all that is known so far */
    bool is_bad_input;    /* the arguments or settings are wrong, so nothing can be chosen */
} Setup;

/* When to find the facts again and ignore the cache. A wrapper script for nvcc or g++ can change
 * what it runs without any file changing, so no error is reported from cached facts alone. */
typedef enum {
    FRESH_FOR_REFUSAL, /* before a refusal; if nvcc runs and fails, the retries check the facts */
    FRESH_FOR_ADVICE,  /* also if the plan expects nvcc to fail */
    FRESH_ALWAYS,
} Freshness;

/* Parses the arguments, which may be only --safe- flags, and reads the settings. */
Setup *setup_open(Build build, Strings arguments);

/* Each of these chooses for the whole build, unless the input is bad, and returns its argument. The
 * first chooses only the toolkit, and so needs no trial compile. The toolkit follows the PyTorch of
 * `python`, which may be NULL. */
const Setup *setup_toolkit(Setup *setup, const Python *python, Freshness freshness);
const Setup *setup_toolchain(Setup *setup, const Python *python, Freshness freshness);
/* The toolkit and the targets, for checking a link that nvcc did not make. */
const Setup *setup_link(Setup *setup, Strings objects);

/* A pure function that makes decisions, or asks for a fact. */
typedef struct {
    Decisions (*run)(void *context);
    void *context;
} Decider;

/* Runs it, and answers its questions, until it has none. `is_fresh` ignores the cache. */
Decisions decide_with_facts(Machine *machine, Decider decider, bool is_fresh);

/* The same for a first decision, whose messages go to the setup. */
void setup_decide(Setup *setup, const ToolchainRequest *request, Decider decider,
                  Freshness freshness);

/* The status to exit with instead of going on, or 0. */
int setup_refusal(const Setup *setup);

/* Returns the messages without those that are silenced, and a `once` message only once a day. */
Messages messages_due(Machine *machine, Messages messages);

/* The targets and the driver, as a build would choose them. */
TargetSpec find_target_spec(Machine *machine, bool may_detect);
