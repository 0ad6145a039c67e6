#include "doctor/pytorch.h"

#include "base/gpu_names.h"
#include "build/setup.h"
#include "diagnose/advice.h"
#include "os/search.h"
#include "os/system.h"
#include "proof/imports.h"
#include "proof/judge.h"

static const char *advise_other_build(const PyTorch *pytorch, const Judgement *judgement,
                                      Arch gpu) {
    if (version_known(judgement->needed_driver))
        return driver_update_advice(judgement->needed_driver);
    const char *toolkits = toolkits_for_gpu(gpu, pytorch->cuda);
    return text_format("install a build of PyTorch that has sm_%d kernels%s", gpu.sm,
                       toolkits ? text_format(", which needs %s", toolkits) : "");
}

/* A few of PyTorch's files are built for particular GPUs only, so the majority decides. */
static void examine_kernels(PyTorchFindings *found, Version driver, Targets targets) {
    const PyTorch *pytorch = found->python->pytorch;
    const char *library = first_file(STRINGS(os_path_join(pytorch->directory, "lib")),
                                     STRINGS("libtorch_cuda.so", "torch_cuda.dll"));
    DeviceCode code = library ? device_code_read(library) : (DeviceCode){0};
    if (code.problem)
        PUSH(found->faults,
             message_warning(NVS_FILE_UNREADABLE, text_format("%s %s", library, code.problem),
                             "reinstall PyTorch"));
    found->images = containers_image_names(containers_in_use(&code));
    EACH (const Target, target, targets) {
        Judgement judgement =
            judge(&code, (GpuTarget){target->arch, driver}, container_lacks_kernels);
        bool is_missing = judgement.left_out.count > judgement.loadable.count;
        if (!is_missing && judgement.fit != FIT_BY_JIT)
            continue;
        const char *text =
            text_format("PyTorch %s has %s for %s%s; it has %s", pytorch->version,
                        is_missing ? "no kernels" : "only PTX", target->label,
                        is_missing ? "" : ", so the driver must compile its kernels, which is slow",
                        strings_join(found->images, ", "));
        Messages *list = is_missing ? &found->faults : &found->warnings;
        PUSH(*list, message_warning(NVS_PYTORCH_CANNOT_RUN, text,
                                    advise_other_build(pytorch, &judgement, target->arch)));
    }
}

/* PyTorch gives a family such as Ampere PTX as well. */
static bool entry_covers(const char *entry, Arch gpu) {
    Arch arch;
    bool is_number = arch_parse(text_until(entry, "+"), &arch);
    Archs archs = is_number ? (Archs){&arch, 1, 1} : gpu_by_name(text_until(entry, "+")).archs;
    bool has_ptx = !is_number || text_ends_with(entry, "+PTX");
    EACH (const Arch, each, archs)
        if (image_runs_on(IMAGE_MACHINE_CODE, *each, gpu) ||
            (has_ptx && image_runs_on(IMAGE_PTX, *each, gpu)))
            return true;
    return archs.count == 0; /* an entry that we do not know may cover it */
}

static void examine_arch_list(PyTorchFindings *found, Targets targets) {
    const char *list = os_nonempty_variable("TORCH_CUDA_ARCH_LIST");
    EACH_STRING (entry, text_split(list, "; "))
        if (text_matches(entry, "#*") &&
            !text_matches_any(text_replace(entry, "+PTX", ""), "#.# ##.# #.#a ##.#a #.#f ##.#f")) {
            PUSH(found->warnings,
                 message_warning(NVS_PYTORCH_ARCH_LIST,
                                 text_format("PyTorch rejects '%s' in TORCH_CUDA_ARCH_LIST", entry),
                                 "write the list as in TORCH_CUDA_ARCH_LIST=\"8.0;8.6+PTX\""));
            return;
        }
    Strings missed = {0};
    EACH (const Target, target, targets) {
        bool is_covered = !list;
        EACH_STRING (entry, text_split(list, "; "))
            is_covered |= entry_covers(entry, arch_plain(target->arch));
        if (!is_covered)
            PUSH(missed, target->label);
    }
    if (missed.count > 0)
        PUSH(
            found->warnings,
            message_warning(NVS_PYTORCH_ARCH_LIST,
                            text_format("TORCH_CUDA_ARCH_LIST=%s misses %s, so extensions that are "
                                        "built with it may not run there",
                                        list, strings_phrase(missed, "and")),
                            "unset the variable, and build under nvcc-safe exec"));
}

static void examine_cuda_build(PyTorchFindings *found, const Setup *setup, const TargetSpec *spec,
                               Targets targets) {
    const PyTorch *pytorch = found->python->pytorch;
    /* A newer driver is no cure if the kernels are missing too, so those are judged without it. */
    bool is_driver_too_old = !driver_runs_toolkit(spec->driver, pytorch->cuda);
    examine_kernels(found, is_driver_too_old ? (Version){0} : spec->driver, targets);
    if (is_driver_too_old && found->faults.count == 0)
        PUSH(found->faults,
             message_warning(
                 NVS_PYTORCH_CANNOT_RUN,
                 text_format("%s, but the driver supports only CUDA %s", pytorch_phrase(pytorch),
                             version_text(spec->driver)),
                 text_format("update the driver, or install a build of PyTorch for CUDA %d",
                             spec->driver.major)));

    PyTorchMismatch mismatch =
        find_pytorch_mismatch(*setup->machine, setup->toolchain.toolkit, found->python);
    Messages *list = mismatch.is_automatic ? &found->warnings : &found->faults;
    if (mismatch.warning.text)
        PUSH(*list, mismatch.warning);
    Message refusal =
        find_refused_compiler(*setup->machine, setup->toolchain.toolkit, found->python).warning;
    if (refusal.text)
        PUSH(found->warnings, refusal);
    examine_arch_list(found, targets);
}

/* A search of the whole environment is slow, and extensions are near the top of their packages. */
static void examine_imports(PyTorchFindings *found) {
    ImportedFiles files = {0};
    EACH_STRING (directory, found->python->search_path)
        EACH_STRING (pattern, STRINGS("*.so", "*/*.so", "*/*/*.so"))
            EACH_STRING (path, search_under(directory, pattern))
                if (links_pytorch(shared_object_read(path, false)))
                    PUSH(files, (ImportedFile){.path = path});
    Messages faults = import_fault_messages(find_import_faults(found->python, files));
    EACH (const Message, fault, faults)
        PUSH(found->faults, message_warning(fault->code, fault->text, fault->fix));
}

const PyTorchFindings *examine_pytorch(const Setup *setup, const Python *python) {
    if (!python || !python->pytorch)
        return NULL;
    PyTorchFindings *found = NEW(PyTorchFindings);
    found->python = python;
    examine_imports(found);
    TargetSpec spec = find_target_spec(setup->machine, true);
    /* gpu.fallback and all-major name no GPU that anyone has. */
    Targets targets = spec.kind == TARGETS_FALLBACK ? (Targets){0} : spec.targets;
    if (cuda_pytorch(python))
        examine_cuda_build(found, setup, &spec, targets);
    else if (targets.count > 0)
        PUSH(found->warnings,
             message_warning(NVS_PYTORCH_CANNOT_RUN,
                             text_format("PyTorch %s is built without CUDA, so it will not use %s",
                                         python->pytorch->version, targets.items[0].label),
                             "if you want it to, install a build of PyTorch for CUDA"));
    return found;
}
