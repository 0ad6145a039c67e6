/* Moves the trees of a build from one toolchain to another, so that no link mixes the two. */
#pragma once

#include "exec/products.h"
#include "exec/run.h"

typedef struct {
    Strings trees;           /* whose products are set aside */
    LIST_OF(Products) scans; /* of those that were searched */
    size_t file_count;       /* how many have been set aside */
    int64_t start;           /* when the toolchain changed, in seconds since 1970; 0 before that */
} TreeSwitch;

/* Each of these prints an error and returns false if it fails. The request has the new toolchain.
 */

/* Starts again with these trees, and with those of an earlier switch. */
bool switch_trees(TreeSwitch *change, Strings trees, const BuildRequest *request,
                  bool reconfigures);

/* A run may reach trees, and link files, that the failed run did not show. Sets aside what is older
 * than the switch there, and tells whether there was any. */
bool switch_late_files(TreeSwitch *change, Strings trees, Strings linked,
                       const BuildRequest *request, bool *has_any);

void end_switch(TreeSwitch *change, bool has_succeeded);
