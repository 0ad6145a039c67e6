#include "unspecified.h"

#include "base/releases.h"
#include "device_link.h"

static const int first_sm_with_ptx_check = 90;
static const int first_sm_with_tile_code = 80;

Arch default_arch(const Toolkit *toolkit) {
    int sm = release_of(toolkit->version).default_sm;
    return sm ? (Arch){sm, 0} : toolkit->archs.items[0];
}

typedef struct {
    Edits edits;
    const char *value, *reason;
} TargetChoice;

static TargetChoice choose_arch(const char *name, const char *reason) {
    return (TargetChoice){{.added = STRINGS(text_format("-arch=%s", name))}, name, reason};
}

static TargetChoice choose_gencodes(Gencodes gencodes, const char *reason) {
    return (TargetChoice){
        {.added = gencodes_flags(gencodes)}, strings_join(gencodes_names(gencodes), ", "), reason};
}

/* nvcc rejects -dlto with -gencode in a compile, so lto_NN targets replace it. Each target also
 * gets PTX, as it would with -dlto, for a link that does not use -dlto. */
static TargetChoice choose_for_lto_compile(const Planner *planner, Archs archs) {
    Gencodes gencodes = {0};
    EACH (const Arch, arch, archs) {
        gencodes_add(&gencodes, (Gencode){*arch, IMAGE_LTO, *arch});
        gencodes_add(&gencodes, (Gencode){*arch, IMAGE_PTX, *arch});
    }
    TargetChoice choice =
        choose_gencodes(gencodes, "-dlto, expanded to LTO code and PTX for each GPU");
    edits_drop_role(&choice.edits, planner->call, ROLE_LTO);
    if (!planner->job->relocatable)
        PUSH(choice.edits.added, "-rdc=true");
    return choice;
}

/* A call that compiles and links needs its -dlto, and so can only have one -arch. */
static TargetChoice choose_for_lto_program(const Planner *planner, Archs archs) {
    const char *reason = "with -dlto, a call that compiles and links can have only one -arch";
    if (archs.count == 1)
        return choose_arch(image_name(IMAGE_MACHINE_CODE, archs.items[0]), reason);
    Archs majors = all_major(planner->toolkit->archs);
    EACH (const Arch, arch, archs)
        if (!archs_contain(majors, *arch))
            return choose_arch("all", reason);
    return choose_arch("all-major", reason);
}

static bool writes_only_tile_code(const Call *call) {
    const Arg *phase = call_last(call, call_last(call, ROLE_PTX) ? ROLE_PTX : ROLE_CUBIN);
    return call_last(call, ROLE_TILE_ONLY) ||
           (phase && text_starts_with(phase->option->long_name, "tile"));
}

static Arch lowest_usable_arch(const Call *call, Archs archs) {
    EACH (const Arch, arch, archs)
        if (arch->sm >= first_sm_with_tile_code || !writes_only_tile_code(call))
            return *arch;
    return archs.items[0];
}

static TargetChoice choose_targets(const Planner *planner, ArchSupports supports, Archs archs) {
    const Job *job = planner->job;
    if (job->mode == MODE_SINGLE_TARGET)
        return choose_arch(image_name(IMAGE_MACHINE_CODE, lowest_usable_arch(planner->call, archs)),
                           "this kind of output holds only one target, and the lowest architecture "
                           "runs on the most GPUs");
    if (job->lto && job->has_cuda_source)
        return job->links_device_code ? choose_for_lto_program(planner, archs)
                                      : choose_for_lto_compile(planner, archs);
    return choose_gencodes(gencodes_for(supports),
                           "machine code for each GPU, and PTX for the highest architecture");
}

/* Hides a deprecation warning about our targets that nvcc's default arch would not have caused. */
static void silence_deprecation(const Planner *planner, Arch lowest, Edits *edits) {
    Release release = release_of(planner->toolkit->version);
    if (lowest.sm < release.warns_below_sm && release.default_sm >= release.warns_below_sm)
        PUSH(edits->added, "-Wno-deprecated-gpu-targets");
}

/* Some old features, such as __shfl without _sync, exist only in old virtual archs, which can still
 * be compiled to machine code for a new GPU. Returns none if the call does not allow that. */
static Gencodes gencodes_from_default(const Planner *planner, ArchSupports supports, Arch from) {
    const Job *job = planner->job;
    Gencodes gencodes = {0};
    if (!job->has_cuda_source || (job->lto && job->links_device_code) ||
        job->mode == MODE_PREPROCESS || call_last(planner->call, ROLE_PTX))
        return gencodes;
    Archs archs = {0};
    EACH (const ArchSupport, support, supports)
        if (!support->ptx_only)
            archs_insert(&archs, support->arch.sm < from.sm ? from : arch_plain(support->arch));
    EACH (const Arch, arch, archs)
        if (job->mode != MODE_SINGLE_TARGET || arch == archs.items)
            gencodes_add(&gencodes, (Gencode){from, IMAGE_MACHINE_CODE, *arch});
    if (gencodes.count > 0 && job->mode != MODE_SINGLE_TARGET)
        gencodes_add(&gencodes, (Gencode){from, IMAGE_PTX, from});
    return gencodes;
}

