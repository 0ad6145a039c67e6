#include "exec/fix.h"

#include "exec/set_aside.h"
#include "exec/tree_switch.h"
#include "exec/trees.h"
#include "machine/configured.h"
#include "machine/python.h"
#include "machine/runtime_directories.h"
#include "machine/toolkit.h"
#include "os/console.h"
#include "provision/supply.h"
#include "toolchain/pytorch.h"
#include "toolchain/rank.h"
#include "toolchain/remedy.h"

/* Each run but the last has shown a new remedy, such as one more library. */
enum {
    RUN_LIMIT = 12
};

typedef struct {
    BuildRequest *request;
    bool is_confirmed;
    const Value *pin; /* the user's own toolkit.nvcc, or NULL */
    FixedTree fixed;  /* what has been chosen, for any of the trees */
    Remedies tried;   /* in this process */
    Strings trees, step_directories;
    TreeSwitch change;
    bool has_changed;
    Message refusal;
} Fixer;

static void use_fixes(BuildRequest *request, const FixedTree *fixed, bool with_toolkit) {
    const char *dialect = dialect_of_remedies(&fixed->remedies);
    request->fixes = STRINGS(
        with_toolkit && fixed->toolkit ? flag_for(SETTING_TOOLKIT_NVCC, fixed->toolkit) : NULL);
    strings_extend(&request->fixes,
                   STRINGS(dialect ? flag_for(SETTING_BUILD_DIALECT, dialect) : NULL));
    request->cmake_options = fixed->remedies.values[REMEDY_CMAKE_OPTION];
}

static const Value *users_pin(const BuildRequest *request) {
    const Settings *settings = &setup_open(request->outer, request->options)->settings;
    return pins_toolkit(settings) ? &settings->values[SETTING_TOOLKIT_NVCC] : NULL;
}

static bool is_installed(const FixedTree *fixed) {
    return fixed->toolkit && os_file_kind(fixed->toolkit) != FILE_MISSING;
}

FixedTrees resume_fixed_trees(BuildRequest *request) {
    if (request->outer.directory)
        return (FixedTrees){0};
    FixedTrees trees = fixed_trees_of(request->command);
    EACH (const FixedTree, fixed, trees)
        put_back(fixed->tree, false);
    EACH_STRING (directory, directories_named_by(request->command))
        put_back(directory, false);
    const FixedTree *fixed = trees.items;
    if (trees.count == 0)
        return trees;
    bool with_toolkit = is_installed(fixed) && !fixed->is_toolkit_users && !users_pin(request);
    use_fixes(request, fixed, with_toolkit);
    Strings settings = strings_after(fixed_tree_settings(fixed), fixed->toolkit && !with_toolkit);
    if (settings.count > 0)
        os_write_errors(text_printable(
            text_format("nvcc-safe: Using %s, as --fix chose for %s. See nvcc-safe fixes.",
                        strings_phrase(settings, "and"), fixed->tree)));
    os_write_errors(settings.count > 0 ? "\n" : "");
    return trees;
}

static bool refuse(Fixer *fixer, const char *text, const char *fix) {
    fixer->refusal = message_error(NVS_NO_FIX, text, fix);
    return false;
}

