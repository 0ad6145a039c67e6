/* Chooses the toolkit. The choice is the same for every call of a build. */
#include "../passes.h"
#include "../paths/workarounds.h"
#include "consistency.h"
#include "plan/toolkit/pytorch.h"
#include "plan/toolkit/rank.h"

static bool use_toolkit(Planner *planner, const Toolkit *toolkit, const char *reason) {
    planner->plan.toolkit = toolkit;
    if (!version_known(toolkit->version))
        return plan_choose(planner, TOPIC_TOOLKIT, toolkit->nvcc,
                           "it does not report its version, so the command runs unchanged",
                           toolkit->found_by);
    return plan_choose(planner, TOPIC_TOOLKIT, toolkit_label(toolkit), reason, toolkit->found_by);
}

static const char *installed_list(const Toolkits *toolkits) {
    Strings labels = {0};
    EACH (const Toolkit, toolkit, *toolkits)
        PUSH(labels, toolkit_label(toolkit));
    return labels.count > 0 ? text_format("installed: %s", strings_join(labels, "; "))
                            : "no toolkit was found";
}

static bool refuse_missing(Planner *planner, const Value *setting) {
    if (!planner->facts->toolkits)
        return plan_ask(planner, (Question){.kind = ASK_TOOLKITS});
    const char *text = setting->is_version ? text_format("CUDA %s is not installed", setting->text)
                                           : text_format("there is no nvcc at %s", setting->text);
    return plan_refuse(
        planner, NVS_NAMED_TOOLKIT_MISSING, text_format("%s: %s", setting->origin, text),
        text_format("correct toolkit.nvcc, or add the toolkit's directory to toolkit.search (%s)",
                    installed_list(planner->facts->toolkits)));
}

static bool has_version(const Toolkit *toolkit, const char *text) {
    return toolkit && version_matches(toolkit->version, text);
}

static bool choose_by_version(Planner *planner, const Value *setting) {
    const Toolkit *match = planner->facts->hints->toolkit;
    if (!has_version(match, setting->text)) {
        if (!planner->facts->toolkits)
            return plan_ask(planner, (Question){.kind = ASK_TOOLKITS});
        match = NULL;
        EACH (const Toolkit, toolkit, *planner->facts->toolkits)
            if (has_version(toolkit, setting->text) &&
                (!match || version_compare(toolkit->version, match->version) > 0))
                match = toolkit;
    }
    return match ? use_toolkit(planner, match,
                               text_format("%s asks for this version", setting->origin))
                 : refuse_missing(planner, setting);
}

static bool switch_if_allowed(Planner *planner, const Toolkit *first, const Toolkit *best) {
    /* Unless build.repair is on, no compile will switch toolkit, so a query must not either. */
    bool is_silent = planner->job->mode == MODE_QUERY || !planner->job->has_input;
    if (is_silent && !repair_is(planner, KEYWORD_ON))
        return false;
    bool allowed = plan_repair(
        planner, NVS_TOOLKIT_SWITCHED,
        text_format(
            "CUDA %s, the first on PATH, cannot make machine code for every target on this driver",
            version_text(first->version)),
        text_format("using %s, whose headers and libraries the rest of the build must use too",
                    toolkit_label(best)),
        toolkit_switch_command(best));
    if (allowed)
        LAST(planner->plan.messages).once = true;
    return allowed;
}

/* Returns false after asking for one of the facts that rank the installed toolkits. */
static bool require_ranking_facts(Planner *planner, TargetSpec *spec) {
    if (!planner->facts->toolkits)
        return plan_ask(planner, (Question){.kind = ASK_TOOLKITS});
    if (planner->facts->toolkits->count > 1 && !planner->facts->common_compilers)
        return plan_ask(planner, (Question){.kind = ASK_COMMON_COMPILERS});
    spec->compilers = planner->facts->common_compilers;
    return true;
}

static bool choose_by_rank(Planner *planner, const Toolkit *first) {
    TargetSpec spec;
    if (!plan_target_spec(planner, true, &spec))
        return false;
    if (first && toolkit_rank(first, &spec) == TOOLKIT_HAS_MACHINE_CODE)
        return use_toolkit(planner, first,
                           "the first on PATH, and it makes machine code for every target");
    if (!require_ranking_facts(planner, &spec))
        return false;

    const Toolkit *best =
        toolkit_for_pytorch(planner->facts->python, planner->facts->toolkits, &spec);
    if (best && !first)
        return use_toolkit(planner, best, "no toolkit is on PATH, and this one suits PyTorch");
    /* The administrator chose that one, and it is where Makefiles and CMake look for headers. */
    const Toolkit *usual = planner->facts->hints->of_system;
    if (usual && version_known(usual->version) &&
        setting_is(planner->settings, SETTING_TOOLKIT_NVCC, KEYWORD_AUTO) &&
        (spec.kind == TARGETS_FALLBACK || toolkit_rank(usual, &spec) != TOOLKIT_LACKS_TARGETS))
        return use_toolkit(planner, usual, "no toolkit is on PATH, and builds look for this one");
    best = best ? best : best_toolkit(planner->facts->toolkits, &spec);
    if (!first && !best)
        return plan_refuse(planner, NVS_NO_TOOLKIT, "no CUDA toolkit was found",
                           "run nvcc-safe provision, or set toolkit.nvcc to the path of its nvcc");
    if (!first)
        return use_toolkit(planner, best,
                           "no toolkit is on PATH, and this one supports the targets best");
    if (best && toolkit_rank(best, &spec) > toolkit_rank(first, &spec) &&
        switch_if_allowed(planner, first, best))
        return use_toolkit(planner, best,
                           "the first on PATH cannot make machine code for every target");
    return !messages_have_error(planner->plan.messages) &&
           use_toolkit(planner, first, "the first on PATH");
}

