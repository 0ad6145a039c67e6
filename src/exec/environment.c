#include "exec/environment.h"

#include "base/secrets.h"
#include "exec/pytorch.h"
#include "machine/object_origins.h"
#include "machine/package_managers.h"
#include "machine/runtime_directories.h"
#include "machine/standard_layout.h"
#include "machine/toolkits.h"
#include "os/code_page.h"
#include "os/preload.h"
#include "os/search.h"
#include "os/standard_paths.h"
#include "os/system.h"
#include "toolchain/pytorch.h"

#include <string.h>

static const char *const root_variables[] = {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT",
                                             "CUDAToolkit_ROOT", NULL};

/* Where nothing can be preloaded, these lead CMake, FindCUDA and PyTorch to nvcc-safe. */
static const char *const compiler_variables[] = {"CUDACXX", "CUDA_NVCC_EXECUTABLE", "PYTORCH_NVCC",
                                                 NULL};

/* Besides the settings, a call needs these to find the same profiles, cache and GPUs as exec. */
static const char *const saved_variables[] = {
    "HOME", "PATH", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "CUDA_VISIBLE_DEVICES",
    NULL};

const char *nvcc_in_variables(void) {
    EACH_STRING (name, STRINGS("CUDACXX", "NVCC")) {
        const char *value = os_nonempty_variable(name);
        Strings found = value ? search_program(value, path_directories()) : (Strings){0};
        if (found.count > 0)
            return found.items[0];
    }
    return NULL;
}

static const Message *toolkit_switch(const Setup *setup) {
    EACH (const Message, message, setup->messages)
        if (message->code == NVS_TOOLKIT_SWITCHED)
            return message;
    return NULL;
}

/* Otherwise the build finds its toolkit as it always has, and the environment is left alone. */
static bool must_set_toolkit(const Setup *setup) {
    const Toolkit *chosen = setup->toolchain.toolkit;
    if (!chosen || !version_known(chosen->version))
        return false;
    /* No build can link with NVIDIA's wheels as they are, and PyTorch knows no other layout. */
    if (pins_toolkit(&setup->settings) || toolkit_switch(setup) ||
        ((is_from_wheels(chosen) || cuda_pytorch(setup->machine->facts.python)) &&
         !has_standard_layout(chosen)))
        return true;
    Toolkits named = find_named_toolkits(setup->machine, chosen);
    return named.count == 0 || !text_equal(LAST(named).found_by, "PATH");
}

/* A variable beats a Makefile's `?=`, and so would move a part of the build to another toolkit than
 * the one it names. That is right only if the whole build is meant to move. */
static bool must_set_variable(const Setup *setup, const char *name) {
    const char *value = os_nonempty_variable(name);
    return pins_toolkit(&setup->settings) || toolkit_switch(setup) ||
           (value && os_same_file(value, setup->toolchain.toolkit->home));
}

static Strings set_toolkit(ExecEnvironment *environment, const Setup *setup) {
    const Toolkit *toolkit = setup->toolchain.toolkit;
    const char *root = root_with_standard_layout(toolkit);
    if (!root)
        PUSH(environment->messages,
             message_warning(NVS_EXEC_LIMITED,
                             text_format("%s lacks the usual layout of a toolkit, and no folder of "
                                         "links to it can be made in the data directory",
                                         toolkit->home),
                             "set XDG_DATA_HOME to a writable directory with a plain path"));
    environment->root = root ? root : toolkit->home;
    EACH_STRING (name, strings_from(root_variables))
        if (must_set_variable(setup, name))
            PUSH(environment->variables, (Variable){name, environment->root});
    return STRINGS(root ? os_path_join(root, "bin") : os_path_parent(toolkit->nvcc));
}

static void mark_if(bool is_wanted, Build state, const char *name) {
    if (is_wanted)
        (void)os_create_file(os_path_join(state.directory, name), "", 0);
}

