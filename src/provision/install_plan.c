#include "provision/install_plan.h"

#include "base/releases.h"
#include "provision/libraries.h"
#include "provision/refusals.h"
#include "toolchain/arch_support.h"
#include "toolchain/host/compilers.h"
#include "toolchain/rank.h"

bool toolkit_supports_all(const Toolkit *toolkit, const TargetSpec *spec) {
    if (!version_known(toolkit->version))
        return false;
    /* gpu.fallback is only a guess, so a toolkit need not support all of it. */
    if (spec->kind == TARGETS_FALLBACK)
        return driver_runs_toolkit(spec->driver, toolkit->version);
    return toolkit_rank(toolkit, spec) != TOOLKIT_LACKS_TARGETS;
}

bool needs_allow(const ToolchainNeeds *needs, Version version) {
    return range_contains((VersionRange){needs->oldest, needs->newest}, version);
}

static bool fits(const Inventory *inventory, const Toolkit *toolkit) {
    return needs_allow(&inventory->needs, toolkit->version) &&
           toolkit_supports_all(toolkit, &inventory->spec);
}

static Packages usable_packages(const Inventory *inventory, InstallSource source,
                                const char *part) {
    return inventory->installers[source] && !inventory->is_offline
               ? available_packages(&inventory->catalog, source, part)
               : (Packages){0};
}

static bool supports_compiler(const Toolkit *toolkit, const Compiler *compiler) {
    if (compiler->family == FAMILY_GCC &&
        compiler->version.major < release_of(toolkit->version).gcc_min.major)
        return false;
    return !compiler_is_above_range(compiler, toolkit);
}

static bool has_compiler_for(const Inventory *inventory, const Toolkit *toolkit,
                             bool counts_clang) {
    EACH (const Compiler, compiler, inventory->compilers)
        if ((counts_clang || compiler->family != FAMILY_CLANG) &&
            supports_compiler(toolkit, compiler))
            return true;
    return false;
}

/* The requested compiler does the final link, and may fail on objects from a newer GCC. So this
 * prefers the newest GCC that is not newer, then the closest. NULL if the toolkit supports none. */
static const Package *gcc_for(const Inventory *inventory, const Toolkit *toolkit) {
    const Compiler *requested = &inventory->requested_compiler;
    const Package *closest = NULL;
    Packages packages = usable_packages(inventory, INSTALL_WITH_CONDA, "GCC");
    EACH (const Package, package, packages) {
        if (!supports_compiler(toolkit,
                               &(Compiler){.family = FAMILY_GCC, .version = package->version}))
            continue;
        closest = package;
        if (requested->family != FAMILY_GCC || package->version.major <= requested->version.major)
            break;
    }
    return closest;
}

static Strings wanted_libraries(const Inventory *inventory, InstallSource source, Version version) {
    return inventory->needs.wants_usual_libraries
               ? usual_libraries(&inventory->catalog, source, version)
               : inventory->needs.libraries;
}

static Strings lacked_by(const Inventory *inventory, const Installed *installed) {
    InstallSource source = installed->is_ours ? installed->source : INSTALL_FROM_ARCHIVES;
    return libraries_lacking(wanted_libraries(inventory, source, installed->toolkit.version),
                             installed->libraries);
}

/* The package that gives one of our own toolkits the libraries that it lacks, or NULL. */
static const Package *addition_to(const Inventory *inventory, const Installed *installed) {
    const Package *cuda = package_of_version(usable_packages(inventory, installed->source, "CUDA"),
                                             installed->toolkit.version);
    const Package *addition =
        cuda && installed->is_ours
            ? libraries_package(&inventory->catalog, cuda, lacked_by(inventory, installed),
                                installed->libraries)
            : NULL;
    return addition && addition->libraries.count > 0 ? addition : NULL;
}

static const TryBuild *try_build_of(const Inventory *inventory, const Toolkit *toolkit) {
    EACH (const TryBuild, try_build, inventory->try_builds)
        if (text_equal(try_build->nvcc, toolkit->nvcc))
            return try_build;
    return NULL;
}

/* Its try-build failed, and installing a GCC is unlikely to help: a supported GCC is already here,
 * or none is available. An installed clang does not count, since it uses GCC's headers. */
static bool is_unfixable(const Inventory *inventory, const Toolkit *toolkit) {
    const TryBuild *try_build = try_build_of(inventory, toolkit);
    return try_build && try_build->fault &&
           (has_compiler_for(inventory, toolkit, false) || !gcc_for(inventory, toolkit));
}

static bool is_current(const Inventory *inventory, const Installed *installed) {
    return inventory->needs.current && installed == inventory->installed.items;
}

/* The best of those that have the libraries or, with `may_add`, of those that can get them. The
 * current toolkit is preferred, so that the user does not have to switch. */
