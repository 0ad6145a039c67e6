#include "exec/installed.h"

#include "machine/python.h"
#include "os/files.h"
#include "os/system.h"
#include "proof/imports.h"

static void find_named(const char *path, Strings names, Strings *found) {
    if (strings_contain(names, os_path_name(path)))
        PUSH(*found, path);
    else if (!os_is_link(path))
        EACH_STRING (name, os_list_directory(path))
            find_named(os_path_join(path, name), names, found);
}

/* pip links in a temporary directory, where an rpath with $ORIGIN leads nowhere. So the installed
 * copies are checked. Those of prebuilt wheels are not this build's. */
Messages faults_of_installed(Strings command, const BuildRun *run, int64_t seconds) {
    Strings names = run->summary.log.shared_libraries;
    bool may_install =
        run->python || interpreter_of_command(command) || strings_contain(command, "pip");
    EACH_STRING (name, names)
        may_install |= text_matches_any(name, "*.cpython-* *.abi3.so");
    if (names.count == 0 || !may_install)
        return (Messages){0};
    const Python *python = find_python_at(run->python && os_is_program(run->python->interpreter)
                                              ? run->python->interpreter
                                              : interpreter_to_install_for(command));
    Strings installed = {0};
    EACH_STRING (site, python ? python->search_path : (Strings){0})
        EACH_STRING (name,
                     text_ends_with(site, "-packages") ? os_list_directory(site) : (Strings){0})
            if (os_file_age(os_path_join(site, name)) <= seconds)
                find_named(os_path_join(site, name), names, &installed);
    return import_faults(python, installed);
}
