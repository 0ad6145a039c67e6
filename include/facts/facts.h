/* Plain data about the machine. src/machine fills it in, and the planner reads it. */
#pragma once

#include "args/job.h"
#include "args/search_paths.h"
#include "base/header_conflicts.h"
#include "base/version.h"
#include "os/process.h"

typedef struct {
    const char *nvcc;       /* with symlinks resolved, so that each toolkit has one name */
    const char *command;    /* the path to run: nvcc builds the paths of its headers from it */
    bool is_mangled;        /* nvcc's shell would misread `nvcc`, so run `command` */
    const char *found_by;   /* a setting's origin, a variable, or a kind of install location */
    const char *home;       /* the parent of its bin directory, as in CUDA_HOME */
    const char *root;       /* the value of nvcc's TOP variable */
    Version version;        /* unknown if nvcc does not report it */
    Version header_version; /* of its runtime's headers; unknown if it has none */
    Archs archs;
    Version gcc_max, clang_max;
    bool is_outside_code_page; /* on Windows; nvcc then cannot find its own files */
    bool uses_msvc;
    int msvc_min, msvc_max;      /* as _MSC_VER; 0 if unknown */
    Strings program_directories; /* nvcc prepends these to PATH for its subcommands */
    Strings library_directories;
    const char *unsearched_runtime; /* where cudart is, if nvcc does not look there; or NULL */
    const char *include_directory;  /* or NULL */
    Strings header_directories;     /* the include directories that nvcc adds */
    const char *device_library_directory; /* or NULL */
    const char *known_options; /* the options and values in its --help, separated by spaces */
    const char *fingerprint;   /* changes when any part of the toolkit changes */
} Toolkit;

typedef LIST_OF(Toolkit) Toolkits;

/* What the settings, the environment and the build say about which toolkit to use. */
typedef struct {
    const Toolkit *toolkit; /* named by a setting or CUDA variable, else first on PATH, else NULL */
    bool pinned;
    bool is_exported;           /* CUDACXX names it too, as it does after `nvcc-safe env` */
    const char *empty_variable; /* NAME=VALUE of a CUDA variable that leads to no nvcc, or NULL */
    const Toolkit *of_build;    /* the one that the rest of the build is known to use, or NULL */
    const Toolkit *of_directories; /* the one whose headers or libraries the call names, or NULL */
    bool is_called_by_build;  /* under exec: `of_build` is the very nvcc that the build called */
    const Toolkit *of_system; /* if no nvcc is on PATH, the one at /usr/local/cuda; or NULL */
    const Toolkit
        *of_build_system;        /* the one that CMake, Meson or PyTorch has settled on, or NULL */
    const char *configured_tree; /* the directory of that CMake or Meson build, or NULL */
} ToolkitHints;

/* A directory that a call names, and that holds the CUDA runtime's headers or libraries. */
typedef struct {
    const char *path;
    bool is_library;
    Version version;
    const char *home; /* the home of the toolkit that it belongs to, or NULL */
} RuntimeDirectory;

/* The first header directory and first library directory of each release, in search order. */
typedef LIST_OF(RuntimeDirectory) RuntimeDirectories;

typedef struct {
    const char *name, *uuid;
    Arch arch;
} Gpu;

typedef LIST_OF(Gpu) Gpus;

typedef enum {
    DRIVER_ABSENT,
    DRIVER_FAILED, /* see `error`; includes a stub libcuda and a missing kernel module */
    DRIVER_CRASHED,
    DRIVER_HUNG,
    DRIVER_READY,
} DriverState;

typedef struct {
    DriverState state; /* of libcuda */
    int error;
    const char *library;         /* the libcuda that loaded, or NULL */
    bool is_off_path;            /* the loader does not find `library` by its name alone */
    Version cuda;                /* the newest CUDA that it supports */
    Gpus gpus;                   /* in CUDA's order when ready; otherwise what NVML sees */
    const char *visible_devices; /* CUDA_VISIBLE_DEVICES, or NULL */
    const char *bad_device;      /* the entry of that variable that names no GPU, or NULL */
} Driver;

typedef enum {
    FAMILY_OTHER,
    FAMILY_GCC,
    FAMILY_CLANG,
    FAMILY_MSVC,
} Family;

typedef struct {
    const char *path; /* the C++ driver, or NULL if it was not found */
    Family family;
    Version version;
    const char *processor, *system; /* what it builds for; NULL if unknown */
    const char *defect;             /* why nvcc cannot use it, if known without a trial; or NULL */
    const char *fingerprint;
    int library;                   /* the version of the libstdc++ that it uses, or 0 */
    const char *library_directory; /* the directory of that libstdc++, or NULL */
    bool is_mangled;               /* nvcc's shell would misread `path` as a -ccbin */
    const char *alias;             /* a safe path to use if is_mangled, or NULL */
    bool is_nvcc_safe;             /* it is or calls nvcc-safe; `defect` is then set, `path` NULL */

    /* These are set only for MSVC. */
    const char *directory; /* the value to pass to -ccbin */
    Version min_cuda;      /* the oldest toolkit that its C++ library accepts */
    Variables environment; /* the variables that it needs; none in its own developer prompt */
    bool is_set_up;        /* with that environment, nvcc need not run vcvars */
} Compiler;

typedef LIST_OF(Compiler) Compilers;

typedef enum {
    TRIAL_FAILED,
    TRIAL_PASSED,
    TRIAL_INCONCLUSIVE, /* killed or timed out, so the compiler may not be at fault */
} TrialResult;

