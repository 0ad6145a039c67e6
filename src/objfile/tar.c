/* libarchive parses and decompresses. No other format is enabled, so no other is linked. */
#include "objfile/tar.h"

#include <archive.h>
#include <archive_entry.h>

enum {
    BLOCK_BYTES = 1 << 16,
    OWNER_MAY_RUN = 0100,
};

static void note_problem(Tar *tar) {
    const char *reason = tar->reader ? archive_error_string(tar->reader) : NULL;
    tar->problem = text_format("cannot be read as tar.xz: %s", reason ? reason : "it is damaged");
}

Tar tar_open(const char *path) {
    Tar tar = {.reader = archive_read_new()};
    if (!tar.reader || archive_read_support_filter_xz(tar.reader) < ARCHIVE_WARN ||
        archive_read_support_format_tar(tar.reader) != ARCHIVE_OK ||
        archive_read_open_filename(tar.reader, path, BLOCK_BYTES) != ARCHIVE_OK)
        note_problem(&tar);
    return tar;
}

void tar_close(Tar *tar) {
    (void)archive_read_free(tar->reader);
}

static MemberKind kind_of(struct archive_entry *entry) {
    if (archive_entry_hardlink(entry))
        return MEMBER_HARD_LINK;
    if (archive_entry_filetype(entry) == AE_IFLNK)
        return MEMBER_SYMBOLIC_LINK;
    if (archive_entry_filetype(entry) == AE_IFDIR)
        return MEMBER_DIRECTORY;
    return archive_entry_filetype(entry) == AE_IFREG ? MEMBER_FILE : MEMBER_SPECIAL;
}

static const char *copy_of(const char *text) {
    return text_format("%s", text ? text : "");
}

bool tar_next(Tar *tar, TarMember *member) {
    struct archive_entry *entry = NULL;
    int status = tar->problem ? ARCHIVE_EOF : archive_read_next_header(tar->reader, &entry);
    /* A name that the locale cannot represent draws a warning, and keeps its bytes. */
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
        if (status != ARCHIVE_EOF)
            note_problem(tar);
        return false;
    }
    MemberKind kind = kind_of(entry);
    *member = (TarMember){copy_of(archive_entry_pathname(entry)),
                          copy_of(kind == MEMBER_HARD_LINK ? archive_entry_hardlink(entry)
                                                           : archive_entry_symlink(entry)),
                          kind, (archive_entry_mode(entry) & OWNER_MAY_RUN) != 0};
    return true;
}

size_t tar_read(Tar *tar, char *bytes, size_t size) {
    la_ssize_t got = tar->problem ? 0 : archive_read_data(tar->reader, bytes, size);
    if (got < 0)
        note_problem(tar);
    return got < 0 ? 0 : (size_t)got;
}
