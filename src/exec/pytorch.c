#include "exec/pytorch.h"

#include "build/setup.h"
#include "diagnose/advice.h"
#include "machine/python.h"
#include "machine/toolkit_files.h"
#include "os/search.h"
#include "os/system.h"
#include "toolchain/exports.h"
#include "toolchain/pytorch.h"

/* PyTorch's headers include these, and a small toolkit lacks them. pip has installed them together
 * with the libraries that PyTorch loads. The variable is searched after every -I and -isystem. */
static void add_library_headers(Variables *variables, const Toolkit *toolkit,
                                const PyTorch *pytorch) {
    Strings installed = search_under(os_path_parent(pytorch->directory), "nvidia/*/include");
    Strings needed = {0};
    EACH_STRING (header, STRINGS("cublas_v2.h", "cusolverDn.h", "cusparse.h", "curand_kernel.h")) {
        const char *path = first_file(installed, STRINGS(header));
        if (path && toolkit->include_directory &&
            !toolkit_has_header(toolkit, header, os_read_file))
            strings_add_new(&needed, os_path_parent(path));
    }
    if (needed.count == 0)
        return;
    Strings all = os_split_path_list(os_nonempty_variable("CPLUS_INCLUDE_PATH"));
    EACH_STRING (directory, needed)
        strings_add_new(&all, directory);
    PUSH(*variables, (Variable){"CPLUS_INCLUDE_PATH", os_join_path_list(all)});
}

/* Only declared targets are passed on, because the list would override a project's own default. An
 * unsupported one stays in the list, so that the compile says why. */
static void add_targets(Variables *variables, const Setup *setup, const PyTorch *pytorch) {
    if (setting_is(&setup->settings, SETTING_GPU_TARGETS, KEYWORD_AUTO))
        return;
    const Toolkit *toolkit = setup->toolchain.toolkit;
    TargetSpec spec = find_target_spec(setup->machine, true);
    ArchSupports supports = {0};
    Targets targets = spec_targets(&spec, toolkit);
    EACH (const Target, target, targets) {
        ArchSupport support = target_support(toolkit, &spec, target);
        PUSH(supports, is_supported(support) ? support : (ArchSupport){.arch = target->arch});
    }
    export_pytorch_archs(variables, gencodes_for(supports), pytorch, os_variable);

    /* With no GPU in sight, many extensions silently leave out their kernels unless this is set. */
    if (!os_variable("FORCE_CUDA"))
        PUSH(*variables, (Variable){"FORCE_CUDA", "1"});
}

void add_pytorch_variables(Variables *variables, const Setup *setup) {
    const Python *python = setup->machine->facts.python;
    if (!setup->toolchain.toolkit || !cuda_pytorch(python))
        return;
    add_targets(variables, setup, python->pytorch);
    if (!pytorch_rejects(python, setup->toolchain.toolkit))
        add_library_headers(variables, setup->toolchain.toolkit, python->pytorch);
}

/* If PyTorch gives up, it has asked nvcc for its version, and has compiled nothing. */
static Message why_pytorch_fails(const Setup *setup, const Python *python, const ExecLog *log,
                                 bool has_failed) {
    bool has_given_up = has_failed && log->calls > 0 && !log->first_nvcc;
    Message mismatch =
        find_pytorch_mismatch(*setup->machine, setup->toolchain.toolkit, python).warning;
    if (mismatch.text)
        return message_with_remedy(mismatch, REMEDY_TOOLCHAIN, NULL);
    if (!has_given_up || !cuda_pytorch(python) || os_nonempty_variable("TORCH_CUDA_ARCH_LIST") ||
        find_target_spec(setup->machine, true).kind != TARGETS_FALLBACK)
        return (Message){0};
    return message_warning(NVS_NO_GPU,
                           "no GPU was found, so PyTorch cannot tell which GPUs to build for",
                           "name them, as in NVCC_SAFE_GPU_TARGETS=8.6");
}

/* For a build that has compiled and linked no device code. */
static Message why_no_kernels(const Setup *setup, PyTorchUse use, bool has_failed) {
    bool lacks_toolkit = use.is_setup_script && !setup->toolchain.toolkit && !has_failed &&
                         cuda_pytorch(use.python) &&
                         find_target_spec(setup->machine, true).kind != TARGETS_FALLBACK;
    if (!lacks_toolkit && !use.has_missed_gpu)
        return (Message){0};
    return message_with_remedy(
        message_warning(
            NVS_NO_KERNELS,
            text_format("the set-up script %s, so it has %s",
                        lacks_toolkit ? "found no CUDA toolkit"
                                      : "asked for a GPU, and PyTorch sees none here",
                        has_failed ? "stopped" : "left out any kernels that the package has"),
            lacks_toolkit ? "exec --fix supplies a toolkit"
                          : "exec --fix answers for the GPUs in gpu.targets"),
        REMEDY_PYTORCH, NULL);
}

void add_pytorch_messages(ExecLog *log, const Setup *setup, PyTorchUse use, bool has_failed) {
    const Python *python = setup->machine->facts.python;
    bool may_matter = log->calls > 0 || (has_failed && !setup->toolchain.toolkit);
    Messages messages = may_matter ? python_warnings(python) : (Messages){0};
    Message causes[] = {
        may_matter ? why_pytorch_fails(setup, python, log, has_failed) : (Message){0},
        log->first_nvcc || log->has_linked_kernels ? (Message){0}
                                                   : why_no_kernels(setup, use, has_failed)};
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (causes[i].text)
            PUSH(messages, causes[i]);
    messages = messages_not_silenced(&setup->settings, messages);
    EACH (const Message, message, messages)
        exec_log_add(log, *message,
                     has_failed && use.python && message->remedy.kind != REMEDY_NONE);
}
