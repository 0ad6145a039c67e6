/* Runs the subcommands of an nvcc call side by side, where that is sure to give nvcc's result. */
#pragma once

#include "build/admission.h"
#include "steps/step.h"

/* `edits` are those that nvcc would run with. The outcome is END_NOT_STARTED if nvcc itself must
 * run after all, and nothing has then been printed. */
Outcome run_overlapped(const Step *step, Edits edits, Admission *admission);

/* Why that would happen to a call that the plan overlaps, or NULL. This compiles only the trial. */
const char *why_not_overlapped(const Step *step);
