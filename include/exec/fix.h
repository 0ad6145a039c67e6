/* exec --fix: runs a build, applies the remedies for its failure, and runs it again. */
#pragma once

#include "exec/fixed_tree.h"
#include "exec/run.h"

/* For every exec: puts back what a killed --fix has left aside, and gives the request the toolchain
 * that is remembered for its trees. Returns those trees. */
FixedTrees resume_fixed_trees(BuildRequest *request);

/* Prints the summary too. If no run could start, the result has only an outcome. */
BuildRun run_with_fixes(BuildRequest *request, FixedTrees remembered, bool is_confirmed);
