#include "workarounds.h"

#include "../passes.h"
#include "args/outputs.h"
#include "os/system.h"

#include <string.h>

#define SAFE_STEM "nvcc_safe_%zu_"

/* cmd.exe expands %NAME% only if NAME is set. `ending` is a path, or the last part of one. */
static bool cmd_would_expand(const PathFacts *path_facts, const char *ending) {
    bool may_be_set = !path_facts;
    EACH_STRING (path, path_facts ? path_facts->expanding : (Strings){0})
        may_be_set |= text_ends_with(path, ending);
    return may_be_set && text_matches(ending, "*%*%*");
}

/* For a POSIX shell, a path that contains a backslash is assumed to be escaped already. */
static bool shell_would_expand(const Planner *planner, const char *path) {
    if (!planner->call->traits->uses_shell)
        return cmd_would_expand(planner->facts->path_facts, path);
    for (const char *at = strchr(path, '$'); at; at = strchr(at + 1, '$'))
        if (at[1] && !strchr("/. ,", at[1]))
            return !strchr(path, '\\');
    return strchr(path, '`') && !strchr(path, '\\');
}

static bool is_unfit_for_temporary_files(const Planner *planner, const char *path) {
    return strpbrk(os_path_name(path), ",\"") || shell_would_expand(planner, os_path_name(path));
}

const Alias *alias_for(const Planner *planner, const char *path) {
    const PathFacts *path_facts = planner->facts->path_facts;
    for (size_t i = 0; path_facts && i < path_facts->aliases.count; i++)
        if (text_equal(path_facts->aliases.items[i].path, path))
            return &path_facts->aliases.items[i];
    return NULL;
}

static bool lacks_alias(const Planner *planner, const char *path) {
    return alias_for(planner, path) && !alias_for(planner, path)->alias;
}

static bool is_source(const Input *input) {
    return input->kind == INPUT_CUDA || input->kind == INPUT_HOST_SOURCE;
}

static bool needs_wrapper_source(const Planner *planner, const Input *input) {
    const char *path = input->arg->value;
    if (is_source(input) && lacks_alias(planner, path))
        return true;
    if (input->kind == INPUT_HOST_SOURCE)
        return shell_would_expand(planner, os_path_name(path));
    return input->kind == INPUT_CUDA && is_unfit_for_temporary_files(planner, path);
}

/* nvcc escapes a double quote for the host linker, but not for nvlink. On Windows nothing can be
 * escaped. */
static bool needs_link(const Planner *planner, const Input *input) {
    const char *path = input->arg->value;
    if (!planner->call->traits->uses_shell)
        return !is_source(input) &&
               (lacks_alias(planner, path) || shell_would_expand(planner, path));
    return planner->job->links_device_code && input->kind == INPUT_OBJECT && strchr(path, '"');
}

static bool is_garbled_input(const Planner *planner, const Input *input) {
    return needs_wrapper_source(planner, input) || needs_link(planner, input) ||
           (planner->call->traits->uses_shell && shell_would_expand(planner, input->arg->value));
}

static bool is_garbled_output(const Planner *planner, const char *path) {
    return shell_would_expand(planner, path) ||
           (planner->job->links_device_code && is_unfit_for_temporary_files(planner, path));
}

/* What nvcc writes in a dependency file for a path that has a double quote. */
static const char *name_cut_at_quote(const char *path) {
    return text_format("%s\\", text_for_make(text_until(path, "\"")));
}

static void rename_in_dependencies(Planner *planner, const char *from, const char *to) {
    PUSH(planner->plan.workarounds.in_dependencies, (Rename){from, text_for_make(to)});
}

static void use_wrapper_source(Planner *planner, const Input *input, const char *suffix) {
    const PathFacts *path_facts = planner->facts->path_facts;
    PathWorkarounds *workarounds = &planner->plan.workarounds;
    const char *real = input->arg->value;
    const char *stem = text_format(SAFE_STEM "source", workarounds->wrapper_sources.count);
    const char *path = os_path_join(path_facts->scratch, text_format("%s%s", stem, suffix));
    const char *whole = os_path_join(path_facts->working_directory, real);

    /* cl.exe reads a file as UTF-8 only if it starts with a byte order mark. */
    const char *mark = planner->call->traits->has_code_page ? "\xEF\xBB\xBF" : "";
    PUSH(workarounds->wrapper_sources,
         (FileCopy){path,
                    text_format(strchr(whole, '"') ? "%s#include <%s>\n" : "%s#include \"%s\"\n",
                                mark, whole)});
    PUSH(workarounds->stems, (Rename){stem, stem_of(real)});
    rename_in_dependencies(planner, text_replace(path, "\\", "/"), real);
    if (strchr(whole, '"'))
        rename_in_dependencies(planner, name_cut_at_quote(whole), real);
    edits_replace(&planner->extras, input->arg, STRINGS(path));
}

static void use_link(Planner *planner, const Input *input) {
    const PathFacts *path_facts = planner->facts->path_facts;
    Renames *links = &planner->plan.workarounds.links;
    const char *real = input->arg->value;
    const char *name = text_format(SAFE_STEM "input%s", links->count, suffix_of(real));
    PUSH(*links, (Rename){os_path_join(path_facts->scratch, name),
                          os_path_join(path_facts->working_directory, real)});
    edits_replace(&planner->extras, input->arg, STRINGS(LAST(*links).from));
}

