/* The library that `nvcc-safe exec` preloads into every process of a build. It is built apart and
 * embedded in the executable. It has two jobs whenever a process starts another:
 *
 *  - If the new program is a step of a CUDA build, it starts nvcc-safe in its place.
 *  - It puts itself back into an environment that has lost it, as SCons's and `env -i`'s have.
 *
 * These functions run after vfork() and in signal handlers, so they allocate on the stack alone. */
#include "os/preload.h"
#include "preload_python.h"
#include "preload_steps.h"
#include "preload_variables.h"

#include <alloca.h>
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

typedef int Execute(const char *, char *const[], char *const[]);
typedef int Spawn(pid_t *, const char *, const posix_spawn_file_actions_t *,
                  const posix_spawnattr_t *, char *const[], char *const[]);

static struct {
    Execute *execve, *execvpe;
    Spawn *posix_spawn, *posix_spawnp;
    int (*system)(const char *);
    FILE *(*popen)(const char *, const char *);
    int (*eaccess)(const char *, int);
    int (*stat)(const char *, void *);
    int (*xstat)(int, const char *, void *);
} next;

static Dl_info self; /* this library's path and its ELF header */

/* One call of an exec or spawn function. */
typedef struct {
    const char *file;
    char *const *arguments, *const *environment;
    bool searches_path;
    bool spawns;
    pid_t *child;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
} Start;

static size_t count_of(char *const *vector) {
    size_t count = 0;
    while (vector && vector[count])
        count++;
    return count;
}

static void find_next(void *function, const char *name) {
    void *address = dlsym(RTLD_NEXT, name);
    memcpy(function, &address, sizeof address);
}

/* Another library's constructor may start a program before ours has run. */
static void initialize(void) {
    if (self.dli_fname)
        return;
    find_next(&next.execve, "execve");
    find_next(&next.execvpe, "execvpe");
    find_next(&next.posix_spawn, "posix_spawn");
    find_next(&next.posix_spawnp, "posix_spawnp");
    find_next(&next.system, "system");
    find_next(&next.popen, "popen");
    find_next(&next.eaccess, "eaccess");
    find_next(&next.stat, "stat");
    find_next(&next.xstat, "__xstat");
    (void)dladdr(&self, &self);
}

/* `room` has space for the library's path. */
static char *exec_directory(char *room) {
    *strrchr(join(room, self.dli_fname, "", ""), '/') = '\0';
    return room;
}

#define EXEC_DIRECTORY() exec_directory(alloca(strlen(self.dli_fname) + 1))

/* Returns 0 if a spawn succeeded. An exec returns only on failure. */
static int pass_on(Start start) {
    if (start.spawns)
        return (start.searches_path ? next.posix_spawnp : next.posix_spawn)(
            start.child, start.file, start.actions, start.attributes, start.arguments,
            start.environment);
    return (start.searches_path ? next.execvpe : next.execve)(start.file, start.arguments,
                                                              start.environment);
}

typedef enum {
    PROGRAM_OTHER, /* a script, or a file that cannot be read */
    PROGRAM_NATIVE,
    PROGRAM_FOREIGN, /* 32-bit or emulated: its loader would complain about this library */
} ProgramKind;

static ProgramKind kind_of(const char *path) {
    /* These members lie at the same offsets in both classes of ELF. */
    Elf32_Ehdr header;
    const Elf32_Ehdr *ours = self.dli_fbase;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    bool is_elf = file >= 0 && pread(file, &header, sizeof header, 0) == sizeof header &&
                  memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    if (file >= 0)
        (void)close(file);
    if (!is_elf)
        return PROGRAM_OTHER;
    return header.e_ident[EI_CLASS] == ours->e_ident[EI_CLASS] &&
                   header.e_machine == ours->e_machine
               ? PROGRAM_NATIVE
               : PROGRAM_FOREIGN;
}

/* If nvcc-safe cannot start, the build is better off with the program that it asked for. */
static int redirect(Start start, const char *directory, const char *flag, const char *path) {
    size_t count = count_of(start.arguments);
    const char **arguments = alloca((count + 3) * sizeof *arguments);
    arguments[0] = JOIN(directory, "/", EXEC_PROGRAM);
    arguments[1] = flag;
    arguments[2] = path;
    memcpy(arguments + 3, start.arguments + 1, count * sizeof *arguments);

    Start ours = start;
    ours.file = arguments[0];
    ours.arguments = (char *const *)arguments;
    return pass_on(ours) == 0 ? 0 : pass_on(start);
}

