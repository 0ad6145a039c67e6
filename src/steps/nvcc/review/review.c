#include "checks.h"
#include "diagnose/source_line.h"

#include <string.h>

/* The build gives the flag to the host compiler on purpose, and that is harmless in a file that has
 * nothing of the kind which it changes. */
static Cause check_abi_flags(Review review) {
    EACH (const AbiFlag, flag, review.step->plan.abi_flags)
        if (flag->rule->code && sources_have(sources_of(review), flag->rule->code))
            return refusal(
                NVS_ABI_FLAG, abi_flag_fault(flag),
                text_format("%s; if no kernel uses such data, build.repair = off allows the flag",
                            abi_flag_fix(flag)));
    return (Cause){0};
}

static bool defines_kernel(const char *text) {
    if (!strstr(text, "__global__"))
        return false;
    SourceLines lines = source_lines(text, 0);
    bool has_runtime = false;
    /* A kernel inside these is the argument of a macro, which may make it a string. */
    int parentheses = 0;
    EACH (const SourceLine, line, lines) {
        if (*line->code == '#' && strstr(line->code, "__global__"))
            return false; /* the source has its own meaning for the word */
        has_runtime |= text_matches(line->code, "*include*<cuda_runtime*") ||
                       text_starts_with(included_name(line, "\"") ? included_name(line, "\"") : "",
                                        "cuda_runtime");
        const char *mark = strstr(line->code, "__global__");
        for (const char *at = line->code; *at; at++) {
            if (at == mark && parentheses == 0 && has_runtime && line->is_in_default &&
                line->text[strcspn(line->text, ";{\\")] == '{')
                return true;
            parentheses += (*at == '(') - (*at == ')');
        }
    }
    return false;
}

/* A host compiler ignores __global__ once it has seen cuda_runtime.h. So a simple kernel compiles
 * as a host function, and launching it fails in silence. */
static Cause check_host_sources(Review review, const Attempt *attempt) {
    const Step *step = review.step;
    EACH (const Input, input, step->job.inputs) {
        Buffer text;
        const char *path = input->arg->value;
        if (input->kind != INPUT_HOST_SOURCE ||
            attempt->read_source(path, SOURCE_BYTE_LIMIT, &text) != READ_OK ||
            !defines_kernel(buffer_text(text)))
            continue;
        EACH (const RetryOffer, offer, step->plan.retries)
            if (offer->kind == RETRY_AS_CUDA)
                return (Cause){"review", .retry = offer,
                               .retries = retries_with(step->retries, RETRY_AS_CUDA, STRINGS(path)),
                               .message.text =
                                   text_format("nvcc treats %s as C or C++ because of the file "
                                               "name, but the source defines a kernel",
                                               path)};
    }
    return (Cause){0};
}

static Cause check_dropped_libraries(Review review) {
    const Step *step = review.step;
    if (!step->retries.is_taken[RETRY_DROP_LIBRARY])
        return (Cause){0};
    return review_dropped_libraries(review.written,
                                    (Question){.toolkit = step->plan.toolchain.toolkit,
                                               .files = call_values(&step->call, ROLE_INPUT),
                                               .paths = search_paths_of(&step->call)});
}

Cause review_run(Review review, const Attempt *attempt) {
    const Job *job = &review.step->job;
    if (job->mode <= MODE_PREPROCESS || job->is_compiler_test || job->dry_run ||
        review.step->call.why_unreadable)
        return (Cause){0};
    Cause cause = check_dropped_libraries(review);
    cause = cause.name ? cause : check_host_sources(review, attempt);
    cause = cause.name ? cause : check_abi_flags(review);
    cause = cause.name ? cause : check_dialect(review);
    cause = cause.name ? cause : check_chosen_archs(review);
    cause = cause.name ? cause : check_default_arch(review);
    return cause.name ? cause : check_calls_to_host(review, attempt);
}

Retries review_before_running(Review review, bool can_repeat, Messages *messages) {
    Retries retries = review.step->retries;
    if (narrowing_drops_kernels(review))
        retries = retries_with(retries, RETRY_KEEP_NEWEST, (Strings){0});
    Cause cause = can_repeat ? (Cause){0} : check_chosen_archs(review);
    if (cause.name)
        PUSH(*messages, cause.message);
    return cause.retry ? retries_with(retries, cause.retry->kind, STRINGS(cause.value)) : retries;
}
