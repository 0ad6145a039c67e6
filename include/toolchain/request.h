/* What a whole build, or one of its steps, asks of its toolchain. */
#pragma once

#include "args/job.h"
#include "args/search_paths.h"

typedef struct {
    const PlatformTraits *traits;
    /* A toolkit is always chosen. A query such as --version needs nothing else. */
    bool needs_host_compiler, needs_targets;

    /* The signs of the toolkit that the rest of the build uses. */
    BuildSystem built_by;
    bool is_from_pytorch;
    Strings pytorch_homes;             /* the directories that may be an extension's CUDA_HOME */
    Strings visual_studio_directories; /* of headers and libraries */
    SearchPaths paths;
    Strings link_inputs;

    /* The work. */
    bool has_cuda_source, has_other_source;
    bool makes_device_code, makes_host_code, links;
    bool meets_other_objects; /* its host code is linked with code that it does not compile */
    bool is_feature_test;     /* a build system's, which must get the true answer */

    /* The host compiler. Job describes the members of the same name. */
    const char *ccbin, *ccbin_origin; /* NULL if no flag names one */
    const char *why_unreadable;       /* why some flags are unknown, or NULL */
    Strings platform_flags, dialect_flags;
    const char *dialect, *platform;
    int bits;
    Strings failed_compilers;      /* the labels of those whose headers nvcc could not read */
    bool keeps_requested_compiler; /* a retry uses it exactly as the build named it */
} ToolchainRequest;

ToolchainRequest request_of_call(const Call *call, const Job *job);

/* `flags` are those that every nvcc call of the build gets, from build.flags and the variables. */
ToolchainRequest request_of_build(const Call *flags);

/* For checking what a host linker has made from these objects. */
ToolchainRequest request_of_link(const Call *flags, Strings objects);
