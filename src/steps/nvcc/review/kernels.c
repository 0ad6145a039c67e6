/* Checks that no kernel has lost its body to a virtual arch that the build did not ask for. */
#include "checks.h"

#include "base/releases.h"
#include "machine/configured.h"
#include "proof/signature.h"
#include "toolchain/arch_support.h"

#include <string.h>

/* These parts of a symbol differ between two compiles of one source. */
#define UNSTABLE_NAMES "_GLOBAL__N* _INTERNAL* THRUST_#* CUB_#* _V_#* cuda_cub* cub_#*"
#define TOOLKIT_KERNELS "_ZN3cub* _ZN6thrust* _ZN*cub_#* *11EmptyKernel*"

static const char *stable_name(const char *symbol) {
    Buffer name = {0};
    for (const char *at = symbol; *at;) {
        const char *start = at;
        int length = 0;
        if (!text_read_number(&at, &length) || strlen(at) < (size_t)length)
            length = *at != '\0';
        if (!text_matches_any(text_slice(at, (size_t)length), UNSTABLE_NAMES))
            buffer_add(&name, start, (size_t)(at + length - start));
        at += length;
    }
    return buffer_text(name);
}

static void add_functions(PtxFunctions *functions, const char *ptx) {
    PtxFunctions all = ptx_functions(ptx);
    EACH (const PtxFunction, function, all)
        if (!text_matches_any(function->name, TOOLKIT_KERNELS))
            PUSH(*functions, *function);
}

/* One that ignores all of its parameters is at most a placeholder, such as assert(false). */
static bool has_body(const PtxFunction *function) {
    return function->has_effect && (function->parameters == 0 || function->parameters_read > 0);
}

static const char *label(const PtxFunction *function) {
    return signature_of(function->name).name;
}

/* Returns false if the sources do not compile for that arch. */
static bool compile_for(Review review, Arch arch, PtxFunctions *functions) {
    *functions = (PtxFunctions){0};
    for (size_t i = 0; i < probe_source_count(probe_of(review), true); i++) {
        ProbeResult result = probe_ptx(probe_of(review), i, arch);
        if (!result.is_ok)
            return false;
        add_functions(functions, result.text);
    }
    return true;
}

/* Returns false if the output has no optimized PTX for that arch, or for any if it is all zeros. */
static bool read_output(Review review, Arch arch, PtxFunctions *functions) {
    bool is_found = false;
    EACH_STRING (path, review.written) {
        DeviceCode code = device_code_read(path);
        EACH (const Container, container, code.containers)
            EACH (const Image, image, container->images) {
                Buffer ptx;
                if (image->kind != IMAGE_PTX || (arch.sm && image->arch.sm != arch.sm) ||
                    image_bytes(container, image, &ptx) || strstr(buffer_text(ptx), ", debug\n"))
                    continue;
                add_functions(functions, buffer_text(ptx));
                is_found = true;
            }
    }
    return is_found;
}

static bool functions_for(Review review, Arch arch, PtxFunctions *functions) {
    return read_output(review, arch, functions) || compile_for(review, arch, functions);
}

static bool is_empty_on_purpose(Review review, const PtxFunction *function) {
    Strings parts = text_split(text_until(label(function), "<"), ": ");
    return parts.count > 0 && sources_define_empty(sources_of(review), LAST(parts));
}

static const PtxFunction *first_without_body(Review review, PtxFunctions functions,
                                             int least_parameters) {
    EACH (const PtxFunction, function, functions)
        if (!has_body(function) && function->parameters >= least_parameters &&
            !is_empty_on_purpose(review, function))
            return function;
    return NULL;
}

/* A function that has a body in `from` and none in `to`, or NULL. So does one that reads fewer of
 * its parameters there, or no memory. */
static const PtxFunction *first_lost(PtxFunctions from, PtxFunctions to) {
    Strings names = {0};
    EACH (const PtxFunction, other, to)
        PUSH(names, stable_name(other->name));
    EACH (const PtxFunction, function, from) {
        const char *name = stable_name(function->name);
        /* A device function may have been inlined. */
        bool is_lost = function->is_kernel;
        for (size_t i = 0; i < names.count; i++)
            if (text_equal(names.items[i], name))
                is_lost = !has_body(&to.items[i]) ||
                          to.items[i].parameters_read < function->parameters_read ||
                          to.items[i].reads_memory < function->reads_memory;
        if (is_lost && has_body(function))
            return function;
    }
    return NULL;
}

