/* Notices when a Python process of the build first imports PyTorch or setuptools, however it was
 * started, and then runs conf/python/watch_pytorch.py in it. Any other Python runs none of our
 * code. */
#include "preload_python.h"

#include "os/preload.h"
#include "preload_steps.h"

#include <stddef.h>

#define RUN_WATCHER                                                                                \
    "(lambda d: d and exec(__import__('pathlib').Path(d, '" EXEC_PYTORCH_WATCHER                   \
    "').read_text(), "                                                                             \
    "{'DIRECTORY': d, '__name__': 'nvcc_safe'}))"                                                  \
    "(__import__('os').environ.get('" EXEC_VARIABLE "'))"

/* Python has had these since 3.8. In any other program they are null. */
typedef int AuditHook(const char *event, void *arguments, void *context);
extern int PySys_AddAuditHook(AuditHook *hook, void *context) __attribute__((weak));
extern void *PyTuple_GetItem(void *tuple, ptrdiff_t index) __attribute__((weak));
extern const char *PyUnicode_AsUTF8(void *text) __attribute__((weak));
extern void PyErr_Clear(void) __attribute__((weak));
extern int PyRun_SimpleStringFlags(const char *code, void *flags) __attribute__((weak));

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_in_package(const char *module, const char *package) {
    return starts_with(module, package) && strchr(".", module[strlen(package)]);
}

static int on_audit_event(const char *event, void *arguments, void *library) {
    static bool has_run;
    if (has_run || strcmp(event, "import") != 0)
        return 0;
    const char *module = PyUnicode_AsUTF8(PyTuple_GetItem(arguments, 0));
    if (!module)
        PyErr_Clear();
    has_run = module && (is_in_package(module, "torch") || is_in_package(module, "setuptools"));
    /* The library is gone if this process has outlived the build. */
    if (has_run && access(library, R_OK) == 0)
        (void)PyRun_SimpleStringFlags(RUN_WATCHER, NULL);
    return 0;
}

/* Python frees the hook at its exit, and would crash if it had changed its allocator by then. */
static bool may_change_allocator(char *const *arguments) {
    for (; *arguments; arguments++) {
        const char *option = **arguments == '-' ? strchr(*arguments, 'X') : NULL;
        if (option && starts_with(option[1] || !arguments[1] ? option + 1 : arguments[1], "dev"))
            return true;
    }
    return variable(environ, "PYTHONMALLOC", NULL) || variable(environ, "PYTHONDEVMODE", NULL);
}

void watch_python(const char *library, char *const *arguments) {
    if (PySys_AddAuditHook && *arguments && starts_with(name_of(*arguments), "python") &&
        !may_change_allocator(arguments))
        (void)PySys_AddAuditHook(on_audit_event, (void *)library);
}
