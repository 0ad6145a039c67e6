/* Chooses the toolkit. The choice is the same for every call of a build. */
#include "choices.h"
#include "consistency.h"
#include "toolchain/pytorch.h"
#include "toolchain/rank.h"
#include "toolchain/remedy.h"

static bool use_toolkit(Chooser *chooser, const Toolkit *toolkit, const char *reason) {
    chooser->toolchain.toolkit = toolkit;
    if (!version_known(toolkit->version))
        return record_choice(chooser, TOPIC_TOOLKIT, toolkit->nvcc,
                             "it does not report its version, so the command runs unchanged",
                             toolkit->found_by);
    return record_choice(chooser, TOPIC_TOOLKIT, toolkit_label(toolkit), reason, toolkit->found_by);
}

static const char *installed_list(const Toolkits *toolkits) {
    Strings labels = {0};
    EACH (const Toolkit, toolkit, *toolkits)
        PUSH(labels, toolkit_label(toolkit));
    return labels.count > 0 ? text_format("installed: %s", strings_join(labels, "; "))
                            : "no toolkit was found";
}

static bool refuse_missing(Chooser *chooser, const Value *setting) {
    if (!chooser->facts->toolkits)
        return ask_fact(chooser, (Question){.kind = ASK_TOOLKITS});
    const char *text = setting->is_version ? text_format("CUDA %s is not installed", setting->text)
                                           : text_format("there is no nvcc at %s", setting->text);
    return refuse_call(
        chooser, NVS_NAMED_TOOLKIT_MISSING, text_format("%s: %s", setting->origin, text),
        text_format("correct toolkit.nvcc, or add the toolkit's directory to toolkit.search (%s)",
                    installed_list(chooser->facts->toolkits)));
}

static bool has_version(const Toolkit *toolkit, const char *text) {
    return toolkit && version_matches(toolkit->version, text);
}

static bool choose_by_version(Chooser *chooser, const Value *setting) {
    const Toolkit *match = chooser->facts->hints->toolkit;
    if (!has_version(match, setting->text)) {
        if (!chooser->facts->toolkits)
            return ask_fact(chooser, (Question){.kind = ASK_TOOLKITS});
        match = NULL;
        EACH (const Toolkit, toolkit, *chooser->facts->toolkits)
            if (has_version(toolkit, setting->text) &&
                (!match || version_compare(toolkit->version, match->version) > 0))
                match = toolkit;
    }
    return match ? use_toolkit(chooser, match,
                               text_format("%s asks for this version", setting->origin))
                 : refuse_missing(chooser, setting);
}

static bool switch_if_allowed(Chooser *chooser, const Toolkit *first, const Toolkit *best) {
    /* Unless build.repair is on, no compile will switch toolkit, so a query must not either. */
    if (!chooser->request.needs_targets && !repair_is(chooser, KEYWORD_ON))
        return false;
    bool allowed = try_repair(
        chooser, NVS_TOOLKIT_SWITCHED,
        text_format(
            "CUDA %s, the first on PATH, cannot make machine code for every target on this driver",
            version_text(first->version)),
        text_format("using %s, whose headers and libraries the rest of the build must use too",
                    toolkit_label(best)),
        text_format("to switch the whole build, %s", advise_switch(chooser->settings, best)));
    if (allowed)
        LAST(chooser->decisions.messages).once = true;
    return allowed;
}

/* Returns false after asking for one of the facts that rank the installed toolkits. */
static bool require_ranking_facts(Chooser *chooser, TargetSpec *spec) {
    if (!chooser->facts->toolkits)
        return ask_fact(chooser, (Question){.kind = ASK_TOOLKITS});
    if (chooser->facts->toolkits->count > 1 && !chooser->facts->common_compilers)
        return ask_fact(chooser, (Question){.kind = ASK_COMMON_COMPILERS});
    spec->compilers = chooser->facts->common_compilers;
    return true;
}

static bool refuse_without_toolkit(Chooser *chooser) {
    Message refusal = message_error(
        NVS_NO_TOOLKIT, "no CUDA toolkit was found",
        "set toolkit.nvcc to the path of its nvcc; or to install one, " RUN "nvcc-safe provision");
    PUSH(chooser->decisions.messages, message_with_remedy(refusal, REMEDY_TOOLCHAIN, NULL));
    return false;
}

static bool choose_by_rank(Chooser *chooser, const Toolkit *first) {
    TargetSpec spec;
    if (!require_target_spec(chooser, true, &spec))
        return false;
    if (first && toolkit_rank(first, &spec) == TOOLKIT_HAS_MACHINE_CODE)
        return use_toolkit(chooser, first,
                           "the first on PATH, and it makes machine code for every target");
    if (!require_ranking_facts(chooser, &spec))
        return false;

    const Toolkit *best =
        toolkit_for_pytorch(chooser->facts->python, chooser->facts->toolkits, &spec);
    if (best && !first)
        return use_toolkit(chooser, best, "no toolkit is on PATH, and this one suits PyTorch");
    /* The administrator chose that one, and it is where Makefiles and CMake look for headers. */
    const Toolkit *usual = chooser->facts->hints->of_system;
    if (usual && version_known(usual->version) &&
        setting_is(chooser->settings, SETTING_TOOLKIT_NVCC, KEYWORD_AUTO) &&
        (spec.kind == TARGETS_FALLBACK || toolkit_rank(usual, &spec) != TOOLKIT_LACKS_TARGETS))
        return use_toolkit(chooser, usual, "no toolkit is on PATH, and builds look for this one");
    best = best ? best : best_toolkit(chooser->facts->toolkits, &spec);
    if (!first && !best)
        return refuse_without_toolkit(chooser);
    if (!first)
        return use_toolkit(chooser, best,
                           "no toolkit is on PATH, and this one supports the targets best");
    if (best && toolkit_rank(best, &spec) > toolkit_rank(first, &spec) &&
        switch_if_allowed(chooser, first, best))
        return use_toolkit(chooser, best,
                           "the first on PATH cannot make machine code for every target");
    return !has_refused(chooser) && use_toolkit(chooser, first, "the first on PATH");
}

