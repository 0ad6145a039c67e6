/* Which toolkit builds extensions for the installed PyTorch. Each `python` may be NULL. */
#pragma once

#include "toolchain/target_spec.h"

/* The environment's PyTorch if it is built for CUDA, or NULL. */
const PyTorch *cuda_pytorch(const Python *python);

/* "PyTorch 2.7.1+cu126 is built for CUDA 12.6". */
const char *pytorch_phrase(const PyTorch *pytorch);

/* PyTorch refuses to build with another major version than its own. No toolkit is rejected too. */
bool pytorch_rejects(const Python *python, const Toolkit *toolkit);

/* Whether an extension that is built for one cannot be imported with the other. */
bool pytorch_builds_differ(const PyTorch *a, const PyTorch *b);

/* Whether PyTorch calls this C++ compiler too new for the toolkit. */
bool pytorch_refuses(const PyTorch *pytorch, const Toolkit *toolkit, const Compiler *compiler);

/* The best toolkit that PyTorch accepts and that supports the targets, or NULL. */
const Toolkit *toolkit_for_pytorch(const Python *python, const Toolkits *toolkits,
                                   const TargetSpec *spec);

typedef struct {
    Message warning;   /* it has no text if PyTorch accepts the toolkit */
    bool is_automatic; /* exec and env cure it for a Python build */
} PyTorchMismatch;

/* For a `chosen` toolkit that PyTorch rejects. The facts must have the hints and the toolkits. */
PyTorchMismatch pytorch_mismatch(const Facts *facts, const Settings *settings,
                                 const TargetSpec *spec, const Toolkit *chosen);