/* One call has one list of targets, so the user must know which files the retry applies to. */
static const char *sources_phrase(const Job *job) {
    Strings paths = {0};
    EACH (const Input, input, job->inputs)
        if (input->kind == INPUT_CUDA)
            PUSH(paths, input->arg->value);
    return paths.count > 1 ? text_format("all of %s", strings_phrase(paths, "and")) : "it";
}

void plan_without_lto(Planner *planner) {
    if (!planner->job->lto)
        return;
    edits_drop_role(&planner->targets, planner->call, ROLE_LTO);
    if (!planner->job->relocatable)
        strings_add_new(&planner->targets.added, "-rdc=true");
}

/* Returns true if the retry is taken. */
static bool offer_gencodes_from_default(Planner *planner, RetryKind kind, Gencodes gencodes,
                                        Edits without_targets) {
    Strings flags = gencodes_flags(gencodes);
    RetryOffer offer = {
        kind, NVS_OLD_SOURCE,
        text_format("compiling %s for nvcc's default, compute_%d, and generating the machine code "
                    "for %s from that PTX",
                    sources_phrase(planner->job), gencodes.items[0].from.sm,
                    archs_phrase(archs_of_kind(gencodes, IMAGE_MACHINE_CODE))),
        text_format(
            "pass %s for this file, and for every file that shares Thrust or CUB types with it",
            strings_join(flags, " "))};
    if (!plan_retry(planner, offer))
        return false;
    planner->gencodes = gencodes;
    planner->targets = edits_merge(without_targets, (Edits){.added = flags});
    plan_without_lto(planner);
    planner->plan.substitution = (ArchSubstitution){0};
    return true;
}

static void offer_default_arch(Planner *planner, ArchSupports supports, Edits without_targets) {
    const Job *job = planner->job;
    Arch fallback = default_arch(planner->toolkit);
    Archs archs = supported_archs(supports);
    if ((archs.count == 1 && arch_equal(archs.items[0], fallback)) ||
        !(job->has_cuda_source || job->has_other_source))
        return;
    planner->plan.chosen_targets = job->is_compiler_test ? NULL : archs_phrase(archs);

    Gencodes gencodes = gencodes_from_default(planner, supports, fallback);
    RetryOffer plain = {
        RETRY_DEFAULT_ARCH, NVS_TARGETS_LEFT_OPEN,
        text_format("compiling %s for nvcc's default, sm_%d", sources_phrase(job), fallback.sm),
        text_format("pass -arch=sm_%d", fallback.sm)};
    /* A device link for an arch that its inputs lack would only warn, and yield no kernels. */
    bool may_be_plain = link_inputs_support(planner, fallback);
    bool is_plain = false;
    if (gencodes.count == 0)
        is_plain = may_be_plain && plan_retry(planner, plain);
    else if (offer_gencodes_from_default(planner, RETRY_DEFAULT_ARCH, gencodes, without_targets))
        planner->plan.chosen_targets = NULL;

    plain.kind = RETRY_WITHOUT_GUESSES;
    if (may_be_plain && planner->plan.has_guessed_targets && plan_retry(planner, plain))
        is_plain = true;
    if (is_plain) {
        planner->targets = without_targets;
        planner->gencodes = (Gencodes){0};
        planner->plan.chosen_targets = NULL;
        planner->plan.substitution = (ArchSubstitution){0};
    }
}

bool plan_old_intrinsics(Planner *planner, Edits without_targets) {
    Gencodes gencodes = gencodes_from_default(planner, planner->toolchain->supports,
                                              default_arch(planner->toolkit));
    return gencodes.count > 0 && !planner->job->relocatable && !planner->job->lto &&
           !repair_is(planner->chooser, KEYWORD_OFF) &&
           offer_gencodes_from_default(planner, RETRY_OLD_INTRINSICS, gencodes, without_targets);
}

/* From CUDA 13 on, nvcc -ptx checks its output with ptxas for sm_90 or later, but not for its
 * default arch. The check hangs if the output is a pipe, and fails on OptiX calls. Before 13.2 no
 * option turns it off, so ptxas is made to print its version instead. */
static void skip_ptx_check(const Planner *planner, Arch arch, Edits *edits) {
    const Arg *phase = call_last(planner->call, ROLE_PTX);
    Version version = planner->toolkit->version;
    if (!phase || !text_equal(phase->option->long_name, "ptx") || version.major < 13 ||
        arch.sm < first_sm_with_ptx_check || planner->job->links_device_code)
        return;
    if (version_compare(version, (Version){13, 2}) >= 0)
        PUSH(edits->added, "--skip-ptx-semantics-check");
    else if (planner->call->traits->uses_shell)
        PUSH(edits->added, "-Xptxas=--version,>/dev/null");
}