static const Installed *best_installed(const Inventory *inventory, bool may_add) {
    const Installed *best = NULL;
    EACH (const Installed, each, inventory->installed) {
        if (!fits(inventory, &each->toolkit) || is_unfixable(inventory, &each->toolkit) ||
            (may_add ? !addition_to(inventory, each) : lacked_by(inventory, each).count > 0))
            continue;
        if (is_current(inventory, each))
            return each;
        Toolkit pair[] = {(best ? best : each)->toolkit, each->toolkit};
        if (!best || best_toolkit(&(Toolkits){pair, 2, 2}, &inventory->spec) != pair)
            best = each;
    }
    return best;
}

static const Installed *first_unfixable(const Inventory *inventory) {
    EACH (const Installed, each, inventory->installed)
        if (fits(inventory, &each->toolkit) && is_unfixable(inventory, &each->toolkit))
            return each;
    return NULL;
}

static const char *why_it_fails(const Inventory *inventory, const Toolkit *toolkit) {
    return text_format("%s cannot build a test program: %s", toolkit_label(toolkit),
                       try_build_of(inventory, toolkit)->fault);
}

static const char *what_it_lacks(const Inventory *inventory, const Installed *installed) {
    return text_format("%s lacks %s", toolkit_label(&installed->toolkit),
                       strings_phrase(lacked_by(inventory, installed), "and"));
}

static const char *why_toolkit_is_needed(const Inventory *inventory) {
    if (first_unfixable(inventory))
        return why_it_fails(inventory, &first_unfixable(inventory)->toolkit);
    bool has_release = false;
    EACH (const Installed, each, inventory->installed) {
        if (fits(inventory, &each->toolkit))
            return text_format(
                "%s%s", what_it_lacks(inventory, each),
                each->is_ours ? "" : ", and nvcc-safe changes only toolkits that it installed");
        has_release |= needs_allow(&inventory->needs, each->toolkit.version);
    }
    const char *range = needed_releases_phrase(inventory->needs.oldest, inventory->needs.newest);
    if (!has_release)
        return range ? text_format("%s is not installed", range) : "No CUDA toolkit is installed";
    return text_format("No installed %s supports %s", range ? range : "toolkit",
                       target_spec_phrase(&inventory->spec));
}

static InstallPlan plan_for_installed(const Inventory *inventory, const Installed *installed) {
    const Toolkit *toolkit = &installed->toolkit;
    const TryBuild *try_build = try_build_of(inventory, toolkit);
    if (!try_build)
        return (InstallPlan){.to_try = toolkit};
    InstallPlan install_plan = {.toolkit = toolkit, .libraries = addition_to(inventory, installed)};
    if (install_plan.libraries)
        install_plan.reason = what_it_lacks(inventory, installed);
    if (try_build->fault) {
        install_plan.gcc = gcc_for(inventory, toolkit);
        install_plan.reason = why_it_fails(inventory, toolkit);
        if (!install_plan.gcc)
            install_plan.refusal = no_compiler_package(inventory, toolkit, install_plan.reason);
    }
    return install_plan;
}

/* The store has room for one toolkit of each release. */
static bool is_taken(const Inventory *inventory, Version version) {
    EACH (const Installed, each, inventory->installed)
        if (each->is_ours && version_compare(each->toolkit.version, version) == 0 &&
            !is_unfixable(inventory, &each->toolkit))
            return true;
    return false;
}

static const Package *libraries_for(const Inventory *inventory, const Package *cuda) {
    return libraries_package(&inventory->catalog, cuda,
                             wanted_libraries(inventory, cuda->source, cuda->version),
                             (Strings){0});
}

static Toolkit toolkit_of_package(const Inventory *inventory, const Package *package) {
    Toolkit toolkit = toolkit_of_release(package->version);
    toolkit.uses_msvc = text_starts_with(inventory->catalog.platform, "windows");
    toolkit.msvc_min = release_of(package->version).msvc_min;
    toolkit.msvc_max = release_of(package->version).msvc_max;
    return toolkit;
}

/* Ranks the packages as a build ranks installed toolkits, so that builds will choose the result. A
 * tie goes to the newest, which also supports the most compilers. It has no toolkit if none fits.
 */
