#include "diagnose/advice.h"

#include "build/setup.h"
#include "machine/package_managers.h"
#include "toolchain/rank.h"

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
