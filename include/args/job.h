/* What a call asks nvcc to do. */
#pragma once

#include "args/gencodes.h"

typedef enum {
    MODE_QUERY,
    MODE_PREPROCESS,
    MODE_SINGLE_TARGET, /* -ptx, -cubin, -optix-ir, -ltoir, -tilebc, -tilecubin */
    MODE_COMPILE,
    MODE_DEVICE_LINK,
    MODE_LINK,
    MODE_RUN,
} Mode;

typedef enum {
    INPUT_UNKNOWN,
    INPUT_CUDA,
    INPUT_HOST_SOURCE, /* C or C++ */
    INPUT_INTERMEDIATE,
    INPUT_KERNEL_IMAGE,
    INPUT_OBJECT,
    INPUT_SHARED_LIBRARY,
    INPUT_VERSIONED_LIBRARY, /* libx.so.1, which nvcc refuses */
} InputKind;

typedef struct {
    const Arg *arg; /* its value is the path */
    InputKind kind;
    bool is_compiled_as_cuda; /* CUDA in a file that is named like C or C++ */
} Input;

typedef enum {
    COMPILER_TEST_NONE,
    COMPILER_TEST_IDENTITY, /* it identifies the compiler, or checks that it works at all */
    COMPILER_TEST_FEATURE,  /* it checks whether the compiler accepts some flag or source */
} CompilerTest;

typedef enum {
    BUILT_BY_UNKNOWN,
    BUILT_BY_CMAKE,
    BUILT_BY_MESON,
} BuildSystem;

typedef struct {
    Mode mode;
    BuildSystem built_by; /* inferred from the paths of the call's objects */
    bool dry_run;
    bool is_compiler_test; /* a build system is testing the compiler, and captures its output */
    CompilerTest compiler_test;
    bool lto, relocatable;
    bool links_device_code;

    LIST_OF(Input) inputs;
    bool has_input; /* some input has a type that nvcc knows */
    bool has_cuda_source, has_other_source, has_kernel_image;
    bool reads_stdin;
    Strings link_inputs;          /* objects, archives and kernel images */
    const char *output;           /* NULL if nvcc names it */
    const char *output_directory; /* with a trailing separator, or "" */

    RequestedGencodes asked;

    Strings platform_flags; /* nvcc flags for the sysroot, toolchain, standard library and target */
    Strings dialect_flags;  /* -std */
    const char *dialect;    /* nvcc's own -std, as in "c++20", or NULL */
    const char *platform;   /* the triple or target directory that a flag names, or NULL */
    int bits;               /* 32 or 64 if --machine is given, and otherwise 0 */
} Job;

Job job_of(const Call *call);
/* Like job_of(), but treats these C or C++ sources as CUDA. */
Job job_with_cuda_sources(const Call *call, Strings paths);
const char *mode_name(Mode mode);
BuildSystem build_system_of(const char *object);
/* For the call of another tool. `output` may be NULL. */
bool is_compiler_test(const char *output, Strings inputs);
