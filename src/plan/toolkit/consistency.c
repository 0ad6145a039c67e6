#include "consistency.h"

#include "../passes.h"
#include "base/cuda_libraries.h"
#include "link_objects.h"
#include "os/system.h"
#include "plan/toolkit/rank.h"

bool call_is_from_pytorch(const Call *call) {
    EACH (const Arg, arg, call->args)
        if (arg->option && text_equal(arg->value, "TORCH_API_INCLUDE_EXTENSION_H"))
            return true;
    return false;
}

Strings pytorch_homes(const Call *call) {
    Strings homes = {0};
    EACH_STRING (directory,
                 call_is_from_pytorch(call) ? call_values(call, ROLE_INCLUDE) : (Strings){0})
        if (text_equal(os_path_name(directory), "include"))
            PUSH(homes, os_path_parent(directory));
    return homes;
}

static bool is_same_release(Version a, Version b) {
    return version_compare(a, b) == 0;
}

static bool is_pinned_by_setting(const Planner *planner) {
    return planner->settings->values[SETTING_TOOLKIT_NVCC].keyword == KEYWORD_NONE;
}

static bool is_pinned_by_variable(const Planner *planner) {
    return planner->facts->hints->pinned && !is_pinned_by_setting(planner) &&
           planner->plan.toolkit == planner->facts->hints->toolkit;
}

static bool was_switched(const Planner *planner) {
    EACH (const Message, message, planner->plan.messages)
        if (message->code == NVS_TOOLKIT_SWITCHED)
            return true;
    return false;
}

/* What made us choose the toolkit. NULL if we only followed PATH or the build. */
static const char *cause_of_choice(const Planner *planner) {
    if (is_pinned_by_setting(planner))
        return text_format("toolkit.nvcc (%s)",
                           planner->settings->values[SETTING_TOOLKIT_NVCC].origin);
    if (is_pinned_by_variable(planner))
        return planner->plan.toolkit->found_by;
    return was_switched(planner) ? "the GPU targets" : NULL;
}

static const char *choice_phrase(const Planner *planner) {
    const Toolkit *chosen = planner->plan.toolkit;
    const char *cause = cause_of_choice(planner);
    return text_format("%s, %s %s", toolkit_label(chosen), cause ? "chosen by" : "found through",
                       cause ? cause : chosen->found_by);
}

bool require_named_toolkits(Planner *planner) {
    return planner->facts->named_toolkits ||
           plan_ask(planner, (Question){.kind = ASK_NAMED_TOOLKITS});
}

bool require_runtime_directories(Planner *planner) {
    SearchPaths paths = search_paths_of(planner->call);
    return planner->facts->runtime_directories ||
           paths.header_directories.count + paths.library_directories.count == 0 ||
           plan_ask(planner, (Question){.kind = ASK_RUNTIME_DIRECTORIES, .paths = paths});
}

int major_named_by_call(const Planner *planner) {
    const RuntimeDirectories *named = planner->facts->runtime_directories;
    return named && named->count > 0 ? named->items[0].version.major : 0;
}

static bool is_from_path(const Toolkit *toolkit) {
    return text_equal(toolkit->found_by, "PATH");
}

/* The toolkit that plain nvcc would be: the first on PATH, or NULL. */
static const Toolkit *plain_nvcc(const Planner *planner) {
    EACH (const Toolkit, toolkit, *planner->facts->named_toolkits)
        if (is_from_path(toolkit))
            return toolkit;
    return NULL;
}

/* Plain nvcc's toolkit if our choice moved the build to another major version, or NULL. */
static const Toolkit *displaced_toolkit(const Planner *planner) {
    const Toolkit *plain = cause_of_choice(planner) ? plain_nvcc(planner) : NULL;
    return plain && plain->version.major != planner->plan.toolkit->version.major ? plain : NULL;
}

/* The shell command that points PATH, and each CUDA variable that is set, at this release. */
static const char *switch_command(const Planner *planner, Version version, const char *home) {
    bool is_windows = planner->call->traits->uses_msvc;
    const Toolkit *plain = plain_nvcc(planner);
    const char *bin = os_path_join(home, "bin");
    Strings parts = {0};
    EACH (const Toolkit, named, *planner->facts->named_toolkits)
        if (!is_from_path(named) && !is_same_release(named->version, version))
            PUSH(parts, is_windows ? text_format("set \"%s=%s\"", named->found_by, home)
                                   : text_format("%s=%s", named->found_by, text_quote(home)));
    if (plain ? !is_same_release(plain->version, version) : parts.count == 0)
        PUSH(parts, is_windows ? text_format("set \"PATH=%s;%%PATH%%\"", bin)
                               : text_format("PATH=%s:\"$PATH\"", text_quote(bin)));
    return is_windows ? strings_join(parts, " && ")
                      : text_format("export %s", strings_join(parts, " "));
}

