/* Adds the flags that let the linker and the loader find the toolkit's libraries. */
#include "../passes.h"
#include "args/host_flags.h"
#include "base/cuda_libraries.h"
#include "os/system.h"

#include <string.h>

static Strings wanted_libraries(const Call *call) {
    Strings wanted = {0};
    const char *in_toolkit = cuda_library_patterns(CUDA_LIBRARY_LINKED);
    EACH_STRING (name, call_items(call, ROLE_LIBRARY))
        if (text_matches_any(name, in_toolkit))
            strings_add_new(&wanted, name);
    const Arg *runtime = call_last(call, ROLE_RUNTIME);
    if (runtime && text_equal(runtime->value, "shared"))
        strings_add_new(&wanted, "cudart");
    return wanted;
}

static const char *versioned_file_name(Libraries libraries, const char *name) {
    EACH (const Library, library, libraries)
        if (library->place == LIBRARY_VERSIONED && text_equal(library->name, name))
            return text_format(":%s", os_path_name(library->path));
    return NULL;
}

static void link_by_file_name(Planner *planner, Libraries libraries) {
    EACH (const Arg, arg, planner->call->args) {
        Strings words = {0};
        bool changed = false;
        Strings names = arg->role == ROLE_LIBRARY ? words_of_list(arg->value) : (Strings){0};
        if (arg->role == ROLE_RUNTIME && text_equal(arg->value, "shared")) {
            words = STRINGS("--cudart=none");
            names = STRINGS("cudart");
        }
        EACH_STRING (name, names) {
            const char *file = versioned_file_name(libraries, name);
            changed |= file != NULL;
            PUSH(words, text_format("-l%s", file ? file : name));
        }
        if (changed)
            edits_replace(&planner->extras, arg, words);
    }
}

static void repair_versioned(Planner *planner, Libraries libraries) {
    Strings names = {0};
    Strings files = {0};
    EACH (const Library, library, libraries) {
        if (library->place != LIBRARY_VERSIONED)
            continue;
        PUSH(names, text_format("lib%s.so", library->name));
        PUSH(files, os_path_name(library->path));
    }
    if (names.count > 0 &&
        try_repair(planner->chooser, NVS_VERSIONED_LIBRARY,
                   text_format("the toolkit has no %s", strings_phrase(names, "or")),
                   text_format("linking %s", strings_phrase(files, "and")),
                   "install the toolkit's development packages"))
        link_by_file_name(planner, libraries);
}

/* The flag goes last, so that the build's directories take precedence. nvcc's -L cannot escape a
 * backtick or a quote, but -Xcompiler can. */
static void add_search_path(Planner *planner, const char *directory) {
    const char *flag = text_format("-L%s", directory);
    bool is_mangled = nvcc_mangles_path(planner->call->traits, directory, PASTED_IN_LIST);
    strings_add_new(&planner->extras.appended, is_mangled ? flag_for_host(flag) : flag);
}

bool plan_libraries(Planner *planner) {
    const Job *job = planner->job;
    const Toolkit *toolkit = planner->toolkit;
    if ((job->mode < MODE_LINK && !job->links_device_code) || planner->toolchain->is_cross ||
        planner->call->why_unreadable || repair_is(planner->chooser, KEYWORD_OFF))
        return true;
    if (toolkit->unsearched_runtime)
        add_search_path(planner, toolkit->unsearched_runtime);

    Strings wanted = job->mode >= MODE_LINK ? wanted_libraries(planner->call) : (Strings){0};
    if (wanted.count > 0 && !planner->facts->libraries)
        return ask_fact(planner->chooser, (Question){.kind = ASK_LIBRARIES,
                                                     .libraries = wanted,
                                                     .library_directories = call_items(
                                                         planner->call, ROLE_LIBRARY_PATH)});
    Libraries libraries = wanted.count > 0 ? *planner->facts->libraries : (Libraries){0};
    repair_versioned(planner, libraries);

    /* With build.repair = strict, a program must not depend on this machine's paths. */
    bool may_add_rpath = repair_is(planner->chooser, KEYWORD_ON);
    EACH (const Library, library, libraries) {
        const char *directory = library->path ? os_path_parent(library->path) : NULL;
        if (library->place == LIBRARY_OFF_SEARCH_PATH || library->place == LIBRARY_VERSIONED)
            add_search_path(planner, directory);
        /* A comma would split the path on its way to the linker, and a colon in the loader. */
        if (directory && library->is_outside_loader_path && may_add_rpath &&
            !strpbrk(directory, ",:"))
            strings_add_new(&planner->extras.appended,
                            flag_for_linker(STRINGS("-rpath", directory)));
    }
    if (planner->extras.appended.count > 0)
        record_choice(planner->chooser, TOPIC_LIBRARIES,
                      strings_join(planner->extras.appended, " "),
                      "the linker or the loader would not find the toolkit's libraries otherwise",
                      "the toolkit's layout");
    return !has_refused(planner->chooser);
}
