/* Checks each extension that was found against the Python environment that would import it. */
#pragma once

#include "proof/imports.h"
#include "report/output.h"

/* Adds a file that the command line names, if Python may load it. */
void note_named_file(ImportedFiles *extensions, const char *path);

/* A file in an environment belongs to that one, and any other to the active one. */
ImportFaults check_imports(ImportedFiles extensions);

json_t *json_of_import_faults(ImportFaults faults);