/* Whether plain nvcc would have built for its default arch or an older one, as it does for
 * -arch=native with no GPU. A build that asked for a newer arch must see its errors, which a retry
 * with the default could hide by compiling the kernel's body out. */
static bool plain_nvcc_builds_default(const Planner *planner) {
    const RequestedGencodes *asked = &planner->job->asked;
    if (asked->keyword)
        return planner->toolchain->spec.kind != TARGETS_DETECTED;
    bool has_older = !asked->origin;
    EACH (const Gencode, gencode, asked->gencodes)
        has_older |= gencode->from.sm <= default_arch(planner->toolkit).sm;
    return has_older;
}

static const char *origin_of_choice(const Job *job) {
    if (!job->asked.origin)
        return "left open by the build";
    return text_format(job->asked.keyword ? "-arch=native in %s" : "no usable entry in %s",
                       job->asked.origin->source->name);
}

Edits without_target_flags(const Planner *planner) {
    Edits edits = {0};
    edits_drop_role(&edits, planner->call, ROLE_ARCH);
    edits_drop_role(&edits, planner->call, ROLE_CODE);
    edits_drop_role(&edits, planner->call, ROLE_GENCODE);
    return edits;
}

void replace_target_flags(Planner *planner, Gencodes gencodes, Strings flags) {
    Edits edits = without_target_flags(planner);
    EACH_STRING (flag, planner->targets.added)
        if (!text_matches_any(flag, "-gencode=* -arch=*"))
            PUSH(edits.added, flag);
    strings_extend(&edits.added, flags);
    planner->targets = edits;
    planner->gencodes = gencodes;
}

/* gpu.fallback is only a guess, so it gives way to a source that needs a newer GPU. If the source
 * needs sm_61, that entry replaces sm_60, so that the GPUs which can run it stay covered. */
static ArchSupports without_too_old(Planner *planner, ArchSupports supports) {
    if (planner->toolchain->spec.kind != TARGETS_FALLBACK || !planner->job->has_cuda_source ||
        planner->job->is_compiler_test)
        return supports;
    Arch lowest = {0};
    RetryOffer offer = {RETRY_NEWER_TARGETS, NVS_TARGET_TOO_OLD,
                        "leaving out the entries of gpu.fallback that are below sm_{value}", NULL};
    EACH_STRING (value, plan_retry_values(planner, offer))
        lowest.sm = text_number(value) > lowest.sm ? text_number(value) : lowest.sm;
    ArchSupports kept = {0};
    EACH (const ArchSupport, support, supports) {
        if (support->arch.sm >= lowest.sm)
            PUSH(kept, *support);
        else if (arch_major(support->arch) == arch_major(lowest) &&
                 archs_contain(planner->toolkit->archs, lowest))
            PUSH(kept, (ArchSupport){support->verdict, lowest, support->ptx_only});
    }
    return kept.count > 0 ? kept : supports;
}

bool plan_unspecified_targets(Planner *planner, Edits without_targets, Arch replaced) {
    const Job *job = planner->job;
    planner->targets = without_targets;
    if (job->has_kernel_image && !job->links_device_code)
        return record_choice(planner->chooser, TOPIC_TARGETS, "as written",
                             "the input is already compiled", "the build");

    ArchSupports supports = without_too_old(planner, planner->toolchain->supports);
    if (!plan_link_targets(planner, &supports))
        return false;
    Archs archs = supported_archs(supports);
    if (archs.count == 0)
        return record_choice(planner->chooser, TOPIC_TARGETS, "nvcc's default",
                             "the toolkit supports none of the GPUs", "nvcc");

    planner->gencodes = gencodes_for(supports);
    TargetChoice choice = choose_targets(planner, supports, archs);
    silence_deprecation(planner, archs.items[0], &choice.edits);
    planner->targets = edits_merge(without_targets, choice.edits);
    record_choice(planner->chooser, TOPIC_TARGETS, choice.value, choice.reason,
                  origin_of_choice(job));
    note_fallback_targets(planner->chooser);
    Archs chosen = virtual_archs(planner->gencodes);
    if (job->mode == MODE_SINGLE_TARGET)
        chosen.count = 1;
    if (replaced.sm != 0 || plain_nvcc_builds_default(planner))
        planner->plan.substitution = (ArchSubstitution){
            chosen, .original = replaced.sm != 0 ? replaced : default_arch(planner->toolkit)};
    planner->plan.has_guessed_targets = planner->toolchain->spec.kind == TARGETS_FALLBACK &&
                                        text_equal(planner->toolchain->spec.origin, "the default");
    if (plain_nvcc_builds_default(planner)) {
        skip_ptx_check(planner, archs.items[0], &planner->targets);
        offer_default_arch(planner, supports, without_targets);
    } else {
        (void)plan_old_intrinsics(planner, without_targets);
    }
    return true;
}