/* Takes this library out of a list of libraries, in place. */
static char *without_self(char *list) {
    char *at = strstr(list, self.dli_fname);
    if (at) {
        const char *rest = at + strlen(self.dli_fname);
        at -= at > list && !*rest;
        rest += *rest != '\0';
        memmove(at, rest, strlen(rest) + 1);
    }
    return list;
}

/* Writes the old environment into `entries`, with each of the three changes in place of the entry
 * of its name. A change that has an empty value only removes that entry. */
static void change_environment(char **entries, char *const *old, char *const changes[3]) {
    for (; old && *old; old++)
        if (!value_in(*old, PRELOAD_VARIABLE) && !value_in(*old, ASAN_VARIABLE) &&
            !value_in(*old, EXEC_VARIABLE))
            *entries++ = *old;
    for (size_t i = 0; i < 3; i++)
        if (strchr(changes[i], '=')[1])
            *entries++ = changes[i];
    *entries = NULL;
}

static int start_program(Start start) {
    initialize();
    const char *directory = EXEC_DIRECTORY();
    char *const *old = start.environment;
    if (!start.file || strcmp(variable(old, EXEC_VARIABLE, directory), directory) != 0)
        return pass_on(start);

    /* The library is gone if this is a daemon that outlived the build, or one in a chroot. */
    bool is_leaf = is_leaf_program(start.file);
    bool is_live = is_leaf || access(self.dli_fname, R_OK) == 0;
    const char *path = !is_leaf && start.searches_path ? FIND_ON_PATH(start.file) : start.file;
    ProgramKind kind = is_leaf ? PROGRAM_OTHER : kind_of(path);

    const char *others = variable(old, PRELOAD_VARIABLE, "");
    const char *options = variable(old, ASAN_VARIABLE, "");
    others = without_self(JOIN(others, "", ""));
    if (is_live && !is_leaf && kind != PROGRAM_FOREIGN &&
        !lists_libraries(path, start.arguments, old))
        others = JOIN(others, *others ? ":" : "", self.dli_fname);
    if (is_live && !strstr(options, ASAN_OPTION))
        options = JOIN(ASAN_OPTION, *options ? ":" : "", options);
    char *changes[] = {JOIN(PRELOAD_VARIABLE, "=", others), JOIN(ASAN_VARIABLE, "=", options),
                       JOIN(EXEC_VARIABLE, "=", is_live ? directory : "")};
    char **entries = alloca((count_of(old) + COUNT_OF(changes) + 1) * sizeof *entries);
    change_environment(entries, old, changes);
    start.environment = entries;

    const char *flag = is_live && kind == PROGRAM_NATIVE
                           ? redirection(directory, path, start.arguments, old)
                           : NULL;
    if (flag && access(path, X_OK) != 0)
        flag = NULL;
    if (is_live && kind == PROGRAM_OTHER && start.arguments && *start.arguments)
        flag = redirection_if_missing(directory, path);
    return flag ? redirect(start, directory, flag, path) : pass_on(start);
}

/* Only glibc has this, and only glibc passes arguments to a constructor. */
extern const char *gnu_get_libc_version(void) __attribute__((weak));

/* A static program, or one that makes its own system calls, starts nvcc with no help from the
 * functions below. But it passes the variables on, so this library is then loaded into nvcc. */