/* Returns false after asking for a fact. `match` is NULL if no toolkit suits PyTorch. */
static bool find_pytorch_toolkit(Chooser *chooser, const Toolkit **match) {
    TargetSpec spec;
    if (!require_target_spec(chooser, true, &spec) || !require_ranking_facts(chooser, &spec))
        return false;
    *match = toolkit_for_pytorch(chooser->facts->python, chooser->facts->toolkits, &spec);
    return true;
}

static bool switch_for_pytorch(Chooser *chooser, const Toolkit *first, const Toolkit *match) {
    (void)try_repair(
        chooser, NVS_TOOLKIT_SWITCHED,
        text_format("%s, but the first nvcc on PATH is CUDA %s",
                    pytorch_phrase(chooser->facts->python->pytorch), version_text(first->version)),
        text_format("using %s", toolkit_label(match)),
        text_format(
            "if the build does not use PyTorch, you can keep that nvcc with toolkit.nvcc = %s",
            version_text(first->version)));
    return use_toolkit(chooser, match, "it has the major version that PyTorch is built for");
}

/* A query gets the pinned toolkit's answer too, since the build's compiles will get that toolkit.
 */
static bool may_use_called(const Chooser *chooser, const ToolkitHints *hints,
                           const Value *setting) {
    const Toolkit *called = hints->of_build;
    if (setting->keyword != KEYWORD_NONE ||
        (!chooser->request.needs_host_compiler && !repair_is(chooser, KEYWORD_ON)))
        return true;
    if (setting->is_version)
        return has_version(called, setting->text);
    return hints->toolkit && version_compare(hints->toolkit->version, called->version) == 0;
}

/* A CUDA variable is only a default. If the call's own -I or -L belongs to another major version
 * that the environment names too, such as that of the first nvcc on PATH, the call means that one.
 */
static bool choose_among_named(Chooser *chooser, const Toolkit *of_variable) {
    chooser->toolchain.toolkit = of_variable;
    if (!require_named_toolkits(chooser) || !require_runtime_directories(chooser))
        return false;
    int major = major_named_by_call(chooser);
    EACH (const Toolkit, named, *chooser->facts->named_toolkits)
        if (major != of_variable->version.major && major == named->version.major)
            return use_toolkit(chooser, named, "the call uses its headers or libraries");
    return use_toolkit(chooser, of_variable, "selected explicitly");
}

static bool choose(Chooser *chooser, const ToolkitHints *hints) {
    const Value *setting = &chooser->settings->values[SETTING_TOOLKIT_NVCC];
    if (hints->is_called_by_build && may_use_called(chooser, hints, setting))
        return use_toolkit(chooser, hints->of_build, "the build calls this nvcc");
    if (setting->is_version)
        return choose_by_version(chooser, setting);
    if (hints->pinned && setting->keyword != KEYWORD_NONE && !hints->of_build)
        return choose_among_named(chooser, hints->toolkit);
    if (hints->pinned)
        return hints->toolkit ? use_toolkit(chooser, hints->toolkit, "selected explicitly")
                              : refuse_missing(chooser, setting);

    if (hints->of_build)
        return use_toolkit(chooser, hints->of_build, "the rest of the build uses it");
    if (hints->of_directories && setting_is(chooser->settings, SETTING_TOOLKIT_NVCC, KEYWORD_AUTO))
        return use_toolkit(chooser, hints->of_directories,
                           "the build uses its headers or libraries");
    if (hints->empty_variable)
        PUSH(chooser->decisions.messages,
             message_once(message_warning(
                 NVS_NAMED_TOOLKIT_MISSING,
                 text_format("ignoring %s, because there is no nvcc there", hints->empty_variable),
                 "unset the variable, or point it at a toolkit's root")));

    const Toolkit *match = NULL;
    if (hints->toolkit && pytorch_rejects(chooser->facts->python, hints->toolkit) &&
        repair_is(chooser, KEYWORD_ON) && !find_pytorch_toolkit(chooser, &match))
        return false;
    if (match)
        return switch_for_pytorch(chooser, hints->toolkit, match);

    /* The build may use the first toolkit's headers elsewhere, so switch only on request. */
    bool may_switch = setting_is(chooser->settings, SETTING_TOOLKIT_NVCC, KEYWORD_BEST) ||
                      !setting_is(chooser->settings, SETTING_GPU_TARGETS, KEYWORD_AUTO);
    if (hints->toolkit && (!may_switch || chooser->request.is_from_pytorch ||
                           !version_known(hints->toolkit->version)))
        return use_toolkit(chooser, hints->toolkit, "the first on PATH");
    return choose_by_rank(chooser, hints->toolkit);
}

bool choose_toolkit(Chooser *chooser) {
    const ToolkitHints *hints = chooser->facts->hints;
    if (!hints)
        return ask_fact(
            chooser, (Question){.kind = ASK_TOOLKIT_HINTS,
                                .files = chooser->request.pytorch_homes,
                                .built_by = chooser->request.built_by,
                                .library_directories = chooser->request.visual_studio_directories});
    if (!choose(chooser, hints))
        return false;
    if (chooser->toolchain.toolkit->is_outside_code_page)
        warn_no_alias(chooser, chooser->toolchain.toolkit->nvcc);
    return true;
}