/* Advises how to stop mixing the chosen toolkit with release `other`, which is installed at `home`
 * (NULL if unknown). The command to paste comes last. */
static const char *advise_one_toolkit(const Planner *planner, Version other, const char *home) {
    const Toolkit *chosen = planner->plan.toolkit;
    const char *keep =
        text_format("build everything with the headers and libraries under %s", chosen->home);
    if (was_switched(planner))
        return text_format("%s; first run: %s", keep, toolkit_switch_command(chosen));
    /* Changing PATH does not affect a toolkit that CMake, Meson or PyTorch has already chosen. */
    if (!home || (planner->facts->hints->of_build && !cause_of_choice(planner)))
        return keep;
    return text_format("%s, or use CUDA %s throughout: %s", keep, version_text(other),
                       is_pinned_by_setting(planner) ? text_format("set toolkit.nvcc = %s", home)
                                                     : switch_command(planner, other, home));
}

static void report_mix(Planner *planner, bool refuses, MessageCode code, const char *text,
                       const char *advice) {
    text = text_format("%s (build.repair = off %s)", text, refuses ? "allows it" : "silences this");
    PUSH(planner->plan.messages, (refuses ? message_error : message_warning)(code, text, advice));
}

static bool check_build_system(Planner *planner) {
    const Toolkit *theirs = planner->facts->hints->of_build;
    const Toolkit *ours = planner->plan.toolkit;
    if (!theirs || is_same_release(theirs->version, ours->version) ||
        repair_is(planner, KEYWORD_OFF))
        return true;
    if (planner->facts->hints->is_called_by_build)
        return plan_refuse(
            planner, NVS_MIXED_TOOLKITS,
            text_format("the build calls %s, which is CUDA %s, but %s is pinned by %s",
                        theirs->command, version_text(theirs->version), toolkit_label(ours),
                        cause_of_choice(planner)),
            text_format("change the build's path to nvcc, or use its toolkit throughout: set "
                        "toolkit.nvcc = %s",
                        theirs->home));
    const char *fix = call_is_from_pytorch(planner->call)
                          ? text_format("set CUDA_HOME to %s", text_quote(ours->home))
                          : "configure a new build directory";
    return plan_refuse(
        planner, NVS_MIXED_TOOLKITS,
        text_format("according to %s, the rest of the build uses %s, but %s is pinned by %s",
                    theirs->found_by, toolkit_label(theirs), toolkit_label(ours),
                    cause_of_choice(planner)),
        text_format(
            "%s, or remove the setting that pins the toolkit; build.repair = off allows the mix",
            fix));
}

/* These share no CUDA type with a program. */
#define SYSTEM_LIBRARIES "m c dl rt pthread stdc++ gomp cuda nvidia-ml"

/* False only if the call makes no host code, or makes a whole program from sources alone. */
static bool can_meet_other_objects(const Planner *planner) {
    const Job *job = planner->job;
    if (job->mode <= MODE_SINGLE_TARGET || job->is_compiler_test)
        return false;
    SearchPaths paths = search_paths_of(planner->call);
    bool meets = job->mode < MODE_LINK || paths.objects.count > 0;
    const char *neutral = cuda_library_patterns(CUDA_LIBRARY_NEUTRAL);
    EACH_STRING (library, paths.libraries)
        meets |=
            !text_matches_any(library, SYSTEM_LIBRARIES) && !text_matches_any(library, neutral);
    EACH (const Input, input, job->inputs)
        meets |= input->kind >= INPUT_OBJECT;
    EACH (const Arg, arg, planner->call->args)
        EACH_STRING (word, arg_words(arg))
            meets |= text_matches_any(word, "*-shared *-shared,* -r *=-r *.so *.dll");
    return meets;
}

