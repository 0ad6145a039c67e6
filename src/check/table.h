/* The table of packages and GPUs, which the summary follows. */
#pragma once

#include "check/python_packages.h"

enum {
    SCREEN_WIDTH = 100
};

/* Returns true if there are so many GPUs that the verdicts had to be shortened. */
bool package_table_print(const PackageReport *report);
