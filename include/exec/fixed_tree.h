/* What `exec --fix` has chosen for one build tree. It is kept in the data directory, so that a
 * later exec in that tree uses the same toolchain. */
#pragma once

#include "base/remedy.h"

typedef struct {
    const char *tree;
    Strings directories;   /* a command in one of these, or that names one, builds this tree */
    Strings commands;      /* digests of the commands that are known to build it */
    const char *stamp;     /* of its build file, or NULL */
    Remedies remedies;     /* those that have been applied */
    const char *toolkit;   /* the root of the one that its objects were made with, or NULL */
    const char *version;   /* of that toolkit */
    bool is_toolkit_users; /* the user pinned it, so it does not apply without that pin */
    bool is_unfinished;    /* objects of an earlier toolchain may be left */
} FixedTree;

typedef LIST_OF(FixedTree) FixedTrees;

FixedTrees fixed_trees(void);

/* Those that this command builds, when it is run in the working directory. */
FixedTrees fixed_trees_of(Strings command);
const char *command_digest(Strings command);

bool fixed_tree_save(const FixedTree *fixed);
void fixed_tree_forget(const FixedTree *fixed);

/* The settings that give its toolchain, as lines of a profile such as "toolkit.nvcc = 12.9". */
Strings fixed_tree_settings(const FixedTree *fixed);
/* The newest of its dialects, or NULL. */
const char *dialect_of_remedies(const Remedies *remedies);
