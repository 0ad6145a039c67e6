#include "os/platform_traits.h"

#include "base/command_line.h"
#include "os/system.h"

#include <string.h>

#define POSIX_TRAITS                                                                               \
    .uses_shell = true, .safe_in_path = "_-+./", .object_suffix = ".o", .program_suffix = "",      \
    .default_program = "a.out", .default_archive = "a.a", .archive_format = "lib%s.a",             \
    .quote = text_quote

static const PlatformTraits with_proc = {POSIX_TRAITS, .can_watch_children = true};
static const PlatformTraits posix = {POSIX_TRAITS};

static const PlatformTraits windows = {
    .uses_msvc = true,
    .has_code_page = true,
    .installer_sets_root = true,
    .safe_in_path = "_-+./\\:~",
    .object_suffix = ".obj",
    .program_suffix = ".exe",
    .default_program = "a.exe",
    .default_archive = "a.lib",
    .archive_format = "%s.lib",
    .command_limit = 31000, /* of 32767; the rest is for the paths of nvcc and a launcher */
    .quote = command_line_quote,
};

const PlatformTraits *platform_traits_of(const char *system) {
    if (text_equal(system, "linux"))
        return &with_proc;
    return text_equal(system, "windows") ? &windows : &posix;
}

const PlatformTraits *platform_traits(void) {
    static const PlatformTraits *here;
    if (!here)
        here = platform_traits_of(os_system_name());
    return here;
}

/* strchr() also matches the NUL, so a final dollar is harmless and a final backslash is special. */
static bool is_special_in_quotes(const char *at) {
    if (*at == '$')
        return !strchr("/. ,", at[1]);
    return *at == '\\' ? strchr("$\\\n", at[1]) != NULL : *at == '`' || *at == '"';
}

bool nvcc_mangles_path(const PlatformTraits *traits, const char *path, Pasting pasting) {
    if (!traits->uses_shell)
        return false;
    for (const char *at = path; *at; at++)
        if (is_special_in_quotes(at))
            return true;
    if (pasting == PASTED_AS_COMPILER)
        return strpbrk(os_path_name(path), " \t\n;&|<>()'\\") || text_after_first(path, "\\/");
    return pasting == PASTED_IN_LIST && strpbrk(path, ",'");
}