void use_temp_output_directory(Planner *planner) {
    const Job *job = planner->job;
    PathWorkarounds *workarounds = &planner->plan.workarounds;
    if (workarounds->temp_output_directory)
        return;
    workarounds->temp_output_directory =
        os_path_join(planner->facts->path_facts->scratch, "outbox");
    workarounds->destination = job->output_directory;

    edits_drop_role(&planner->extras, planner->call, ROLE_OUTPUT_DIRECTORY);
    edits_drop_role(&planner->extras, planner->call, ROLE_OUTPUT);
    if (job->output) {
        /* An import library records the name of its DLL, so on Windows a usable name is kept. */
        bool keeps_name = !planner->call->traits->uses_shell &&
                          !alias_for(planner, os_path_name(job->output)) &&
                          !is_unfit_for_temporary_files(planner, job->output);
        const char *stem =
            keeps_name ? stem_of(job->output) : text_format(SAFE_STEM "output", (size_t)0);
        PUSH(workarounds->stems, (Rename){stem, stem_of(job->output)});
        strings_extend(&planner->extras.added,
                       STRINGS("-o", text_format("%s/%s%s", workarounds->temp_output_directory,
                                                 stem, suffix_of(job->output))));
    } else {
        strings_extend(&planner->extras.added,
                       STRINGS("-odir", workarounds->temp_output_directory));
    }
    rename_in_dependencies(
        planner, text_format("%s/", text_replace(workarounds->temp_output_directory, "\\", "/")),
        workarounds->destination);
}

static bool exists(const Planner *planner, const char *path) {
    return strings_contain(planner->facts->path_facts->existing, *path ? path : ".");
}

static bool is_meant_as_written(const Planner *planner, const char *output) {
    return exists(planner, planner->job->output_directory) &&
           (strchr(planner->job->output_directory, planner->call->traits->uses_shell ? '$' : '%') ||
            !strings_contain(planner->facts->path_facts->expanding, output));
}

/* nvcc would split this path at its comma. */
static bool is_split_path(const Arg *arg) {
    return (arg->role == ROLE_INCLUDE || arg->role == ROLE_LIBRARY_PATH) &&
           strchr(arg->value, ',') && !strchr(arg->value, '"') &&
           arg->source->kind != SOURCE_FILE; /* there, nvcc would strip our quotes */
}

/* A path that does not exist may be meant for the shell to expand; `only_existing` skips it. */
static Strings garbled_paths(const Planner *planner, bool only_existing) {
    const Job *job = planner->job;
    Strings paths = {0};
    EACH (const Input, input, job->inputs)
        if (is_garbled_input(planner, input) &&
            (!only_existing || exists(planner, input->arg->value)))
            PUSH(paths, input->arg->value);
    const char *output = job->output ? job->output : job->output_directory;
    if (is_garbled_output(planner, output) &&
        (!only_existing || is_meant_as_written(planner, output)))
        PUSH(paths, output);
    EACH (const Arg, arg, planner->call->args)
        if (is_split_path(arg) && (!only_existing || exists(planner, arg->value)))
            PUSH(paths, arg->value);
    return paths;
}

Strings paths_for_workarounds(const Planner *planner) {
    Strings paths = garbled_paths(planner, false);
    PUSH(paths, *planner->job->output_directory ? planner->job->output_directory : ".");
    return paths;
}

bool compiles_host_source_as_cuda(const Job *job) {
    EACH (const Input, input, job->inputs)
        if (input->is_compiled_as_cuda)
            return true;
    return false;
}

static void apply_workarounds(Planner *planner, Strings garbled, bool compiles_as_cuda) {
    const Job *job = planner->job;
    bool is_all_cuda = true;
    EACH (const Input, input, job->inputs)
        is_all_cuda &= input->kind == INPUT_CUDA;
    if (compiles_as_cuda && is_all_cuda)
        strings_extend(&planner->extras.added, STRINGS("-x", "cu"));

    EACH (const Input, input, job->inputs) {
        const char *path = input->arg->value;
        bool is_mangled = strings_contain(garbled, path);
        if ((is_mangled && needs_wrapper_source(planner, input)) ||
            (input->is_compiled_as_cuda && !is_all_cuda))
            use_wrapper_source(planner, input, input->kind == INPUT_CUDA ? ".cu" : suffix_of(path));
        else if (is_mangled && needs_link(planner, input))
            use_link(planner, input);
        else if (is_mangled)
            edits_replace(&planner->extras, input->arg,
                          STRINGS(text_replace(text_replace(path, "$", "\\$"), "`", "\\`")));
    }

    EACH (const Arg, arg, planner->call->args)
        if (is_split_path(arg) && strings_contain(garbled, arg->value))
            edits_replace(&planner->extras, arg,
                          STRINGS(text_format("-%s", arg->option->short_name),
                                  text_format("\"%s\"", arg->value)));

    PathWorkarounds *workarounds = &planner->plan.workarounds;
    bool is_named_by_nvcc = !job->output && job->mode != MODE_PREPROCESS;
    if (strings_contain(garbled, job->output ? job->output : job->output_directory) ||
        (is_named_by_nvcc && workarounds->wrapper_sources.count > 0))
        use_temp_output_directory(planner);

    EACH (const Rename, stem, workarounds->stems)
        rename_in_dependencies(planner, stem->from, stem->to);
}

