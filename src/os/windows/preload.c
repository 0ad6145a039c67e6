#include "os/preload.h"

#include "os/files.h"
#include "os/system.h"
#include "win32.h"

bool os_has_preloading(void) {
    return false;
}

bool os_preload_from(const char *directory, Variables *variables) {
    (void)directory;
    (void)variables;
    return false;
}

Variables os_preload_variables(const char *directory) {
    (void)directory;
    return (Variables){0};
}

void os_stop_preloading(void) {
}

/* A link needs a privilege, so this copies. A copy that another build is running stays. */
bool os_alias_self(const char *path) {
    const char *self = os_own_path();
    return self && (CopyFileW(wide_path(self), wide_path(path), FALSE) || os_is_program(path));
}
