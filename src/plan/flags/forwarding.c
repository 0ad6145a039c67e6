/* Rewrites host compiler and linker flags that nvcc would reject. */
#include "../passes.h"
#include "../paths/workarounds.h"
#include "args/host_flags.h"
#include "toolchain/host/compilers.h"

#include <ctype.h>
#include <string.h>

static const size_t max_flags_in_warning = 8;

/* nvcc wraps all linker inputs in one group, and groups cannot nest, so these are dropped. */
static const char *const group_flags[] = {"--start-group", "--end-group", "-(", "-)", NULL};

/* These affect the libraries that follow them, but nvcc would reorder those libraries. */
static const char *const mode_flags[] = {
    "-Bstatic", "-Bdynamic", "--as-needed", "--no-as-needed", "--push-state", "--pop-state", NULL,
};

typedef struct {
    Planner *planner;
    bool nvcc_forwards;        /* the call tells nvcc to pass on what it does not know */
    const Arg *last_mode_flag; /* or NULL */
    bool wants_whole_archives;
    Edits edits;
    Strings refused; /* the first few flags that nvcc would reject, as written */
} Forwarder;

static Strings linker_words(const Arg *arg) {
    const char *list = arg->role == ROLE_HOST_FLAG ? text_after(arg->value, "-Wl,") : NULL;
    return text_split(list, ",");
}

static const Arg *last_mode_flag(const Call *call) {
    const Arg *last = NULL;
    EACH (const Arg, arg, call->args) {
        EACH_STRING (word, linker_words(arg))
            if (strings_contain(strings_from(mode_flags), word))
                last = arg;
    }
    return last;
}

/* The toolkit's --help shows which of the host compiler's flags this nvcc has as its own. */
static bool nvcc_lists(const Forwarder *forwarder, const char *word) {
    const char *known_options = forwarder->planner->toolkit->known_options;
    return known_options && strstr(known_options, text_format(" %s ", word));
}

/* nvcc passes its own -l options to nvlink, but not those that go through -Xlinker. */
static void pass_libraries_to_nvlink(Forwarder *forwarder, Strings linker_words) {
    const Planner *planner = forwarder->planner;
    if (!planner->job->links_device_code || planner->toolkit->version.major < 5)
        return;
    EACH_STRING (word, linker_words)
        if (text_starts_with(word, "-l") && word[2] && text_equal(text_quote(word), word))
            PUSH(forwarder->edits.added, text_format("-Xnvlink=%s", word));
}

static Strings translate_linker_list(Forwarder *forwarder, const Arg *arg) {
    Strings passed = {0};
    Strings words = linker_words(arg);
    bool names_archive = false;
    EACH_STRING (word, words)
        names_archive |= text_ends_with(word, ".a") || text_starts_with(word, "-l");

    EACH_STRING (word, words) {
        bool is_whole = text_matches(word, "-*whole-archive");
        if (is_whole)
            forwarder->wants_whole_archives = !strstr(word, "-no-");
        if ((!is_whole || names_archive) && !strings_contain(strings_from(group_flags), word))
            PUSH(passed, word);
    }
    /* A whole archive may contain its own device link, which would conflict with a second one. */
    if (!strstr(arg->value, "-whole-archive"))
        pass_libraries_to_nvlink(forwarder, passed);
    return passed.count > 0 ? STRINGS(flag_for_linker(passed)) : passed;
}

static Strings respell(const Arg *arg) {
    if (text_equal(arg->value, "-MQ"))
        return STRINGS("-MT", text_for_make(arg->last->text));
    EACH_STRING (option, STRINGS("-isystem", "-include", "-MF", "-MT", "-x", "-o")) {
        const char *value = text_after(arg->value, option);
        if (value)
            return STRINGS(option, text_equal(arg->value, "-xcuda") ? "cu" : value);
    }
    return arg_words(arg);
}

