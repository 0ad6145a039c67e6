/* Trial compiles, which test whether a toolkit and a host compiler work together. */
#pragma once

#include "machine/machine.h"

Trial find_trial(Machine *machine, const Toolkit *toolkit, Trial trial);
/* Whether find_trial() would answer from the cache. */
bool trial_is_cached(const Machine *machine, const Toolkit *toolkit, Trial trial);
/* Compiles the smoke kernel as the trial describes, uncached, and leaves it in `last_trial_object`.
 */
Outcome trial_compile(Machine *machine, const Toolkit *toolkit, Trial trial);
/* Whether `last_trial_object` was made by this toolkit and compiler, and for these targets. */
bool trial_has_object(const Machine *machine, const Toolkit *toolkit, Trial trial);
/* The start of an nvcc command with the trial's compiler, flags and targets. */
Strings trial_command(const Toolkit *toolkit, Trial trial);
/* Builds a probe that runs `words` in the trial's environment. */
Command trial_probe(Machine *machine, Trial trial, Strings words, int timeout_seconds);
