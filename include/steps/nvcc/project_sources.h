/* A call's sources and the headers that they include, apart from the toolkit's and the system's.
 *
 * They are read without a preprocessor, which costs next to nothing, and lets most calls skip the
 * checks that need one. Every #include is followed, even one under a false #if. */
#pragma once

#include "args/job.h"
#include "os/files.h"

typedef struct {
    const char *path, *text;
} SourceText;

typedef struct {
    LIST_OF(SourceText) files;
    bool has_arch_in_flags; /* a -D passes __CUDA_ARCH__ on */
    int thrust_version;     /* as THRUST_VERSION; 0 if they do not include Thrust */
} ProjectSources;

/* `toolkit_directories` are the header directories that nvcc adds. */
ProjectSources project_sources(const Call *call, const Job *job, Strings toolkit_directories,
                               FileReader read);

/* Whether any code, outside comments and strings, matches one of the patterns between `|`. They are
 * written as for patterns_match(). */
bool sources_have(const ProjectSources *sources, const char *patterns);

/* Whether a function of this name is written with no body, as one that measures a launch is. */
bool sources_define_empty(const ProjectSources *sources, const char *function);

/* What becomes of the sources if they are compiled for one virtual arch in place of another. */
typedef struct {
    bool differs;     /* a test of the arch may have another outcome */
    bool is_indirect; /* it passes through a macro, so the lines that it affects are unknown */
    bool drops_code;  /* some line may no longer be compiled */
    bool drops_declaration; /* such a line is outside any function */
    bool drops_kernel;      /* such a line starts a kernel */
    /* The place of such a line in a function that gets no other code for it, or NULL. */
    const char *lost_branch;
} ArchEffect;

ArchEffect arch_effect(const ProjectSources *sources, int from_sm, int to_sm);