static Strings translate(Forwarder *forwarder, const Arg *arg, const HostFlag *flag) {
    Strings words = arg_words(arg);
    if (flag->kind == HOST_LINKER_LIST)
        return translate_linker_list(forwarder, arg);
    if (flag->kind == HOST_LINKER)
        return STRINGS(flag_for_linker(words));
    if (flag->kind == HOST_RESPELLED)
        return respell(arg);
    if (flag->kind == HOST_NOT_FOR_CUDA && forwarder->planner->job->has_cuda_source)
        return (Strings){0};
    EACH (const char *, word, words)
        *word = flag_for_host(*word);
    return words;
}

static bool is_refused(const Forwarder *forwarder, const Arg *arg, const HostFlag *flag) {
    if (flag->is_misread)
        return true;
    /* nvcc forwards an unknown flag, but mistakes a value in the next word for an input file. */
    if (forwarder->nvcc_forwards)
        return flag->takes_next_word && arg->last->text[0] != '-';
    return !nvcc_lists(forwarder, text_until(arg->value, "="));
}

static bool nvcc_knows_warnings(const Forwarder *forwarder, const char *list) {
    Strings known = STRINGS("all-warnings", "cross-execution-space-call", "default-stream-launch",
                            "deprecated-declarations", "ext-lambda-captures-this",
                            "missing-launch-bounds", "reorder");
    EACH_STRING (kind, words_of_list(list))
        if (!strings_contain(known, kind) && !nvcc_lists(forwarder, kind))
            return false;
    return true;
}

static const char *after_identifier(const char *text) {
    if (text_matches(text, "#*"))
        return text;
    while (isalnum((unsigned char)*text) || *text == '_' || (unsigned char)*text > 127)
        text++;
    return text;
}

/* GCC and clang reject a definition that does not start with a name, or has a malformed parameter
 * list. For any other text after the name, as in -Dy.z, they only warn. */
static bool is_rejected_definition(const char *definition) {
    const char *name = definition + strspn(definition, "=");
    const char *rest = after_identifier(name);
    if (rest == name || *rest != '(')
        return rest == name && *definition;
    const char *parameter = text_trim(text_until(rest + 1, ")"));
    return !strchr(rest, ')') || !strchr(" .", *after_identifier(parameter));
}

static bool is_malformed_definition(const char *definition) {
    return !strchr("=(", *after_identifier(definition));
}

/* nvcc splits a -D value at each comma that is not escaped or in double quotes. A part with $ or a
 * backtick in its name is not tested, because nvcc's shell expands it. */
static bool any_split_part(const Arg *arg, bool (*test)(const char *definition)) {
    if (arg->role != ROLE_DEFINE || !strchr(arg->value, ',') || strpbrk(arg->value, "\\\""))
        return false;
    EACH_STRING (part, text_split(arg->value, ","))
        if (!strpbrk(text_until(part, "="), "$`") && test(text_trim(part)))
            return true;
    return false;
}

static const char *whole_definition(const Arg *arg) {
    return text_format("-D%s", text_replace(arg->value, ",", "\\,"));
}

/* cl.exe ignores a definition that has no name, and some links run no preprocessor. */
static bool definition_fails(const Planner *planner, const Arg *arg) {
    const Job *job = planner->job;
    return !planner->toolkit->uses_msvc &&
           (job->has_cuda_source || job->has_other_source || job->links_device_code) &&
           any_split_part(arg, is_rejected_definition);
}

/* Rewrites an nvcc option whose value only GCC accepts. Returns no words if the value is fine. */
static Strings translate_value(const Forwarder *forwarder, const Arg *arg) {
    if (definition_fails(forwarder->planner, arg))
        return STRINGS(whole_definition(arg));
    if (arg->role == ROLE_DIALECT) {
        bool keeps_gnu =
            text_starts_with(arg->value, "gnu++") && !forwarder->planner->job->has_cuda_source;
        if (!keeps_gnu && dialect_for_nvcc(arg->value))
            return STRINGS(text_format("-std=%s", dialect_for_nvcc(arg->value)));
        if (keeps_gnu || text_matches(arg->value, "c#*") || text_matches(arg->value, "gnu#*"))
            return STRINGS(flag_for_host(text_format("-std=%s", arg->value)));
    }
    if (arg->role == ROLE_LANGUAGE && text_equal(arg->value, "cuda"))
        return STRINGS("-x", "cu");
    if (text_starts_with(arg->first->text, "-Werror=") && arg->option &&
        !nvcc_knows_warnings(forwarder, arg->value))
        return STRINGS(flag_for_host(arg->first->text));
    return (Strings){0};
}

