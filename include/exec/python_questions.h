/* Answers conf/python/watch_pytorch.py, which runs in each Python process of a build that imports
 * PyTorch. */
#pragma once

#include "facts/facts.h"
#include "settings/build.h"

#include <jansson.h>

/* `python` is the process that asks. */
json_t *answer_python(Build build, const char *question, const Python *python);

/* What the build's Python processes have told. */
typedef struct {
    const Python *python; /* the last one to import PyTorch's extension builder, or NULL */
    bool is_setup_script;
    bool has_missed_gpu; /* a set-up script has asked for a GPU, and was told that there is none */
} PyTorchUse;

PyTorchUse pytorch_use_in(const char *exec_directory);
