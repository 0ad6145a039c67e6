/* Retries for a source that was written for an older toolkit or an older C++ library. The table in
 * conf/failures.ini says when each is taken, and with which value. */
#include "../passes.h"
#include "args/host_flags.h"
#include "base/old_api.h"
#include "os/system.h"

#include <string.h>

/* The host compiler obeys its last -std, and nvcc's own comes before those of -Xcompiler. */
static void raise_standard(Planner *planner) {
    Strings standards = plan_retry_values(
        planner, (RetryOffer){RETRY_NEWER_STANDARD, .action = "compiling it with -std={value}"});
    if (standards.count == 0)
        return;
    planner->chooser->toolchain.dialect = LAST(standards);
    const char *flag = text_format("-std=%s", LAST(standards));
    edits_drop_role(&planner->extras, planner->call, ROLE_DIALECT);
    /* C++17 would allocate an over-aligned type with another operator than the one with which the
     * other files free it. This comes first, so that the build's own flag overrides it. */
    const char *same_new =
        planner->call->traits->uses_msvc ? "/Zc:alignedNew-" : "-fno-aligned-new";
    Strings added = STRINGS(flag, flag_for_host(same_new));
    EACH_STRING (other, planner->extras.added)
        if (!text_starts_with(other, "-std="))
            PUSH(added, other);
    planner->extras.added = added;
    EACH (const Arg, arg, planner->call->args)
        if (arg->role == ROLE_HOST_OPTIONS && strstr(arg->value, "-std="))
            strings_add_new(&planner->extras.appended, flag_for_host(flag));
}

static bool add_old_api(Planner *planner) {
    RetryOffer forward = {RETRY_OLD_API, NVS_OLD_API,
                          "adding private headers that forward the old API to the new", NULL};
    Strings groups = plan_retry_values(planner, forward);
    Strings headers =
        plan_retry_values(planner, (RetryOffer){RETRY_INCLUDE_HEADER, NVS_MISSING_INCLUDE,
                                                "including it first", NULL});
    if (headers.count > 0)
        PUSH(groups, STANDARD_HEADERS_GROUP);
    if (groups.count == 0)
        return true;
    if (!planner->facts->old_api_directory)
        return ask_fact(planner->chooser, (Question){.kind = ASK_OLD_API_DIRECTORY});
    const char *root = *planner->facts->old_api_directory;
    const char *real = planner->toolkit->include_directory;
    if (!root || !real)
        return true;
    EACH_STRING (header, headers)
        PUSH(planner->extras.added, text_format("-include=%s", file_that_includes(header)));
    EACH_STRING (group, groups) {
        const char *directory = os_path_join(root, group);
        edits_include_first(&planner->host, planner->call, directory);
        /* A dependency file outlives the cache, so a permanent file stands for each of ours. */
        FileCopies files = old_api_files(group);
        EACH (const FileCopy, file, files)
            PUSH(planner->plan.workarounds.in_dependencies,
                 (Rename){text_for_make(os_path_join(directory, file->path)),
                          text_for_make(os_path_join(real, "cuda_runtime.h"))});
    }
    return true;
}

RetryOffer offer_to_drop_library(void) {
    return (RetryOffer){RETRY_DROP_LIBRARY, .action = "linking without -l{value}"};
}

static void drop_libraries(Planner *planner) {
    Strings dropped = plan_retry_values(planner, offer_to_drop_library());
    if (dropped.count == 0)
        return;
    EACH (const Arg, arg, planner->call->args) {
        Strings names = arg->role == ROLE_LIBRARY ? words_of_list(arg->value) : (Strings){0};
        Strings kept = {0};
        EACH_STRING (name, names)
            if (!strings_contain(dropped, name))
                PUSH(kept, text_format("-l%s", name));
        if (kept.count < names.count)
            edits_replace(&planner->extras, arg, kept);
    }
}

bool plan_old_source(Planner *planner) {
    const Job *job = planner->job;
    if (!may_repair_source(planner))
        return true;
    drop_libraries(planner);
    if (!job->has_cuda_source && !job->has_other_source)
        return true;
    raise_standard(planner);
    /* These go last, so that they override an opposite flag such as /Zc:preprocessor-. */
    strings_extend(
        &planner->extras.appended,
        plan_retry_values(planner, (RetryOffer){RETRY_ADD_FLAG, .action = "adding {value}"}));
    return add_old_api(planner);
}
