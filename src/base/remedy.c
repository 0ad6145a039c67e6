#include "base/remedy.h"

static const char *const names[REMEDY_COUNT] = {
    [REMEDY_NONE] = "-",
    [REMEDY_TOOLCHAIN] = "toolchain",
    [REMEDY_TOOLKIT_UP_TO] = "toolkit-up-to",
    [REMEDY_TOOLKIT_FROM] = "toolkit-from",
    [REMEDY_LIBRARY] = "library",
    [REMEDY_DIALECT] = "dialect",
    [REMEDY_CMAKE_OPTION] = "cmake-option",
    [REMEDY_CONFIGURE] = "configure",
    [REMEDY_REBUILD] = "rebuild",
    [REMEDY_PYTORCH] = "pytorch",
};

Remedy remedy_read(const char *text) {
    for (RemedyKind kind = 0; text && kind < REMEDY_COUNT; kind++)
        if (text_equal(text_until(text, ":"), names[kind]))
            return (Remedy){kind, text_after_first(text, ":")};
    return (Remedy){0};
}

const char *remedy_text(Remedy remedy) {
    return strings_join(STRINGS(names[remedy.kind], remedy.value), ":");
}

void remedies_add(Remedies *remedies, Remedy remedy) {
    if (remedy.kind != REMEDY_NONE)
        strings_add_new(&remedies->values[remedy.kind], remedy.value ? remedy.value : "");
}

bool remedies_have(const Remedies *remedies, Remedy remedy) {
    return strings_contain(remedies->values[remedy.kind], remedy.value ? remedy.value : "");
}

VersionRange remedies_range(const Remedies *remedies) {
    VersionRange range = {0};
    EACH_STRING (release, remedies->values[REMEDY_TOOLKIT_FROM])
        if (version_compare(version_read(release), range.oldest) > 0)
            range.oldest = version_read(release);
    EACH_STRING (release, remedies->values[REMEDY_TOOLKIT_UP_TO])
        if (!version_known(range.newest) ||
            version_compare(version_read_ceiling(release), range.newest) < 0)
            range.newest = version_read_ceiling(release);
    return range;
}

bool range_contains(VersionRange range, Version version) {
    return version_compare(version, range.oldest) >= 0 &&
           (!version_known(range.newest) || version_compare(version, range.newest) <= 0);
}
