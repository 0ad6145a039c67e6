/* The compatibility tables in conf/. A lookup of anything newer than the tables finds nothing. */
#pragma once

#include "base/arch.h"
#include "base/text.h"
#include "base/version.h"

enum {
    FIRST_WHEEL_MAJOR = 13, /* the wheels of older releases have no nvcc */
};

/* NVIDIA has no archives of an older release, so nvcc-safe cannot install one. */
#define FIRST_PROVISIONED_RELEASE ((Version){11, 4})

/* Unknown cells are zero. conf/toolkits.tsv and conf/archs.tsv explain the columns. */
typedef struct {
    Version version;
    int default_sm, warns_below_sm;
    Version gcc_min, gcc_max, clang_max;
    int msvc_min, msvc_max;
    int driver_branch;
    Version ptx_isa;
} Release;

typedef struct {
    int sm;
    Version first_toolkit, last_toolkit, a_from, f_from;
    int last_driver_branch;
    int virtual_sm, other_name;
    bool is_tegra;
} Chip;

typedef LIST_OF(Release) Releases;
typedef LIST_OF(Chip) Chips;

Releases releases(void); /* oldest first */
Chips chips(void);

/* These return all zeros for an entry that is not in the tables. */
Release release_of(Version version);
Chip chip_of(Arch arch);
/* The first release that can build for the arch, with its suffix. Unknown if there is none. */
Version first_toolkit_for(Arch arch);

/* Returns the newest release whose PTX this driver branch can compile, or NULL. */
const Release *release_for_driver(int branch);

/* Returns the archs that a release can build for. */
Archs release_archs(Version version);

/* The extras of NVIDIA's cuda-toolkit wheel that make a compiler. Its early releases let pip take
 * crt and nvvm from a later CUDA, unless they are named. */
#define WHEEL_COMPILER_EXTRAS "nvcc,cudart,cccl,crt,nvvm"

/* Returns a requirement such as cuda-toolkit[cublas]==13.0.*. */
const char *wheels_requirement(const char *extras, Version version);

/* Returns the command that installs those wheels for a Python, whose path is quoted already. An
 * environment that uv has made has no pip. */
const char *wheels_install_command(const char *python, bool has_pip, const char *extras,
                                   Version version);

/* Returns the command that installs the newest GCC up to `ceiling` on this system, or NULL. */
const char *gcc_install_command(Strings distributions, Version ceiling);
