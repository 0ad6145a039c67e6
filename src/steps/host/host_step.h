/* What a host compile and a host link share: the run, the retries, and the messages. */
#pragma once

#include "args/outputs.h"
#include "build/setup.h"
#include "steps/retry.h"

typedef struct HostStep {
    const Settings *settings;
    const char *tool;
    Command command;       /* as the build gave it */
    size_t first_argument; /* after the program, and any cache in front of it */
    Strings arguments;     /* with response files read, and the edits that need no failure */
    Strings inputs;
    Strings outputs;
    bool is_test; /* a build system's, which may be meant to fail */
    bool can_repeat;

    /* Called once a run needs a diagnosis. Fills in the call, or leaves its toolchain NULL. */
    void (*describe)(struct HostStep *step, Attempt *attempt);
    /* The arguments with these retries. */
    Strings (*spell)(struct HostStep *step, const Retries *retries);
    /* As in RetrySteps. It is called only after a retry, and may be NULL. */
    Cause (*review)(struct HostStep *step, Retries taken);

    /* run_host_step() sets these. */
    Stamps before;
    Retries retries;
    Strings last_arguments;
    Machine *machine;
    const Toolchain *toolchain;
} HostStep;

/* The step's arguments are those of the command, with the paths of other toolkits replaced. */
HostStep host_step(const Settings *settings, const char *tool, Strings command,
                   size_t first_argument);

/* Finds the toolkit that `nvcc` belongs to, or else the build's. False if there is none. */
bool host_step_find_toolkit(HostStep *step, const char *nvcc);

/* Runs the step with its retries. The caller shows the result. */
RetryResult run_host_step(HostStep *step);

/* Prints the tool's output between our messages, logs the step's end, and returns its outcome. */
Outcome end_host_step(const HostStep *step, RetryResult result);
