#include "plan/repairs.h"

#include "base/old_api.h"
#include "os/system.h"

#include <string.h>

/* An offer with no code is reported under the code of its stanza. */
static const RetryOffer offers[RETRY_COUNT] = {
    [RETRY_OLD_API] = {.code = NVS_OLD_API,
                       .action = "adding private headers that forward the old API to the new"},
    [RETRY_INCLUDE_HEADER] = {.code = NVS_MISSING_INCLUDE, .action = "including it first"},
    [RETRY_ADD_FLAG] = {.action = "adding {value}"},
    [RETRY_DROP_OPTION] = {.action = "leaving it out"},
    [RETRY_ADD_HEADERS] = {.action = "adding -isystem {value}"},
    [RETRY_ADD_LIBRARIES] = {.action = "adding -L{value}"},
    [RETRY_ADD_LIBRARY] = {.action = "adding -l{value}"},
    [RETRY_DROP_LIBRARY] = {.action = "linking without -l{value}"},
    [RETRY_SPLIT_LIBRARY] = {.action = "linking those in its place"},
};

RetryOffer repair_offer(RetryKind kind) {
    RetryOffer offer = offers[kind];
    offer.kind = kind;
    return offer;
}

bool needs_private_headers(const Retries *retries) {
    return retries->is_taken[RETRY_OLD_API] || retries->is_taken[RETRY_INCLUDE_HEADER];
}

PrivateHeaders private_headers_for(const Retries *retries, const char *root,
                                   const Toolkit *toolkit) {
    PrivateHeaders headers = {0};
    if (!root || !toolkit->include_directory)
        return headers;
    Strings groups = {0};
    strings_extend(&groups, retries->values[RETRY_OLD_API]);
    EACH_STRING (header, retries->values[RETRY_INCLUDE_HEADER]) {
        PUSH(headers.forced_includes, file_that_includes(header));
        strings_add_new(&groups, STANDARD_HEADERS_GROUP);
    }
    const char *permanent =
        text_for_make(os_path_join(toolkit->include_directory, "cuda_runtime.h"));
    EACH_STRING (group, groups) {
        const char *directory = os_path_join(root, group);
        PUSH(headers.directories, directory);
        FileCopies files = old_api_files(group);
        EACH (const FileCopy, file, files)
            PUSH(headers.in_dependencies,
                 (Rename){text_for_make(os_path_join(directory, file->path)), permanent});
    }
    return headers;
}

Strings libraries_in_place_of(const Retries *retries, const char *name) {
    EACH_STRING (split, retries->values[RETRY_SPLIT_LIBRARY])
        if (text_equal(text_until(split, "="), name))
            return text_split(text_after_first(split, "="), ",");
    return STRINGS(strings_contain(retries->values[RETRY_DROP_LIBRARY], name) ? NULL : name);
}

/* The names that standards had before they were published, and 98, do not sort by age. */
static const char *year_of(const char *dialect) {
    static Rename years[] = {{"98", "03"}, {"0x", "11"}, {"1y", "14"}, {"1z", "17"},
                             {"2a", "20"}, {"2b", "23"}, {"2c", "26"}};
    const char *name = dialect ? text_after_first(dialect, "++") : NULL;
    return name ? renames_apply((Renames){years, COUNT_OF(years), 0}, name) : NULL;
}

const char *dialect_raised(const Settings *settings, const char *dialect) {
    const char *floor = year_of(settings->values[SETTING_BUILD_DIALECT].text);
    if (!floor || !year_of(dialect) || strcmp(year_of(dialect), floor) >= 0)
        return NULL;
    return text_format("%s++%s", text_until(dialect, "+"), floor);
}