static bool refuse_ambiguous(Planner *planner, Strings claims, const Toolkit *other) {
    const Toolkit *chosen = planner->plan.toolkit;
    Message refusal = message_error(
        NVS_TOOLKITS_DISAGREE,
        text_format("%s; nothing says which one the rest of the build uses, and a mix of the two "
                    "can corrupt data",
                    strings_phrase(claims, "and")),
        text_format("run the first line to use CUDA %s, or the second to use CUDA %s; then clean "
                    "the build, and build again",
                    version_text(other->version), version_text(chosen->version)));
    refusal.commands = STRINGS(switch_command(planner, other->version, other->home),
                               switch_command(planner, chosen->version, chosen->home));
    PUSH(planner->plan.messages, refusal);
    return false;
}

/* PyTorch follows the CUDA variables as we do, so PATH does not matter for an extension. */
static bool check_variables(Planner *planner) {
    const ToolkitHints *hints = planner->facts->hints;
    if (!is_pinned_by_variable(planner) || (hints->of_build && call_is_from_pytorch(planner->call)))
        return true;
    if (!require_named_toolkits(planner))
        return false;
    const Toolkit *chosen = planner->plan.toolkit;
    Strings claims = {0};
    bool differ = false;
    const Toolkit *other_major = NULL;
    EACH (const Toolkit, named, *planner->facts->named_toolkits) {
        differ |= !is_same_release(named->version, chosen->version);
        other_major = named->version.major != chosen->version.major ? named : other_major;
        PUSH(claims, is_from_path(named)
                         ? text_format("the first nvcc on PATH is %s", toolkit_label(named))
                         : text_format("%s names %s", named->found_by, toolkit_label(named)));
    }
    if (!differ)
        return true;
    bool is_settled = hints->of_build || hints->is_exported ||
                      major_named_by_call(planner) == chosen->version.major;
    if (other_major && !is_settled && can_meet_other_objects(planner) &&
        !repair_is(planner, KEYWORD_OFF))
        return refuse_ambiguous(planner, claims, other_major);

    /* The build was written for plain nvcc, so advise that toolkit. After `nvcc-safe env`, though,
     * the variables are the user's choice, and only PATH is left to change. */
    const Toolkit *plain = plain_nvcc(planner);
    const Toolkit *advised = plain && !hints->is_exported ? plain : chosen;
    const char *text = text_format("%s; nvcc-safe follows %s, but the rest of the build may not",
                                   strings_phrase(claims, "and"), chosen->found_by);
    const char *fix = text_format("make them all name the same toolkit; to use CUDA %s: %s",
                                  version_text(advised->version),
                                  switch_command(planner, advised->version, advised->home));
    PUSH(planner->plan.messages, message_once(message_warning(NVS_TOOLKITS_DISAGREE, text, fix)));
    return true;
}

/* With no nvcc on PATH, a CUDA variable or a detected GPU can lead away from the toolkit whose
 * directories Makefiles give to the host compiler. */
static bool check_system_toolkit(Planner *planner) {
    const ToolkitHints *hints = planner->facts->hints;
    const Toolkit *chosen = planner->plan.toolkit;
    const Toolkit *usual = hints->of_system;
    if (!usual || !version_known(usual->version) || usual->version.major == chosen->version.major ||
        hints->of_build || !setting_is(planner->settings, SETTING_TOOLKIT_NVCC, KEYWORD_AUTO) ||
        hints->is_exported ||
        !(hints->pinned || setting_is(planner->settings, SETTING_GPU_TARGETS, KEYWORD_AUTO)) ||
        !can_meet_other_objects(planner))
        return true;
    if (!require_named_toolkits(planner) || !require_runtime_directories(planner))
        return false;
    return major_named_by_call(planner) == chosen->version.major ||
           refuse_ambiguous(
               planner,
               STRINGS(text_format("the system's default is %s", toolkit_label(usual)),
                       text_format("%s %s",
                                   hints->pinned ? text_format("%s names", chosen->found_by)
                                                 : "your GPUs need",
                                   toolkit_label(chosen))),
               usual);
}

/* The runtime directories that belong to other releases. `shadowed` selects either those that come
 * after a directory of the chosen release, and so are never searched, or the others. */
static RuntimeDirectories foreign_directories(const Planner *planner, bool shadowed) {
    RuntimeDirectories foreign = {0};
    bool has_seen_chosen[2] = {false, false};
    EACH (const RuntimeDirectory, directory, *planner->facts->runtime_directories) {
        if (is_same_release(directory->version, planner->plan.toolkit->version))
            has_seen_chosen[directory->is_library] = true;
        else if (has_seen_chosen[directory->is_library] == shadowed)
            PUSH(foreign, *directory);
    }
    /* On Windows, the nvcc next to the directory gives its release even if no header does. */
    const Toolkit *owner = planner->facts->hints->of_directories;
    if (owner && version_known(owner->version) && planner->facts->runtime_directories->count == 0 &&
        !is_same_release(owner->version, planner->plan.toolkit->version))
        PUSH(foreign, (RuntimeDirectory){owner->home, false, owner->version, owner->home});
    return foreign;
}