/* The library skips the steps that show no sign of CUDA, unless it finds these files. */
static void widen_redirection(Build state, const Setup *setup) {
    /* Debian's toolkit is in /usr/include, where a host compiler finds it beside any other. */
    Version implicit = version_of_implicit_headers();
    const Toolkit *chosen = setup->toolchain.toolkit;
    bool has_two_toolkits =
        chosen && version_known(implicit) && implicit.major != chosen->version.major;
    mark_if(has_two_toolkits || !setting_is(&setup->settings, SETTING_BUILD_DIALECT, KEYWORD_AUTO),
            state, EXEC_EVERY_COMPILE);
    /* A link that was refused in the last run may be all that is left to do in this one. */
    mark_if(tree_has_object_origins(&setup->machine->cache, state.tree), state, EXEC_LOG);
    bool may_repair =
        chosen && chosen->home && setting_is(&setup->settings, SETTING_BUILD_REPAIR, KEYWORD_ON);
    mark_if(may_repair, state, EXEC_SERVES_MISSING);
    mark_if(may_repair && version_known(state.pinned), state, EXEC_PINNED);
}

/* A setting from a variable or a flag is passed on with its paths made absolute, since compiles run
 * in other directories. */
static Record settings_as_variables(const Settings *settings) {
    Record variables = {0};
    for (size_t id = 0; id < SETTING_COUNT; id++) {
        const Setting *setting = &setting_table[id];
        const Value *value = &settings->values[id];
        if (text_equal(value->origin, setting_variable(setting)) ||
            text_equal(value->origin, setting_flag(setting)))
            record_add(&variables, setting_variable(setting), *value->text ? value->text : " ");
    }
    record_add(&variables, PROFILE_VARIABLE, settings->chosen_profile);
    return variables;
}

/* A process may outlive exec with the library's path in LD_PRELOAD. So that path is in a directory
 * of the user's own that stays, and not directly in /tmp, where anyone could create it again. */
static const char *preload(const Settings *settings, Variables *variables) {
    Strings places = search_expand(os_standard_paths(PATHS_DATA));

    const SettingId named[] = {SETTING_TEMP_DIR, SETTING_CACHE_DIR};
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (setting_is(settings, named[i], KEYWORD_NONE))
            PUSH(places, os_path_join(settings->values[named[i]].text, "nvcc-safe"));
    strings_extend(&places, search_expand(os_standard_paths(PATHS_CACHE)));

    EACH_STRING (place, places) {
        const char *parent = os_path_join(place, "exec/temp");
        bool is_private =
            os_claim_directory(place) && os_claim_directory(parent) && os_is_tamper_proof(parent);
        const char *directory =
            is_private ? os_make_scratch_directory(os_path_join(parent, SCRATCH_PREFIX)) : NULL;
        if (directory && os_preload_from(directory, variables))
            return directory;
    }
    return NULL;
}

/* The words as a line that gives exactly them, or NULL if there is none that may be printed. */
static const char *printable_line(Strings options, Strings command) {
    Strings words = {0};
    EACH_STRING (option, options)
        if (!text_starts_with(option, setting_flag(&setting_table[SETTING_TOOLKIT_NVCC])))
            PUSH(words, option);
    PUSH(words, "--");
    strings_extend(&words, command);
    const char *line = strings_quoted(words, platform_traits()->quote);
    /* cmd has no quoting that is safe for these. */
    bool is_quoted = platform_traits()->uses_shell || !strpbrk(line, "&|<>^%!");
    return is_quoted && text_is_printable(line) && !has_secrets(words) ? line : NULL;
}

/* What a cure repeats of the line that the user typed. */
static const char *arguments_to_repeat(Build outer, Strings options, Strings command) {
    /* Of nested calls, the outermost is the one that the user typed. */
    if (outer.directory)
        return outer.arguments;
    const char *line = printable_line(options, command);
    return line ? line
                : printable_line(options, STRINGS(platform_traits()->uses_msvc ? "cmd" : "bash"));
}