/* A branch that is lost from a function which nothing calls changes no code. */
static bool has_same_code(PtxFunctions from, PtxFunctions to) {
    EACH (const PtxFunction, function, from) {
        bool is_found = false;
        EACH (const PtxFunction, other, to)
            is_found |= other->code_hash == function->code_hash;
        if (!is_found)
            return false;
    }
    return true;
}

/* Whether our own output shows a sign of lost code, which is worth another compile. */
static bool ignores_inputs(PtxFunctions functions, ArchEffect effect) {
    EACH (const PtxFunction, function, functions)
        if (!has_body(function) || function->parameters_read < function->parameters ||
            (effect.is_indirect && !function->reads_memory))
            return true;
    return false;
}

/* The sources under the arch that plain nvcc would have used, and under ours. */
typedef struct {
    Review review;
    Arch original, ours;
    PtxFunctions of_original, of_ours;
} Comparison;

static bool loses_branch(const Comparison *both, Arch candidate) {
    const ProjectSources *sources = sources_of(both->review);
    return arch_effect(sources, both->original.sm, candidate.sm).lost_branch ||
           arch_effect(sources, both->ours.sm, candidate.sm).lost_branch;
}

/* An older arch that has the kernels of both, and with `keeps_branches` their other code too. The
 * original comes first, because that is plain nvcc's own program. Returns zeros if there is none.
 */
static Arch arch_with_all_code(const Comparison *both, bool keeps_branches) {
    Archs known = both->review.step->plan.toolchain.toolkit->archs;
    Archs candidates = {0};
    if (archs_contain(known, both->original))
        PUSH(candidates, both->original);
    for (size_t i = known.count; i-- > 0;)
        if (!known.items[i].suffix && !chip_of(known.items[i]).is_tegra &&
            known.items[i].sm < both->ours.sm && known.items[i].sm > both->original.sm)
            PUSH(candidates, known.items[i]);

    Arch last_tried = both->ours;
    EACH (const Arch, arch, candidates) {
        PtxFunctions functions = both->of_original;
        bool is_original = arch_equal(*arch, both->original);
        if ((keeps_branches && loses_branch(both, *arch)) ||
            (!is_original &&
             !arch_effect(sources_of(both->review), last_tried.sm, arch->sm).differs))
            continue;
        last_tried = is_original ? last_tried : *arch;
        if ((is_original || compile_for(both->review, *arch, &functions)) &&
            !first_lost(both->of_original, functions) && !first_lost(both->of_ours, functions))
            return *arch;
    }
    return (Arch){0};
}

/* The original's kernels, apart from those for which the source has written a stub for newer GPUs,
 * beside other kernels that work there. Its host code chooses among them. */
static PtxFunctions without_stubbed_kernels(const Comparison *both) {
    Strings stubs = {0};
    bool has_others = false;
    EACH (const PtxFunction, function, both->of_ours)
        if (has_body(function))
            has_others |= function->is_kernel;
        else if (function->traps || is_empty_on_purpose(both->review, function))
            PUSH(stubs, stable_name(function->name));
    PtxFunctions kept = {0};
    EACH (const PtxFunction, function, both->of_original)
        if (!has_others || !strings_contain(stubs, stable_name(function->name)))
            PUSH(kept, *function);
    return kept;
}

static Cause use_older_arch(Review review, Arch older, const char *fault) {
    Cause cause = {"review", .value = text_format("%d", older.sm)};
    cause.retries = retries_with(review.step->retries, RETRY_OLDER_ARCH, STRINGS(cause.value));
    RetryOffer *offer = NEW(RetryOffer);
    *offer = (RetryOffer){
        RETRY_OLDER_ARCH, NVS_OLD_SOURCE,
        text_format("generating the machine code from compute_%d, which has that code", older.sm),
        NULL};
    cause.retry = offer;
    cause.message =
        message_warning(NVS_OLD_SOURCE, fault,
                        "if that code suits newer GPUs too, change its test of __CUDA_ARCH__");
    return cause;
}

