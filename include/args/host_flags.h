/* Flags that are meant for the host compiler or the linker, and which nvcc has no option for. */
#pragma once

#include "args/job.h"

typedef enum {
    HOST_COMPILER,
    HOST_DIALECT,        /* a compiler flag that trial compiles must also use */
    HOST_PLATFORM,       /* a flag that trial compiles and the smoke kernel must also use */
    HOST_PLATFORM_NAMED, /* the same, and its value names the target processor */
    HOST_NOT_FOR_CUDA,   /* it fails on the code that nvcc generates */
    HOST_LINKER,         /* it goes to the linker unchanged */
    HOST_LINKER_LIST,    /* -Wl,... */
    HOST_RESPELLED,      /* nvcc has this option, but spells it differently */
} HostFlagKind;

typedef struct {
    const char *patterns; /* for text_matches_any() */
    HostFlagKind kind;
    bool takes_next_word;
    bool is_misread; /* nvcc mistakes it for one of its own options, even when told to forward */
} HostFlag;

/* The cases in which a flag makes the host compiler's ABI differ from the device compiler's. */
typedef enum {
    DIFFERS_NOWHERE, /* it restores the default */
    DIFFERS_EVERYWHERE,
    DIFFERS_WHERE_CHAR_IS_SIGNED,
    DIFFERS_WHERE_CHAR_IS_UNSIGNED,
    DIFFERS_WITH_CLANG,
    DIFFERS_ON_32_BIT_X86,
} AbiDifference;

typedef struct {
    const char *subject;     /* what it changes, as in "the size of enums" */
    const char *alternative; /* how to get the same effect in the source code, or NULL */
    const char *code; /* patterns for source code that it changes, or NULL if no layout changes */
} AbiRule;

typedef struct {
    const Arg *arg;
    const char *word;
    const AbiRule *rule;
    AbiDifference difference;
} AbiFlag;

typedef LIST_OF(AbiFlag) AbiFlags;

/* Returns the call's last flag for each ABI rule, because the last one takes effect. */
AbiFlags host_abi_flags(const Call *call);

const char *abi_flag_fault(const AbiFlag *flag);
const char *abi_flag_fix(const AbiFlag *flag);

/* Returns NULL for a word that is not a known flag of GCC or clang. */
const HostFlag *host_flag_find(const char *word);
/* Whether this value shows that the option is the host compiler's flag of the same name. */
bool option_is_host_flag(const Option *option, const char *value);

/* Returns nvcc's name for a C++ dialect that GCC spells differently, such as gnu++1z, or NULL. */
const char *dialect_for_nvcc(const char *name);
/* Returns the nvcc flag that passes a word to the host compiler intact, whatever it contains. */
const char *flag_for_host(const char *word);
const char *flag_for_linker(Strings words);

/* Returns NULL for a word that is not a known flag of cl.exe or link.exe. */
const HostFlag *msvc_flag_find(const char *word);
const char *msvc_flag_for_nvcc(const char *word, const HostFlag *flag);

/* This makes Microsoft's C++ library accept a toolkit older than the minimum that it requires. */
#define ALLOW_STL_MISMATCH "-D_ALLOW_COMPILER_AND_STL_VERSION_MISMATCH"

/* Fills the job's platform_flags, dialect_flags, dialect, platform and bits. */
void host_flags_collect(const Call *call, Job *job);
