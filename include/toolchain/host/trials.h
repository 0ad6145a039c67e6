/* Finds out which host compilers work. A function that asks for a fact returns false. */
#pragma once

#include "toolchain/chooser.h"
#include "toolchain/host/compilers.h"

#define ALLOW_UNSUPPORTED "--allow-unsupported-compiler"

/* The flags of the call that a trial compile also uses. */
Strings trial_flags(const ToolchainRequest *request);

/* Sets the candidate's trial. After a header conflict, the trial is repeated with an overlay. */
bool try_candidate(Chooser *chooser, HostCandidate *candidate, Strings flags);
/* Finds the first candidate that passes. Its trial is NULL if none does. */
bool first_passing(Chooser *chooser, Compilers candidates, Strings flags, HostCandidate *candidate);

/* Lists the installed compilers that could replace the requested one, best first. */
bool find_candidates(Chooser *chooser, Compilers *candidates);
/* Whether the requested compiler is neither pinned nor an MPI or Cray wrapper. */
bool compiler_may_be_replaced(const Chooser *chooser);
/* Refuses the call because its host compiler is nvcc-safe itself. */
bool refuse_compiler_loop(Chooser *chooser);

/* "g++-12 (GCC 12.2)". */
const char *candidate_label(HostCandidate candidate);
