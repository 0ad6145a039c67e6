/* Generates the GPUs' machine code from an older virtual arch than the one that nvcc-safe chose.
 * That is what the driver's JIT would do, and it keeps a kernel that has code only for older GPUs.
 */
#include "../steps.h"
#include "unspecified.h"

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