static void remember(Fixer *fixer, bool is_unfinished) {
    Strings trees = {0};
    strings_extend(&trees, fixer->trees);
    EACH_STRING (tree, fixer->change.trees)
        strings_add_new(&trees, tree);
    FixedTrees known = fixed_trees();
    EACH_STRING (tree, trees) {
        FixedTree fixed = fixer->fixed;
        fixed.tree = tree;
        fixed.is_unfinished = is_unfinished;
        fixed.directories = fixed.commands = (Strings){0};
        EACH (const FixedTree, earlier, known)
            if (text_equal(earlier->tree, tree)) {
                fixed.directories = earlier->directories;
                fixed.commands = earlier->commands;
            }
        strings_add_new(&fixed.commands, command_digest(fixer->request->command));
        Strings directories = STRINGS(tree);
        strings_extend(&directories, fixer->step_directories);
        /* A project's top directory may build a tree below it. */
        strings_extend(&directories, directories_named_by(fixer->request->command));
        EACH_STRING (directory, is_project(tree) && strings_contain(fixer->trees, tree)
                                    ? directories
                                    : (Strings){0})
            if (is_within(directory, tree) || (is_project(directory) && is_within(tree, directory)))
                strings_add_new(&fixed.directories, directory);
        if (os_file_kind(tree) == FILE_DIRECTORY && !fixed_tree_save(&fixed))
            message_print(message_warning(
                NVS_CANNOT_WRITE,
                text_format("cannot remember the toolchain of %s: %s", tree, os_error()),
                "set XDG_DATA_HOME to a writable directory"));
    }
}

static VersionRange within(VersionRange range, Version oldest, Version newest) {
    range.oldest = version_compare(oldest, range.oldest) > 0 ? oldest : range.oldest;
    range.newest = !version_known(range.newest) || version_compare(newest, range.newest) < 0
                       ? newest
                       : range.newest;
    return range;
}

/* The build may yet turn out to use that PyTorch. The release is unknown if there is none. */
static Version release_of_likely_pytorch(Strings command) {
    const PyTorch *pytorch = cuda_pytorch(find_python_at(interpreter_to_install_for(command)));
    return pytorch ? pytorch->cuda : (Version){0};
}

/* Returns false with a refusal. */
static bool needs_of(Fixer *fixer, const Setup *setup, const Toolkit *current,
                     ToolchainNeeds *needs) {
    const Python *python = setup->machine->facts.python;
    Remedies *all = &fixer->fixed.remedies;
    VersionRange range = remedies_range(all);
    /* The sources may have changed since an earlier --fix. */
    if (version_known(range.newest) && version_compare(range.oldest, range.newest) > 0) {
        all->values[REMEDY_TOOLKIT_UP_TO] = fixer->tried.values[REMEDY_TOOLKIT_UP_TO];
        all->values[REMEDY_TOOLKIT_FROM] = fixer->tried.values[REMEDY_TOOLKIT_FROM];
        range = remedies_range(all);
    }
    TargetSpec spec = find_target_spec(setup->machine, true);
    const char *conflict =
        choose_other_toolkit(range, machine_toolkits(setup->machine), &spec, python).conflict;
    if (conflict)
        return refuse(fixer, conflict,
                      "change the source as the errors above describe, or remove the other need");
    const PyTorch *pytorch = cuda_pytorch(python);
    if (pytorch)
        range = within(range, (Version){pytorch->cuda.major, 0},
                       version_read_ceiling(text_format("%d", pytorch->cuda.major)));
    if (fixer->pin) {
        const char *pinned = current ? version_text(current->version) : fixer->pin->text;
        VersionRange both = within(range, version_read(pinned), version_read_ceiling(pinned));
        if (version_compare(both.oldest, both.newest) > 0)
            return refuse(fixer,
                          text_format("the build needs %s, but %s pins CUDA %s",
                                      releases_phrase(range), fixer->pin->origin, pinned),
                          "remove that setting, or change it to such a release");
        range = both;
    }
    *needs = (ToolchainNeeds){range.oldest, range.newest, .current = current,
                              .libraries = fixer->fixed.remedies.values[REMEDY_LIBRARY]};
    /* Without these, a library that is missing could move the build to another release. */
    if (current && range_contains(range, current->version) && needs->libraries.count > 0)
        needs->preferred = current->version;
    else if (pytorch && pytorch_rejects(python, current))
        needs->preferred = pytorch->cuda;
    else if (!current)
        needs->preferred = release_of_likely_pytorch(fixer->request->command);
    return true;
}

