/* Chooses another toolkit for a whole build, and words the advice to switch to it. */
#pragma once

#include "toolchain/target_spec.h"

typedef struct {
    Version version;          /* unknown if there is a conflict */
    const Toolkit *installed; /* NULL if that release has to be installed */
    const char *conflict;     /* the two needs that no release meets together, or NULL */
} OtherToolkit;

/* An installed toolkit is preferred. `python` may be NULL. */
OtherToolkit choose_other_toolkit(VersionRange range, const Toolkits *installed,
                                  const TargetSpec *spec, const Python *python);

/* "CUDA 12.9 or older". The range must have a limit. */
const char *releases_phrase(VersionRange range);

/* How to make later builds use an installed toolkit. It is a phrase for the end of a fix. */
const char *advise_switch(const Settings *settings, const Toolkit *toolkit);

/* How to run this build again with its remedies, likewise. `other` is NULL if the toolkit stays. */
const char *advise_exec_fix(const Settings *settings, const OtherToolkit *other);

/* Says that a toolkit which the build names, and which may not exist, is served by another. */
Message redirection_warning(const char *root, bool exists, Version used);
