/* Answers conf/python/watch_pytorch.py, which runs in each Python process of a build that imports
 * PyTorch. */
#pragma once

#include "facts/facts.h"
#include "settings/build.h"

#include <jansson.h>

/* The words are the interpreter that asks and its search path, or else an installer's command. */
json_t *answer_python(Build build, const char *question, Strings words);

/* What the build's Python processes have told. */
typedef struct {
    const Python *python; /* the last one to import PyTorch's extension builder, or NULL */
    bool is_setup_script;
    bool has_missed_gpu; /* a set-up script has asked for a GPU, and was told that there is none */
    const char *target;  /* if the build was isolated, the interpreter that it installed for */
    PyTorch isolated;    /* and then the release that it had */
} PyTorchUse;

PyTorchUse pytorch_use_in(const char *exec_directory);
