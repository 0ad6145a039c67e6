#include "provision/unpack.h"

#include "objfile/tar.h"
#include "objfile/zip.h"
#include "os/files.h"
#include "os/process.h"
#include "os/search.h"
#include "os/system.h"

#include <string.h>

typedef struct {
    const char *directory;
    Tar *tar; /* one of these two is being read */
    Zip *zip;
} Unpacking;

/* Windows takes a backslash as a separator and a colon as a drive, and drops a final dot or space.
 */
static bool is_plain_name(const char *name) {
    return !strpbrk(name, "\\:") && !text_ends_with(name, ".") && !text_ends_with(name, " ");
}

/* Sets `parts` to those of a member's name that follow the top folder. False if it may lead out. */
static bool split_name(const char *name, Strings *parts) {
    Strings all = {0};
    EACH_STRING (part, text_split(name, "/")) {
        if (text_equal(part, "."))
            continue;
        if (!is_plain_name(part))
            return false;
        PUSH(all, part);
    }
    *parts = all.count > 0 ? strings_after(all, 1) : all;
    return *name != '/';
}

/* A link may climb only at its start, and only out of the real directories that hold it. Then no
 * chain of links can lead out either. */
static bool stays_inside(const char *target, size_t depth) {
    EACH_STRING (part, text_split(target, "/")) {
        if (text_equal(part, "..") && depth == 0)
            return false;
        depth = text_equal(part, "..") ? depth - 1 : 0;
    }
    return *target && *target != '/';
}

/* A hard link becomes a symbolic one. NULL if the link would lead out. */
static const char *link_target(const TarMember *member, size_t depth) {
    if (member->kind == MEMBER_SYMBOLIC_LINK)
        return stays_inside(member->target, depth) ? member->target : NULL;
    Strings parts = {0};
    Strings way = {0};
    while (way.count < depth)
        PUSH(way, "..");
    if (!split_name(member->target, &parts) || parts.count == 0)
        return NULL;
    strings_extend(&way, parts);
    return strings_join(way, "/");
}

static size_t read_member(const Unpacking *unpacking, char *bytes, size_t size) {
    os_stop_if_interrupted();
    return unpacking->tar ? tar_read(unpacking->tar, bytes, size)
                          : zip_read(unpacking->zip, bytes, size);
}

static bool write_file(const Unpacking *unpacking, const char *path, bool is_program) {
    OsFile *file = os_open_new(path);
    if (!file)
        return false;
    char bytes[65536];
    bool is_written = true;
    for (size_t size; is_written && (size = read_member(unpacking, bytes, sizeof bytes)) > 0;)
        is_written = os_write(file, bytes, size);
    os_close(file);
    return is_written && os_set_installed_mode(path, is_program);
}

/* Returns NULL, or the problem as a phrase to follow the archive's name. */
static const char *unpack_member(const Unpacking *unpacking, const TarMember *member) {
    const char *leaves =
        text_format("has a member, %s, that leads out of its folder", member->name);
    Strings parts = {0};
    if (!split_name(member->name, &parts))
        return leaves;
    if (member->kind == MEMBER_SPECIAL)
        return text_format("has a member, %s, that is a device or a pipe", member->name);
    if (parts.count == 0 || member->kind == MEMBER_DIRECTORY)
        return NULL;
    const char *path = unpacking->directory;
    EACH_STRING (part, parts) {
        if (path != unpacking->directory && os_is_link(path))
            return text_format("has a member, %s, that lies behind a link", member->name);
        path = os_path_join(path, part);
    }
    const char *target = member->kind == MEMBER_FILE ? NULL : link_target(member, parts.count - 1);
    if (member->kind != MEMBER_FILE && !target)
        return leaves;

    /* Two archives may have the same file. */
    if (os_is_link(path) || os_file_kind(path) == FILE_REGULAR)
        os_remove_tree(path);
    if (os_make_directories(os_path_parent(path)) &&
        (target ? os_make_link(path, target) : write_file(unpacking, path, member->is_program)))
        return NULL;
    return text_format("cannot be unpacked to %s: %s", path, os_error());
}

static const char *unpack_tar(const char *path, const char *directory) {
    Tar tar = tar_open(path);
    const char *problem = NULL;
    for (TarMember member; !problem && tar_next(&tar, &member);)
        problem = unpack_member(&(Unpacking){directory, .tar = &tar}, &member);
    tar_close(&tar);
    return problem ? problem : tar.problem;
}

static const char *unpack_zip(const char *path, const char *directory) {
    Zip zip = zip_open(path);
    const char *problem = NULL;
    for (size_t i = 0; !problem && !zip.problem && i < zip.members.count; i++) {
        const char *name = text_replace(zip.members.items[i].name, "\\", "/");
        TarMember member = {name,
                            .kind = text_ends_with(name, "/") ? MEMBER_DIRECTORY : MEMBER_FILE};
        zip_open_member(&zip, &zip.members.items[i]);
        problem = unpack_member(&(Unpacking){directory, .zip = &zip}, &member);
    }
    zip_close(&zip);
    return problem ? problem : zip.problem;
}

Message unpack_archive(const char *path, const char *component, const char *directory) {
    const char *problem = (text_ends_with(path, ".zip") ? unpack_zip : unpack_tar)(path, directory);
    if (problem)
        return message_error(NVS_CANNOT_UNPACK, text_format("%s %s", os_path_name(path), problem),
                             "check the free space, and that download.mirror and download.table "
                             "are ones that you trust");
    /* Each archive has a licence under this name. */
    const char *licence = os_path_join(directory, "LICENSE");
    (void)os_rename(licence, text_format("%s.%s", licence, component));
    return (Message){0};
}

/* nvcc.exe looks for libraries in lib/x64, but an archive may have them in lib. */
static bool complete_for_windows(const char *lib) {
    const char *x64 = os_path_join(lib, "x64");
    EACH_STRING (path, search_under(lib, "*.lib"))
        if (!os_make_directories(x64) || !os_rename(path, os_path_join(x64, os_path_name(path))))
            return false;
    return true;
}

bool complete_layout(const char *root, const char *platform) {
    const char *processor = text_after(platform, "linux-");
    if (!processor)
        return complete_for_windows(os_path_join(root, "lib"));
    const char *target = os_path_join(root, text_format("targets/%s-linux", processor));
    return os_make_directories(target) && os_make_link(os_path_join(root, "lib64"), "lib") &&
           os_make_link(os_path_join(target, "include"), "../../include") &&
           os_make_link(os_path_join(target, "lib"), "../../lib");
}
