/* Takes the place of tar.c on the systems for which NVIDIA has no tar files. */
#include "objfile/tar.h"

Tar tar_open(const char *path) {
    (void)path;
    return (Tar){.problem = "is not a zip file"};
}

void tar_close(Tar *tar) {
    (void)tar;
}

bool tar_next(Tar *tar, TarMember *member) {
    (void)tar, (void)member;
    return false;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): tar.c writes there */
size_t tar_read(Tar *tar, char *bytes, size_t size) {
    (void)tar, (void)bytes, (void)size;
    return 0;
}