/* Returns false after asking for a fact. `match` is NULL if no toolkit suits PyTorch. */
static bool find_pytorch_toolkit(Planner *planner, const Toolkit **match) {
    TargetSpec spec;
    if (!plan_target_spec(planner, true, &spec) || !require_ranking_facts(planner, &spec))
        return false;
    *match = toolkit_for_pytorch(planner->facts->python, planner->facts->toolkits, &spec);
    return true;
}

static bool switch_for_pytorch(Planner *planner, const Toolkit *first, const Toolkit *match) {
    (void)plan_repair(
        planner, NVS_TOOLKIT_SWITCHED,
        text_format("%s, but the first nvcc on PATH is CUDA %s",
                    pytorch_phrase(planner->facts->python->pytorch), version_text(first->version)),
        text_format("using %s", toolkit_label(match)),
        text_format(
            "if the build does not use PyTorch, you can keep that nvcc with toolkit.nvcc = %s",
            version_text(first->version)));
    return use_toolkit(planner, match, "it has the major version that PyTorch is built for");
}

/* A query makes nothing, and a script may ask each installed nvcc for its version. */
static bool may_use_called(const Planner *planner, const ToolkitHints *hints,
                           const Value *setting) {
    const Toolkit *called = hints->of_build;
    if (planner->job->mode == MODE_QUERY || setting->keyword != KEYWORD_NONE)
        return true;
    if (setting->is_version)
        return has_version(called, setting->text);
    return hints->toolkit && version_compare(hints->toolkit->version, called->version) == 0;
}

/* A CUDA variable is only a default. If the call's own -I or -L belongs to another major version
 * that the environment names too, such as that of the first nvcc on PATH, the call means that one.
 */
static bool choose_among_named(Planner *planner, const Toolkit *of_variable) {
    planner->plan.toolkit = of_variable;
    if (!require_named_toolkits(planner) || !require_runtime_directories(planner))
        return false;
    int major = major_named_by_call(planner);
    EACH (const Toolkit, named, *planner->facts->named_toolkits)
        if (major != of_variable->version.major && major == named->version.major)
            return use_toolkit(planner, named, "the call uses its headers or libraries");
    return use_toolkit(planner, of_variable, "selected explicitly");
}

static bool choose(Planner *planner, const ToolkitHints *hints) {
    const Value *setting = &planner->settings->values[SETTING_TOOLKIT_NVCC];
    if (hints->is_called_by_build && may_use_called(planner, hints, setting))
        return use_toolkit(planner, hints->of_build, "the build calls this nvcc");
    if (setting->is_version)
        return choose_by_version(planner, setting);
    if (hints->pinned && setting->keyword != KEYWORD_NONE && !hints->of_build)
        return choose_among_named(planner, hints->toolkit);
    if (hints->pinned)
        return hints->toolkit ? use_toolkit(planner, hints->toolkit, "selected explicitly")
                              : refuse_missing(planner, setting);

    if (hints->of_build)
        return use_toolkit(planner, hints->of_build, "the rest of the build uses it");
    if (hints->of_directories && setting_is(planner->settings, SETTING_TOOLKIT_NVCC, KEYWORD_AUTO))
        return use_toolkit(planner, hints->of_directories,
                           "the build uses its headers or libraries");
    if (hints->empty_variable)
        PUSH(planner->plan.messages,
             message_once(message_warning(
                 NVS_NAMED_TOOLKIT_MISSING,
                 text_format("ignoring %s, because there is no nvcc there", hints->empty_variable),
                 "unset the variable, or point it at a toolkit's root")));

    const Toolkit *match = NULL;
    if (hints->toolkit && pytorch_rejects(planner->facts->python, hints->toolkit) &&
        repair_is(planner, KEYWORD_ON) && !find_pytorch_toolkit(planner, &match))
        return false;
    if (match)
        return switch_for_pytorch(planner, hints->toolkit, match);

    /* The build may use the first toolkit's headers elsewhere, so switch only on request. */
    bool may_switch = setting_is(planner->settings, SETTING_TOOLKIT_NVCC, KEYWORD_BEST) ||
                      !setting_is(planner->settings, SETTING_GPU_TARGETS, KEYWORD_AUTO);
    if (hints->toolkit && (!may_switch || call_is_from_pytorch(planner->call) ||
                           !version_known(hints->toolkit->version)))
        return use_toolkit(planner, hints->toolkit, "the first on PATH");
    return choose_by_rank(planner, hints->toolkit);
}

/* Visual Studio does not choose a project's toolkit by a variable or by PATH. The only sign of its
 * choice is the toolkit's directories, which are in every compile and device link. */
static Strings visual_studio_directories(const Call *call) {
    Strings directories = {0};
    if (call->traits->uses_msvc) {
        strings_extend(&directories, call_items(call, ROLE_INCLUDE));
        strings_extend(&directories, call_items(call, ROLE_LIBRARY_PATH));
    }
    return directories;
}

bool plan_toolkit(Planner *planner) {
    const ToolkitHints *hints = planner->facts->hints;
    if (!hints)
        return plan_ask(
            planner, (Question){.kind = ASK_TOOLKIT_HINTS,
                                .files = pytorch_homes(planner->call),
                                .built_by = planner->job->built_by,
                                .library_directories = visual_studio_directories(planner->call)});
    if (!choose(planner, hints))
        return false;
    if (planner->plan.toolkit->is_outside_code_page)
        warn_no_alias(planner, planner->plan.toolkit->nvcc);
    return true;
}
