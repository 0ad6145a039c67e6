/* Whether the shared libraries of a Python environment will load. It only reads files, and it finds
 * nothing on a system that does not use glibc's loader. docs/proof.md has the rules. */
#pragma once

#include "base/message.h"
#include "facts/facts.h"
#include "objfile/shared_object.h"

typedef struct {
    const char *path;
    bool is_needed; /* if not, it may be an optional plugin, unless its package imports it */
    const SharedObject *member; /* if it is in a wheel, and so cannot be read from its path */
    bool follows_pytorch;       /* it is imported after PyTorch, even if it does not link that */
} ImportedFile;

typedef LIST_OF(ImportedFile) ImportedFiles;

typedef struct {
    const char *path; /* of the library, or of PyTorch if that fails first */
    const char *name; /* of the library, symbol or symbol version that is missing */
    Message message;
    bool is_repeat; /* an earlier one in the same package has the same cure */
} ImportFault;

typedef LIST_OF(ImportFault) ImportFaults;

/* A file that is no shared library is passed over. `python` may be NULL. */
ImportFaults find_import_faults(const Python *python, ImportedFiles files);

/* The messages of those that are no repeats. */
Messages import_fault_messages(ImportFaults faults);

/* `object` may be NULL, here and below. */
bool links_pytorch(const SharedObject *object);

/* Whether Python may load the file itself, as an extension module or as an extension of PyTorch. */
bool is_python_extension(const char *path, const SharedObject *object);

/* The site-packages or dist-packages directory that holds the path, or NULL. */
const char *site_directory_of(const char *path);

/* An absolute path that still leads through the links of which an environment may be made. */
const char *import_path_of(const char *path);
