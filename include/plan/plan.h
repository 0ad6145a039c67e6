/* Planning: a pure function from a call, the settings and the facts to what will be run. It chooses
 * the toolchain, and then the edits that the call needs for that toolchain. */
#pragma once

#include "args/host_flags.h"
#include "args/rewrite.h"
#include "plan/retries.h"
#include "toolchain/decisions.h"
#include "toolchain/toolchain.h"

/* Files that nvcc must see under other names, and how to restore their real names. */
typedef struct {
    /* Files to write in the temporary directory, such as a source that #includes a real one. */
    FileCopies wrapper_sources;
    Renames links; /* symlinks in the temporary directory to real objects or archives */

    /* If the first is set, nvcc writes there, and each output then moves to `destination`. */
    const char *temp_output_directory, *destination;
    Renames stems; /* maps each output's temporary stem to its real one */

    /* Dependency files outlive the temporary directory and the cache, so must name neither. */
    Renames in_dependencies;
    Strings dependency_files;
    bool dependencies_on_stdout;
} PathWorkarounds;

#define PLAIN_NVCC "plain nvcc" /* the choice on TOPIC_THREADS, if nothing is overlapped */

typedef struct {
    int nvcc_threads; /* the call's --threads: 1 if it has none, and 0 for one on each core */
    int own_threads;  /* how many subcommands may run at once, however busy the machine is */
    bool overlaps;    /* we run nvcc's subcommands side by side; see steps/nvcc/overlap.h */
    bool waits_for_memory, is_alone;
} ResourcePlan;

/* Virtual archs that nvcc-safe put in place of another. Under those, a test of __CUDA_ARCH__ may
 * leave out code that the program needs. */
typedef struct {
    Archs chosen;
    Arch original;      /* what plain nvcc compiles for, or the entry that the toolkit rejects */
    bool is_from_cmake; /* this holds only if CMake took its list from our compiler test */
} ArchSubstitution;

typedef struct {
    Decisions decisions;
    Toolchain toolchain;

    Gencodes gencodes; /* what this call builds; none for nvcc's default, or if unknown */
    /* The targets, such as "sm_86", if we chose them in place of nvcc's default; or NULL. */
    const char *chosen_targets;
    ArchSubstitution substitution;
    Archs arch_list;           /* what the source sees in __CUDA_ARCH_LIST__ */
    AbiFlags abi_flags;        /* those that reach the host compiler */
    bool has_guessed_targets;  /* no GPU was found or named, and the build names none */
    bool has_listed_targets;   /* the build names its targets, and some of those are kept */
    bool has_split_definition; /* nvcc splits a -D at a comma that is inside brackets */
    bool uses_launcher;
    int percent_for_other_gpus; /* an estimate of the work that gpu.only would save */
    Edits edits;
    RetryOffers retries;
    const Edits *extra_link; /* a second link, shown only if both runs succeed; or NULL */
    ResourcePlan resources;
    PathWorkarounds workarounds;
} Plan;

Plan plan_call(const Call *call, const Job *job, const Settings *settings, const Facts *facts,
               Retries retries);
