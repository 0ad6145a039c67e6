/* Other ways to run a call that has failed.
 *
 * A plan lists the retries that are possible, and conf/failures.ini says which errors justify each.
 * The call is then planned again with that retry marked as taken, so retries can combine. */
#pragma once

#include "base/arch.h"
#include "base/message.h"
#include "base/text.h"

typedef enum {
    RETRY_FRESH_FACTS,
    RETRY_WITHOUT_THREADS,
    RETRY_ALONE, /* with one thread, while no other compile of the build runs */
    RETRY_WITHOUT_LAUNCHER,
    RETRY_WITHOUT_GUESSES, /* as plain nvcc builds it, because no GPU was found or named */
    RETRY_KEEP_NEWEST,     /* gpu.only keeps the list's newest virtual arch too */
    RETRY_DEFAULT_ARCH,
    RETRY_OLD_INTRINSICS, /* the default arch too, but when the build asked for its GPU's arch */
    RETRY_WITHOUT_ADDED_TARGETS,
    RETRY_LINKABLE_TARGETS,
    RETRY_AS_CUDA,
    RETRY_WHOLE_DEFINITIONS,
    RETRY_NEWER_COMPILER,
    RETRY_REQUESTED_COMPILER,
    RETRY_REQUESTED_LIBRARY,
    RETRY_CXX_DRIVER,
    /* A row gives each of these a value, and may take it again with another. */
    RETRY_OTHER_COMPILER, /* a compiler that is not to be used */
    RETRY_NEWER_STANDARD, /* the C++ standard, as in c++17 */
    RETRY_OLD_API,        /* a group of conf/old_api.tsv */
    RETRY_INCLUDE_HEADER, /* a header of conf/failures/standard_headers.tsv */
    RETRY_ADD_FLAG,       /* a flag for nvcc; a host compiler gets it without -Xcompiler= */
    RETRY_DROP_OPTION,    /* the long name of an option of nvcc */
    RETRY_ADD_HEADERS,    /* a directory, to be searched as a system's */
    RETRY_ADD_LIBRARIES,  /* a directory */
    RETRY_ADD_LIBRARY,    /* the name after -l */
    RETRY_DROP_LIBRARY,   /* the name after -l */
    RETRY_SPLIT_LIBRARY, /* such a name, `=`, and those that replace it, with commas between them */
    RETRY_SPECIFIC_TARGET, /* the SM that needs an `a` or `f` suffix */
    RETRY_NEWER_TARGETS,   /* the lowest SM to keep of gpu.fallback */
    RETRY_OLDER_ARCH,      /* the virtual SM under which no kernel loses its body */
    RETRY_COUNT,
} RetryKind;

/* The last three members form the warning. A retry that only undoes our own choice has none. */
typedef struct {
    RetryKind kind;
    MessageCode code;
    const char *action; /* "using g++-13"; {value} stands for the row's value */
    const char *fix;
} RetryOffer;

typedef LIST_OF(RetryOffer) RetryOffers;

typedef struct {
    bool is_taken[RETRY_COUNT];
    Strings values[RETRY_COUNT]; /* for RETRY_AS_CUDA, the C and C++ files to compile as CUDA */
    /* The build's other files have these virtual archs, and so does the name of Thrust's namespace.
     * The version is that of the Thrust which the sources include, or 0. */
    Archs usual_archs;
    int thrust_version;
} Retries;

/* Returns a copy in which the retry is taken, with these further values. */
Retries retries_with(Retries retries, RetryKind kind, Strings values);