static void note_refused(Forwarder *forwarder, const char *written) {
    if (forwarder->refused.count <= max_flags_in_warning)
        strings_add_new(&forwarder->refused, written);
}

static void replace_refused(Forwarder *forwarder, const Arg *arg, Strings replacement) {
    edits_replace(&forwarder->edits, arg, replacement);
    note_refused(forwarder, strings_join(arg_words(arg), " "));
}

/* nvcc splits -DT=pair<a,b> at the comma, but that only fails if the source uses T or b. */
static void offer_whole_definition(Forwarder *forwarder, const Arg *arg) {
    Planner *planner = forwarder->planner;
    planner->plan.has_split_definition = true;
    if (plan_retry(planner, (RetryOffer){.kind = RETRY_WHOLE_DEFINITIONS}))
        replace_refused(forwarder, arg, STRINGS(whole_definition(arg)));
}

static void keep_library_in_place(Forwarder *forwarder, const Arg *arg) {
    Strings libraries = arg->role == ROLE_LIBRARY ? words_of_list(arg->value) : STRINGS(arg->value);
    EACH (const char *, library, libraries)
        *library = text_format(arg->role == ROLE_LIBRARY ? "-l%s" : "%s", *library);

    /* The archive is linked whole before nvcc's inputs, and stays an input for the device link. */
    if (forwarder->wants_whole_archives) {
        PUSH(forwarder->edits.added,
             flag_for_host(text_format("-Wl,--whole-archive,%s,--no-whole-archive",
                                       strings_join(libraries, ","))));
    } else if (arg->role == ROLE_LIBRARY && forwarder->last_mode_flag &&
               arg < forwarder->last_mode_flag) {
        edits_replace(&forwarder->edits, arg, STRINGS(flag_for_linker(libraries)));
        pass_libraries_to_nvlink(forwarder, libraries);
    }
}

static bool is_refused_msvc_flag(const Forwarder *forwarder, const Arg *arg) {
    bool passes_slashes = call_last(forwarder->planner->call, ROLE_SLASH_FORWARDING) != NULL;
    return arg->role == ROLE_MSVC_FLAG && !nvcc_lists(forwarder, arg->value) &&
           (!forwarder->nvcc_forwards ||
            (msvc_flag_find(arg->value)->is_misread && !passes_slashes));
}

static void forward(Forwarder *forwarder, const Arg *arg) {
    const HostFlag *flag = arg->role == ROLE_HOST_FLAG ? host_flag_find(arg->value) : NULL;
    Strings respelled = arg->option ? translate_value(forwarder, arg) : (Strings){0};
    if (flag && is_refused(forwarder, arg, flag))
        replace_refused(forwarder, arg, translate(forwarder, arg, flag));
    else if (is_refused_msvc_flag(forwarder, arg))
        replace_refused(forwarder, arg,
                        STRINGS(msvc_flag_for_nvcc(arg->value, msvc_flag_find(arg->value))));
    else if (respelled.count > 0)
        replace_refused(forwarder, arg, respelled);
    else if (any_split_part(arg, is_malformed_definition) &&
             strpbrk(text_until(arg->value, ","), "<({["))
        offer_whole_definition(forwarder, arg);
    else if (arg->role == ROLE_RESPONSE_FILE)
        note_refused(forwarder, arg->value);
    else if (arg->role == ROLE_LIBRARY ||
             (arg->role == ROLE_INPUT && text_ends_with(arg->value, ".a")))
        keep_library_in_place(forwarder, arg);
}

