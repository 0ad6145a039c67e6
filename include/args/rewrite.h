/* Turns an edited call back into arguments. Unedited ones keep their exact bytes and order. */
#pragma once

#include "args/call.h"
#include "os/process.h"

typedef struct {
    const Arg *arg;
    Strings words; /* an empty list drops the argument */
} Replacement;

/* The --safe- flags are always dropped, and response files are always expanded. */
typedef struct {
    LIST_OF(Replacement) replaced; /* if an argument is replaced twice, the later one wins */
    Strings added;                 /* these go first, so no option can take one as its value */
    Strings appended;
    Variables environment;
} Edits;

void edits_replace(Edits *edits, const Arg *arg, Strings words);
void edits_drop(Edits *edits, const Arg *arg);
void edits_drop_role(Edits *edits, const Call *call, OptionRole role);
/* Adds an -I that comes before all of the call's own. */
void edits_include_first(Edits *edits, const Call *call, const char *directory);
Edits edits_merge(Edits a, Edits b);

typedef struct {
    Strings arguments;
    Variables environment;
    FileCopies copies; /* edited options files, which the caller must write */
} Rewritten;

/* The paths of the copies start with `copy_prefix`, which must not need quoting. */
Rewritten call_rewrite(const Call *call, Edits edits, const char *copy_prefix);

/* Moves arguments into options files if the command line is too long for the system. */
void rewritten_spill(Rewritten *rewritten, const PlatformTraits *traits, const char *copy_prefix);

/* Writes the copies in the system's code page, as nvcc reads them. os_error() explains a failure.
 */
bool rewritten_save(const Rewritten *rewritten);
