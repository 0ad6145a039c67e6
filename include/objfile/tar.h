/* Reads the members of a tar.xz file, in order. */
#pragma once

#include "base/text.h"

typedef enum {
    MEMBER_FILE,
    MEMBER_DIRECTORY,
    MEMBER_SYMBOLIC_LINK,
    MEMBER_HARD_LINK, /* its target is another member's name */
    MEMBER_SPECIAL,
} MemberKind;

/* The name and the target are as the archive has them, so they may lead anywhere. */
typedef struct {
    const char *name, *target;
    MemberKind kind;
    bool is_program;
} TarMember;

typedef struct {
    struct archive *reader;
    /* NULL, or the first problem, as a phrase to follow the path. After one, nothing is read. */
    const char *problem;
} Tar;

/* Call tar_close() even if there is a problem. */
Tar tar_open(const char *path);
void tar_close(Tar *tar);

/* False at the end, or on a problem. */
bool tar_next(Tar *tar, TarMember *member);

/* Returns the number of the member's next bytes, and 0 at its end or on a problem. */
size_t tar_read(Tar *tar, char *bytes, size_t size);
