#include "toolchain/remedy.h"

#include "os/system.h"
#include "toolchain/pytorch.h"
#include "toolchain/rank.h"

const char *releases_phrase(VersionRange range) {
    if (!version_known(range.oldest))
        return text_format("CUDA %s or older", version_text(range.newest));
    if (!version_known(range.newest))
        return text_format("CUDA %s or newer", version_text(range.oldest));
    return text_format("CUDA %s to %s", version_text(range.oldest), version_text(range.newest));
}

static const Toolkit *best_within(VersionRange range, const Toolkits *toolkits,
                                  const TargetSpec *spec, const Python *python) {
    Toolkits usable = {0};
    EACH (const Toolkit, toolkit, *toolkits)
        if (range_contains(range, toolkit->version) && !pytorch_rejects(python, toolkit) &&
            (spec->kind == TARGETS_FALLBACK ||
             toolkit_rank(toolkit, spec) != TOOLKIT_LACKS_TARGETS))
            PUSH(usable, *toolkit);
    return best_toolkit(&usable, spec);
}

static const char *conflict_of(VersionRange range, const Toolkits *released, const TargetSpec *spec,
                               const Python *python) {
    if (version_known(range.newest) && version_compare(range.oldest, range.newest) > 0)
        return text_format(
            "one part of the build needs CUDA %s or older, and another needs CUDA %s or newer",
            version_text(range.newest), version_text(range.oldest));
    const char *other = text_format("no such toolkit builds for %s",
                                    strings_phrase(target_labels(spec->targets), "and"));
    TargetSpec any_driver = *spec;
    any_driver.driver = (Version){0};
    if (best_within(range, released, spec, NULL))
        other = pytorch_phrase(python->pytorch);
    else if (best_within(range, released, &any_driver, NULL))
        other = text_format("the driver, which is for CUDA %s, runs no such toolkit's programs",
                            version_text(spec->driver));
    return text_format("the build needs %s, but %s",
                       version_known(range.oldest) || version_known(range.newest)
                           ? releases_phrase(range)
                           : "a toolkit",
                       other);
}

OtherToolkit choose_other_toolkit(VersionRange range, const Toolkits *installed,
                                  const TargetSpec *spec, const Python *python) {
    const Toolkit *best = best_within(range, installed, spec, python);
    if (best)
        return (OtherToolkit){best->version, .installed = best};
    Toolkits released = released_toolkits();
    best = best_within(range, &released, spec, python);
    return best ? (OtherToolkit){.version = best->version}
                : (OtherToolkit){.conflict = conflict_of(range, &released, spec, python)};
}

const char *advise_switch(const Settings *settings, const Toolkit *toolkit) {
    if (pins_toolkit(settings))
        return text_format("set toolkit.nvcc = %s", toolkit->home);
    if (toolkit->uses_msvc)
        return text_format("in Visual Studio import nvcc-safe.props, and elsewhere " RUN
                           "set \"CUDA_HOME=%s\"",
                           toolkit->home);
    return text_format(RUN "export CUDA_HOME=%s PATH=%s:\"$PATH\"", text_quote(toolkit->home),
                       text_quote(os_path_parent(toolkit->nvcc)));
}

/* Where we do not know the build's command, the line starts a shell for the user to build in. That
 * shell's failures cannot be followed up, and a pin is never swapped, so both need the release. */
const char *advise_exec_fix(const Settings *settings, const OtherToolkit *other) {
    const char *shell = platform_traits()->uses_msvc ? "-- cmd" : "-- bash";
    const char *arguments = settings->build.arguments ? settings->build.arguments : shell;
    bool starts_shell = text_ends_with(arguments, shell);
    const Value *pin = &settings->values[SETTING_TOOLKIT_NVCC];
    const char *flag = setting_flag(&setting_table[SETTING_TOOLKIT_NVCC]);
    const char *toolkit = other && (starts_shell || pins_toolkit(settings))
                              ? version_text(other->version)
                          : pins_toolkit(settings) ? platform_traits()->quote(pin->text)
                                                   : NULL;
    const char *action =
        !other ? "apply the fix"
               : text_format(other->installed ? "switch to CUDA %s, which is installed,"
                                              : "install CUDA %s",
                             version_text(other->version));
    return text_format("to %s and %s, " RUN "nvcc-safe exec --fix %s%s", action,
                       starts_shell ? "get a shell in which to build again" : "build again",
                       toolkit ? text_format("%s=%s ", flag, toolkit) : "", arguments);
}

Message redirection_warning(const char *root, bool exists, Version used) {
    return message_warning(
        NVS_TOOLKIT_REDIRECTED,
        text_format("the build names the toolkit at %s, which %s; using CUDA %s in its place", root,
                    exists ? "is not the pinned one" : "does not exist", version_text(used)),
        "make the build take its paths from CUDA_HOME; build.repair = off disables this repair");
}
