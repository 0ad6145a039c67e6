/* What earlier compiles needed: the peak memory of their largest step, in MiB. 0 means unknown. */
#pragma once

#include "machine/cache.h"

/* The peak of the same compile when it last ran. `name` tells it from other compiles. */
int remembered_peak(const Cache *cache, Strings name);
void remember_peak(const Cache *cache, Strings name, int megabytes);

/* The highest peak among the latest compiles of the exec that has this directory. */
int recent_peak(const char *build);
void add_recent_peak(const char *build, int megabytes);