static bool wants(const Remedies *remedies, RemedyKind first, RemedyKind last) {
    for (RemedyKind kind = first; kind <= last; kind++)
        if (remedies->values[kind].count > 0)
            return true;
    return false;
}

/* Finds the toolkit for the next run. `is_progress` tells whether that run can differ for it. */
static bool supply(Fixer *fixer, const Setup *setup, const Toolkit **toolkit, bool *is_progress) {
    const Toolkit *current = *toolkit;
    ToolchainNeeds needs;
    if (!needs_of(fixer, setup, current, &needs))
        return false;
    Supplied supplied = supply_toolchain(fixer->request->outer, fixer->request->options, needs,
                                         fixer->is_confirmed);
    if (!supplied.toolkit) {
        fixer->refusal = supplied.refusal;
        return false;
    }
    bool is_same = current && os_same_file(current->nvcc, supplied.toolkit->nvcc);
    if (!is_same && fixer->pin && !fixer->pin->is_version)
        return refuse(fixer,
                      text_format("%s has what the build needs, but %s pins another toolkit",
                                  toolkit_label(supplied.toolkit), fixer->pin->origin),
                      text_format("set toolkit.nvcc = %s", supplied.toolkit->home));
    *toolkit = is_same ? current : supplied.toolkit;
    *is_progress = !is_same || supplied.has_installed;
    return true;
}

/* The toolkit that the build's own steps have used, which it may name by itself. */
static const Toolkit *toolkit_in_use(const Setup *setup, const char *nvcc) {
    Toolkit *called = NEW(Toolkit);
    if (nvcc && !pins_toolkit(&setup->settings) &&
        toolkit_describe(setup->machine, nvcc, "the build", called) &&
        version_known(called->version))
        return called;
    const Toolkit *chosen = setup->toolchain.toolkit;
    return chosen && version_known(chosen->version) ? chosen : NULL;
}

/* Returns true if the build is worth running now. */
static bool apply(Fixer *fixer, const Setup *setup, const char *nvcc, const Remedies *fresh) {
    FixedTree *fixed = &fixer->fixed;
    for (RemedyKind kind = 0; kind < REMEDY_COUNT; kind++)
        EACH_STRING (value, fresh->values[kind]) {
            remedies_add(&fixer->tried, (Remedy){kind, value});
            remedies_add(&fixed->remedies, (Remedy){kind, value});
        }
    const Toolkit *current = toolkit_in_use(setup, nvcc);
    const Toolkit *toolkit = current;
    bool has_supplied = false;
    if ((wants(fresh, REMEDY_TOOLCHAIN, REMEDY_LIBRARY) &&
         !supply(fixer, setup, &toolkit, &has_supplied)) ||
        (!has_supplied && !wants(fresh, REMEDY_DIALECT, REMEDY_REBUILD)))
        return false;

    bool moves = toolkit != current || wants(fresh, REMEDY_CONFIGURE, REMEDY_REBUILD);
    if (moves && toolkit) {
        fixed->toolkit = toolkit->nvcc;
        fixed->version = version_text(toolkit->version);
        fixed->is_toolkit_users = fixer->pin != NULL;
        os_write_errors(text_format("nvcc-safe: Building every step with %s.\n",
                                    text_printable(toolkit_label(toolkit))));
    }
    if (wants(fresh, REMEDY_DIALECT, REMEDY_DIALECT))
        os_write_errors(
            text_format("nvcc-safe: Compiling every C++ and CUDA file as %s or newer.\n",
                        dialect_of_remedies(&fixed->remedies)));
    EACH_STRING (option, fresh->values[REMEDY_CMAKE_OPTION])
        os_write_errors(text_format("nvcc-safe: Giving CMake -D%s.\n", option));
    use_fixes(fixer->request, fixed,
              is_installed(fixed) && (!fixed->is_toolkit_users || fixer->pin));
    EACH_STRING (tree, fresh->values[REMEDY_CONFIGURE])
        strings_add_new(&fixer->trees, tree);
    fixer->has_changed = true;
    /* While a library was missing, a file may have read the system's copy of its header. */
    bool may_have_mixed = wants(fresh, REMEDY_LIBRARY, REMEDY_LIBRARY) &&
                          version_known(version_of_implicit_headers());
    bool sets_aside = moves || may_have_mixed || wants(fresh, REMEDY_DIALECT, REMEDY_DIALECT);
    remember(fixer, sets_aside || fixer->change.start != 0);
    return !sets_aside || switch_trees(&fixer->change, fixer->trees, fixer->request, moves);
}