static bool differs_from_device(const Planner *planner, AbiDifference difference) {
    const char *flagged = processor_named(planner->job->platform);
    const char *processor = flagged ? flagged : planner->toolchain->processor;
    bool is_x86 = text_equal(processor, "x86_64") || text_equal(processor, "i686");
    const Compiler *host = planner->toolchain->host;
    switch (difference) {
    case DIFFERS_WHERE_CHAR_IS_SIGNED:
        return is_x86 || !processor;
    case DIFFERS_WHERE_CHAR_IS_UNSIGNED:
        return !is_x86 && processor;
    case DIFFERS_WITH_CLANG:
        return host && host->family == FAMILY_CLANG;
    case DIFFERS_ON_32_BIT_X86:
        return is_x86 && (planner->job->bits == 32 || text_equal(processor, "i686"));
    default:
        return difference == DIFFERS_EVERYWHERE;
    }
}

/* An ABI flag is refused if only our rewriting would pass it to the host compiler. If plain nvcc
 * would pass it on, it gets a warning, and the review looks for what it would change. */
static void check_abi_flag(const Forwarder *forwarder, const AbiFlag *flag) {
    Planner *planner = forwarder->planner;
    bool is_forwarded_by_us = false;
    EACH (const Replacement, replacement, forwarder->edits.replaced)
        is_forwarded_by_us |= replacement->arg == flag->arg;
    if (!is_forwarded_by_us && flag->arg->role != ROLE_HOST_OPTIONS &&
        !call_last(planner->call, ROLE_FORWARDING))
        return; /* only the linker gets it */
    const char *language = compiles_host_source_as_cuda(planner->job) ? "-x cu " : "";

    const char *text = abi_flag_fault(flag);
    const char *fix = abi_flag_fix(flag);
    PUSH(planner->plan.abi_flags, *flag);
    if (is_forwarded_by_us || *language)
        refuse_call(
            planner->chooser, NVS_ABI_FLAG, text,
            text_format("%s; or, if the flag affects none of that data, write %s-Xcompiler=%s", fix,
                        language, flag->word));
    else
        warn_unrepaired(planner->chooser, NVS_ABI_FLAG, text, fix);
}

static bool check_abi_flags(const Forwarder *forwarder) {
    const Planner *planner = forwarder->planner;
    if (!planner->job->has_cuda_source || planner->job->mode == MODE_PREPROCESS ||
        repair_is(planner->chooser, KEYWORD_OFF))
        return true;
    AbiFlags flags = host_abi_flags(planner->call);
    EACH (const AbiFlag, flag, flags)
        if (differs_from_device(planner, flag->difference))
            check_abi_flag(forwarder, flag);
    return !has_refused(planner->chooser);
}

bool plan_forwarding(Planner *planner) {
    const Call *call = planner->call;
    Forwarder forwarder = {planner, .nvcc_forwards = call_last(call, ROLE_FORWARDING) ||
                                                     call_last(call, ROLE_LINKER_FORWARDING)};
    forwarder.last_mode_flag = forwarder.nvcc_forwards ? NULL : last_mode_flag(call);
    EACH (const Arg, arg, call->args)
        forward(&forwarder, arg);
    EACH (const Input, input, planner->job->inputs)
        if (input->kind == INPUT_VERSIONED_LIBRARY)
            replace_refused(&forwarder, input->arg,
                            STRINGS(flag_for_linker(STRINGS(input->arg->value))));
    if (!check_abi_flags(&forwarder))
        return false;

    Strings shown = forwarder.refused;
    if (shown.count > max_flags_in_warning)
        shown.items[(shown.count = max_flags_in_warning) - 1] = "more";
    if (shown.count > 0 &&
        try_repair(planner->chooser, NVS_FLAG_FORWARDED,
                   text_format("nvcc does not accept %s", strings_phrase(shown, "or")),
                   "rewriting the command in nvcc's syntax",
                   "pass host flags through -Xcompiler and -Xlinker, as nvcc-safe explain shows"))
        planner->extras = edits_merge(planner->extras, forwarder.edits);
    return !has_refused(planner->chooser);
}