static void report_directory(Planner *planner, RuntimeDirectory directory, const Toolkit *displaced,
                             bool refuses) {
    bool belongs_to_plain_nvcc =
        displaced && is_same_release(displaced->version, directory.version);
    const char *home = belongs_to_plain_nvcc ? displaced->home : directory.home;
    const char *text = text_format(
        "the build uses the %s of CUDA %s in %s, but its nvcc is from %s%s; such a mix can corrupt "
        "data",
        directory.is_library ? "libraries" : "headers", version_text(directory.version),
        directory.path, choice_phrase(planner),
        displaced ? text_format(", while plain nvcc is CUDA %s", version_text(displaced->version))
                  : "");
    const char *advice = displaced && !home
                             ? advise_one_toolkit(planner, displaced->version, displaced->home)
                             : advise_one_toolkit(planner, directory.version, home);
    if (planner->call->traits->uses_msvc)
        advice = text_format("build through nvcc-safe.props, or %s", advice);
    report_mix(planner, refuses, NVS_FOREIGN_HEADERS, text, advice);
}

static bool compiles_host_code(const Job *job) {
    return (job->has_cuda_source || job->has_other_source) && job->mode >= MODE_COMPILE;
}

static bool check_directories(Planner *planner) {
    if (!require_runtime_directories(planner))
        return false;
    if (!planner->facts->runtime_directories)
        return true;
    RuntimeDirectories in_use = foreign_directories(planner, false);
    RuntimeDirectories foreign = in_use.count > 0 ? in_use : foreign_directories(planner, true);
    if (foreign.count == 0)
        return true;
    if (!require_named_toolkits(planner))
        return false;
    const Toolkit *displaced = displaced_toolkit(planner);
    EACH (const RuntimeDirectory, directory, in_use) {
        int major = directory->version.major;
        /* The objects of a link show whether they suit another runtime. Headers leave no sign. */
        bool is_used = directory->is_library ? displaced && major == displaced->version.major
                                             : displaced || compiles_host_code(planner->job);
        if (is_used && major != planner->plan.toolkit->version.major) {
            report_directory(planner, *directory, displaced, true);
            return false;
        }
    }
    report_directory(planner, foreign.items[0], NULL, false);
    return true;
}

static bool check_objects(Planner *planner) {
    if (planner->job->mode < MODE_DEVICE_LINK || !cause_of_choice(planner))
        return true;
    if (!require_named_toolkits(planner))
        return false;
    const Toolkit *plain = displaced_toolkit(planner);
    if (!plain)
        return true;
    if (!planner->facts->link_files)
        return plan_ask(planner, (Question){.kind = ASK_LINK_FILES,
                                            .files = planner->job->link_inputs,
                                            .paths = search_paths_of(planner->call)});
    int linked = planner->plan.toolkit->version.major;
    Mismatch mismatch = find_mismatch(*planner->facts->link_files, linked, plain->version.major);
    if (!mismatch.name)
        return true;
    const char *text = text_format(
        "%s %s. It is compatible with plain nvcc, which is %s, but the link takes its runtime from "
        "%s; such a mix %s",
        mismatch.name, mismatch.evidence, toolkit_label(plain), choice_phrase(planner),
        mismatch.may_be_older
            ? text_format("can corrupt data, unless the object is older than CUDA %d", linked)
            : "can fail to link or corrupt data");
    report_mix(planner, !mismatch.is_left_to_linker, NVS_FOREIGN_OBJECT, text,
               advise_one_toolkit(planner, plain->version, plain->home));
    return mismatch.is_left_to_linker;
}

bool plan_toolkit_consistency(Planner *planner) {
    if (!check_build_system(planner))
        return false;
    if (planner->job->mode == MODE_QUERY || !planner->job->has_input ||
        !version_known(planner->plan.toolkit->version))
        return true;
    return check_variables(planner) && (repair_is(planner, KEYWORD_OFF) ||
                                        (check_system_toolkit(planner) &&
                                         check_directories(planner) && check_objects(planner)));
}
