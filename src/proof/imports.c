/* Decides which libraries to load in the model, and which of their faults are certain. */
#include "proof/imports.h"

#include "import_advice.h"
#include "os/files.h"
#include "os/system.h"
#include "package_sources.h"

#include <string.h>

/* A package may have such builds for several releases, and choose one when it is imported. */
#define VARIANT_NAMES "*cu##* *cuda#* *cuda_#* *torch#* *torch_#* *pt##* *rocm*"
#define SYSTEM_VERSIONS "GLIBC* CXXABI_* GCC_* GOMP_* OMP_*"

const char *site_directory_of(const char *path) {
    for (const char *at = path; !text_equal(at, os_path_parent(at)); at = os_path_parent(at))
        if (text_matches_any(os_path_name(at), "site-packages dist-packages"))
            return at;
    return NULL;
}

const char *import_path_of(const char *path) {
    const char *directory = os_working_directory();
    Strings parts = {0};
    EACH_STRING (part, text_split(directory ? os_path_join(directory, path) : path, "/"))
        if (!text_equal(part, "."))
            PUSH(parts, part);
    const char *absolute = text_format("/%s", strings_join(parts, "/"));
    const char *real = os_real_path(path);
    return real && (strings_contain(parts, "..") ||
                    (!site_directory_of(absolute) && site_directory_of(real)))
               ? real
               : absolute;
}

bool links_pytorch(const SharedObject *object) {
    EACH_STRING (name, object ? object->needed : (Strings){0})
        if (text_matches_any(name, PYTORCH_LIBRARIES))
            return true;
    return false;
}

/* A library outside any package that links PyTorch may belong to a C++ program. */
bool is_python_extension(const char *path, const SharedObject *object) {
    const char *name = os_path_name(path);
    if (!object || !text_ends_with(name, ".so"))
        return false;
    if (text_matches_any(name, "*.cpython-*.so *.abi3.so"))
        return true;
    path = import_path_of(path);
    return (links_pytorch(object) || !text_starts_with(name, "lib")) &&
           (site_directory_of(path) || !text_equal(top_package_of(path), path));
}

typedef struct {
    const char *package, *library;
    PackageLoading loading;
} KnownLoading;

typedef LIST_OF(KnownLoading) KnownLoadings;

typedef struct {
    ImportedFile file;
    const char *path;    /* absolute; NULL for the import of PyTorch alone */
    const char *subject; /* its name in messages */
    KnownLoadings *known;
    bool uses_pytorch;
} Import;

typedef struct {
    LinkMap map;
    LinkResult result;
    bool is_pytorchs; /* the result is that of `import torch`, which has failed */
} Attempt;

static Attempt attempt(PythonProcess *process, const Import *import) {
    Attempt tried = {.map = process->at_start};
    if (import->uses_pytorch) {
        python_process_import_pytorch(process);
        tried = (Attempt){process->with_pytorch, process->pytorch_result, true};
    }
    if (tried.result.faults.count == 0 && import->path) {
        tried.result = link_map_open(&tried.map, import->path, import->file.member, false);
        tried.is_pytorchs = false;
    }
    return tried;
}

/* A package may have a hundred modules with one fault, and thousands of files to read. */
static PackageLoading loading_of(const Python *python, const Import *import, const char *library) {
    const char *package = top_package_of(import->path);
    EACH (const KnownLoading, known, *import->known)
        if (text_equal(known->package, package) && text_equal(known->library, library))
            return known->loading;
    const char *copy = library ? copy_in_environment(python, library) : NULL;
    PUSH(*import->known, (KnownLoading){package, library, package_loading(package, library, copy)});
    return LAST(*import->known).loading;
}

/* Whether a missing library could be the one that defines a symbol in PyTorch's namespaces. */
static bool may_lack_pytorch_symbols(const LinkResult *result) {
    bool lacks_nvidias = false;
    EACH (const LinkFault, fault, result->faults) {
        if (fault->kind != LINK_FAULT_LIBRARY)
            continue;
        if (!text_matches_any(fault->name, "libcu* libnv* libnccl* libnpp*"))
            return true;
        lacks_nvidias = true;
    }
    return result->is_incomplete && !lacks_nvidias;
}

