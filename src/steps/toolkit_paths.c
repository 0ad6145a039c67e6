#include "steps/toolkit_paths.h"

#include "base/cuda_libraries.h"
#include "build/events.h"
#include "build/setup.h"
#include "machine/runtime_directories.h"
#include "machine/standard_layout.h"
#include "os/search.h"
#include "os/system.h"
#include "toolchain/remedy.h"

#include <string.h>

/* What may stand before a path in a word, or in a part of a list such as -Wl,-rpath,A:B. */
#define PATH_FLAGS "-I -L -R -isystem -iquote -idirafter -include -*="
#define SEPARATORS ", :\"'"
/* The places in a toolkit that builds name. Others, such as samples/, are not replaced. */
#define TOOLKIT_PARTS "/include/* /lib/* /lib64/* /targets/* /nvvm/* /extras/CUPTI/* /bin/*"
/* A missing directory that is only named cuda may be a project's own, and yet to be made. */
#define USUAL_ROOTS                                                                                \
    "/usr/local/cuda /opt/cuda /usr/lib/cuda /opt/nvidia/cuda */cuda-#* */cuda#* */cuda/#*"

static bool is_missing(const char *path) {
    return os_file_kind(path) == FILE_MISSING;
}

static bool may_redirect(const Settings *settings) {
    return settings->build.directory && setting_is(settings, SETTING_BUILD_REPAIR, KEYWORD_ON);
}

static bool is_pinned(const Settings *settings) {
    return may_redirect(settings) && version_known(settings->build.pinned);
}

static bool is_other_release(const Settings *settings, Version version) {
    return version_known(version) && version_compare(version, settings->build.pinned) != 0;
}

static bool is_other_toolkit(const Settings *settings, const char *root) {
    if (!is_pinned(settings) || os_same_file(root, settings->build.root) ||
        is_missing(os_path_join(root, "bin/nvcc")))
        return false;
    Strings headers = search_under(root, "targets/*/include/" RUNTIME_HEADER);
    return is_other_release(settings,
                            version_of_header(headers.count > 0
                                                  ? headers.items[0]
                                                  : os_path_join(root, "include/" RUNTIME_HEADER)));
}

static bool names_library(const char *path) {
    const char *name = text_after(os_path_name(path), "lib");
    return name && text_matches_any(name, "*.a *.so *.so.#*");
}

/* The toolkit's part of the path, as the standard layout has it; or NULL if the path stays. */
static const char *part_in_toolkit(const Settings *settings, const char *root, const char *part) {
    const char *in_target =
        text_starts_with(part, "/targets/") ? strchr(part + strlen("/targets/"), '/') : NULL;
    bool is_file = names_library(part) || text_starts_with(part, "/bin/");
    if (is_missing(root)) {
        /* Without a pin, a missing directory may do no harm, so that waits for a failure. */
        if (!text_matches_any(root, USUAL_ROOTS) || !(is_file || is_pinned(settings)))
            return NULL;
    } else if (!is_other_toolkit(settings, root) ||
               (is_shared_prefix(root) && !in_target && !text_starts_with(part, "/bin/") &&
                !(is_file && text_matches_any(os_path_name(part) + strlen("lib"),
                                              cuda_library_patterns(CUDA_LIBRARY_FILES))))) {
        return NULL;
    }
    part = in_target ? in_target : part;
    if (names_library(part) && !text_matches_any(part, "*/stubs/* /nvvm/* /extras/*"))
        part = text_format("/lib64/%s", os_path_name(part));
    if (names_library(part) && strstr(part, ".so."))
        part = text_slice(part, (size_t)(strstr(part, ".so.") - part) + strlen(".so"));
    return text_matches_any(part, "/lib /lib/*") ? text_format("/lib64%s", part + strlen("/lib"))
                                                 : part;
}

static const char *own_path(const Settings *settings, const char *named, const char *part) {
    Build build = settings->build;
    const char *root = build.root;
    Version version = build.pinned;
    if (!is_pinned(settings)) {
        build.nvcc = NULL;
        const Toolkit *chosen =
            setup_toolkit(setup_open(build, (Strings){0}), NULL, FRESH_FOR_REFUSAL)
                ->toolchain.toolkit;
        root = chosen && chosen->home ? root_with_standard_layout(chosen) : NULL;
        version = root ? chosen->version : version;
    }
    if (!root)
        return NULL;
    const char *real = os_real_path(named);
    Message warning = redirection_warning(real ? real : named, real != NULL, version);
    emit(settings, (Messages){&warning, 1, 1}, false);
    return text_format("%s%s", root, part);
}

