#include "diagnose/advice.h"

#include "build/setup.h"
#include "machine/compilers.h"
#include "machine/package_managers.h"
#include "os/system.h"
#include "toolchain/host/compilers.h"

const char *advise_package(Machine *machine, const Toolkit *toolkit, const char *library,
                           const char *missing) {
    Row row;
    const char *command = embedded_row("conf/libraries.tsv", library, &row)
                              ? package_install_command(machine, toolkit, (Rows){&row, 1, 1},
                                                        text_ends_with(missing, "_static"))
                              : NULL;
    if (command)
        return text_starts_with(command, RUN) ? text_format("to install it, %s", command) : command;
    return text_format("install %s for CUDA %s from NVIDIA, and pass its directories with "
                       "-I and -L if they are outside the toolkit",
                       library, version_text(toolkit->version));
}

PyTorchMismatch find_pytorch_mismatch(Machine machine, const Toolkit *toolkit,
                                      const Python *python) {
    if (!machine.settings || !pytorch_rejects(python, toolkit))
        return (PyTorchMismatch){0};
    machine.facts.python = python;
    machine_answer(&machine, &(Question){.kind = ASK_TOOLKITS});
    TargetSpec spec = find_target_spec(&machine, true);
    return pytorch_mismatch(&machine.facts, machine.settings, &spec, toolkit);
}

RefusedCompiler find_refused_compiler(Machine machine, const Toolkit *toolkit,
                                      const Python *python) {
    if (!machine.settings || !cuda_pytorch(python) || pytorch_rejects(python, toolkit))
        return (RefusedCompiler){0};
    Strings words = text_split(os_variable("CXX"), WHITE_SPACE);
    Compiler used =
        find_requested_compiler(&machine, toolkit, words.count > 0 ? words.items[0] : "g++");
    if (!used.path || !pytorch_refuses(python->pytorch, toolkit, &used))
        return (RefusedCompiler){0};
    const Compiler *best = NULL;
    Compilers compilers = find_compilers(&machine, toolkit);
    EACH (const Compiler, compiler, compilers)
        if (compiler->family == FAMILY_GCC && compiler->path && !compiler->defect &&
            text_equal(compiler->processor, used.processor) &&
            !pytorch_refuses(python->pytorch, toolkit, compiler) &&
            (!best || version_compare(compiler->version, best->version) > 0))
            best = compiler;
    return (RefusedCompiler){
        message_warning(
            NVS_PYTORCH_COMPILER,
            text_format("PyTorch %s refuses %s as too new for CUDA %s", python->pytorch->version,
                        compiler_label(&used), version_text(toolkit->version)),
            best ? text_format("outside nvcc-safe exec, set CXX=%s", text_quote(best->path))
                 : "outside nvcc-safe exec, install an older GCC and name it in CXX"),
        best ? best->path : NULL};
}