static Cause compare_archs(Comparison both, ArchEffect effect) {
    Review review = both.review;
    if (!functions_for(review, both.ours, &both.of_ours))
        return (Cause){0};
    if (!ignores_inputs(both.of_ours, effect) && !effect.lost_branch && !effect.drops_kernel)
        return (Cause){0};

    bool is_buildable = archs_contain(review.step->plan.toolchain.toolkit->archs, both.original);
    bool is_compiled = compile_for(review, both.original, &both.of_original);
    if (!is_compiled && (is_buildable || !effect.lost_branch))
        return (Cause){0}; /* the source was never meant for that arch */
    if (!is_buildable)
        both.of_original = without_stubbed_kernels(&both);
    const PtxFunction *lost = is_compiled ? first_lost(both.of_original, both.of_ours) : NULL;
    if (!lost &&
        (!effect.lost_branch || (is_compiled && has_same_code(both.of_original, both.of_ours))))
        return (Cause){0};

    const char *fault =
        lost ? text_format("%s has code for sm_%d that is left out for sm_%d", label(lost),
                           both.original.sm, both.ours.sm)
             : text_format(
                   "the code at %s is compiled for sm_%d, and nothing takes its place for sm_%d",
                   effect.lost_branch, both.original.sm, both.ours.sm);
    Arch older = is_compiled ? arch_with_all_code(&both, true) : (Arch){0};
    if (older.sm == 0 && lost)
        older = arch_with_all_code(&both, false);
    if (older.sm != 0)
        return use_older_arch(review, older, fault);

    /* If the source has other kernels for the newer GPU, it chooses among them when it runs. */
    if (is_buildable || (is_compiled && first_lost(both.of_ours, both.of_original)))
        return (Cause){0};
    return refusal(NVS_KERNEL_LOST,
                   text_format("%s, and CUDA %s has no virtual arch that keeps it", fault,
                               version_text(review.step->plan.toolchain.toolkit->version)),
                   text_format("change the source's test of __CUDA_ARCH__ to accept %d0, or use a "
                               "toolkit that can build for sm_%d",
                               both.ours.sm, both.original.sm));
}

Cause check_chosen_archs(Review review) {
    ArchSubstitution substitution = review.step->plan.substitution;
    /* Of several archs, the first that lacks a branch is compared. Otherwise it is the last that
     * differs, whose PTX is usually in the output. */
    Comparison both = {review, .original = substitution.original};
    ArchEffect effect = {0};
    EACH (const Arch, arch, substitution.chosen) {
        ArchEffect its = arch_effect(sources_of(review), both.original.sm, arch->sm);
        if (its.drops_code && !effect.lost_branch &&
            (arch->sm > both.original.sm ||
             !archs_contain(review.step->plan.toolchain.toolkit->archs, both.original))) {
            effect = its;
            both.ours = *arch;
        }
    }
    if (!effect.drops_code ||
        (substitution.is_from_cmake && find_cmake_list() == CMAKE_LIST_REQUESTED))
        return (Cause){0};
    return compare_archs(both, effect);
}

/* The source failed for the GPU's arch, and has been compiled for nvcc's default instead. */
Cause check_default_arch(Review review) {
    const Plan *first = &review.first->plan;
    const bool *taken = review.step->retries.is_taken;
    if (!(taken[RETRY_DEFAULT_ARCH] || taken[RETRY_OLD_INTRINSICS]) || first->has_guessed_targets ||
        !review.step->job.has_cuda_source || first->arch_list.count == 0)
        return (Cause){0};
    Arch wanted = LAST(first->arch_list);
    Arch used = review.step->plan.arch_list.items[0];
    ArchEffect effect = arch_effect(sources_of(review), wanted.sm, used.sm);

    /* Where the build asked for the GPU's arch, the program must be the one that it asked for.
     * Otherwise it is plain nvcc's, and is refused only if that has an empty kernel. */
    bool is_requested = taken[RETRY_OLD_INTRINSICS] && !(first->substitution.is_from_cmake &&
                                                         find_cmake_list() == CMAKE_LIST_DEFAULT);
    PtxFunctions functions = {0};
    if (!is_requested && effect.drops_code)
        (void)functions_for(review, used, &functions);
    const PtxFunction *empty = first_without_body(review, functions, effect.lost_branch ? 0 : 1);
    if (!empty && !(is_requested && effect.differs))
        return (Cause){0};
    return refusal(
        NVS_KERNEL_LOST,
        text_format("the source does not compile for sm_%d, and for nvcc's default, sm_%d, %s",
                    wanted.sm, used.sm,
                    empty
                        ? text_format("%s is empty", label(empty))
                        : "its tests of __CUDA_ARCH__ select other code than the build asked for"),
        text_format("correct the errors that -arch=sm_%d gives; for __shfl, __any, __all and "
                    "__ballot, use the _sync forms",
                    wanted.sm));
}

