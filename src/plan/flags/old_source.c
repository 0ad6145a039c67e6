/* Retries for a source that was written for an older toolkit or an older C++ library. The table in
 * conf/failures.ini says when each is taken, and with which value. */
#include "../passes.h"
#include "args/host_flags.h"
#include "plan/repairs.h"

#include <string.h>

/* The host compiler obeys its last -std, and nvcc's own comes before those of -Xcompiler. */
static void use_standard(Planner *planner, const char *dialect, Strings flags) {
    planner->chooser->toolchain.dialect = dialect;
    const char *flag = text_format("-std=%s", dialect);
    edits_drop_role(&planner->extras, planner->call, ROLE_DIALECT);
    Strings added = STRINGS(flag);
    strings_extend(&added, flags);
    EACH_STRING (other, planner->extras.added)
        if (!text_starts_with(other, "-std="))
            PUSH(added, other);
    planner->extras.added = added;
    EACH (const Arg, arg, planner->call->args)
        if (arg->role == ROLE_HOST_OPTIONS && strstr(arg->value, "-std="))
            strings_add_new(&planner->extras.appended, flag_for_host(flag));
}

static void raise_standard(Planner *planner) {
    Strings standards = plan_retry_values(
        planner, (RetryOffer){RETRY_NEWER_STANDARD, .action = "compiling it with -std={value}"});
    /* C++17 would allocate an over-aligned type with another operator than the one with which the
     * other files free it. This comes first, so that the build's own flag overrides it. */
    const char *same_new =
        planner->call->traits->uses_msvc ? "/Zc:alignedNew-" : "-fno-aligned-new";
    if (standards.count > 0)
        use_standard(planner, LAST(standards), STRINGS(flag_for_host(same_new)));
}

/* build.dialect is the same for the build's other files, so there is nothing to review. */
static void raise_to_build_dialect(Planner *planner) {
    Toolchain *toolchain = &planner->chooser->toolchain;
    bool is_older = dialect_raised(planner->settings, toolchain->dialect) != NULL;
    EACH_STRING (flag, planner->job->dialect_flags)
        is_older |= dialect_raised(planner->settings, text_after_first(flag, "std=")) != NULL;
    if (is_older) {
        toolchain->build_dialect = planner->settings->values[SETTING_BUILD_DIALECT].text;
        use_standard(planner, toolchain->build_dialect, (Strings){0});
    }
}

static bool add_headers(Planner *planner) {
    (void)plan_retry_values(planner, repair_offer(RETRY_OLD_API));
    (void)plan_retry_values(planner, repair_offer(RETRY_INCLUDE_HEADER));
    EACH_STRING (directory, plan_retry_values(planner, repair_offer(RETRY_ADD_HEADERS)))
        strings_extend(&planner->extras.appended, STRINGS("-isystem", directory));
    if (!needs_private_headers(&planner->retries))
        return true;
    if (!planner->facts->old_api_directory)
        return ask_fact(planner->chooser, (Question){.kind = ASK_OLD_API_DIRECTORY});
    PrivateHeaders headers = private_headers_for(
        &planner->retries, *planner->facts->old_api_directory, planner->toolkit);
    EACH_STRING (name, headers.forced_includes)
        strings_extend(&planner->extras.added, STRINGS("-include", name));
    EACH_STRING (directory, headers.directories)
        edits_include_first(&planner->host, planner->call, directory);
    PUSH_ALL(planner->plan.workarounds.in_dependencies, headers.in_dependencies);
    return true;
}

static void repair_libraries(Planner *planner) {
    (void)plan_retry_values(planner, repair_offer(RETRY_DROP_LIBRARY));
    (void)plan_retry_values(planner, repair_offer(RETRY_SPLIT_LIBRARY));
    EACH_STRING (directory, plan_retry_values(planner, repair_offer(RETRY_ADD_LIBRARIES)))
        PUSH(planner->extras.appended, text_format("-L%s", directory));
    EACH (const Arg, arg, planner->call->args) {
        Strings names = arg->role == ROLE_LIBRARY ? words_of_list(arg->value) : (Strings){0};
        Strings linked = {0};
        EACH_STRING (name, names)
            strings_extend(&linked, libraries_in_place_of(&planner->retries, name));
        if (text_equal(strings_join(linked, ","), strings_join(names, ",")))
            continue;
        EACH (const char *, name, linked)
            *name = text_format("-l%s", *name);
        edits_replace(&planner->extras, arg, linked);
    }
}

/* A build system's tests get the same answer as its compiles, and they have its flags too. */
static void drop_options(Planner *planner) {
    Strings dropped = plan_retry_values(planner, repair_offer(RETRY_DROP_OPTION));
    EACH (const Arg, arg, planner->call->args)
        if (arg->option && strings_contain(dropped, arg->option->long_name))
            edits_drop(&planner->extras, arg);
}

bool plan_old_source(Planner *planner) {
    const Job *job = planner->job;
    bool has_source = job->has_cuda_source || job->has_other_source;
    if (has_source)
        raise_to_build_dialect(planner);
    if (!repair_is(planner->chooser, KEYWORD_OFF))
        drop_options(planner);
    if (!may_repair_source(planner))
        return true;
    repair_libraries(planner);
    if (!has_source)
        return true;
    raise_standard(planner);
    /* These go last, so that they override an opposite flag such as /Zc:preprocessor-. */
    strings_extend(&planner->extras.appended,
                   plan_retry_values(planner, repair_offer(RETRY_ADD_FLAG)));
    return add_headers(planner);
}
