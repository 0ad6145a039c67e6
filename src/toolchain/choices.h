/* The parts of choosing a toolchain, in their order. Each returns false after asking for a fact, or
 * refusing. */
#pragma once

#include "toolchain/chooser.h"

bool choose_toolkit(Chooser *chooser);              /* toolkit.c */
bool check_one_toolkit(Chooser *chooser);           /* consistency.c */
bool identify_requested_compiler(Chooser *chooser); /* host/requested.c */
bool choose_gpu_targets(Chooser *chooser);          /* coverage.c */
bool choose_smoke_test(Chooser *chooser);           /* coverage.c */
bool choose_host_compiler(Chooser *chooser);        /* host/choose.c, which calls the next */
bool choose_dialect(Chooser *chooser);              /* host/dialect.c */

/* Fills in `spec`, or returns false after asking for the driver. */
bool require_target_spec(Chooser *chooser, bool may_detect, TargetSpec *spec);
