#include "consistency.h"

#include "choices.h"
#include "os/system.h"
#include "toolchain/link_objects.h"
#include "toolchain/rank.h"
#include "toolchain/remedy.h"

static bool is_same_release(Version a, Version b) {
    return version_compare(a, b) == 0;
}

static bool is_pinned_by_variable(const Chooser *chooser) {
    return chooser->facts->hints->pinned && !pins_toolkit(chooser->settings) &&
           chooser->toolchain.toolkit == chooser->facts->hints->toolkit;
}

static bool was_switched(const Chooser *chooser) {
    EACH (const Message, message, chooser->decisions.messages)
        if (message->code == NVS_TOOLKIT_SWITCHED)
            return true;
    return false;
}

/* What made us choose the toolkit. NULL if we only followed PATH or the build. */
static const char *cause_of_choice(const Chooser *chooser) {
    if (pins_toolkit(chooser->settings))
        return text_format("toolkit.nvcc (%s)",
                           chooser->settings->values[SETTING_TOOLKIT_NVCC].origin);
    if (is_pinned_by_variable(chooser))
        return chooser->toolchain.toolkit->found_by;
    return was_switched(chooser) ? "the GPU targets" : NULL;
}

static const char *choice_phrase(const Chooser *chooser) {
    const Toolkit *chosen = chooser->toolchain.toolkit;
    const char *cause = cause_of_choice(chooser);
    return text_format("%s, %s %s", toolkit_label(chosen), cause ? "chosen by" : "found through",
                       cause ? cause : chosen->found_by);
}

bool require_named_toolkits(Chooser *chooser) {
    return chooser->facts->named_toolkits ||
           ask_fact(chooser, (Question){.kind = ASK_NAMED_TOOLKITS});
}

bool require_runtime_directories(Chooser *chooser) {
    SearchPaths paths = chooser->request.paths;
    return chooser->facts->runtime_directories ||
           paths.header_directories.count + paths.library_directories.count == 0 ||
           ask_fact(chooser, (Question){.kind = ASK_RUNTIME_DIRECTORIES, .paths = paths});
}

int major_named_by_call(const Chooser *chooser) {
    const RuntimeDirectories *named = chooser->facts->runtime_directories;
    return named && named->count > 0 ? named->items[0].version.major : 0;
}

static bool is_from_path(const Toolkit *toolkit) {
    return text_equal(toolkit->found_by, "PATH");
}

/* The toolkit that plain nvcc would be: the first on PATH, or NULL. */
static const Toolkit *plain_nvcc(const Chooser *chooser) {
    EACH (const Toolkit, toolkit, *chooser->facts->named_toolkits)
        if (is_from_path(toolkit))
            return toolkit;
    return NULL;
}

/* Plain nvcc's toolkit if our choice moved the build to another major version, or NULL. */
static const Toolkit *displaced_toolkit(const Chooser *chooser) {
    const Toolkit *plain = cause_of_choice(chooser) ? plain_nvcc(chooser) : NULL;
    return plain && plain->version.major != chooser->toolchain.toolkit->version.major ? plain
                                                                                      : NULL;
}

