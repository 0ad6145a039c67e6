#include "base/version.h"

#include "base/text.h"

#include <limits.h>

enum {
    ANY_MINOR = INT_MAX
};

static Version read_with_default_minor(const char *text, int minor) {
    Version version = {0, minor};
    if (!text || !text_read_number(&text, &version.major))
        return (Version){0, 0};
    if (*text++ == '.')
        (void)text_read_number(&text, &version.minor);
    return version;
}

Version version_read(const char *text) {
    return read_with_default_minor(text, 0);
}

Version version_read_ceiling(const char *text) {
    return read_with_default_minor(text, ANY_MINOR);
}

bool version_known(Version version) {
    return version.major != 0;
}

int version_compare(Version a, Version b) {
    if (a.major != b.major)
        return a.major < b.major ? -1 : 1;
    return (a.minor > b.minor) - (a.minor < b.minor);
}

bool version_matches(Version version, const char *text) {
    return version_compare(version, version_read(text)) >= 0 &&
           version_compare(version, version_read_ceiling(text)) <= 0;
}

const char *version_text(Version version) {
    if (version.minor == ANY_MINOR)
        return text_format("%d", version.major);
    return text_format("%d.%d", version.major, version.minor);
}
