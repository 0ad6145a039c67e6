#include "exec/fixed_tree.h"

#include "base/record.h"
#include "exec/trees.h"
#include "os/files.h"
#include "os/search.h"
#include "os/standard_paths.h"
#include "os/system.h"

#include <string.h>

/* One record for each tree. The suffix is the version of the format. */
#define DIRECTORY "exec/trees"
#define SUFFIX ".1"

enum {
    RECORD_BYTE_LIMIT = 16 << 20
};

const char *command_digest(Strings command) {
    const char *directory = os_working_directory();
    return text_digest(
        text_format("%s\n%s", directory ? directory : "", strings_join(command, "\n")));
}

static const char *records_directory(void) {
    Strings places = search_expand(os_standard_paths(PATHS_DATA));
    return places.count > 0 ? os_path_join(places.items[0], DIRECTORY) : NULL;
}

static const char *path_of(const FixedTree *fixed) {
    return os_path_join(records_directory(), text_format("%s" SUFFIX, text_digest(fixed->tree)));
}

FixedTrees fixed_trees(void) {
    FixedTrees trees = {0};
    EACH_STRING (path, records_directory() ? search_under(records_directory(), "*" SUFFIX)
                                           : (Strings){0}) {
        Buffer bytes;
        Record record;
        /* A record names a program to run. */
        if (os_read_file(path, RECORD_BYTE_LIMIT, &bytes) != READ_OK ||
            !os_has_trusted_owner(path, "/") || !record_decode(bytes, &record) ||
            !record_get(record, "tree"))
            continue;
        FixedTree fixed = {record_get(record, "tree"),
                           record_all(record, "directory"),
                           record_all(record, "command"),
                           .stamp = record_get(record, "stamp"),
                           .toolkit = record_get(record, "toolkit"),
                           .version = record_get(record, "version"),
                           .is_toolkit_users = record_number(record, "is_toolkit_users") != 0,
                           .is_unfinished = record_number(record, "is_unfinished") != 0};
        EACH_STRING (remedy, record_all(record, "remedy"))
            remedies_add(&fixed.remedies, remedy_read(remedy));
        PUSH(trees, fixed);
    }
    return trees;
}

static const char *build_file_stamp(const char *tree) {
    const char *file = build_file_in(tree);
    return file ? os_file_stamp(file) : NULL;
}

/* A tree that has been renamed keeps its objects, and its build file keeps its stamp. */
static void follow_rename(FixedTree *fixed, const char *directory) {
    if (!fixed->stamp || os_file_kind(fixed->tree) != FILE_MISSING)
        return;
    for (; !text_equal(build_file_stamp(directory), fixed->stamp);
         directory = os_path_parent(directory))
        if (text_equal(directory, os_path_parent(directory)))
            return;
    FixedTree earlier = *fixed;
    fixed->tree = directory;
    fixed->directories = (Strings){0};
    EACH_STRING (path, earlier.directories)
        if (is_within(path, earlier.tree))
            PUSH(fixed->directories,
                 text_format("%s%s", directory, text_after(path, earlier.tree)));
    if (fixed_tree_save(fixed))
        fixed_tree_forget(&earlier);
}

/* A directory below a project may be another project, unless its build file looks upwards. */
static bool is_part_of(const FixedTree *fixed, const char *directory) {
    const char *file = is_within(directory, fixed->tree) ? build_file_in(directory) : NULL;
    return strings_contain(fixed->directories, directory) ||
           (file && is_project(fixed->tree) &&
            strstr(text_replace(file_head(file, RECORD_BYTE_LIMIT), "...", ""), ".."));
}

FixedTrees fixed_trees_of(Strings command) {
    FixedTrees all = fixed_trees();
    FixedTrees built = {0};
    Strings named = all.count > 0 ? directories_named_by(command) : (Strings){0};
    EACH (FixedTree, fixed, all) {
        bool is_built = strings_contain(fixed->commands, command_digest(command));
        EACH_STRING (directory, named) {
            follow_rename(fixed, directory);
            is_built |= is_part_of(fixed, directory);
        }
        if (is_built)
            PUSH(built, *fixed);
    }
    return built;
}

bool fixed_tree_save(const FixedTree *fixed) {
    Record record = {0};
    record_add(&record, "tree", fixed->tree);
    record_add_all(&record, "directory", fixed->directories);
    record_add_all(&record, "command", fixed->commands);
    for (RemedyKind kind = 0; kind < REMEDY_COUNT; kind++)
        EACH_STRING (value, kind < REMEDY_CONFIGURE ? fixed->remedies.values[kind] : (Strings){0})
            record_add(&record, "remedy", remedy_text((Remedy){kind, value}));
    record_add(&record, "stamp", build_file_stamp(fixed->tree));
    record_add(&record, "toolkit", fixed->toolkit);
    record_add(&record, "version", fixed->version);
    record_add_number(&record, "is_toolkit_users", fixed->is_toolkit_users);
    record_add_number(&record, "is_unfinished", fixed->is_unfinished);
    Buffer bytes = record_encode(record);
    return records_directory() && os_make_directories(records_directory()) &&
           os_replace_file(path_of(fixed), bytes.data, bytes.size);
}

void fixed_tree_forget(const FixedTree *fixed) {
    os_remove_tree(path_of(fixed));
}

const char *dialect_of_remedies(const Remedies *remedies) {
    const char *newest = NULL;
    EACH_STRING (dialect, remedies->values[REMEDY_DIALECT])
        newest = !newest || strcmp(dialect, newest) > 0 ? dialect : newest;
    return newest;
}

Strings fixed_tree_settings(const FixedTree *fixed) {
    Strings lines = {0};
    if (fixed->toolkit)
        PUSH(lines, text_format("toolkit.nvcc = %s", fixed->version));
    if (dialect_of_remedies(&fixed->remedies))
        PUSH(lines, text_format("build.dialect = %s", dialect_of_remedies(&fixed->remedies)));
    EACH_STRING (option, fixed->remedies.values[REMEDY_CMAKE_OPTION])
        PUSH(lines, text_format("CMake's -D%s", option));
    return lines;
}
