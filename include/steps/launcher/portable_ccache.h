/* Runs ccache so that what it hashes and stores names none of this machine's own directories.
 *
 * The toolkit, the host compiler, our private headers and the temporary directory each get a link
 * under a name that is the same on every machine. ccache is given those names, and checks this
 * machine's headers through them. Its compiler is nvcc-safe, which on a miss runs the real command
 * unchanged. The names in the dependency file and in nvcc's messages are translated on their way
 * into the cache, and again on their way out. */
#pragma once

#include "steps/step.h"

/* Names the file with the real command. It is set when nvcc-safe is ccache's compiler. */
#define CCACHE_CALL_VARIABLE "NVCC_SAFE_CALL_FOR_CCACHE"

/* `command` is ccache, nvcc and nvcc's arguments. It runs as it is if it cannot be made portable.
 * `records_paths` says that the object will name the directory in which it was compiled. */
Outcome run_portable_ccache(const Step *step, Command command, bool records_paths);

/* What nvcc-safe does as ccache's compiler. Returns only if the real command could not be run. */
int compile_for_ccache(Strings arguments);
