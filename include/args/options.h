/* The table of nvcc's options. */
#pragma once

#include "base/memory.h"

typedef enum {
    FORM_FLAG,   /* -c */
    FORM_VALUE,  /* -arch x, -arch=x */
    FORM_JOINED, /* both of those forms, and also -Ix */
} OptionForm;

/* What an option means to nvcc-safe. Most options have no role and are only passed on. */
typedef enum {
    ROLE_NONE,
    /* Phases. */
    ROLE_QUERY,
    ROLE_PREPROCESS,
    ROLE_DEPENDENCIES,
    ROLE_PTX, /* also OptiX IR, LTO IR and Tile bitcode */
    ROLE_CUBIN,
    ROLE_FATBIN,
    ROLE_TILE_ONLY, /* turns -cubin and -fatbin into -tilecubin and -tilefatbin */
    ROLE_CUDA,
    ROLE_COMPILE,
    ROLE_COMPILE_RELOCATABLE,
    ROLE_COMPILE_WHOLE,
    ROLE_LIBRARY_OUTPUT,
    ROLE_DEVICE_LINK,
    ROLE_NO_DEVICE_LINK,
    ROLE_RUN,
    ROLE_RUN_ARGUMENTS,
    ROLE_DRY_RUN,
    /* Device code. */
    ROLE_ARCH,
    ROLE_CODE,
    ROLE_GENCODE,
    ROLE_RDC,
    ROLE_LTO,
    /* The host compiler. */
    ROLE_CCBIN,
    ROLE_HOST_OPTIONS,
    ROLE_FORWARDING,
    ROLE_LINKER_FORWARDING,
    ROLE_SLASH_FORWARDING,
    ROLE_MSVC_SETUP, /* whether nvcc runs vcvars */
    ROLE_DIALECT,
    ROLE_DEFINE,
    ROLE_AFFECTS_TRIAL, /* may decide whether a compiler works at all */
    ROLE_TARGET_DIRECTORY,
    /* Files. */
    ROLE_LANGUAGE,
    ROLE_OUTPUT,
    ROLE_OUTPUT_DIRECTORY,
    ROLE_KEEP_DIRECTORY,
    ROLE_DEPENDENCIES_WITH_COMPILE, /* -MD */
    ROLE_DEPENDENCY_FILE,
    ROLE_DEPENDENCY_TARGET,
    ROLE_HEADER_TARGETS, /* -MP */
    ROLE_INCLUDE,        /* a header, or a directory of them */
    ROLE_RUNTIME,
    ROLE_LIBRARY,
    ROLE_LIBRARY_PATH,
    ROLE_OPTIONS_FILE,
    ROLE_THREADS,
    ROLE_DEBUG,
    ROLE_TIME_FILE,
    ROLE_BEYOND_DRY_RUN, /* nvcc then does more than its dry run shows, or keeps its files */
    /* Words that are not in the table. */
    ROLE_INPUT,
    ROLE_RESPONSE_FILE, /* @file */
    ROLE_HOST_FLAG,     /* see host_flags.h */
    ROLE_MSVC_FLAG,     /* see host_flags.h */
    ROLE_UNKNOWN,
    ROLE_OURS, /* --safe-... */
    ROLE_COUNT,
} OptionRole;

typedef struct {
    const char *long_name;  /* follows two dashes */
    const char *short_name; /* follows one; NULL if there is none */
    OptionForm form;
    OptionRole role;
} Option;

extern const Option nvcc_options[];
extern const size_t nvcc_option_count;

/* Returns the option that a word starting with a dash names, or NULL. Sets `value` to the value if
 * the word contains one, and to NULL otherwise. */
const Option *option_find(const char *word, const char **value);