/* The shell command that points PATH, and each CUDA variable that is set, at this release. */
static const char *switch_command(const Chooser *chooser, Version version, const char *home) {
    bool is_windows = chooser->request.traits->uses_msvc;
    const Toolkit *plain = plain_nvcc(chooser);
    const char *bin = os_path_join(home, "bin");
    Strings parts = {0};
    EACH (const Toolkit, named, *chooser->facts->named_toolkits)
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
static const char *advise_one_toolkit(const Chooser *chooser, Version other, const char *home) {
    const Toolkit *chosen = chooser->toolchain.toolkit;
    const char *keep =
        text_format("build everything with the headers and libraries under %s", chosen->home);
    if (was_switched(chooser))
        return text_format("%s; first %s", keep, advise_switch(chooser->settings, chosen));
    /* Changing PATH does not affect a toolkit that CMake, Meson or PyTorch has already chosen. */
    if (!home || (chooser->facts->hints->of_build && !cause_of_choice(chooser)))
        return keep;
    return text_format("%s, or to use CUDA %s throughout, %s", keep, version_text(other),
                       pins_toolkit(chooser->settings)
                           ? text_format("set toolkit.nvcc = %s", home)
                           : text_format(RUN "%s", switch_command(chooser, other, home)));
}

static void report_mix(Chooser *chooser, bool refuses, MessageCode code, const char *text,
                       const char *advice) {
    text = text_format("%s (build.repair = off %s)", text, refuses ? "allows it" : "silences this");
    PUSH(chooser->decisions.messages,
         refuses ? message_with_remedy(message_error(code, text, advice), REMEDY_REBUILD, NULL)
                 : message_warning(code, text, advice));
}

static bool differs_from_chosen(const Chooser *chooser, const Toolkit *other) {
    return other && !is_same_release(other->version, chooser->toolchain.toolkit->version);
}

static bool check_build_system(Chooser *chooser) {
    const ToolkitHints *hints = chooser->facts->hints;
    const Toolkit *ours = chooser->toolchain.toolkit;
    if (repair_is(chooser, KEYWORD_OFF))
        return true;
    const Toolkit *theirs = hints->of_build_system;
    if (differs_from_chosen(chooser, theirs)) {
        const char *tree = hints->configured_tree;
        Message refusal = message_error(
            NVS_MIXED_TOOLKITS,
            text_format("according to %s%s, the rest of the build uses %s, but %s is pinned by %s",
                        theirs->found_by, tree ? text_format(" in %s", tree) : "",
                        toolkit_label(theirs), toolkit_label(ours), cause_of_choice(chooser)),
            text_format("%s, or remove the setting that pins the toolkit; build.repair = off "
                        "allows the mix",
                        tree ? "configure that directory afresh"
                             : text_format("set CUDA_HOME to %s", text_quote(ours->home))));
        PUSH(chooser->decisions.messages,
             message_with_remedy(refusal, tree ? REMEDY_CONFIGURE : REMEDY_NONE, tree));
        return false;
    }
    if (hints->is_called_by_build && differs_from_chosen(chooser, hints->of_build)) {
        Message note = redirection_warning(hints->of_build->home, true, ours->version);
        PUSH(chooser->decisions.messages,
             repair_is(chooser, KEYWORD_ON)
                 ? note
                 : message_error(
                       NVS_MIXED_TOOLKITS,
                       text_format("the build calls %s, which is CUDA %s, but %s is pinned by %s",
                                   hints->of_build->command, version_text(hints->of_build->version),
                                   toolkit_label(ours), cause_of_choice(chooser)),
                       "change the build's path to nvcc, or set build.repair = on to allow using "
                       "the pinned toolkit in its place"));
    }
    return !has_refused(chooser);
}

static bool refuse_ambiguous(Chooser *chooser, Strings claims, const Toolkit *other) {
    const Toolkit *chosen = chooser->toolchain.toolkit;
    Message refusal = message_error(
        NVS_TOOLKITS_DISAGREE,
        text_format("%s; nothing says which one the rest of the build uses, and a mix of the two "
                    "can corrupt data",
                    strings_phrase(claims, "and")),
        text_format("run the first line to use CUDA %s, or the second to use CUDA %s; then clean "
                    "the build, and build again",
                    version_text(other->version), version_text(chosen->version)));
    refusal.commands = STRINGS(switch_command(chooser, other->version, other->home),
                               switch_command(chooser, chosen->version, chosen->home));
    PUSH(chooser->decisions.messages, refusal);
    return false;
}

/* PyTorch follows the CUDA variables as we do, so PATH does not matter for an extension. */
static bool check_variables(Chooser *chooser) {
    const ToolkitHints *hints = chooser->facts->hints;
    if (!is_pinned_by_variable(chooser) || (hints->of_build && chooser->request.is_from_pytorch))
        return true;
    if (!require_named_toolkits(chooser))
        return false;
    const Toolkit *chosen = chooser->toolchain.toolkit;
    Strings claims = {0};
    bool differ = false;
    const Toolkit *other_major = NULL;
    EACH (const Toolkit, named, *chooser->facts->named_toolkits) {
        differ |= !is_same_release(named->version, chosen->version);
        other_major = named->version.major != chosen->version.major ? named : other_major;
        PUSH(claims, is_from_path(named)
                         ? text_format("the first nvcc on PATH is %s", toolkit_label(named))
                         : text_format("%s names %s", named->found_by, toolkit_label(named)));
    }
    if (!differ)
        return true;
    bool is_settled = hints->of_build || hints->is_exported ||
                      major_named_by_call(chooser) == chosen->version.major;
    if (other_major && !is_settled && chooser->request.meets_other_objects &&
        !repair_is(chooser, KEYWORD_OFF))
        return refuse_ambiguous(chooser, claims, other_major);

    /* The build was written for plain nvcc, so advise that toolkit. After `nvcc-safe env`, though,
     * the variables are the user's choice, and only PATH is left to change. */
    const Toolkit *plain = plain_nvcc(chooser);
    const Toolkit *advised = plain && !hints->is_exported ? plain : chosen;
    const char *text = text_format("%s; nvcc-safe follows %s, but the rest of the build may not",
                                   strings_phrase(claims, "and"), chosen->found_by);
    const char *fix = text_format("make them all name the same toolkit; to use CUDA %s, " RUN "%s",
                                  version_text(advised->version),
                                  switch_command(chooser, advised->version, advised->home));
    PUSH(chooser->decisions.messages,
         message_once(message_warning(NVS_TOOLKITS_DISAGREE, text, fix)));
    return true;
}

/* With no nvcc on PATH, a CUDA variable or a detected GPU can lead away from the toolkit whose
 * directories Makefiles give to the host compiler. */
static bool check_system_toolkit(Chooser *chooser) {
    const ToolkitHints *hints = chooser->facts->hints;
    const Toolkit *chosen = chooser->toolchain.toolkit;
    const Toolkit *usual = hints->of_system;
    if (!usual || !version_known(usual->version) || usual->version.major == chosen->version.major ||
        hints->of_build || !setting_is(chooser->settings, SETTING_TOOLKIT_NVCC, KEYWORD_AUTO) ||
        hints->is_exported ||
        !(hints->pinned || setting_is(chooser->settings, SETTING_GPU_TARGETS, KEYWORD_AUTO)) ||
        !chooser->request.meets_other_objects)
        return true;
    if (!require_named_toolkits(chooser) || !require_runtime_directories(chooser))
        return false;
    return major_named_by_call(chooser) == chosen->version.major ||
           refuse_ambiguous(
               chooser,
               STRINGS(text_format("the system's default is %s", toolkit_label(usual)),
                       text_format("%s %s",
                                   hints->pinned ? text_format("%s names", chosen->found_by)
                                                 : "your GPUs need",
                                   toolkit_label(chosen))),
               usual);
}

/* The runtime directories that belong to other releases. `shadowed` selects either those that come
 * after a directory of the chosen release, and so are never searched, or the others. */
static RuntimeDirectories foreign_directories(const Chooser *chooser, bool shadowed) {
    RuntimeDirectories foreign = {0};
    bool has_seen_chosen[2] = {false, false};
    EACH (const RuntimeDirectory, directory, *chooser->facts->runtime_directories) {
        if (is_same_release(directory->version, chooser->toolchain.toolkit->version))
            has_seen_chosen[directory->is_library] = true;
        else if (has_seen_chosen[directory->is_library] == shadowed)
            PUSH(foreign, *directory);
    }
    /* On Windows, the nvcc next to the directory gives its release even if no header does. */
    const Toolkit *owner = chooser->facts->hints->of_directories;
    if (owner && version_known(owner->version) && chooser->facts->runtime_directories->count == 0 &&
        !is_same_release(owner->version, chooser->toolchain.toolkit->version))
        PUSH(foreign, (RuntimeDirectory){owner->home, false, owner->version, owner->home});
    return foreign;
}

static void report_directory(Chooser *chooser, RuntimeDirectory directory, const Toolkit *displaced,
                             bool refuses) {
    bool belongs_to_plain_nvcc =
        displaced && is_same_release(displaced->version, directory.version);
    const char *home = belongs_to_plain_nvcc ? displaced->home : directory.home;
    const char *text = text_format(
        "the build uses the %s of CUDA %s in %s, but its nvcc is from %s%s; such a mix can corrupt "
        "data",
        directory.is_library ? "libraries" : "headers", version_text(directory.version),
        directory.path, choice_phrase(chooser),
        displaced ? text_format(", while plain nvcc is CUDA %s", version_text(displaced->version))
                  : "");
    const char *advice = displaced && !home
                             ? advise_one_toolkit(chooser, displaced->version, displaced->home)
                             : advise_one_toolkit(chooser, directory.version, home);
    if (chooser->request.traits->uses_msvc)
        advice = text_format("build through nvcc-safe.props, or %s", advice);
    report_mix(chooser, refuses, NVS_FOREIGN_HEADERS, text, advice);
}

static bool check_directories(Chooser *chooser) {
    if (!require_runtime_directories(chooser))
        return false;
    if (!chooser->facts->runtime_directories)
        return true;
    RuntimeDirectories in_use = foreign_directories(chooser, false);
    RuntimeDirectories foreign = in_use.count > 0 ? in_use : foreign_directories(chooser, true);
    if (foreign.count == 0)
        return true;
    if (!require_named_toolkits(chooser))
        return false;
    const Toolkit *displaced = displaced_toolkit(chooser);
    EACH (const RuntimeDirectory, directory, in_use) {
        int major = directory->version.major;
        /* The objects of a link show whether they suit another runtime. Headers leave no sign. */
        bool is_used = directory->is_library ? displaced && major == displaced->version.major
                                             : displaced || chooser->request.makes_host_code;
        if (is_used && major != chooser->toolchain.toolkit->version.major) {
            report_directory(chooser, *directory, displaced, true);
            return false;
        }
    }
    report_directory(chooser, foreign.items[0], NULL, false);
    return true;
}

static bool check_objects(Chooser *chooser) {
    if (!chooser->request.links || !cause_of_choice(chooser))
        return true;
    if (!require_named_toolkits(chooser))
        return false;
    const Toolkit *plain = displaced_toolkit(chooser);
    if (!plain)
        return true;
    if (!chooser->facts->link_files)
        return ask_fact(chooser, (Question){.kind = ASK_LINK_FILES,
                                            .files = chooser->request.link_inputs,
                                            .paths = chooser->request.paths});
    int linked = chooser->toolchain.toolkit->version.major;
    Mismatch mismatch = find_mismatch(*chooser->facts->link_files, linked, plain->version.major);
    if (!mismatch.name)
        return true;
    const char *text = text_format(
        "%s %s. It is compatible with plain nvcc, which is %s, but the link takes its runtime from "
        "%s; such a mix %s",
        mismatch.name, mismatch.evidence, toolkit_label(plain), choice_phrase(chooser),
        mismatch.may_be_older
            ? text_format("can corrupt data, unless the object is older than CUDA %d", linked)
            : "can fail to link or corrupt data");
    report_mix(chooser, !mismatch.is_left_to_linker, NVS_FOREIGN_OBJECT, text,
               advise_one_toolkit(chooser, plain->version, plain->home));
    return mismatch.is_left_to_linker;
}

bool check_one_toolkit(Chooser *chooser) {
    if (!check_build_system(chooser))
        return false;
    if (!chooser->request.needs_targets || !version_known(chooser->toolchain.toolkit->version))
        return true;
    return check_variables(chooser) && (repair_is(chooser, KEYWORD_OFF) ||
                                        (check_system_toolkit(chooser) &&
                                         check_directories(chooser) && check_objects(chooser)));
}
