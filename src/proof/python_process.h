/* The libraries that a Python process has loaded by the time that it imports an extension. */
#pragma once

#include "facts/facts.h"
#include "link_map.h"

typedef struct {
    const Python *python;
    LinkMap at_start; /* it has no files if nothing can be known */
    /* The members below are set by python_process_import_pytorch(). */
    LinkMap with_pytorch;
    LinkResult pytorch_result; /* it has faults if `import torch` fails */
} PythonProcess;

PythonProcess python_process_start(const Python *python, Strings library_path,
                                   struct ObjectCache *cache);

/* Follows what torch/__init__.py does. A second call does nothing. */
void python_process_import_pytorch(PythonProcess *process);

/* The directory of the standard library, such as /usr/lib/python3.11, or NULL. */
const char *standard_library_of(const Python *python);

/* The first file that matches a relative pattern in a directory of sys.path, or NULL. */
const char *find_in_environment(const Python *python, const char *pattern);
