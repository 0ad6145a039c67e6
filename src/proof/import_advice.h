/* The cause and the cure of a failed import. */
#pragma once

#include "base/message.h"
#include "python_process.h"

#define PYTORCH_LIBRARIES "libc10.so libc10_*.so libtorch.so libtorch_*.so"

bool is_pytorch_symbol(const char *symbol);

/* Where the environment has a library that the loader does not find, or NULL. */
const char *copy_in_environment(const Python *python, const char *library);

/* `subject` is what fails to load, and `map` has all that was loaded by then. */
Message explain_link_fault(const Python *python, const LinkMap *map, const char *subject,
                           const LinkFault *fault);

/* `shadow` comes from LD_LIBRARY_PATH, and all is well if that has only the `harmless` entries. */
Message explain_shadowing(const char *subject, const LinkFault *fault, const MappedFile *shadow,
                          Strings harmless);

/* cuDNN opens its parts at its first use, so an older one fails only then. The message has no text
 * if PyTorch gets the parts of its own cuDNN. */
Message check_cudnn_parts(const PythonProcess *process);