/* nvcc only warns if device code calls a host function, and drops the call with all that follows.
 */
Cause check_calls_to_host(Review review, const Attempt *attempt) {
    bool hides_warnings = false;
    EACH (const Arg, arg, review.step->call.args)
        hides_warnings |= arg->option && text_equal(arg->option->long_name, "disable-warnings");
    Archs archs = review.step->plan.arch_list;
    if (!review.step->job.has_cuda_source || archs.count == 0 ||
        setting_is(&review.step->settings, SETTING_BUILD_REPAIR, KEYWORD_OFF) ||
        !(hides_warnings || strstr(attempt->diagnostics, "calling a __host__ function")))
        return (Cause){0};
    PtxFunctions functions = {0};
    if (!read_output(review, (Arch){0}, &functions) && !hides_warnings)
        (void)compile_for(review, LAST(archs), &functions);
    const PtxFunction *empty = first_without_body(review, functions, 1);
    /* A kernel for another generation is empty too. */
    if (!empty || arch_effect(sources_of(review), 1, LAST(archs).sm).lost_branch ||
        arch_effect(sources_of(review), LAST(review.step->plan.toolchain.toolkit->archs).sm,
                    archs.items[0].sm)
            .drops_code)
        return (Cause){0};

    Attempt with_warnings = *attempt;
    with_warnings.can_repeat = true; /* the caller refuses a retry that it cannot take */
    for (size_t i = 0; hides_warnings && i < probe_source_count(probe_of(review), true); i++)
        with_warnings.diagnostics =
            text_format("%s\n%s", with_warnings.diagnostics,
                        probe_ptx(probe_of(review), i, LAST(archs)).diagnostics);
    Cause cause = find_cause(&with_warnings, review.step->retries);
    if (cause.retry || cause.message.code != NVS_BROKEN_KERNEL)
        return cause.retry ? cause : (Cause){0};
    return refusal(
        NVS_BROKEN_KERNEL,
        text_format("%s does nothing, because %s", label(empty), cause.message.text),
        "mark the called function __host__ __device__; build.repair = off builds it all the same");
}

/* The preprocessor turns __global__ into an attribute, which cl.exe spells in its own way. */
static Strings kernel_definitions(const char *text) {
    Strings heads = {0};
    EACH_STRING (mark, STRINGS("__attribute__((global))", "__declspec(__global__)"))
        for (const char *at = text_after_first(text, mark); at; at = text_after_first(at, mark))
            if (at[strcspn(at, ";{")] == '{')
                PUSH(heads, strings_join(text_split(text_until(at, "{"), WHITE_SPACE), " "));
    return heads;
}

static Strings kernels_defined_for(Review review, size_t source, Arch arch) {
    Strings flags = STRINGS(text_format("-arch=%s", image_name(IMAGE_PTX, arch)));
    return kernel_definitions(probe_preprocessed(probe_of(review), source, flags).text);
}

/* The host's half of each kernel comes from the newest arch that is compiled. If gpu.only drops
 * that one, a kernel that only it defines would become an undefined symbol. */
bool narrowing_drops_kernels(Review review) {
    const Plan *plan = &review.step->plan;
    Archs kept = virtual_archs(plan->gencodes);
    if (!review.step->job.has_cuda_source || kept.count == 0 || plan->arch_list.count == 0 ||
        LAST(plan->arch_list).sm <= LAST(kept).sm ||
        !arch_effect(sources_of(review), LAST(plan->arch_list).sm, LAST(kept).sm).drops_declaration)
        return false;
    for (size_t i = 0; i < probe_source_count(probe_of(review), true); i++) {
        Strings left = kernels_defined_for(review, i, LAST(kept));
        EACH_STRING (kernel, kernels_defined_for(review, i, LAST(plan->arch_list)))
            if (!strings_contain(left, kernel))
                return true;
    }
    return false;
}
