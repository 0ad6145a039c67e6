#include "owners.h"

#include "machine/python.h"
#include "os/system.h"
#include "text_index.h"

#include <string.h>

#define DIST_INFO ".dist-info"
#define PYTHON_PACKAGE_DIRECTORIES "site-packages dist-packages"

enum {
    MANIFEST_SIZE_LIMIT = 64 << 20
};

Owner folder_owner(const char *root, const char *path) {
    const char *top = root;
    for (const char *at = path; !text_equal(at, os_path_parent(at)); at = os_path_parent(at)) {
        const char *parent = os_path_parent(at);
        if (text_matches_any(os_path_name(parent), PYTHON_PACKAGE_DIRECTORIES))
            return (Owner){SOURCE_INSTALLED, os_path_name(at), NULL, at};
        if (at != path && strlen(at) > strlen(root))
            top = at;
    }
    return (Owner){SOURCE_FOLDER, top, NULL, top};
}

/* Wheels write a name's dashes as underscores, and package indexes accept either. */
Owner distribution_owner(PackageSource source, const char *dist_info, const char *path) {
    const char *stem = text_slice(dist_info, strlen(dist_info) - strlen(DIST_INFO));
    const char *dash = strrchr(stem, '-');
    const char *name = dash ? text_slice(stem, (size_t)(dash - stem)) : stem;
    return (Owner){source, text_replace(name, "_", "-"), dash ? dash + 1 : NULL, path};
}

Strings manifests_among(const char *directory, Strings names) {
    Strings manifests = {0};
    EACH_STRING (name, names) {
        if (text_ends_with(name, DIST_INFO))
            PUSH(manifests, os_path_join(os_path_join(directory, name), "RECORD"));
        if (!text_equal(name, "conda-meta"))
            continue;
        const char *metadata = os_path_join(directory, name);
        EACH_STRING (package, os_list_directory(metadata))
            if (text_matches(package, "*-*-*.json"))
                PUSH(manifests, os_path_join(metadata, package));
    }
    return manifests;
}

static bool is_conda_manifest(const char *manifest) {
    return text_ends_with(manifest, ".json");
}

/* conda names its manifests NAME-VERSION-BUILD.json. */
static Owner manifest_owner(const char *manifest) {
    const char *directory = os_path_parent(manifest);
    if (!is_conda_manifest(manifest))
        return distribution_owner(SOURCE_INSTALLED, os_path_name(directory), directory);
    Strings words = text_split(os_path_name(manifest), "-");
    words.count = words.count > 2 ? words.count - 2 : 0;
    return (Owner){SOURCE_INSTALLED, strings_join(words, "-"), words.items[words.count], manifest};
}

static Strings conda_paths(Buffer text) {
    Strings paths = {0};
    json_t *package = json_loadb(buffer_text(text), text.size, 0, NULL);
    json_t *files = json_object_get(package, "files");
    for (size_t i = 0; i < json_array_size(files); i++)
        if (json_is_string(json_array_get(files, i)))
            PUSH(paths, text_format("%s", json_string_value(json_array_get(files, i))));
    json_decref(package);
    return paths;
}

/* The files are compared by identity, because links give them other paths than the manifest has. */
static void mark_listed(const char *manifest, const TextIndex *names, const TextIndex *identities,
                        const char **listed_by) {
    Buffer text;
    if (os_read_file(manifest, MANIFEST_SIZE_LIMIT, &text) != READ_OK)
        return;
    const char *base = os_path_parent(os_path_parent(manifest));
    EACH_STRING (utf8, is_conda_manifest(manifest) ? conda_paths(text)
                                                   : paths_in_pip_record(buffer_text(text))) {
        const char *path = os_text_from_utf8(utf8);
        if (!path || text_index_find(names, os_path_name(path)) == SIZE_MAX)
            continue;
        const char *identity = os_file_identity(os_path_join(base, path));
        size_t number = identity ? text_index_find(identities, identity) : SIZE_MAX;
        /* conda's packages for Python have both kinds, and conda's has all of their files. */
        if (number != SIZE_MAX && (!listed_by[number] || is_conda_manifest(manifest)))
            listed_by[number] = manifest;
    }
}

void assign_installed_owners(FoundFile *files, size_t count, Strings manifests) {
    TextIndex names = {0};
    TextIndex identities = {0};
    size_t *numbers = memory_allocate(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        const char *identity = os_file_identity(files[i].disk_path);
        numbers[i] = text_index_add(&identities, identity ? identity : "");
        (void)text_index_add(&names, os_path_name(files[i].disk_path));
    }
    const char **listed_by = memory_allocate(count, sizeof *listed_by);
    EACH_STRING (manifest, manifests) {
        MemoryMark mark = memory_mark();
        mark_listed(manifest, &names, &identities, listed_by);
        memory_release(mark);
    }
    for (size_t i = 0; i < count; i++)
        if (listed_by[numbers[i]] && files[i].owner.source != SOURCE_WHEEL)
            files[i].owner = manifest_owner(listed_by[numbers[i]]);
}