static Remedies untried(const Fixer *fixer, Remedies remedies) {
    Remedies fresh = {0};
    for (RemedyKind kind = 0; kind < REMEDY_COUNT; kind++)
        EACH_STRING (value, remedies.values[kind])
            if (!remedies_have(&fixer->tried, (Remedy){kind, value}))
                remedies_add(&fresh, (Remedy){kind, value});
    return fresh;
}

/* What needs no failed run to be seen. */
static Remedies remedies_at_start(const Fixer *fixer, const Setup *setup) {
    Remedies remedies = {0};
    const FixedTree *fixed = &fixer->fixed;
    const Toolkit *toolkit = setup->toolchain.toolkit;
    bool is_lost = fixed->toolkit && !fixed->is_toolkit_users && !is_installed(fixed);
    EACH (const Message, message, setup->messages)
        if (message->code == NVS_NO_TOOLKIT ||
            (message->code == NVS_NAMED_TOOLKIT_MISSING && fixer->pin && fixer->pin->is_version))
            is_lost = true;
    if (is_lost)
        remedies_add(&remedies, (Remedy){.kind = REMEDY_TOOLCHAIN});
    /* The tree may hold objects from before the user pinned this toolkit. */
    if (fixed->is_unfinished ||
        (fixer->pin && toolkit && !text_equal(fixed->version, version_text(toolkit->version))))
        remedies_add(&remedies, (Remedy){.kind = REMEDY_REBUILD});
    EACH_STRING (tree, directories_named_by(fixer->request->command))
        if (cmake_has_cached_no_cuda(tree))
            remedies_add(&remedies, (Remedy){REMEDY_CONFIGURE, tree});
    return remedies;
}

/* make stops for a prerequisite that is gone before any step can fail. */
static bool needs_what_is_aside(const Fixer *fixer, const ExecLog *log) {
    size_t count = 0;
    bool may_lack_files =
        (log->failed_steps == 0 || log->first_error) && !log_has_refused_output(log);
    EACH_STRING (tree, may_lack_files ? fixer->change.trees : (Strings){0})
        count += copy_back_missing(tree, log->failed_steps == 0 ? NULL : log->first_error);
    return count > 0;
}

static bool should_run_again(Fixer *fixer, const BuildRun *run) {
    const ExecLog *log = &run->summary.log;
    Strings trees = trees_of_build(fixer->request->command, log->directories);
    EACH_STRING (tree, trees)
        strings_add_new(&fixer->trees, tree);
    strings_extend(&fixer->step_directories, log->directories);

    Remedies fresh = untried(fixer, summary_remedies(&run->summary));
    if (run->summary.has_failed && wants(&fresh, REMEDY_TOOLCHAIN, REMEDY_REBUILD)) {
        summary_print_causes(&run->summary);
        fixer->request->python = run->pytorch.python ? run->pytorch.python : fixer->request->python;
        return apply(fixer, run->pytorch.python ? choose_build_toolkit(fixer->request) : run->setup,
                     log->first_nvcc, &fresh);
    }
    bool has_late_files = false;
    if (fixer->change.start != 0 && !switch_late_files(&fixer->change, trees, log->linked_files,
                                                       fixer->request, &has_late_files)) {
        fixer->refusal =
            message_error(NVS_NO_FIX, "the build has linked files of an earlier toolchain",
                          "clean the build, and run it again");
        return false;
    }
    if (has_late_files)
        remember(fixer, true);
    return has_late_files || (run->summary.has_failed && needs_what_is_aside(fixer, log));
}

