/* Paths that nvcc.exe cannot open. It sees them through the ANSI code page, and it takes the second
 * byte of some double-byte letters for a backslash. An input that has no alias is left to
 * workarounds.c. */
#include "../passes.h"
#include "args/outputs.h"
#include "os/system.h"
#include "workarounds.h"

typedef struct {
    Edits edits;
    Strings aliased, without_alias;
    LIST_OF(Rename) stems; /* of aliased sources, since nvcc may name outputs after them */
    bool needs_temp_output;
    const Arg *last_forwarded; /* the last include directory that only the host compiler can open */
} Aliaser;

static Strings paths_in(const Planner *planner, const Arg *arg) {
    switch (arg->role) {
    case ROLE_INCLUDE:
    case ROLE_LIBRARY_PATH:
    case ROLE_OPTIONS_FILE:
        return words_of_list(arg->value);
    case ROLE_CCBIN:
        return planner->host.replaced.count == 0 ? STRINGS(arg->value) : (Strings){0};
    case ROLE_INPUT:
    case ROLE_OUTPUT:
    case ROLE_OUTPUT_DIRECTORY:
    case ROLE_KEEP_DIRECTORY:
    case ROLE_DEPENDENCY_FILE:
        return STRINGS(arg->value);
    default:
        return (Strings){0};
    }
}

static Strings paths_to_ask_about(const Planner *planner) {
    Strings all = {0};
    EACH (const Arg, arg, planner->call->args)
        strings_extend(&all, paths_in(planner, arg));
    EACH_STRING (output, call_values(planner->call, ROLE_OUTPUT))
        PUSH(all, os_path_name(output));
    Strings non_ascii = {0};
    EACH_STRING (path, all)
        if (!text_is_ascii(path))
            PUSH(non_ascii, path);
    return non_ascii;
}

static bool names_include_directory(const Arg *arg) {
    return arg->role == ROLE_INCLUDE && arg->option &&
           !text_equal(arg->option->short_name, "include");
}

static const char *alias_path(const Planner *planner, Aliaser *aliaser, const Arg *arg,
                              const char *path) {
    const Alias *alias = alias_for(planner, path);
    if (!alias)
        return path;
    /* A file that is overwritten through its 8.3 name loses its long name. */
    bool is_output = arg->role == ROLE_OUTPUT || arg->role == ROLE_OUTPUT_DIRECTORY;
    bool is_moved =
        is_output &&
        (!alias->alias || (arg->role == ROLE_OUTPUT && alias_for(planner, os_path_name(path))));
    aliaser->needs_temp_output |= is_moved;
    bool exists = strings_contain(planner->facts->path_facts->existing, path);
    bool is_forwarded = !alias->alias && alias->is_in_code_page && names_include_directory(arg);
    if (is_forwarded && exists)
        aliaser->last_forwarded = arg;
    if (is_moved || alias->alias || (is_forwarded && exists))
        strings_add_new(&aliaser->aliased, path);
    else if (arg->role == ROLE_DEPENDENCY_FILE || (exists && arg->role != ROLE_INPUT))
        strings_add_new(&aliaser->without_alias, path);
    if (is_moved || !alias->alias)
        return path;
    if (arg->role == ROLE_INPUT && !text_equal(stem_of(path), stem_of(alias->alias)))
        PUSH(aliaser->stems, (Rename){stem_of(alias->alias), stem_of(path)});
    return alias->alias;
}

static void alias_arg(const Planner *planner, Aliaser *aliaser, const Arg *arg) {
    Strings words = {0};
    bool has_changed = false;
    EACH_STRING (path, paths_in(planner, arg)) {
        const char *passed = alias_path(planner, aliaser, arg, path);
        has_changed |= passed != path;
        if (arg->option)
            PUSH(words, text_format("-%s", arg->option->short_name));
        PUSH(words, passed);
    }
    if (has_changed)
        edits_replace(&aliaser->edits, arg, words);
}

/* nvcc leaves the value of -Xcompiler alone, and puts it before every -I. So the directories that
 * come earlier go the same way, to keep their order. */
static void forward_include_directories(Planner *planner, const Arg *last) {
    EACH (const Arg, arg, planner->call->args) {
        bool is_system = arg->option && text_equal(arg->option->short_name, "isystem");
        if (!names_include_directory(arg) || arg > last ||
            (is_system && !alias_for(planner, arg->value)))
            continue;
        edits_drop(&planner->extras, arg);
        EACH_STRING (path, words_of_list(arg->value)) {
            const Alias *alias = alias_for(planner, path);
            path = text_replace(alias && alias->alias ? alias->alias : path, "\\", "/");
            strings_extend(&planner->extras.appended,
                           STRINGS("-Xcompiler", text_format("\"-I%s/\"", path)));
        }
    }
}

static void apply_aliases(Planner *planner, const Aliaser *aliaser) {
    const Job *job = planner->job;
    planner->extras = edits_merge(planner->extras, aliaser->edits);
    if (aliaser->last_forwarded)
        forward_include_directories(planner, aliaser->last_forwarded);
    PUSH_ALL(planner->plan.workarounds.stems, aliaser->stems);
    bool is_named_by_nvcc = !job->output && job->mode != MODE_PREPROCESS;
    if (planner->facts->path_facts->scratch &&
        (aliaser->needs_temp_output || (is_named_by_nvcc && aliaser->stems.count > 0)))
        use_temp_output_directory(planner);
}

bool plan_code_page(Planner *planner) {
    Strings paths =
        planner->call->traits->has_code_page ? paths_to_ask_about(planner) : (Strings){0};
    if (paths.count == 0)
        return true;
    if (!planner->facts->path_facts) {
        strings_extend(&paths, paths_for_workarounds(planner));
        return ask_fact(planner->chooser, (Question){.kind = ASK_PATH_FACTS, .files = paths});
    }

    Aliaser aliaser = {0};
    EACH (const Arg, arg, planner->call->args)
        alias_arg(planner, &aliaser, arg);

    EACH_STRING (path, aliaser.without_alias)
        warn_no_alias(planner->chooser, path);
    if (aliaser.aliased.count > 0 &&
        try_repair(planner->chooser, NVS_PATH_ALIASED,
                   text_format("nvcc cannot open %s in this system's code page",
                               strings_phrase(aliaser.aliased, "or")),
                   "passing it under another name", "use only ASCII characters in paths"))
        apply_aliases(planner, &aliaser);
    return !has_refused(planner->chooser);
}
