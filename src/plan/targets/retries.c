/* The retries that give one file other targets than the rest of the build has. */
#include "../passes.h"
#include "unspecified.h"

enum {
    /* From CCCL 3.1 or 3.2 on, CUB's inline namespace has the same name as Thrust's. */
    FIRST_WITH_SHARED_NAME = 300100
};

/* The forms of that name in CCCL 2.3, 2.8 and 3.2. Each takes the version and the list. */
static const char *const thrust_name_formats[] = {"THRUST_%d_%s_NS", "THRUST_%d_SM_%s_NS",
                                                  "_V_%d_SM_%s"};

/* The suffix that the list already uses for this SM, or else the one that serves the same GPUs as
 * the plain target does. It is 0 if there is none. */
static char suffix_for(const Planner *planner, int sm) {
    EACH (const Gencode, gencode, planner->gencodes)
        if (gencode->from.sm == sm && gencode->from.suffix)
            return gencode->from.suffix;
    char suffix = 0;
    EACH (const Target, target, planner->toolchain->spec.targets) {
        bool is_served = image_runs_on(IMAGE_MACHINE_CODE, (Arch){sm, 0}, target->arch);
        bool has_own_code = archs_contain(archs_of_kind(planner->gencodes, IMAGE_MACHINE_CODE),
                                          arch_plain(target->arch));
        if (target->arch.sm == sm && !suffix)
            suffix = 'a';
        else if (target->arch.sm != sm && is_served && !has_own_code)
            suffix = 'f';
    }
    bool exists = archs_contain(planner->toolkit->archs, (Arch){sm, suffix});
    if (planner->toolchain->spec.kind == TARGETS_FALLBACK || !exists)
        return 0;
    return suffix;
}

static Gencodes with_suffix(Gencodes gencodes, Arch specific) {
    Gencodes changed = {0};
    EACH (const Gencode, listed, gencodes) {
        Gencode gencode = *listed;
        if (gencode.from.sm == specific.sm && !gencode.from.suffix) {
            gencode.from = specific;
            gencode.arch = gencode.arch.sm == specific.sm ? specific : gencode.arch;
        }
        gencodes_add(&changed, gencode);
    }
    return changed;
}

/* Instructions such as wgmma exist only in a target with an `a` or `f` suffix. A file that fails
 * for lack of one is retried with it, if it is being built for a GPU that has such a target. */
bool plan_specific_targets(Planner *planner) {
    const Job *job = planner->job;
    if (!may_repair_source(planner) || !job->has_cuda_source || job->lto)
        return true;
    RetryOffer offer = {RETRY_SPECIFIC_TARGET,
                        .action =
                            "building it for that target, which only that kind of GPU can run"};
    EACH_STRING (value, plan_retry_values(planner, offer)) {
        Arch specific = {text_number(value), suffix_for(planner, text_number(value))};
        if (!specific.suffix)
            continue;
        Gencodes gencodes = with_suffix(planner->gencodes, specific);
        replace_target_flags(planner, gencodes,
                             job->mode == MODE_SINGLE_TARGET
                                 ? STRINGS(text_format("-arch=sm_%s", arch_text(specific)))
                                 : gencodes_flags(gencodes));
    }
    return true;
}

static Gencodes from_older_arch(Gencodes gencodes, Archs chosen, Arch older) {
    Gencodes changed = {0};
    EACH (const Gencode, listed, gencodes) {
        Gencode gencode = *listed;
        if (archs_contain(chosen, gencode.from) && gencode.from.sm > older.sm)
            gencode = (Gencode){older, gencode.kind == IMAGE_PTX ? IMAGE_PTX : IMAGE_MACHINE_CODE,
                                gencode.kind == IMAGE_PTX ? older : arch_plain(gencode.arch)};
        else if (gencode.kind == IMAGE_LTO)
            gencode.kind = IMAGE_MACHINE_CODE;
        gencodes_add(&changed, gencode);
    }
    return changed;
}

/* Generates the GPUs' machine code from an older virtual arch than the one that nvcc-safe chose.
 * That is what the driver's JIT would do, and it keeps a kernel that has code only for older GPUs.
 */
bool plan_older_arch(Planner *planner) {
    const Job *job = planner->job;
    ArchSubstitution *substitution = &planner->plan.substitution;
    if (!job->has_cuda_source || job->mode <= MODE_PREPROCESS || job->is_compiler_test)
        substitution->chosen = (Archs){0};
    if (substitution->chosen.count == 0)
        return true;
    Strings values = planner->retries.values[RETRY_OLDER_ARCH];
    if (values.count == 0)
        return true;

    Arch older = {text_number(LAST(values)), 0};
    Gencodes gencodes = from_older_arch(planner->gencodes, substitution->chosen, older);
    Strings flags = gencodes_flags(gencodes);
    if (call_last(planner->call, ROLE_PTX))
        flags = STRINGS(text_format("-arch=%s", image_name(IMAGE_PTX, older)));
    else if (job->mode == MODE_SINGLE_TARGET)
        flags.count = 1;
    replace_target_flags(planner, gencodes, flags);
    plan_without_lto(planner);
    *substitution = (ArchSubstitution){0};
    planner->plan.chosen_targets = NULL;
    return true;
}

/* Thrust's namespace is named after the virtual archs of the compile. A file that a retry gives
 * other archs could therefore no longer pass a device_vector to the rest of the build.
 *
 * Redefining __CUDA_ARCH_LIST__ would keep the name, but CUB chooses its kernels by that list, and
 * the linker would pair one file's launch code with another file's kernels. So only the name is
 * mapped back, by a macro. The namespaces that hold kernels get a name of their own instead. */
bool plan_thrust_names(Planner *planner) {
    Plan *plan = &planner->plan;
    if (plan->arch_list.count == 0)
        plan->arch_list = virtual_archs(planner->gencodes);
    if (plan->arch_list.count == 0 && planner->toolkit->archs.count > 0)
        PUSH(plan->arch_list, default_arch(planner->toolkit));

    int version = planner->retries.thrust_version;
    const char *own = arch_list_text(plan->arch_list, "_");
    const char *usual = arch_list_text(planner->retries.usual_archs, "_");
    if (version == 0 || !*usual || text_equal(own, usual))
        return true;
    Strings *flags = &planner->extras.added;
    for (size_t i = 0; i < COUNT_OF(thrust_name_formats); i++)
        PUSH(*flags, text_format("-D%s=%s", text_format(thrust_name_formats[i], version, own),
                                 text_format(thrust_name_formats[i], version, usual)));
    PUSH(*flags, text_format("-Dcuda_cub=cuda_cub_%s", own));
    if (version >= FIRST_WITH_SHARED_NAME)
        PUSH(*flags, text_format("-Dcub=cub_%s", own));
    return true;
}
