/* nvcc's subcommands, with what each must wait for. It does no I/O.
 *
 * They stay in nvcc's order, which is that of their diagnostics, and each waits only for earlier
 * ones. */
#pragma once

#include "dry_run.h"

typedef enum {
    SUBCOMMAND_PREPROCESS,
    SUBCOMMAND_DEPENDENCIES,
    SUBCOMMAND_CUDAFE,
    SUBCOMMAND_CICC,
    SUBCOMMAND_PTXAS,
    SUBCOMMAND_FATBINARY,
    SUBCOMMAND_HOST,
    SUBCOMMAND_NVLINK,
    SUBCOMMAND_LINK,
    /* These take the place of a SUBCOMMAND_HOST that need not wait for its fatbin; see fatbin.h. */
    SUBCOMMAND_EMPTY_FATBIN,
    SUBCOMMAND_HOST_TO_ASSEMBLY,
    SUBCOMMAND_ASSEMBLE,
} SubcommandKind;

/* The file with the module id, which a front end need not wait for; see module_id.h. */
typedef struct {
    const char *path; /* NULL if the subcommand reads no such file */
    size_t writer;
} ModuleIdFile;

typedef struct {
    SubcommandKind kind;
    const char *name; /* such as "cicc compute_90" */
    Strings words;
    Strings inputs, outputs; /* its temporary files */
    LIST_OF(size_t) after;   /* those that must have succeeded first */
    ModuleIdFile module_id;
    const char *fatbin; /* the stem of the files of fatbin.h, or NULL */
} Subcommand;

typedef struct {
    LIST_OF(Subcommand) subcommands;
    const char *why_not; /* set if the dry run has a shape that is not known */
} Graph;

typedef struct {
    const char *directory;       /* of nvcc's temporary files */
    const char *usual_directory; /* where plain nvcc would have them */
    int gcc;        /* the host compiler's major version if it is GCC itself, or else 0 */
    bool has_seeds; /* the front ends take --frandom-seed */
} GraphOptions;

Graph graph_of(const DryRun *run, GraphOptions options);

/* A copy in which each word that equals `from` is `to`. */
Strings words_replaced(Strings words, const char *from, const char *to);
/* A copy with these options right after the program. cudafe++ takes none after its input. */
Strings words_with_options(Strings words, Strings options);