__attribute__((constructor)) static void on_load(int count, char **arguments) {
    (void)count;
    initialize();
    const char *directory = EXEC_DIRECTORY();
    const char *path = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    if (!gnu_get_libc_version || !path ||
        strcmp(variable(environ, EXEC_VARIABLE, ""), directory) != 0)
        return;
    watch_python(self.dli_fname, arguments);
    const char *flag = redirection(directory, path, arguments, environ);
    if (flag && kind_of(path) == PROGRAM_NATIVE &&
        access(JOIN(directory, "/", EXEC_PROGRAM), X_OK) == 0)
        (void)redirect((Start){"", arguments, environ, .spawns = false}, directory, flag, path);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

EXPORTED int execve(const char *path, char *const arguments[], char *const environment[]) {
    return start_program((Start){path, arguments, environment, .searches_path = false});
}

EXPORTED int execv(const char *path, char *const arguments[]) {
    return start_program((Start){path, arguments, environ, .searches_path = false});
}

EXPORTED int execvpe(const char *file, char *const arguments[], char *const environment[]) {
    return start_program((Start){file, arguments, environment, .searches_path = true});
}

EXPORTED int execvp(const char *file, char *const arguments[]) {
    return start_program((Start){file, arguments, environ, .searches_path = true});
}

/* With no environment in `start`, it follows the arguments. */
static int start_with_list(Start start, const char *first, va_list list) {
    va_list copy;
    va_copy(copy, list);
    size_t count = 0;
    for (const char *word = first; word; word = va_arg(copy, const char *))
        count++;
    va_end(copy);

    const char **arguments = alloca((count + 1) * sizeof *arguments);
    arguments[0] = first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(list, const char *);
    start.arguments = (char *const *)arguments;
    if (!start.environment)
        start.environment = va_arg(list, char *const *);
    return start_program(start);
}

static char *const *own_environment(void) {
    static char *const empty[] = {NULL};
    return environ ? environ : empty;
}

#define DEFINE_LIST_FORM(name, ...)                                                                \
    EXPORTED int name(const char *file, const char *first, ...) {                                  \
        va_list list;                                                                              \
        va_start(list, first);                                                                     \
        int result = start_with_list((Start){file, __VA_ARGS__}, first, list);                     \
        va_end(list);                                                                              \
        return result;                                                                             \
    }

DEFINE_LIST_FORM(execl, .environment = own_environment())
DEFINE_LIST_FORM(execlp, .environment = own_environment(), .searches_path = true)
DEFINE_LIST_FORM(execle, .environment = NULL)

EXPORTED int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const arguments[],
                         char *const environment[]) {
    return start_program(
        (Start){path, arguments, environment, false, true, child, actions, attributes});
}

EXPORTED int posix_spawnp(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,
                          const posix_spawnattr_t *attributes, char *const arguments[],
                          char *const environment[]) {
    return start_program(
        (Start){file, arguments, environment, true, true, child, actions, attributes});
}

/* system() and popen() start their shell by a way that cannot be interposed, and give it this
 * process's own environment. So that is where the variables must be put back. */
static void restore_own_environment(void) {
    initialize();
    const char *directory = EXEC_DIRECTORY();
    const char *others = variable(environ, PRELOAD_VARIABLE, "");
    if (strcmp(variable(environ, EXEC_VARIABLE, directory), directory) != 0)
        return;
    bool is_live = access(self.dli_fname, R_OK) == 0;
    if (is_live && !strstr(others, self.dli_fname))
        (void)setenv(PRELOAD_VARIABLE, JOIN(others, *others ? ":" : "", self.dli_fname), 1);
    else if (!is_live && strstr(others, self.dli_fname))
        (void)setenv(PRELOAD_VARIABLE, without_self(JOIN(others, "", "")), 1);
}

EXPORTED int system(const char *command) {
    restore_own_environment();
    return next.system(command);
}

EXPORTED FILE *popen(const char *command, const char *mode) {
    restore_own_environment();
    return next.popen(command, mode);
}

/* GNU make tests a program with eaccess(), and then perhaps with stat(), and does not start one
 * that is missing. Only those two calls see a program there, so $(wildcard) and `test -x` stay
 * true. */
static const char *program_being_tested;

EXPORTED int eaccess(const char *path, int mode) {
    initialize();
    bool is_make = strstr(program_invocation_short_name, "make") != NULL;
    if (!is_make || mode != X_OK || !redirection_if_missing(EXEC_DIRECTORY(), path))
        return next.eaccess(path, mode);
    program_being_tested = path;
    return 0;
}

static const char *path_to_stat(const char *path) {
    initialize();
    if (!program_being_tested)
        return path;
    bool is_tested = path == program_being_tested && redirection_if_missing(EXEC_DIRECTORY(), path);
    program_being_tested = NULL;
    return is_tested ? self.dli_fname : path;
}

/* The headers would rename these. A program that was built before glibc 2.33 calls the second,
 * which dlsym() may not find in a later one. */
EXPORTED int wrap_stat(const char *path, void *status) __asm__("stat");
EXPORTED int wrap_xstat(int version, const char *path, void *status) __asm__("__xstat");

int wrap_stat(const char *path, void *status) {
    path = path_to_stat(path);
    return next.stat(path, status);
}

int wrap_xstat(int version, const char *path, void *status) {
    path = path_to_stat(path);
    return next.xstat ? next.xstat(version, path, status) : next.stat(path, status);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