static InstallPlan plan_from_source(const Inventory *inventory, InstallSource source,
                                    bool needs_compiler) {
    Packages packages = usable_packages(inventory, source, "CUDA");
    Toolkits suitable = {0};
    EACH (const Package, package, packages) {
        Toolkit toolkit = toolkit_of_package(inventory, package);
        if (fits(inventory, &toolkit) && !is_taken(inventory, package->version) &&
            (!needs_compiler || has_compiler_for(inventory, &toolkit, true) ||
             gcc_for(inventory, &toolkit)) &&
            libraries_for(inventory, package))
            PUSH(suitable, toolkit);
    }
    const Toolkit *best = best_toolkit(&suitable, &inventory->spec);
    if (!best)
        return (InstallPlan){0};
    InstallPlan install_plan = {
        .toolkit = best,
        .cuda = package_of_version(packages, best->version),
        .gcc = gcc_for(inventory, best),
        .gcc_is_optional = has_compiler_for(inventory, best, true),
        .reason = why_toolkit_is_needed(inventory),
    };
    const Package *libraries = libraries_for(inventory, install_plan.cuda);
    install_plan.libraries = libraries->libraries.count > 0 ? libraries : NULL;
    if (install_plan.gcc && install_plan.gcc_is_optional &&
        strings_contain(inventory->provisioned, install_plan.gcc->name))
        install_plan.gcc = NULL;
    return install_plan;
}

static InstallPlan plan_download(const Inventory *inventory, bool needs_compiler) {
    InstallPlan install_plan = {0};
    for (InstallSource source = 0; source < SOURCE_COUNT && !install_plan.toolkit; source++)
        install_plan = plan_from_source(inventory, source, needs_compiler);
    return install_plan;
}

/* nvcc often works with a compiler that it calls too new, unless that one's library refuses. */
static bool has_compiler_to_try(const Inventory *inventory, const Toolkit *toolkit) {
    EACH (const Compiler, compiler, inventory->compilers)
        if (version_compare(toolkit->version, compiler->min_cuda) >= 0)
            return true;
    return false;
}

static InstallPlan plan_in_range(const Inventory *inventory) {
    const Installed *installed = best_installed(inventory, false);
    if (installed || (installed = best_installed(inventory, true)) != NULL)
        return plan_for_installed(inventory, installed);
    InstallPlan install_plan = plan_download(inventory, true);
    if (install_plan.toolkit)
        return install_plan;
    if (first_unfixable(inventory))
        return plan_for_installed(inventory, first_unfixable(inventory));
    install_plan = plan_download(inventory, false);
    if (!install_plan.toolkit)
        install_plan.refusal = no_toolkit_package(inventory);
    else if (!has_compiler_to_try(inventory, install_plan.toolkit))
        install_plan.refusal = no_compiler_package(inventory, install_plan.toolkit, NULL);
    return install_plan;
}

/* The plan if the machine were online, and had the installers from `first` to `last` too. */
static InstallPlan plan_with_installers(Inventory inventory, InstallSource first,
                                        InstallSource last) {
    inventory.is_offline = false;
    for (InstallSource source = first; source <= last; source++)
        inventory.installers[source] = source_names[source].programs;
    return plan_in_range(&inventory);
}

/* A refusal that an installer or the network would end should say so. */
static InstallPlan explain_refusal(const Inventory *inventory, InstallPlan refused) {
    bool lacks_compiler = refused.toolkit && !inventory->is_offline;
    InstallSource last = lacks_compiler ? INSTALL_WITH_CONDA : SOURCE_COUNT - 1;
    InstallPlan ideal = plan_with_installers(*inventory, 0, last);
    if (ideal.to_try || ideal.refusal.text)
        return ideal;
    Strings programs = {0};
    for (InstallSource source = 0; source <= last; source++)
        if (!plan_with_installers(*inventory, source, source).refusal.text)
            strings_extend(&programs, text_split(source_names[source].programs, " "));
    /* An old toolkit and its compiler come from two sources, and the toolkit is first. */
    if (programs.count == 0)
        programs = text_split(source_names[INSTALL_FROM_ARCHIVES].programs, " ");
    if (lacks_compiler && ideal.gcc)
        ideal = (InstallPlan){.toolkit = refused.toolkit, .gcc = ideal.gcc};
    return (InstallPlan){.refusal = no_installer(inventory, &ideal, programs)};
}

InstallPlan plan_install(const Inventory *inventory) {
    const ToolchainNeeds *needs = &inventory->needs;
    if (version_known(needs->preferred) && needs_allow(needs, needs->preferred) &&
        !(needs->current && is_current(inventory, best_installed(inventory, false)))) {
        Inventory narrowed = *inventory;
        narrowed.needs.oldest = narrowed.needs.newest = needs->preferred;
        InstallPlan install_plan = plan_in_range(&narrowed);
        if (!install_plan.refusal.text)
            return install_plan;
    }
    InstallPlan install_plan = plan_in_range(inventory);
    return install_plan.refusal.text ? explain_refusal(inventory, install_plan) : install_plan;
}

Packages planned_packages(const InstallPlan *install_plan) {
    const Package *parts[] = {install_plan->cuda, install_plan->gcc, install_plan->libraries};
    Packages packages = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i])
            PUSH(packages, *parts[i]);
    return packages;
}
