#include "check/python_packages.h"

#include "base/cuda_libraries.h"
#include "os/system.h"
#include "text_index.h"

#include <stdlib.h>
#include <string.h>

/* The words of a path that tell one build of a library from another. */
#define BUILD_WORDS "sm sm#* compute compute#* cc#* cu### cuda#* cubin fatbin ptx"

typedef enum {
    VENDOR_NONE,
    /* It has separate kernels for each GPU, and chooses among them at run time. */
    VENDOR_LIBRARY,
    /* It is also made only for recent GPUs. Frameworks depend on it, and call it only on those. */
    VENDOR_OPTIONAL_LIBRARY,
} VendorRole;

#define VENDOR_PACKAGES "nvidia-*"

/* A name ends before its first dot or dash, which covers the copies that auditwheel renames. */
static VendorRole vendor_role(const Owner *owner, const char *path) {
    const char *name = text_until(text_lower(os_path_name(path)), ".-");
    name = text_starts_with(name, "lib") ? text_after(name, "lib") : name;
    if (text_matches_any(name, cuda_library_patterns(CUDA_LIBRARY_OPTIONAL_KERNELS)))
        return VENDOR_OPTIONAL_LIBRARY;
    if (text_matches_any(name, cuda_library_patterns(CUDA_LIBRARY_KERNELS)))
        return VENDOR_LIBRARY;
    bool is_distribution = owner->version != NULL;
    return is_distribution && text_matches_any(owner->name, VENDOR_PACKAGES) ? VENDOR_LIBRARY
                                                                             : VENDOR_NONE;
}

/* The builds of one library, of which the package chooses one at run time. */
typedef struct {
    LIST_OF(const FileFindings *) builds;
    VendorRole role;
    bool is_data_file; /* a cubin, fatbin or PTX file, which is loaded only on request */
} PackageLibrary;

typedef LIST_OF(PackageLibrary) PackageLibraries;

static bool names_an_image(const char *word, Strings images) {
    EACH_STRING (image, images) {
        const char *arch = text_after_first(image, "_");
        if (text_equal(word, arch) || text_equal(word, text_until(arch, "af")))
            return true;
    }
    return false;
}

/* ops/sm_80/k.cubin and ops/sm_90a/k.cubin have the same key, as do _k_sm80.so and _k_sm90.so. */
static const char *library_key(const FileFindings *file) {
    Strings images = containers_image_names(file->containers);
    Strings words = {0};
    /* _ops.so and ops.so are different modules. */
    const char *path =
        text_replace(text_replace(text_lower(file->code.path), "\\", "/"), "/_", "/~");
    EACH_STRING (word, text_split(path, "/._-"))
        if (!text_matches_any(word, BUILD_WORDS) && !names_an_image(word, images))
            PUSH(words, word);
    return strings_join(words, "/");
}

static bool has_kernels(const FileFindings *file) {
    return file->targets.count > 0 && file->targets.items[0].judgement.fit != FIT_NO_KERNELS;
}

static PackageLibraries libraries_of(const CheckedPackage *package) {
    PackageLibraries libraries = {0};
    TextIndex keys = {0};
    EACH (const FileFindings *, item, package->files) {
        const FileFindings *file = *item;
        if (!has_kernels(file))
            continue;
        size_t number = text_index_add(&keys, library_key(file));
        if (number >= libraries.count)
            PUSH(libraries, (PackageLibrary){
                                .role = vendor_role(&package->owner, file->code.path),
                                .is_data_file = file->code.kind >= DEVICE_FILE_FATBIN,
                            });
        PUSH(libraries.items[number].builds, file);
    }
    return libraries;
}

static const FileFindings *best_build(const PackageLibrary *library, size_t target) {
    const FileFindings *best = library->builds.items[0];
    EACH (const FileFindings *, build, library->builds)
        if ((*build)->targets.items[target].judgement.fit <
            best->targets.items[target].judgement.fit)
            best = *build;
    return best;
}

static bool is_built_only_for_newer_gpus(const FileFindings *file, Arch gpu) {
    EACH (const Container *, container, file->containers)
        EACH (const Image, image, (*container)->images)
            if (image->arch.sm <= gpu.sm)
                return false;
    return true;
}

/* Nobody rebuilds an installed package or a vendor's library. A wheel may be the user's own. */
static const char *advice_for(PackageSource source, const FileFindings *file, size_t target) {
    const TargetFinding *finding = &file->targets.items[target];
    const Judgement *judgement = &finding->judgement;
    if (source == SOURCE_FOLDER)
        return judgement->fix;
    const char *toolkits = toolkits_for_gpu(finding->target.arch, file->code.toolkit);
    if (version_known(judgement->needed_driver) && !toolkits)
        return text_format("%s, or install a build for an older CUDA release",
                           driver_update_advice(judgement->needed_driver));
    const char *install =
        toolkits ? text_format("install a build for %s", toolkits)
                 : text_format("install a build that supports sm_%d", finding->target.arch.sm);
    return source == SOURCE_WHEEL ? text_format("%s; if it is yours, %s", install, judgement->fix)
                                  : install;
}