/* Whether the fault shows a mismatch with the environment, and not an optional part that is absent.
 * A wheel may bring libraries or depend on them, so nothing is known about those. */
static bool is_mismatch(const Import *import, const LinkResult *result, const LinkFault *fault) {
    if (fault->kind == LINK_FAULT_SYMBOL)
        return import->uses_pytorch && is_pytorch_symbol(fault->name) &&
               !may_lack_pytorch_symbols(result);
    if (fault->kind == LINK_FAULT_VERSION)
        return import->file.member
                   ? text_starts_with(fault->name, "GLIBC_")
                   : text_matches_any(fault->name, SYSTEM_VERSIONS) && !result->is_incomplete;
    return import->uses_pytorch && !import->file.member &&
           text_matches_any(fault->name, "libcudart.so.* libc10_cuda.so libtorch_cuda.so");
}

/* A symbol that another LD_LIBRARY_PATH would supply is meant to come from a needed library. */
static const LinkFault *first_certain_fault(const Python *python, const Import *import,
                                            const LinkResult *result, bool is_shadowed) {
    bool is_in_wheel = import->file.member != NULL;
    bool is_needed = import->file.is_needed || (!is_in_wheel && is_loaded_on_import(import->path));
    const char *inner = import->path + strlen(top_package_of(import->path));
    if (!is_needed &&
        text_matches_any(is_in_wheel ? os_path_name(import->path) : inner, VARIANT_NAMES))
        return NULL;
    PackageLoading loading = loading_of(python, import, NULL);
    EACH (const LinkFault, fault, result->faults) {
        bool is_certain = is_mismatch(import, result, fault);
        if (fault->kind == LINK_FAULT_SYMBOL) {
            /* Other frameworks load their libraries with RTLD_GLOBAL, in ways that are unknown. */
            is_certain |=
                !result->is_incomplete && !loading.opens_libraries &&
                (is_shadowed || import->file.is_needed || (is_needed && import->uses_pytorch));
            if (is_certain && (!loading.binds_lazily || fault->file->object->binds_now))
                return fault;
        } else if (is_certain || is_needed) {
            const char *name = fault->provider ? fault->provider->name : fault->name;
            if (!loading_of(python, import, name).may_preload)
                return fault;
        }
    }
    return NULL;
}

static bool comes_from(const MappedFile *file, const char *directory) {
    return text_equal(file->path, os_path_join(directory, os_path_name(file->name)));
}

/* The likeliest cause of a fault among the libraries that LD_LIBRARY_PATH supplied, or NULL. */
static const MappedFile *suspect_of(const Attempt *tried) {
    const LinkFault *fault = &tried->result.faults.items[0];
    Strings names = fault->provider ? STRINGS(fault->provider->name) : (Strings){0};
    strings_extend(&names, fault->file->object->needed);
    EACH (const MappedFile *, file, tried->result.scope)
        PUSH(names, (*file)->name);
    EACH_STRING (name, names) {
        const MappedFile *file = mapped_file_named(tried->result.scope, name);
        EACH_STRING (directory, tried->map.library_path)
            if (file && comes_from(file, directory))
                return file;
    }
    return NULL;
}

/* Takes the directories that supplied a library out of LD_LIBRARY_PATH, until the import works. The
 * message has no text if it never does. */
static Message find_shadowing(const Python *python, const Import *import, Attempt tried) {
    const LinkFault *fault = &tried.result.faults.items[0];
    const MappedFile *first = suspect_of(&tried);
    for (const MappedFile *suspect = first; suspect; suspect = suspect_of(&tried)) {
        Strings rest = {0};
        EACH_STRING (directory, tried.map.library_path)
            if (!comes_from(suspect, directory))
                PUSH(rest, directory);
        PythonProcess other = python_process_start(python, rest, tried.map.cache);
        if (other.at_start.files.count == 0)
            break;
        tried = attempt(&other, import);
        if (tried.result.faults.count == 0)
            return explain_shadowing(import->subject, fault, first, rest);
    }
    return (Message){.text = NULL};
}

