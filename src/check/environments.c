#include "check/environments.h"

#include "machine/python.h"
#include "os/files.h"
#include "os/search.h"
#include "os/system.h"
#include "text_index.h"

enum {
    CONFIGURATION_BYTE_LIMIT = 64 << 10
};

/* A file that is neither a module nor PyTorch's may be a plugin of some other library. */
void note_named_file(ImportedFiles *extensions, const char *path) {
    if (!is_python_extension(path, shared_object_read(path, false)))
        return;
    const SharedObject *object = shared_object_read(path, true);
    const char *entry = text_format("PyInit_%s", text_until(os_path_name(path), "."));
    bool is_needed = object && (links_pytorch(object) || shared_object_defines(object, entry));
    PUSH(*extensions, (ImportedFile){.path = path, .is_needed = is_needed});
}

/* The interpreter of an environment that is merely being checked is never started, because it would
 * run that environment's .pth files. NULL if its files do not show all that it imports from. */
static const Python *python_from_files(const char *site) {
    const char *library = os_path_parent(site);
    const char *prefix = os_path_parent(os_path_parent(library));
    const char *interpreter = first_file(STRINGS(os_path_join(prefix, "bin")),
                                         STRINGS(os_path_name(library), "python3", "python"));
    const char *venv = file_head(os_path_join(prefix, "pyvenv.cfg"), CONFIGURATION_BYTE_LIMIT);
    bool is_conda = os_file_kind(os_path_join(prefix, "conda-meta")) == FILE_DIRECTORY;
    if (!interpreter || !(is_conda || text_matches(venv, "*system-site-packages = false*")))
        return NULL;
    Strings search_path = STRINGS(site);
    EACH_STRING (list, search_under(site, "*.pth"))
        EACH_STRING (line, text_split(file_head(list, CONFIGURATION_BYTE_LIMIT), "\r\n"))
            if (os_file_kind(os_path_join(site, line)) == FILE_DIRECTORY)
                PUSH(search_path, os_path_join(site, line));
    return python_with_path(interpreter, search_path);
}

/* The first Python on PATH may have nothing to do with a file that is in no environment. */
static const Python *python_for(const char *site, const Python *active) {
    if (!*site)
        return active && (active->is_activated || active->pytorch) ? active : NULL;
    EACH_STRING (directory, active ? active->search_path : (Strings){0})
        if (os_same_file(directory, site))
            return active;
    return python_from_files(site);
}

ImportFaults check_imports(ImportedFiles extensions) {
    TextIndex sites = {0};
    LIST_OF(ImportedFiles) groups = {0};
    EACH (const ImportedFile, file, extensions) {
        const char *site = file->member ? NULL : site_directory_of(import_path_of(file->path));
        size_t number = text_index_add(&sites, site ? site : "");
        if (number >= groups.count)
            PUSH(groups, (ImportedFiles){0});
        PUSH(groups.items[number], *file);
    }
    const Python *active = groups.count > 0 ? find_active_python() : NULL;
    ImportFaults all = {0};
    for (size_t i = 0; i < groups.count; i++) {
        ImportFaults faults =
            find_import_faults(python_for(sites.texts.items[i], active), groups.items[i]);
        PUSH_ALL(all, faults);
    }
    return all;
}

json_t *json_of_import_faults(ImportFaults faults) {
    json_t *array = json_array();
    EACH (const ImportFault, fault, faults) {
        json_t *object = json_of_message(fault->message);
        json_object_set_new(object, "path", json_of_text(fault->path));
        json_object_set_new(object, "needs", json_of_text(fault->name));
        json_array_append_new(array, object);
    }
    return array;
}
