/* A change to a whole build that removes the cause of a message. `exec --fix` carries it out. */
#pragma once

#include "base/text.h"
#include "base/version.h"

typedef enum {
    REMEDY_NONE,
    REMEDY_TOOLCHAIN,     /* any toolkit and host compiler that build for the targets */
    REMEDY_TOOLKIT_UP_TO, /* a release */
    REMEDY_TOOLKIT_FROM,  /* a release */
    REMEDY_LIBRARY,       /* a row of conf/libraries.tsv */
    REMEDY_DIALECT,       /* the oldest C++ standard for any file */
    REMEDY_CMAKE_OPTION,  /* NAME=VALUE, for each configure step */
    REMEDY_CONFIGURE,     /* the directory of a CMake or Meson tree, to be configured afresh */
    REMEDY_REBUILD,       /* some of the build's objects are from another toolkit */
    REMEDY_PYTORCH,       /* a set-up script gets the installed PyTorch, and the declared GPUs */
    REMEDY_COUNT,
} RemedyKind;

typedef struct {
    RemedyKind kind;
    const char *value; /* as each kind describes it, or NULL */
} Remedy;

/* conf/failures.ini and the log write a remedy as KIND or KIND:VALUE. Other text gives none. */
Remedy remedy_read(const char *text);
const char *remedy_text(Remedy remedy);

/* The remedies of a whole build, taken together. */
typedef struct {
    Strings values[REMEDY_COUNT]; /* each once; "" for a remedy that has no value */
} Remedies;

void remedies_add(Remedies *remedies, Remedy remedy);
bool remedies_have(const Remedies *remedies, Remedy remedy);

/* The releases that every remedy allows, both inclusive. An unknown version is no limit. */
typedef struct {
    Version oldest, newest;
} VersionRange;

VersionRange remedies_range(const Remedies *remedies);
bool range_contains(VersionRange range, Version version);
