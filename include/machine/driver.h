/* The driver and its GPUs. libcuda is asked first, because it alone shows what a program will
 * see. NVML is for when libcuda is missing or broken. */
#pragma once

#include "machine/machine.h"

Driver find_driver(Machine *machine);

/* What libcuda will probably answer, according to NVML, which is much quicker to start. It has no
 * GPUs if NVML cannot tell. This is not cached. */
Driver predict_driver(Machine *machine);

/* libcuda applies CUDA_VISIBLE_DEVICES for itself, and NVML ignores it. This selects the GPUs that
 * its value may refer to, from all that NVML lists. If an entry is ambiguous, every GPU that
 * it could mean is kept. */
Gpus visible_gpus(Gpus all, const char *value, bool in_bus_order, size_t *entries_used);

/* CUDA stops at the first entry that names no GPU. Returns that entry, given how many were used.
 * NULL if all were used, or if the entry is a common way to hide GPUs on purpose. */
const char *visible_bad_entry(const char *value, size_t entries_used);
