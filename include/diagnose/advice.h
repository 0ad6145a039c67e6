/* Advice that depends on what this machine has. */
#pragma once

#include "machine/machine.h"
#include "toolchain/pytorch.h"
#include "toolchain/toolchain.h"

/* How to get the `missing` header or -lNAME, which belongs to a row of conf/libraries.tsv. */
const char *advise_package(Machine *machine, const Toolkit *toolkit, const char *library,
                           const char *missing);

/* Compares the toolkit with the PyTorch of this environment. Either may be NULL. */
PyTorchMismatch find_pytorch_mismatch(Machine machine, const Toolkit *toolkit,
                                      const Python *python);

typedef struct {
    Message warning;         /* it has no text if PyTorch accepts the C++ compiler */
    const char *replacement; /* the newest installed GCC that it accepts, or NULL */
} RefusedCompiler;

/* The toolkit and `python` may be NULL. */
RefusedCompiler find_refused_compiler(Machine machine, const Toolkit *toolkit,
                                      const Python *python);