static void add_fault(ImportFaults *faults, ImportFault fault) {
    const char *package = top_package_of(import_path_of(fault.path));
    EACH (const ImportFault, earlier, *faults)
        fault.is_repeat |= !earlier->is_repeat &&
                           text_equal(earlier->message.fix, fault.message.fix) &&
                           text_equal(top_package_of(import_path_of(earlier->path)), package);
    PUSH(*faults, fault);
}

static void check_import(PythonProcess *process, Import import, ImportFaults *faults) {
    const Python *python = process->python;
    Attempt tried = attempt(process, &import);
    /* A library that does not link PyTorch may still rely on what that has loaded. */
    if (tried.result.faults.count > 0 && !import.uses_pytorch && python->pytorch &&
        loading_of(python, &import, NULL).imports_pytorch) {
        import.uses_pytorch = true;
        tried = attempt(process, &import);
    }
    if (tried.result.faults.count == 0 || (tried.is_pytorchs && import.path))
        return;
    const LinkFault *fault = &tried.result.faults.items[0];
    Message message =
        import.file.member ? (Message){.text = NULL} : find_shadowing(python, &import, tried);
    if (import.path)
        fault = first_certain_fault(python, &import, &tried.result, message.text != NULL);
    if (!fault)
        return;
    if (!message.text)
        message = explain_link_fault(python, &tried.map, import.subject, fault);
    add_fault(faults, (ImportFault){import.file.path, fault->name, message, false});
}

static void check_pytorch(PythonProcess *process, ImportFaults *faults) {
    const char *directory = process->python->pytorch->directory;
    const char *subject = text_format("PyTorch %s", process->python->pytorch->version);
    check_import(process, (Import){{.path = directory}, .subject = subject, .uses_pytorch = true},
                 faults);
    Message message = check_cudnn_parts(process);
    if (message.text)
        add_fault(faults, (ImportFault){directory, "cuDNN", message, false});
}

static bool is_for_other_python(const Python *python, const char *path) {
    const char *tag = text_after_first(os_path_name(path), ".cpython-");
    const char *library = standard_library_of(python);
    return tag && library &&
           text_number(tag) !=
               text_number(text_replace(text_after(os_path_name(library), "python"), ".", ""));
}

ImportFaults find_import_faults(const Python *python, ImportedFiles files) {
    ImportFaults faults = {0};
    if (!python || python->fault || files.count == 0)
        return faults;
    const char *variable = os_nonempty_variable("LD_LIBRARY_PATH");
    PythonProcess process = python_process_start(
        python, os_split_path_list(variable ? text_replace(variable, ";", ":") : NULL), NULL);
    if (process.at_start.files.count == 0)
        return faults;

    LIST_OF(Import) imports = {0};
    Strings dependencies = {0};
    KnownLoadings known = {0};
    EACH (const ImportedFile, file, files) {
        const SharedObject *object =
            file->member ? file->member : shared_object_read(file->path, false);
        if (!object || object->machine != process.at_start.files.items[0]->object->machine ||
            is_for_other_python(python, file->path))
            continue;
        PUSH(imports,
             (Import){*file, import_path_of(file->path), file->path, &known,
                      python->pytorch && (file->follows_pytorch || links_pytorch(object))});
        EACH_STRING (name, object->needed)
            strings_add_new(&dependencies, text_until(name, "."));
    }
    /* A library that another one needs is judged with that one, whose rpath and symbols it gets. */
    EACH (const Import, import, imports)
        if (text_matches_any(os_path_name(top_package_of(import->path)), "torch functorch")) {
            if (import->uses_pytorch)
                python_process_import_pytorch(&process);
        } else if (!strings_contain(dependencies, text_until(os_path_name(import->path), "."))) {
            check_import(&process, *import, &faults);
        }
    if (python->pytorch && process.with_pytorch.files.count > 0)
        check_pytorch(&process, &faults);
    return faults;
}

Messages import_fault_messages(ImportFaults faults) {
    Messages messages = {0};
    EACH (const ImportFault, fault, faults)
        if (!fault->is_repeat)
            PUSH(messages, fault->message);
    return messages;
}
