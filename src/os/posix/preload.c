#include "os/preload.h"

#include "base/embedded.h"
#include "os/files.h"
#include "os/system.h"
#include "preload_variables.h"

#include <string.h>
#include <sys/statvfs.h>

bool os_has_preloading(void) {
    return embedded_file(EXEC_LIBRARY) != NULL;
}

static bool can_hold_library(const char *directory) {
#ifdef ST_NOEXEC
    struct statvfs status;
    if (statvfs(directory, &status) == 0 && status.f_flag & ST_NOEXEC)
        return false;
#endif
    /* The loader splits its list at the first two, and expands names that follow the third. */
    return !strpbrk(directory, PRELOAD_SEPARATORS "$");
}

Variables os_preload_variables(const char *directory) {
    Strings libraries = STRINGS(os_nonempty_variable(PRELOAD_VARIABLE));
    PUSH(libraries, os_path_join(directory, EXEC_LIBRARY));
    const char *options = os_nonempty_variable(ASAN_VARIABLE);
    Variables variables = {0};
    PUSH(variables, (Variable){PRELOAD_VARIABLE, strings_join(libraries, ":")});
    PUSH(variables, (Variable){EXEC_VARIABLE, directory});
    if (!options || !strstr(options, ASAN_OPTION))
        PUSH(variables,
             (Variable){ASAN_VARIABLE, strings_join(STRINGS(ASAN_OPTION, options), ":")});
    return variables;
}

bool os_preload_from(const char *directory, Variables *variables) {
    const EmbeddedFile *library = embedded_file(EXEC_LIBRARY);
    const char *path = os_path_join(directory, EXEC_LIBRARY);
    if (!library || !can_hold_library(directory) ||
        !os_create_file(path, library->text, library->size) ||
        !os_save_file(os_path_join(directory, EXEC_PYTORCH_WATCHER),
                      embedded_text("conf/python/" EXEC_PYTORCH_WATCHER), false) ||
        !os_alias_self(os_path_join(directory, EXEC_PROGRAM)))
        return false;
    Variables needed = os_preload_variables(directory);
    EACH (const Variable, variable, needed)
        PUSH(*variables, *variable);
    return true;
}

void os_stop_preloading(void) {
    Strings others = {0};
    EACH_STRING (library, text_split(os_variable(PRELOAD_VARIABLE), PRELOAD_SEPARATORS))
        if (!text_equal(os_path_name(library), EXEC_LIBRARY))
            PUSH(others, library);
    os_set_variable(PRELOAD_VARIABLE, others.count > 0 ? strings_join(others, ":") : NULL);
}

bool os_alias_self(const char *path) {
    const char *self = os_own_path();
    if (self && !os_same_file(path, self)) {
        os_remove_tree(path);
        (void)os_make_link(path, self); /* another exec may have been quicker */
    }
    return self && os_same_file(path, self);
}