/* The directory lasts, since build trees keep the path of their compiler. */
static Strings pose_as_nvcc(ExecEnvironment *environment, const Toolkit *toolkit) {
    const char *bin = exec_data_directory("bin");
    const char *nvcc = bin ? os_program_name(os_path_join(bin, "nvcc")) : NULL;
    bool is_made = nvcc && os_alias_self(nvcc);
    if (os_has_preloading() || !is_made)
        PUSH(environment->messages,
             message_warning(NVS_EXEC_LIMITED,
                             is_made ? "no directory can hold the library that finds nvcc calls, "
                                       "so calls by an absolute path were not seen"
                                     : "no directory can hold the files that find nvcc calls",
                             "set XDG_DATA_HOME to a directory that only you can write to, and "
                             "from which programs may run"));
    if (!is_made)
        return (Strings){0};
    EACH_STRING (name, strings_from(compiler_variables))
        if (!os_nonempty_variable(name))
            PUSH(environment->variables, (Variable){name, nvcc});

    /* Rust's cc crate looks for the libraries beside the nvcc that it finds. */
    const char *search = platform_traits()->uses_msvc ? "LIB" : "LIBRARY_PATH";
    Strings libraries = os_split_path_list(os_nonempty_variable(search));
    strings_extend(&libraries, toolkit ? toolkit->library_directories : (Strings){0});
    if (libraries.count > 0)
        PUSH(environment->variables, (Variable){search, os_join_path_list(libraries)});
    return STRINGS(bin);
}

void add_toolkit_variables(ExecEnvironment *environment, const Setup *setup, Strings path) {
    if (toolkit_switch(setup))
        PUSH(environment->messages, *toolkit_switch(setup));
    if (must_set_toolkit(setup))
        strings_extend(&path, set_toolkit(environment, setup));
    if (path.count > 0) {
        strings_extend(&path, path_directories());
        PUSH(environment->variables, (Variable){"PATH", os_join_path_list(path)});
    }
    add_pytorch_variables(&environment->variables, setup);
}

ExecEnvironment exec_environment(const Setup *setup, const BuildRequest *request,
                                 bool is_interactive) {
    ExecEnvironment environment = {0};
    environment.directory =
        os_has_preloading() ? preload(&setup->settings, &environment.variables) : NULL;
    Strings path = {0};
    if (!environment.directory) {
        environment.directory = setup->machine->scratch.path;
        path = pose_as_nvcc(&environment, setup->toolchain.toolkit);
    }
    add_toolkit_variables(&environment, setup, path);

    Record saved = settings_as_variables(&setup->settings);
    EACH (const Field, setting, saved)
        PUSH(environment.variables, (Variable){setting->name, setting->value});
    EACH_STRING (name, strings_from(saved_variables))
        record_add(&saved, name, os_variable(name));
    /* Without its variables, a compiler cache would use another directory and no remote store. */
    EACH_STRING (entry, os_environment())
        if (text_matches_any(text_until(entry, "="), "CCACHE_* SCCACHE_*"))
            record_add(&saved, text_until(entry, "="), text_after_first(entry, "="));
    Build outer = setup->settings.build;
    environment.arguments = arguments_to_repeat(outer, request->options, request->command);
    Build state = {
        .directory = environment.directory,
        .profile = setup->settings.project_profile,
        .tree = outer.tree ? outer.tree : os_working_directory(),
        .root = environment.root,
        .pinned = environment.root && pins_toolkit(&setup->settings)
                      ? setup->toolchain.toolkit->version
                      : (Version){0},
        .is_interactive = is_interactive,
        .arguments = environment.arguments,
        .cmake_options = request->cmake_options,
        .is_fixing = request->is_fixing,
    };
    if (environment.directory)
        widen_redirection(state, setup);
    if (environment.directory && !build_save(state, saved))
        environment.directory = NULL;
    PUSH(environment.variables, (Variable){EXEC_VARIABLE, environment.directory});
    PUSH(environment.variables, (Variable){EXEC_COMPILER_VARIABLE, NULL});
    PUSH(environment.variables, (Variable){EXEC_CMAKE_VARIABLE, NULL});
    return environment;
}
