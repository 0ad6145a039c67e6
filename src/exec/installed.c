#include "exec/installed.h"

#include "exec/trees.h"
#include "machine/python.h"
#include "os/files.h"
#include "os/search.h"
#include "os/system.h"
#include "proof/imports.h"
#include "toolchain/pytorch.h"

#include <string.h>

/* pip links below build/, where an rpath with $ORIGIN leads nowhere. */
#define PASSED_OVER "build .* site-packages node_modules"

enum {
    METADATA_BYTE_LIMIT = 64 << 20
};

static void add_file(ImportedFiles *files, const char *path, bool is_needed) {
    EACH (const ImportedFile, file, *files)
        if (text_equal(file->path, path))
            return;
    PUSH(*files, (ImportedFile){path, .is_needed = is_needed});
}

static void add_linked(ImportedFiles *files, const char *path, Strings names, int64_t seconds) {
    if (strings_contain(names, os_path_name(path)) && os_file_age(path) <= seconds)
        add_file(files, path, true);
    EACH_STRING (name, os_is_link(path) ? (Strings){0} : os_list_directory(path))
        if (!text_matches_any(name, PASSED_OVER))
            add_linked(files, os_path_join(path, name), names, seconds);
}

/* An earlier run may have linked these. A wheel from an index has a manylinux tag. */
static void add_built_from_source(ImportedFiles *files, const char *metadata) {
    if (!strstr(file_head(os_path_join(metadata, "WHEEL"), METADATA_BYTE_LIMIT), "-linux_"))
        return;
    const char *record = file_head(os_path_join(metadata, "RECORD"), METADATA_BYTE_LIMIT);
    EACH_STRING (path, paths_in_pip_record(record))
        if (text_ends_with(path, ".so"))
            add_file(files, os_path_join(os_path_parent(metadata), path), false);
}

static ImportedFiles installed_files(const Python *python, Strings names, int64_t seconds) {
    Strings fresh = {0};
    EACH_STRING (site, python->search_path)
        EACH_STRING (name,
                     text_ends_with(site, "-packages") ? os_list_directory(site) : (Strings){0})
            if (os_file_age(os_path_join(site, name)) <= seconds)
                PUSH(fresh, os_path_join(site, name));
    ImportedFiles files = {0};
    EACH_STRING (path, fresh)
        add_linked(&files, path, names, seconds);
    EACH_STRING (path, fresh)
        add_built_from_source(&files, path);
    return files;
}

/* The installer may have changed PyTorch after the build, so this is known only now. */
static Message other_pytorch_error(const PyTorchUse *use, const Python *python) {
    if (!use->target || !python->pytorch || !pytorch_builds_differ(&use->isolated, python->pytorch))
        return (Message){0};
    return message_error(
        NVS_BUILT_FOR_OTHER_PYTORCH,
        text_format(
            "the package was built for PyTorch %s, and cannot be imported with the PyTorch %s "
            "that is installed now",
            use->isolated.version, python->pytorch->version),
        "install the PyTorch that it should use, and then install the package again with "
        "--no-build-isolation --force-reinstall --no-deps --no-cache-dir");
}

static const char *target_interpreter(const PyTorchUse *use, Strings command) {
    if (use->target)
        return use->target;
    if (use->python && os_is_program(use->python->interpreter))
        return use->python->interpreter;
    return interpreter_to_install_for(command);
}

Messages faults_of_installed(Strings command, const BuildRun *run, int64_t seconds) {
    const PyTorchUse *use = &run->pytorch;
    Strings names = run->summary.log.shared_libraries;
    bool is_pythons =
        use->python || interpreter_of_command(command) || strings_contain(command, "pip");
    bool may_install =
        is_pythons && (use->python || names.count > 0 || strings_contain(command, "install"));
    EACH_STRING (name, names)
        may_install |= text_matches_any(name, "*.cpython-* *.abi3.so");
    const Python *python = may_install ? find_python_at(target_interpreter(use, command)) : NULL;
    if (!python)
        return (Messages){0};
    ImportedFiles files = installed_files(python, names, seconds);
    /* An editable install leaves its libraries in the project. */
    EACH_STRING (directory,
                 is_pythons && names.count > 0 ? directories_named_by(command) : (Strings){0})
        if (is_project(directory))
            add_linked(&files, directory, names, seconds);
    EACH (ImportedFile, file, files)
        file->follows_pytorch = use->python != NULL;
    Messages faults = import_fault_messages(find_import_faults(python, files));
    Message other = other_pytorch_error(use, python);
    if (other.text)
        PUSH(faults, other);
    return faults;
}