static void offer_compiling_as_cuda(Planner *planner) {
    const Job *job = planner->job;
    bool has_host_source = false;
    EACH (const Input, input, job->inputs)
        has_host_source |= input->kind == INPUT_HOST_SOURCE;
    /* This retry can be taken again, for another file. */
    if (has_host_source && !job->is_compiler_test && !repair_is(planner->chooser, KEYWORD_OFF))
        PUSH(planner->plan.retries,
             (RetryOffer){RETRY_AS_CUDA, NVS_CUDA_IN_HOST_FILE, "compiling it as CUDA",
                          "rename it to .cu, or pass -x cu"});
}

bool plan_path_workarounds(Planner *planner) {
    const Job *job = planner->job;
    offer_compiling_as_cuda(planner);
    bool as_cuda = compiles_host_source_as_cuda(job);
    Strings suspects = garbled_paths(planner, false);
    if (planner->call->why_unreadable || (suspects.count == 0 && !as_cuda))
        return true;
    const PathFacts *path_facts = planner->facts->path_facts;
    if (!path_facts)
        return ask_fact(planner->chooser, (Question){.kind = ASK_PATH_FACTS,
                                                     .files = paths_for_workarounds(planner)});
    if (!path_facts->scratch || !path_facts->working_directory)
        return true;

    Strings garbled = garbled_paths(planner, true);
    if (garbled.count > 0 &&
        !try_repair(planner->chooser, NVS_AWKWARD_PATH,
                    text_format("nvcc would garble %s", strings_phrase(garbled, "and")),
                    "passing it under a safe name",
                    planner->call->traits->uses_shell
                        ? "use paths without $ ` \" or commas"
                        : "use paths with only ASCII characters, and without % or commas"))
        garbled.count = 0;
    if (garbled.count > 0 || as_cuda)
        apply_workarounds(planner, garbled, as_cuda);
    return !has_refused(planner->chooser);
}

/* nvcc copies our backslash escapes to the file, and writes $ where make needs $$. */
static void double_dollars(Planner *planner) {
    static const Rename for_make[] = {{"\\$", "$$"}, {"\\`", "`"}, {"$$", "$$"}, {"$", "$$"}};
    Renames *renames = &planner->plan.workarounds.in_dependencies;
    bool is_needed = renames->count > 0;
    EACH (const Arg, arg, planner->call->args) {
        if (arg->role == ROLE_INPUT || arg->role == ROLE_INCLUDE)
            is_needed |= strpbrk(arg->value, "$`") != NULL;
    }
    if (!is_needed)
        return;

    /* The -MT target is already escaped for make, so it maps to itself. */
    const Arg *target = call_last(planner->call, ROLE_DEPENDENCY_TARGET);
    if (target && *target->value)
        PUSH(*renames, (Rename){target->value, target->value});
    for (size_t i = 0; i < COUNT_OF(for_make); i++)
        PUSH(*renames, for_make[i]);
}

/* nvcc cuts a path at a double quote. Such a name would stop make, and the real one is lost. */
static void replace_cut_names(Planner *planner) {
    EACH (const Input, input, planner->job->inputs) {
        const char *path = input->arg->value;
        const char *quote = strchr(path, '"');
        if (!quote || !strchr(quote, '/'))
            continue;
        PUSH(planner->plan.workarounds.in_dependencies,
             (Rename){name_cut_at_quote(path), text_for_make(path)});
        warn_unrepaired(planner->chooser, NVS_AWKWARD_PATH,
                        text_format("nvcc cannot list the headers in the directory of %s as "
                                    "dependencies, so changing them will not trigger a rebuild",
                                    path),
                        "remove the double quote from the directory's name");
    }
}

/* Corrects dependency files that make would misread, or that name our temporary files. */
void plan_dependency_files(Planner *planner) {
    const Job *job = planner->job;
    PathWorkarounds *workarounds = &planner->plan.workarounds;
    bool only_dependencies = call_last(planner->call, ROLE_DEPENDENCIES) != NULL;
    if (repair_is(planner->chooser, KEYWORD_OFF) ||
        (!only_dependencies && !call_last(planner->call, ROLE_DEPENDENCIES_WITH_COMPILE)))
        return;
    replace_cut_names(planner);
    double_dollars(planner);
    if (workarounds->in_dependencies.count == 0)
        return;

    workarounds->dependency_files = dependency_files_of(planner->call, job);
    const Arg *named = call_last(planner->call, ROLE_DEPENDENCY_FILE);
    workarounds->dependencies_on_stdout =
        only_dependencies ? workarounds->dependency_files.count == 0
                          : named && names_stdout(named->value) && job->mode != MODE_PREPROCESS;
}
