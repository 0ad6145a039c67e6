#include "exec/trees.h"

#include "args/words.h"
#include "machine/configured.h"
#include "os/files.h"
#include "os/search.h"
#include "os/system.h"

#include <string.h>

#define BUILD_FILES                                                                                \
    STRINGS("Makefile", "makefile", "GNUmakefile", "build.ninja", "CMakeLists.txt", CMAKE_CACHE,   \
            "meson.build", "configure", "setup.py", "pyproject.toml", "Cargo.toml", "SConstruct",  \
            "build.sh", "make.sh", "compile.sh")

bool is_within(const char *path, const char *directory) {
    return text_starts_with(os_path_join(path, ""), os_path_join(directory, ""));
}

const char *build_file_in(const char *directory) {
    return first_file(STRINGS(directory), BUILD_FILES);
}

/* An argument may be a whole line for a shell. */
static Strings words_in(const char *argument) {
    if (os_file_kind(argument) != FILE_MISSING)
        return STRINGS(argument);
    Strings texts = {0};
    Words words = words_of_response(strings_join(text_split(argument, ";&|()"), " "));
    EACH (const Word, word, words)
        PUSH(texts, word->text);
    return texts;
}

/* A word may name the build's file in place of its directory. */
Strings directories_named_by(Strings command) {
    Strings named = {0};
    const char *previous = "";
    EACH_STRING (argument, command) {
        EACH_STRING (word, words_in(argument)) {
            const char *path = text_matches_any(word, "--directory=* --manifest-path=* --file=*")
                                   ? text_after_first(word, "=")
                               : text_matches_any(word, "-C* -B*") && word[2] ? word + 2
                                                                              : word;
            if (strings_contain(BUILD_FILES, os_path_name(path)) &&
                os_file_kind(path) == FILE_REGULAR)
                path = os_path_parent(path);
            const char *real = *path != '-' && os_file_kind(path) == FILE_DIRECTORY &&
                                       !text_matches_any(previous, "-S --target -t")
                                   ? os_real_path(path)
                                   : NULL;
            /* A target of make may have the name of a subdirectory. */
            bool is_operand =
                text_equal(path, word) &&
                !text_matches_any(previous, "-C -B --directory --build cd install wheel setup") &&
                !strchr(word, '/');
            if (real && build_file_in(real) && !is_operand)
                strings_add_new(&named, real);
            previous = word;
        }
    }
    return named.count > 0 ? named : STRINGS(os_working_directory());
}

static bool is_home(const char *directory) {
    const char *home = os_nonempty_variable("HOME");
    return text_equal(directory, os_path_parent(directory)) ||
           (home && os_same_file(directory, home));
}

/* The outermost directory with a build file, from the step's up to the one that the command names.
 * A configured directory is a tree of its own, since one project may have several. */
static const char *tree_of_step(const char *directory, Strings named) {
    const char *configured = find_configured_tree(BUILT_BY_CMAKE, directory);
    configured = configured ? configured : find_configured_tree(BUILT_BY_MESON, directory);
    if (configured && !is_home(configured))
        return configured;
    const char *limit = NULL;
    EACH_STRING (candidate, named)
        limit = is_within(directory, candidate) ? candidate : limit;
    const char *tree = directory;
    for (const char *at = directory;
         !is_home(at) && (limit ? is_within(at, limit) : at == directory || build_file_in(at));
         at = os_path_parent(at))
        tree = build_file_in(at) ? at : tree;
    return tree;
}

Strings trees_of_build(Strings command, Strings step_directories) {
    Strings named = directories_named_by(command);
    Strings all = {0};
    EACH_STRING (directory, step_directories)
        if (os_file_kind(directory) == FILE_DIRECTORY)
            strings_add_new(&all, tree_of_step(directory, named));
    return all;
}

bool is_project(const char *directory) {
    return !is_home(directory) && build_file_in(directory);
}
