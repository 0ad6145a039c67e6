/* Thrust's namespace is named after the virtual archs of the compile. A file that a retry gives
 * other archs could therefore no longer pass a device_vector to the rest of the build.
 *
 * Redefining __CUDA_ARCH_LIST__ would keep the name, but CUB chooses its kernels by that list, and
 * the linker would pair one file's launch code with another file's kernels. So only the name is
 * mapped back, by a macro. The namespaces that hold kernels get a name of their own instead. */
#include "../steps.h"
#include "unspecified.h"

enum {
    /* From CCCL 3.1 or 3.2 on, CUB's inline namespace has the same name as Thrust's. */
    FIRST_WITH_SHARED_NAME = 300100
};

/* The forms of the name in CCCL 2.3, 2.8 and 3.2. Each takes the version and the list. */
static const char *const name_formats[] = {"THRUST_%d_%s_NS", "THRUST_%d_SM_%s_NS", "_V_%d_SM_%s"};

static const char *list_in_name(Archs archs) {
    Strings numbers = {0};
    EACH (const Arch, arch, archs)
        strings_add_new(&numbers, text_format("%d0", arch->sm));
    return strings_join(numbers, "_");
}

bool plan_thrust_names(Planner *planner) {
    Plan *plan = &planner->plan;
    if (plan->arch_list.count == 0)
        plan->arch_list = virtual_archs(planner->gencodes);
    if (plan->arch_list.count == 0 && plan->toolkit->archs.count > 0)
        PUSH(plan->arch_list, default_arch(plan->toolkit));

    int version = planner->retries.thrust_version;
    const char *own = list_in_name(plan->arch_list);
    const char *usual = list_in_name(planner->retries.usual_archs);
    if (version == 0 || !*usual || text_equal(own, usual))
        return true;
    Strings *flags = &planner->extras.added;
    for (size_t i = 0; i < COUNT_OF(name_formats); i++)
        PUSH(*flags, text_format("-D%s=%s", text_format(name_formats[i], version, own),
                                 text_format(name_formats[i], version, usual)));
    PUSH(*flags, text_format("-Dcuda_cub=cuda_cub_%s", own));
    if (version >= FIRST_WITH_SHARED_NAME)
        PUSH(*flags, text_format("-Dcub=cub_%s", own));
    return true;
}
