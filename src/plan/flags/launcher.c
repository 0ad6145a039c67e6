/* ccache's fallback is to hash the output of `nvcc -E`, which is only one of several device passes.
 * It can miss an edit to host code, or under `#if __CUDA_ARCH__ >= 900`. Its depend mode instead
 * hashes the files that -MD lists, which come from every pass. */
#include "plan/flags/launcher.h"

#include "../passes.h"
#include "os/system.h"
#include "toolchain/host/compilers.h"

static const Version first_with_dependencies = {10, 2};

LauncherKind launcher_kind(const char *program) {
    const char *name = text_lower(text_until(os_path_name(program), "."));
    if (text_equal(name, "ccache"))
        return LAUNCHER_CCACHE;
    return text_equal(name, "sccache") ? LAUNCHER_SCCACHE : LAUNCHER_OTHER;
}

/* A cache hit restores only the object, and not the intermediate files. */
static bool keeps_intermediates(const Arg *arg) {
    return arg->option && strings_contain(STRINGS("keep", "save-temps"), arg->option->long_name);
}

/* ccache reads an options file only if it is named on the command line, alone in its own word. */
static bool hides_an_options_file(const Arg *arg) {
    return arg->role == ROLE_OPTIONS_FILE &&
           (arg->first == arg->last || arg->source->kind != SOURCE_ARGUMENTS ||
            text_after_first(arg->value, ","));
}

/* ccache leaves its depend mode if it cannot read the dependency file. sccache would compile its
 * server's empty stdin, and as root it would put a file in the place of /dev/stdout. */
static bool names_a_stream(const Arg *arg) {
    bool is_file =
        arg->role == ROLE_DEPENDENCY_FILE || arg->role == ROLE_INPUT || arg->role == ROLE_OUTPUT;
    return is_file && text_matches_any(arg->value, "- /dev/null /dev/std* /dev/fd/* /proc/*/fd/*");
}

/* Whether the call compiles one source to one object, which is all that a cache can store. */
static bool call_is_cacheable(const Call *call, const Job *job, const Toolkit *toolkit) {
    EACH (const Arg, arg, call->args)
        if (keeps_intermediates(arg) || hides_an_options_file(arg) || names_a_stream(arg))
            return false;
    bool makes_object = call_last(call, ROLE_COMPILE) || call_last(call, ROLE_COMPILE_RELOCATABLE);
    return job->mode == MODE_COMPILE && makes_object && job->inputs.count == 1 &&
           !job->reads_stdin && !job->dry_run && !job->is_compiler_test && !call->why_unreadable &&
           !call_last(call, ROLE_OUTPUT_DIRECTORY) &&
           version_compare(toolkit->version, first_with_dependencies) >= 0;
}

static void respell(Edits *edits, const Call *call, OptionRole role, const char *option) {
    EACH (const Arg, arg, call->args)
        if (arg->role == role)
            edits_replace(edits, arg, STRINGS(option, arg->value));
}

/* -MMD becomes -MD, or a change to a system header would be missed. */
static Edits dependency_edits(const Call *call, const char *spare_file) {
    Edits edits = {.added = STRINGS("-MD")};
    edits_drop_role(&edits, call, ROLE_DEPENDENCIES_WITH_COMPILE);
    respell(&edits, call, ROLE_OUTPUT, "-o"); /* otherwise a hit goes to the default name */
    respell(&edits, call, ROLE_DEPENDENCY_TARGET, "-MT");
    if (call_last(call, ROLE_DEPENDENCIES_WITH_COMPILE)) {
        respell(&edits, call, ROLE_DEPENDENCY_FILE, "-MF");
    } else {
        edits_drop_role(&edits, call, ROLE_DEPENDENCY_FILE);
        strings_extend(&edits.added, STRINGS("-MF", spare_file));
    }
    return edits;
}

/* ccache notices a changed host compiler only if -ccbin and its path are separate words. */
static void name_host_by_path(Edits *edits, const Call *call, const char *requested) {
    for (size_t i = 1; i < edits->added.count; i++) {
        const char **word = &edits->added.items[i];
        if (text_equal(word[-1], "-ccbin")) {
            *word = os_path_is_absolute(*word) ? *word : requested;
            return;
        }
    }
    edits_drop_role(edits, call, ROLE_CCBIN);
    strings_extend(&edits->added, STRINGS("-ccbin", requested));
}

Edits ccache_edits(const Call *call, const Compiler *requested, Edits edits,
                   const char *spare_file) {
    Edits all = edits_merge(dependency_edits(call, spare_file), edits);
    if (compiler_safe_path(requested))
        name_host_by_path(&all, call, compiler_safe_path(requested));
    return all;
}

static Strings take_variable(Variables *environment, const char *name, const char *text) {
    bool is_edited = false;
    EACH (Variable, variable, *environment) {
        if (text_equal(variable->name, name)) {
            text = variable->value;
            variable->value = NULL;
            is_edited = true;
        }
    }
    if (text && !is_edited)
        PUSH(*environment, (Variable){name, NULL});

    Strings flags = {0};
    Words words = words_of_variable(text ? text : "");
    EACH (const Word, word, words)
        PUSH(flags, word->text);
    return flags;
}

void ccache_rewrite(Rewritten *rewritten, const char *prepended, const char *appended) {
    Variables *environment = &rewritten->environment;
    Strings arguments = take_variable(environment, "NVCC_PREPEND_FLAGS", prepended);
    strings_extend(&arguments, rewritten->arguments);
    strings_extend(&arguments, take_variable(environment, "NVCC_APPEND_FLAGS", appended));
    rewritten->arguments = arguments;

    PUSH(*environment, (Variable){"CCACHE_DEPEND", "1"});
    PUSH(*environment, (Variable){"CCACHE_NODEPEND", NULL});
    /* Without this, ccache silently turns the depend mode off. */
    PUSH(*environment, (Variable){"CCACHE_CPP2", "1"});
    PUSH(*environment, (Variable){"CCACHE_NOCPP2", NULL});
}

bool sccache_can_build(Gencodes gencodes) {
    Archs seen = {0};
    EACH (const Gencode, gencode, gencodes) {
        if (gencode->kind != IMAGE_MACHINE_CODE)
            continue;
        if (archs_contain(seen, gencode->from))
            return false;
        archs_insert(&seen, gencode->from);
    }
    return true;
}

/* sccache takes the = after -include for a part of the file's name. A build server would make
 * native code for its own processor. */
static bool sccache_misreads(const Call *call) {
    EACH (const Arg, arg, call->args)
        if (text_matches_any(arg->last->text, "-include=* *-march=native* *-mcpu=native*"))
            return true;
    return false;
}

/* A compiler cache is not used for a call that it cannot cache safely. */
void plan_launcher(Planner *planner) {
    const char *launcher = planner->settings->values[SETTING_BUILD_LAUNCHER].text;
    LauncherKind kind = launcher_kind(launcher);
    planner->plan.uses_launcher = *launcher != 0;
    if (kind == LAUNCHER_OTHER)
        return;
    RetryOffer offer = {RETRY_WITHOUT_LAUNCHER, NVS_LAUNCHER_FAILED,
                        text_format("running nvcc without %s", os_path_name(launcher)),
                        text_format("update %s, or build without it", os_path_name(launcher))};
    planner->plan.uses_launcher =
        call_is_cacheable(planner->call, planner->job, planner->toolkit) &&
        (kind != LAUNCHER_SCCACHE ||
         (sccache_can_build(planner->gencodes) && !sccache_misreads(planner->call))) &&
        !plan_retry(planner, offer);
}