static void print_outcome(const Fixer *fixer) {
    Strings settings = fixed_tree_settings(&fixer->fixed);
    if (!fixer->has_changed || settings.count == 0)
        return;
    Strings variables = {0};
    Strings cmake_options = {0};
    EACH_STRING (line, settings) {
        if (text_starts_with(line, "CMake's ")) {
            PUSH(cmake_options, text_quote(text_after_first(line, " ")));
            continue;
        }
        if (variables.count == 0)
            os_write_errors("nvcc-safe: These settings reproduce this toolchain in a profile:\n");
        os_write_errors(text_format("    %s\n", text_printable(line)));
        PUSH(variables, text_format("NVCC_SAFE_%s=%s",
                                    text_upper(text_replace(text_until(line, " "), ".", "_")),
                                    text_after_first(line, " = ")));
    }
    if (variables.count > 0)
        os_write_errors(text_format("nvcc-safe: In a Dockerfile, they are:\n    ENV %s\n",
                                    strings_join(variables, " ")));
    if (cmake_options.count > 0)
        os_write_errors(text_format("nvcc-safe: CMake needs these options:\n    %s\n",
                                    text_printable(strings_join(cmake_options, " "))));
    if (fixed_trees_of(fixer->request->command).count > 0)
        os_write_errors("nvcc-safe: exec keeps them for this tree. nvcc-safe fixes shows them, and "
                        "nvcc-safe fixes --forget drops them.\n");
}

BuildRun run_with_fixes(BuildRequest *request, FixedTrees remembered, bool is_confirmed) {
    Fixer fixer = {request, is_confirmed, users_pin(request),
                   .fixed = remembered.count > 0 ? remembered.items[0] : (FixedTree){0}};
    request->is_fixing = true;
    const Setup *setup = choose_build_toolkit(request);
    Remedies early = remedies_at_start(&fixer, setup);
    EACH (const FixedTree, fixed, remembered)
        PUSH(fixer.trees, fixed->tree);
    BuildRun run = {.outcome = {END_EXITED, .code = EXIT_REFUSED}};
    bool should_run = true;
    if (wants(&early, REMEDY_TOOLCHAIN, REMEDY_REBUILD)) {
        EACH_STRING (directory, directories_named_by(request->command))
            if (is_project(directory))
                strings_add_new(&fixer.trees, directory);
        should_run =
            apply(&fixer, setup, NULL, &early) || (!fixer.refusal.text && !fixer.has_changed);
        fixer.tried = (Remedies){0};
    }
    for (int runs = 1; should_run; runs++) {
        setup = choose_build_toolkit(request);
        if (stops_build(setup)) {
            messages_print(setup->messages);
            run.outcome = (Outcome){END_EXITED, .code = setup_refusal(setup)};
            break;
        }
        if (runs > 1)
            os_write_errors("nvcc-safe: Running the build again.\n");
        run = run_build(request, setup);
        should_run = !os_interrupted() && run.outcome.end == END_EXITED && !run.is_interactive &&
                     runs < RUN_LIMIT && should_run_again(&fixer, &run);
    }
    if (fixer.refusal.text && outcome_ok(run.outcome))
        run.outcome.code = EXIT_REFUSED;
    bool has_succeeded = outcome_ok(run.outcome);
    Strings aside = fixer.change.trees;
    end_switch(&fixer.change, has_succeeded);
    fixer.change.trees = aside;
    if (fixer.has_changed)
        remember(&fixer, !has_succeeded && fixer.change.start != 0);

    run.summary.cure = NULL;
    if (run.setup)
        summary_print(&run.summary);
    if (fixer.refusal.text)
        message_print(fixer.refusal);
    else
        print_outcome(&fixer);
    return run;
}
