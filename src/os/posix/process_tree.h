/* A process and its descendants, as Linux's /proc shows them. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Kills the descendants that have no children, or the process itself if it has none. nvcc then
 * fails as it does when the system kills a step, and removes its temporary files. */
void process_tree_kill_leaves(const pid_t *roots, size_t count, int number);

/* Whether the process that holds this file's flock() is suspended. Only Linux can tell. */
bool process_holding_lock_is_stopped(int descriptor);
