/* The driver and its GPUs. libcuda is asked first, because it alone shows what a program will
 * see. NVML is for when libcuda is missing or broken. */
#pragma once

#include "machine/machine.h"

Driver find_driver(Machine *machine);

/* What libcuda will probably answer, according to NVML, which is much quicker to start. It has no
 * GPUs if NVML cannot tell. This is not cached. */
Driver predict_driver(Machine *machine);