/* A trial compile of the smoke kernel, which shows whether a host compiler works. */
typedef struct {
    const char *ccbin; /* NULL for nvcc's default */
    const char *fingerprint;
    Strings flags;
    Strings setup_flags; /* this and `environment` are determined by the compiler */
    Variables environment;
    HeaderConflicts fixed; /* the conflicts that the overlay fixes */
    Gencodes gencodes;     /* these do not affect the result; the smoke test reuses the object */
    TrialResult result;
    const char *error_summary;
    HeaderConflicts shown; /* the conflicts that a failed trial's errors show */
    const char *overlay;   /* the directory of corrected headers, or NULL */
} Trial;

/* Relocatable device code among the inputs of a link. */
typedef struct {
    const char *name;
    Gencodes gencodes;
    bool is_member; /* of an archive */
} LinkUnit;

typedef LIST_OF(LinkUnit) LinkUnits;

/* An object that calls the CUDA runtime or has device code. */
typedef struct {
    const char *member; /* its name in an archive, or NULL */
    Strings calls;
    Version toolkit; /* the release that compiled its device code; unknown if it has none */
} LinkObject;

typedef struct {
    const char *path;
    LIST_OF(LinkObject) objects;
} LinkFile;

typedef LIST_OF(LinkFile) LinkFiles;

typedef enum {
    LIBRARY_NOT_FOUND, /* the system's directories may still have it */
    LIBRARY_ON_SEARCH_PATH,
    LIBRARY_OFF_SEARCH_PATH, /* in the toolkit, where the linker does not look */
    LIBRARY_VERSIONED,       /* exists only as libNAME.so.N, which -lNAME does not find */
} LibraryPlace;

typedef struct {
    const char *name, *path;
    LibraryPlace place;
    bool is_outside_loader_path;
} Library;

typedef LIST_OF(Library) Libraries;

/* A path that nvcc.exe cannot open, and an equivalent one that it can (or NULL). */
typedef struct {
    const char *path, *alias;
    bool is_in_code_page; /* so other programs can open it */
} Alias;

typedef LIST_OF(Alias) Aliases;

/* What the path workarounds need to know. Either directory may be NULL. */
typedef struct {
    const char *scratch, *working_directory;
    Strings existing;  /* those of the paths in the question that exist */
    Strings expanding; /* those that contain a $NAME or %NAME% that is set in the environment */
    Aliases aliases;   /* for those that nvcc.exe cannot open */
} PathFacts;

typedef struct {
    const char *directory; /* of the torch package */
    const char *version;   /* "2.7.1+cu126" */
    Version cuda;          /* the release that it was built with; unknown if it has no CUDA */
    Archs extension_archs; /* those that it takes in TORCH_CUDA_ARCH_LIST; none if unknown */
    Renames gcc_limits;    /* from a toolkit's release to the first GCC that it refuses with that */
} PyTorch;

typedef struct {
    const char *interpreter;
    bool is_activated; /* VIRTUAL_ENV or CONDA_PREFIX names it */
    bool has_pip;
    const char *fault;      /* why it gave no answer, or NULL */
    Strings search_path;    /* its sys.path */
    const PyTorch *pytorch; /* or NULL */
} Python;

/* The first five are filled in at once. The others are NULL until asked for. */
typedef struct {
    const char *processor;
    const char *ccbin_variable; /* NVCC_CCBIN, or NULL */
    bool is_outside_vs_prompt;  /* not in a Visual Studio developer prompt */
    bool is_under_exec;
    const Python *python; /* set only when exec or env plans for a Python build */
    const ToolkitHints *hints;
    const Toolkits *toolkits;
    const Toolkits *named_toolkits; /* named by each CUDA variable in use, and then by PATH */
    const RuntimeDirectories *runtime_directories;
    const LinkFiles *link_files;
    const Driver *driver;
    const Compiler *requested_compiler, *default_compiler;
    const Compilers *compilers;
    const Compilers *common_compilers; /* those that belong to no toolkit in particular */
    const Libraries *libraries;
    const PathFacts *path_facts;
    const LinkUnits *link_units;
    const Strings *distributions;
    const char *const *old_api_directory; /* it points to NULL if none could be written */
    LIST_OF(Trial) trials;
} Facts;

typedef enum {
    ASK_NOTHING,
    ASK_TOOLKIT_HINTS,
    ASK_TOOLKITS,
    ASK_NAMED_TOOLKITS,
    ASK_RUNTIME_DIRECTORIES,
    ASK_LINK_FILES,
    ASK_DRIVER,
    ASK_REQUESTED_COMPILER,
    ASK_DEFAULT_COMPILER,
    ASK_COMPILERS,
    ASK_COMMON_COMPILERS,
    ASK_LIBRARIES,
    ASK_PATH_FACTS,
    ASK_LINK_UNITS,
    ASK_DISTRIBUTIONS,
    ASK_OLD_API_DIRECTORY,
    ASK_TRIAL,
} QuestionKind;

/* The planner's request for one more fact. */
typedef struct {
    QuestionKind kind;
    const Toolkit *toolkit;
    const char *compiler; /* for ASK_REQUESTED_COMPILER: a value of -ccbin, or NULL */
    Trial trial;          /* for ASK_TRIAL */
    Strings files, libraries, library_directories; /* for the questions about files */
    SearchPaths paths; /* for ASK_RUNTIME_DIRECTORIES and ASK_LINK_FILES */
    BuildSystem built_by;
} Question;
