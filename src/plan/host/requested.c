/* The host compiler that the settings or the build name, and whether it builds for this machine. */
#include "../passes.h"
#include "msvc.h"
#include "os/system.h"

/* Returns false if host.compiler conflicts with -ccbin and may not override it. */
static bool apply_pin(Planner *planner, const Value *pin, const Arg *flag) {
    const char *pinned = cxx_driver_name(pin->text);
    bool differs =
        flag && !text_equal(os_path_name(cxx_driver_name(flag->value)), os_path_name(pinned));
    if (differs && !repair_is(planner, KEYWORD_OFF) &&
        !plan_repair(
            planner, NVS_COMPILER_REPLACED,
            text_format("-ccbin %s contradicts host.compiler (%s)", flag->value, pin->origin),
            text_format("using %s", pinned), "remove one of the two"))
        return false;
    planner->requested_ccbin = pinned;
    planner->requested_origin = pin->origin;
    planner->is_pinned = true;
    edits_drop_role(&planner->requested_host, planner->call, ROLE_CCBIN);
    planner->requested_host.added = STRINGS("-ccbin", pinned);
    return true;
}

static void name_requested_compiler(Planner *planner) {
    const Value *pin = &planner->settings->values[SETTING_HOST_COMPILER];
    const Arg *flag = call_last(planner->call, ROLE_CCBIN);
    if (pin->keyword == KEYWORD_NONE && apply_pin(planner, pin, flag))
        return;
    if (flag) {
        planner->requested_ccbin = strings_join(text_split(flag->value, "\""), "");
        planner->requested_origin = flag->source->name;
    } else if (planner->facts->ccbin_variable) {
        /* Toolkits up to 12.4 ignore the variable. */
        planner->requested_ccbin = planner->facts->ccbin_variable;
        planner->requested_origin = "NVCC_CCBIN";
        planner->requested_host.added = STRINGS("-ccbin", planner->requested_ccbin);
    } else {
        planner->requested_origin = "nvcc's default";
    }
}

/* nvcc cannot escape a compiler's path, so it is given an alias. A bare or relative name is safe
 * whatever it resolves to. Returns false if the call is refused. */
static bool use_safe_path(Planner *planner, const Compiler *requested) {
    const char *named = planner->requested_ccbin;
    if (!named || !requested->is_mangled ||
        !nvcc_mangles_path(planner->call->traits, named, PASTED_AS_COMPILER))
        return true;
    const char *fault = text_format("%s: nvcc would run a part of the path %s as a command",
                                    planner->requested_origin, named);
    if (!requested->alias)
        return plan_refuse(planner, NVS_AWKWARD_PATH, fault, SAFE_PATH_FIX);
    planner->requested_ccbin = requested->alias;
    /* With build.repair = off the build's -ccbin stays, but our trials still use the alias. */
    if (planner->is_pinned ||
        plan_repair(planner, NVS_AWKWARD_PATH, fault, text_format("using %s", requested->alias),
                    "use a path without $ ` \" or backslashes")) {
        planner->requested_host = (Edits){.added = STRINGS("-ccbin", requested->alias)};
        edits_drop_role(&planner->requested_host, planner->call, ROLE_CCBIN);
    } else {
        planner->requested_host = (Edits){0};
    }
    return !messages_have_error(planner->plan.messages);
}

static bool allows_32_bits(Planner *planner) {
    Version version = planner->plan.toolkit->version;
    return version.major < 12 ||
           plan_refuse(planner, NVS_NO_32_BITS,
                       text_format("CUDA %s cannot build 32-bit code, because CUDA 12.0 dropped it",
                                   version_text(version)),
                       "build for the x64 platform, or use CUDA 11.8 or older");
}

bool plan_requested_compiler(Planner *planner) {
    name_requested_compiler(planner);
    if (messages_have_error(planner->plan.messages))
        return false;
    const Compiler *requested = planner->facts->requested_compiler;
    if (!requested)
        return plan_ask(planner, (Question){.kind = ASK_REQUESTED_COMPILER,
                                            .compiler = planner->requested_ccbin});
    if (planner->is_pinned && requested->is_nvcc_safe)
        return refuse_compiler_loop(planner);
    if (!use_safe_path(planner, requested))
        return false;
    if (planner->is_pinned && !requested->path)
        return plan_refuse(planner, NVS_NAMED_COMPILER_MISSING,
                           text_format("%s: the compiler %s was not found",
                                       planner->requested_origin, planner->requested_ccbin),
                           "install it, or set host.compiler = auto");

    const char *native = processor_named(planner->facts->processor);
    if (planner->plan.toolkit->uses_msvc) {
        planner->processor = msvc_wanted_processor(planner);
        planner->is_cross = !text_equal(planner->processor, native) &&
                            !text_equal(planner->processor, "i686") &&
                            !text_equal(native, "aarch64");
        return planner->job->bits != 32 || allows_32_bits(planner);
    }
    const char *processor = requested->processor;
    if (!processor && planner->requested_ccbin)
        processor = processor_named(os_path_name(planner->requested_ccbin));
    planner->processor = processor ? processor : native;

    const char *flagged = processor_named(planner->job->platform);
    planner->is_cross = native && !text_equal(flagged ? flagged : planner->processor, native);
    return true;
}
