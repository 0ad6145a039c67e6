/* The host compiler that the settings or the build name, and whether it builds for this machine. */
#include "../choices.h"
#include "os/system.h"
#include "toolchain/host/msvc.h"
#include "toolchain/host/trials.h"

/* Returns false if host.compiler conflicts with -ccbin and may not override it. */
static bool apply_pin(Chooser *chooser, const Value *pin, const char *flag) {
    const char *pinned = cxx_driver_name(pin->text);
    bool differs = flag && !text_equal(os_path_name(cxx_driver_name(flag)), os_path_name(pinned));
    if (differs && !repair_is(chooser, KEYWORD_OFF) &&
        !try_repair(chooser, NVS_COMPILER_REPLACED,
                    text_format("-ccbin %s contradicts host.compiler (%s)", flag, pin->origin),
                    text_format("using %s", pinned), "remove one of the two"))
        return false;
    chooser->requested_ccbin = pinned;
    chooser->requested_origin = pin->origin;
    chooser->is_compiler_pinned = chooser->must_pass_ccbin = true;
    return true;
}

static void name_requested_compiler(Chooser *chooser) {
    const Value *pin = &chooser->settings->values[SETTING_HOST_COMPILER];
    const char *flag = chooser->request.ccbin;
    if (pin->keyword == KEYWORD_NONE && apply_pin(chooser, pin, flag))
        return;
    if (flag) {
        chooser->requested_ccbin = strings_join(text_split(flag, "\""), "");
        chooser->requested_origin = chooser->request.ccbin_origin;
    } else if (chooser->facts->ccbin_variable) {
        /* Toolkits up to 12.4 ignore the variable. */
        chooser->requested_ccbin = chooser->facts->ccbin_variable;
        chooser->requested_origin = "NVCC_CCBIN";
        chooser->must_pass_ccbin = true;
    } else {
        chooser->requested_origin = "nvcc's default";
    }
}

/* nvcc cannot escape a compiler's path, so it is given an alias. A bare or relative name is safe
 * whatever it resolves to. Returns false if the call is refused. */
static bool use_safe_path(Chooser *chooser, const Compiler *requested) {
    const char *named = chooser->requested_ccbin;
    if (!named || !requested->is_mangled ||
        !nvcc_mangles_path(chooser->request.traits, named, PASTED_AS_COMPILER))
        return true;
    const char *fault = text_format("%s: nvcc would run a part of the path %s as a command",
                                    chooser->requested_origin, named);
    if (!requested->alias)
        return refuse_call(chooser, NVS_AWKWARD_PATH, fault, SAFE_PATH_FIX);
    chooser->requested_ccbin = requested->alias;
    /* With build.repair = off the build's -ccbin stays, but our trials still use the alias. */
    chooser->must_pass_ccbin =
        chooser->is_compiler_pinned ||
        try_repair(chooser, NVS_AWKWARD_PATH, fault, text_format("using %s", requested->alias),
                   "use a path without $ ` \" or backslashes");
    return !has_refused(chooser);
}

static bool allows_32_bits(Chooser *chooser) {
    Version version = chooser->toolchain.toolkit->version;
    return version.major < 12 ||
           refuse_call(chooser, NVS_NO_32_BITS,
                       text_format("CUDA %s cannot build 32-bit code, because CUDA 12.0 dropped it",
                                   version_text(version)),
                       "build for the x64 platform, or use CUDA 11.8 or older");
}

bool identify_requested_compiler(Chooser *chooser) {
    name_requested_compiler(chooser);
    if (has_refused(chooser))
        return false;
    const Compiler *requested = chooser->facts->requested_compiler;
    if (!requested)
        return ask_fact(chooser, (Question){.kind = ASK_REQUESTED_COMPILER,
                                            .compiler = chooser->requested_ccbin});
    if (chooser->is_compiler_pinned && requested->is_nvcc_safe)
        return refuse_compiler_loop(chooser);
    if (!use_safe_path(chooser, requested))
        return false;
    if (chooser->is_compiler_pinned && !requested->path)
        return refuse_call(chooser, NVS_NAMED_COMPILER_MISSING,
                           text_format("%s: the compiler %s was not found",
                                       chooser->requested_origin, chooser->requested_ccbin),
                           "install it, or set host.compiler = auto");

    const char *native = processor_named(chooser->facts->processor);
    if (chooser->toolchain.toolkit->uses_msvc) {
        chooser->toolchain.processor = msvc_wanted_processor(chooser);
        chooser->toolchain.is_cross = !text_equal(chooser->toolchain.processor, native) &&
                                      !text_equal(chooser->toolchain.processor, "i686") &&
                                      !text_equal(native, "aarch64");
        return chooser->request.bits != 32 || allows_32_bits(chooser);
    }
    const char *processor = requested->processor;
    if (!processor && chooser->requested_ccbin)
        processor = processor_named(os_path_name(chooser->requested_ccbin));
    chooser->toolchain.processor = processor ? processor : native;

    const char *flagged = processor_named(chooser->request.platform);
    chooser->toolchain.is_cross =
        native && !text_equal(flagged ? flagged : chooser->toolchain.processor, native);
    return true;
}