static PackageVerdict library_verdict(const Owner *owner, const PackageLibrary *library,
                                      size_t target, bool may_be_optional) {
    const FileFindings *file = best_build(library, target);
    const TargetFinding *finding = &file->targets.items[target];
    PackageVerdict verdict = {.fit = finding->judgement.fit, .reason = finding->judgement.reason};
    bool is_optional = may_be_optional && library->role == VENDOR_OPTIONAL_LIBRARY &&
                       is_built_only_for_newer_gpus(file, finding->target.arch);
    bool chooses_kernels = library->role != VENDOR_NONE && verdict.fit == FIT_PARTLY &&
                           !version_known(finding->judgement.needed_driver);
    verdict.is_by_design = is_optional || chooses_kernels;
    if (verdict.reason && !verdict.is_by_design)
        verdict.fix = advice_for(library->role == VENDOR_NONE ? owner->source : SOURCE_INSTALLED,
                                 file, target);
    if (verdict.fit >= FIT_PARTLY)
        EACH (const FileFindings *, build, library->builds)
            if ((*build)->targets.items[target].judgement.fit == verdict.fit)
                PUSH(verdict.libraries, (*build)->code.path);
    return verdict;
}

/* A verdict that is by design ranks above the good ones, and below every one that needs a fix. */
static int severity_of(const PackageVerdict *verdict) {
    return (int)verdict->fit + (verdict->fit >= FIT_PARTLY && !verdict->is_by_design ? 2 : 0);
}

/* The names of data files need not show which of them are builds of the same kernels. So while some
 * run on the GPU, the others may well be meant for other GPUs. */
static PackageVerdict package_verdict(const Owner *owner, PackageLibraries libraries, size_t target,
                                      bool may_be_optional) {
    bool has_usable_data_file = false;
    EACH (const PackageLibrary, library, libraries)
        has_usable_data_file |=
            library->is_data_file &&
            best_build(library, target)->targets.items[target].judgement.fit < FIT_WILL_NOT_RUN;

    PackageVerdict worst = {.fit = FIT_NO_KERNELS};
    EACH (const PackageLibrary, library, libraries) {
        PackageVerdict verdict = library_verdict(owner, library, target, may_be_optional);
        if (library->is_data_file && has_usable_data_file && verdict.fit == FIT_WILL_NOT_RUN) {
            verdict.fit = FIT_PARTLY;
            verdict.is_by_design = library->role != VENDOR_NONE;
        }
        if (severity_of(&verdict) > severity_of(&worst))
            worst = verdict;
        else if (severity_of(&verdict) == severity_of(&worst))
            strings_extend(&worst.libraries, verdict.libraries);
        else
            continue;
        worst.library_count++;
    }
    return worst;
}

static int compare_packages(const void *first, const void *second) {
    const CheckedPackage *a = first;
    const CheckedPackage *b = second;
    if (a->is_vendors != b->is_vendors)
        return a->is_vendors ? 1 : -1;
    int order = strcmp(a->owner.name, b->owner.name);
    return order != 0 ? order : strcmp(a->owner.path, b->owner.path);
}

PackageReport package_report(const PackageSearch *search, Targets targets) {
    PackageReport report = {
        .paths = search->paths, .has_errors = search->error_count > 0, .targets = targets};
    TextIndex paths = {0};
    bool has_users_of_vendors = false; /* a library that is checked by itself is not optional */
    EACH (const FoundFile, found, search->found) {
        if (!found->has_device_code)
            continue;
        size_t number = text_index_add(&paths, found->owner.path);
        if (number >= report.packages.count)
            PUSH(report.packages, (CheckedPackage){.owner = found->owner, .is_vendors = true});
        CheckedPackage *package = &report.packages.items[number];
        PUSH(package->files, &search->findings->files.items[found->index]);
        package->is_vendors &= vendor_role(&found->owner, found->path) != VENDOR_NONE;
        has_users_of_vendors |= !package->is_vendors;
    }
    EACH (CheckedPackage, package, report.packages) {
        PackageLibraries libraries = libraries_of(package);
        package->library_count = libraries.count;
        for (size_t target = 0; target < targets.count; target++)
            PUSH(package->verdicts,
                 package_verdict(&package->owner, libraries, target, has_users_of_vendors));
    }
    if (report.packages.items)
        qsort(report.packages.items, report.packages.count, sizeof *report.packages.items,
              compare_packages);
    return report;
}

Fit package_report_worst(const PackageReport *report) {
    Fit worst = FIT_NO_KERNELS;
    EACH (const CheckedPackage, package, report->packages)
        EACH (const PackageVerdict, verdict, package->verdicts)
            if (!verdict->is_by_design && verdict->fit > worst)
                worst = verdict->fit;
    return worst;
}
