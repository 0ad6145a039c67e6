#include "provision/install_plan.h"

#include "base/releases.h"
#include "provision/manual_install.h"
#include "toolchain/arch_support.h"
#include "toolchain/rank.h"

bool toolkit_supports_all(const Toolkit *toolkit, const TargetSpec *spec) {
    if (!version_known(toolkit->version))
        return false;
    /* gpu.fallback is only a guess, so a toolkit need not support all of it. */
    if (spec->kind == TARGETS_FALLBACK)
        return driver_runs_toolkit(spec->driver, toolkit->version);
    return toolkit_rank(toolkit, spec) != TOOLKIT_LACKS_TARGETS;
}

const char *target_spec_phrase(const TargetSpec *spec) {
    Strings labels = target_labels(spec->targets);
    const char *gpus = labels.count > 0 ? strings_phrase(labels, "and") : "the major architectures";
    if (!version_known(spec->driver))
        return gpus;
    return text_format("%s on a driver for CUDA %s", gpus, version_text(spec->driver));
}

static bool supports_compiler(const Toolkit *toolkit, Family family, Version version) {
    Version ceiling = family == FAMILY_GCC ? toolkit->gcc_max : toolkit->clang_max;
    if (family == FAMILY_GCC && version.major < release_of(toolkit->version).gcc_min.major)
        return false;
    return !version_known(ceiling) || version_compare(version, ceiling) <= 0;
}

static bool has_compiler_for(const Inventory *inventory, const Toolkit *toolkit, Family family) {
    EACH (const Compiler, compiler, inventory->compilers)
        if (compiler->family == family && supports_compiler(toolkit, family, compiler->version))
            return true;
    return false;
}

/* The requested compiler does the final link, and may fail on objects from a newer GCC. So this
 * prefers the newest GCC that is not newer, then the closest. NULL if the toolkit supports none. */
static const Package *gcc_for(const Inventory *inventory, const Toolkit *toolkit) {
    const Compiler *requested = &inventory->requested_compiler;
    const Package *closest = NULL;
    Packages packages = available_packages(inventory->source, "GCC", inventory->platform);
    EACH (const Package, package, packages) {
        if (!supports_compiler(toolkit, FAMILY_GCC, package->version))
            continue;
        closest = package;
        if (requested->family != FAMILY_GCC || package->version.major <= requested->version.major)
            break;
    }
    return closest;
}

static bool is_allowed(const Inventory *inventory, Version version) {
    return !inventory->missing_version || version_matches(version, inventory->missing_version);
}

/* Ranks the packages as a build ranks installed toolkits, so that builds will choose the result. A
 * tie goes to the newest, which also supports the most compilers. */
static const Toolkit *best_available(const Inventory *inventory, Packages packages) {
    Toolkits suitable = {0};
    EACH (const Package, package, packages) {
        Toolkit toolkit = toolkit_of_release(package->version);
        if (is_allowed(inventory, package->version) &&
            toolkit_supports_all(&toolkit, &inventory->spec))
            PUSH(suitable, toolkit);
    }
    return best_toolkit(&suitable, &inventory->spec);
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
           (has_compiler_for(inventory, toolkit, FAMILY_GCC) || !gcc_for(inventory, toolkit));
}

static bool is_candidate(const Inventory *inventory, const Toolkit *toolkit) {
    return is_allowed(inventory, toolkit->version) &&
           toolkit_supports_all(toolkit, &inventory->spec) && !is_unfixable(inventory, toolkit);
}

/* The current toolkit is preferred, so that the user does not have to switch. */
static const Toolkit *best_installed(const Inventory *inventory) {
    if (inventory->current && is_candidate(inventory, inventory->current))
        return inventory->current;
    Toolkits candidates = {0};
    EACH (const Toolkit, toolkit, inventory->toolkits)
        if (is_candidate(inventory, toolkit))
            PUSH(candidates, *toolkit);
    return best_toolkit(&candidates, &inventory->spec);
}

static const Toolkit *first_unfixable(const Inventory *inventory) {
    if (inventory->current && is_unfixable(inventory, inventory->current))
        return inventory->current;
    EACH (const Toolkit, toolkit, inventory->toolkits)
        if (is_unfixable(inventory, toolkit))
            return toolkit;
    return NULL;
}

static const char *why_it_fails(const Inventory *inventory, const Toolkit *toolkit) {
    return text_format("%s cannot build a test program: %s", toolkit_label(toolkit),
                       try_build_of(inventory, toolkit)->fault);
}

static const char *why_toolkit_is_needed(const Inventory *inventory) {
    const Toolkit *failed = first_unfixable(inventory);
    if (failed)
        return why_it_fails(inventory, failed);
    if (inventory->missing_version)
        return text_format("CUDA %s, which toolkit.nvcc asks for, is not installed",
                           inventory->missing_version);
    if (inventory->toolkits.count == 0 && !inventory->current)
        return "No CUDA toolkit is installed";
    return text_format("No installed toolkit supports %s", target_spec_phrase(&inventory->spec));
}

static InstallPlan plan_compiler_install(const Inventory *inventory, const Toolkit *toolkit) {
    const Package *gcc = gcc_for(inventory, toolkit);
    if (!gcc)
        return (InstallPlan){.refusal = no_compiler_package(inventory, toolkit)};
    return (InstallPlan){
        .toolkit = toolkit, .gcc = gcc, .reason = why_it_fails(inventory, toolkit)};
}

static InstallPlan plan_toolkit_install(const Inventory *inventory, const Toolkit *toolkit,
                                        Packages packages) {
    InstallPlan install_plan = {
        .toolkit = toolkit,
        .gcc = gcc_for(inventory, toolkit),
        .gcc_is_optional = has_compiler_for(inventory, toolkit, FAMILY_GCC) ||
                           has_compiler_for(inventory, toolkit, FAMILY_CLANG),
        .reason = why_toolkit_is_needed(inventory),
    };
    EACH (const Package, package, packages)
        if (version_compare(package->version, toolkit->version) == 0)
            install_plan.cuda = package;
    if (install_plan.gcc && install_plan.gcc_is_optional &&
        strings_contain(inventory->provisioned, install_plan.gcc->name))
        install_plan.gcc = NULL;
    return install_plan;
}

InstallPlan plan_install(const Inventory *inventory) {
    const Toolkit *installed = best_installed(inventory);
    if (installed) {
        const TryBuild *try_build = try_build_of(inventory, installed);
        if (!try_build)
            return (InstallPlan){.to_try = installed};
        return try_build->fault ? plan_compiler_install(inventory, installed)
                                : (InstallPlan){.toolkit = installed};
    }

    Packages packages = available_packages(inventory->source, "CUDA", inventory->platform);
    const Toolkit *available = best_available(inventory, packages);
    if (available)
        return plan_toolkit_install(inventory, available, packages);
    const Toolkit *unfixable = first_unfixable(inventory);
    if (unfixable)
        return plan_compiler_install(inventory, unfixable);
    return (InstallPlan){.refusal = no_toolkit_package(inventory)};
}

InstallSource install_plan_source(const InstallPlan *install_plan) {
    const Package *any = install_plan->cuda ? install_plan->cuda : install_plan->libraries;
    return (any ? any : install_plan->gcc)->source;
}