/* A missing directory in an rpath may be where the project is going to install its libraries. */
static const char *path_in_own_toolkit(const Settings *settings, const char *path,
                                       bool may_be_rpath) {
    path = text_replace(text_replace(path, "//", "/"), "/bin/../", "/");
    for (const char *part = strchr(path + 1, '/'); part; part = strchr(part + 1, '/')) {
        if (!text_matches_any(text_format("%s/", part), TOOLKIT_PARTS))
            continue;
        const char *root = text_slice(path, (size_t)(part - path));
        bool stays = may_be_rpath && is_missing(root) &&
                     text_matches_any(path, "*/lib */lib64 */lib/ */lib64/");
        const char *own = stays ? NULL : part_in_toolkit(settings, root, part);
        if (own)
            return own_path(settings, root, own);
    }
    return NULL;
}

const char *program_in_own_toolkit(const Settings *settings, const char *path) {
    if (!may_redirect(settings) || !os_path_is_absolute(path))
        return NULL;
    if (!is_missing(path))
        return path_in_own_toolkit(settings, path, false);
    const char *root = os_path_parent(os_path_parent(path));
    return own_path(settings, is_missing(root) ? root : path,
                    os_path_join("/bin", os_path_name(path)));
}

const char *word_in_own_toolkit(const Settings *settings, const char *word) {
    if (!may_redirect(settings) || !(is_pinned(settings) || strstr(word, "/cuda")) ||
        text_starts_with(word, "-D"))
        return word;
    Buffer changed = {0};
    const char *copied_to = word;
    for (const char *at = word; *at; at += strcspn(at, SEPARATORS), at += *at != '\0') {
        const char *piece = text_until(at, SEPARATORS);
        const char *flag = text_until(piece, "/");
        const char *path = piece + strlen(flag);
        const char *own =
            *path && (!*flag || text_matches_any(flag, PATH_FLAGS)) && !text_starts_with(flag, "-D")
                ? path_in_own_toolkit(settings, path, !text_equal(flag, "-L"))
                : NULL;
        if (!own)
            continue;
        buffer_add(&changed, copied_to, (size_t)(at - copied_to) + strlen(flag));
        buffer_add_text(&changed, own);
        copied_to = at + strlen(piece);
    }
    return copied_to == word ? word : text_format("%s%s", buffer_text(changed), copied_to);
}

static Strings flags_before(const Settings *settings, RuntimeDirectory found, const char *flag,
                            const char *part) {
    if (!is_pinned(settings) || !is_other_release(settings, found.version))
        return (Strings){0};
    const char *own = own_path(settings, found.home ? found.home : found.path, part);
    return STRINGS(own ? text_format("%s%s", flag, own) : NULL);
}

Strings flags_for_own_headers(const Settings *settings, SearchPaths paths, bool searches_system) {
    if (!is_pinned(settings))
        return (Strings){0};
    RuntimeDirectory found = first_runtime_headers(paths.header_directories);
    if (found.path)
        return flags_before(settings, found, "-I", "/include");
    /* Most files that could find the system's own CUDA headers use none, so this gets no warning.
     */
    bool is_other = searches_system && is_other_release(settings, found.version);
    return STRINGS(is_other ? text_format("-isystem%s/include", settings->build.root) : NULL);
}

Strings flags_for_own_libraries(const Settings *settings, SearchPaths paths, bool searches_system) {
    bool links_cuda = false;
    EACH_STRING (library, is_pinned(settings) ? paths.libraries : (Strings){0})
        links_cuda |= text_matches_any(library, cuda_library_patterns(CUDA_LIBRARY_FILES));
    if (!links_cuda)
        return (Strings){0};
    RuntimeDirectory found = first_runtime_libraries(&(Toolkit){0}, paths.library_directories);
    if (found.path)
        return flags_before(settings, found, "-L", "/lib64");
    return STRINGS(searches_system ? text_format("-L%s/lib64", settings->build.root) : NULL);
}

bool names_toolkit_directory(Strings directories) {
    EACH_STRING (directory, directories) {
        /* The last two come from an unset variable, as in -I$(CUDA_HOME)/include. */
        if (is_missing(directory)
                ? text_matches_any(text_lower(directory), "*cuda* /include /lib64")
                : os_is_program(os_path_join(directory, "../bin/nvcc")))
            return true;
    }
    return false;
}

const char *missing_toolkit_of(Strings directories) {
    EACH_STRING (directory, directories) {
        const char *root = os_path_parent(directory);
        if (os_path_is_absolute(root) && text_matches_any(root, USUAL_ROOTS) && is_missing(root))
            return root;
    }
    return NULL;
}
