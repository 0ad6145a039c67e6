#include "preload_steps.h"

#include "os/preload.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* Each list is separated by spaces. A `*` stands for any text, and a `#` for a digit. */

/* A script named nvcc is not redirected: the real nvcc behind it is, with the script's flags. */
#define NVCC_NAMES "nvcc nvcc.* nvcc-real nvcc_real"
#define LINKER_NAMES "ld *-ld *ld.bfd *ld.gold *ld.lld *ld.mold mold rust-lld"
#define COMPILER_NAMES                                                                             \
    "cc c++ gcc g++ clang clang++ *-cc *-c++ *-gcc *-g++ *-clang *-clang++ *gcc-#* *g++-#* "       \
    "*clang-#* *clang++-#* *gfortran *gfortran-#*"
#define TOOL_NAMES "ptxas nvlink fatbinary nvprune cuobjdump nvdisasm bin2c"
#define SOURCE_NAMES "*.c *.cc *.cpp *.cxx *.C *.cu"
/* With any of these, CMake does something else than configure a project. */
#define OTHER_CMAKE_MODES                                                                          \
    "-E -P -N --build --install --open --workflow --version --help* --check-build-system "         \
    "--find-package --list-presets* --system-information"
#define CUDA_LIBRARY_FLAGS "-lcublas* -lcufft* -lcurand* -lcus* -lcupti -lnpp* -lnv*"
#define LEAF_NAMES "cc1 cc1plus f951 as *-as"
#define LOADER_NAMES "ld.so ld-*.so* ld64.so*"

char *join(char *room, const char *a, const char *b, const char *c) {
    (void)stpcpy(stpcpy(stpcpy(room, a), b), c);
    return room;
}

static bool matches(const char *name, const char *pattern) {
    if (*pattern == '*')
        return matches(name, pattern + 1) || (*name && matches(name + 1, pattern));
    if (!*pattern || *pattern == ' ')
        return !*name;
    bool is_same = *pattern == '#' ? *name >= '0' && *name <= '9' : *name == *pattern;
    return is_same && matches(name + 1, pattern + 1);
}

const char *name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_named(const char *path, const char *patterns) {
    for (; patterns; patterns = strchr(patterns + 1, ' '))
        if (matches(name_of(path), patterns + (*patterns == ' ')))
            return true;
    return false;
}

static bool has_argument(char *const *arguments, const char *patterns) {
    while (*++arguments)
        if (is_named(*arguments, patterns))
            return true;
    return false;
}

const char *value_in(const char *entry, const char *name) {
    size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

const char *variable(char *const *environment, const char *name, const char *if_unset) {
    for (; environment && *environment; environment++)
        if (value_in(*environment, name))
            return value_in(*environment, name);
    return if_unset;
}

const char *find_on_path(char *room, const char *path, const char *name) {
    for (const char *end = strchr(name, '/') ? "" : path; *end; path = end + 1) {
        end = strchrnul(path, ':');
        (void)join(mempcpy(room, path, (size_t)(end - path)), end == path ? "./" : "/", name, "");
        if (access(room, X_OK) == 0)
            return room;
    }
    return name;
}

bool is_leaf_program(const char *path) {
    return is_named(path, LEAF_NAMES);
}

bool lists_libraries(const char *path, char *const *arguments, char *const *environment) {
    return variable(environment, "LD_TRACE_LOADED_OBJECTS", NULL) ||
           (arguments && *arguments && is_named(path, LOADER_NAMES) &&
            has_argument(arguments, "--list"));
}

static bool exists(const char *directory, const char *name) {
    return access(JOIN(directory, "/", name), F_OK) == 0;
}

/* A build with no CUDA in it should not pay for a check of each link. `mold -run` is no link: it
 * starts a whole build. */
static bool may_link_cuda(const char *directory, char *const *arguments) {
    if (arguments[1] && is_named(arguments[1], "-run --run"))
        return false;
    for (; *arguments; arguments++)
        if (**arguments == '@' || strstr(*arguments, "cuda") ||
            is_named(*arguments, CUDA_LIBRARY_FLAGS))
            return true;
    return exists(directory, EXEC_LOG);
}

static bool has_cuda_headers(const char *directory, size_t length) {
    static const char header[] = "/cuda_runtime_api.h";
    char *path = alloca(length + sizeof header);
    memcpy(mempcpy(path, directory, length), header, sizeof header);
    return length > 0 && access(path, F_OK) == 0;
}

/* Includes are at the top of a file, so its start is enough. */
static bool mentions_cuda(const char *source) {
    static const char *const signs[] = {"cuda", "thrust/", "cub/", "__global__", "<<<"};
    char text[8192];
    /* Opening a named pipe would affect its writer. An old glibc has no stat() to call. */
    struct stat status;
    bool is_file =
        syscall(SYS_newfstatat, AT_FDCWD, source, &status, 0) == 0 && S_ISREG(status.st_mode);
    int file = is_file ? open(source, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = file >= 0 ? read(file, text, sizeof text) : 0;
    if (file >= 0)
        (void)close(file);
    for (size_t i = 0; size > 0 && i < COUNT_OF(signs); i++)
        if (memmem(text, (size_t)size, signs[i], strlen(signs[i])))
            return true;
    return false;
}

/* conda keeps CUDA's headers under targets/, beside the include/ that a build expects them in. */
static bool is_beside_targets(const char *directory) {
    return is_named(directory, "include") && exists(directory, "../bin/nvcc");
}

static bool list_has_cuda_headers(const char *list) {
    for (const char *end = list; *end; list = end + 1) {
        end = strchrnul(list, ':');
        if (has_cuda_headers(list, (size_t)(end - list)))
            return true;
    }
    return false;
}

/* Likewise, a compile that shows no sign of CUDA is left alone. */
static bool may_include_cuda(const char *directory, char *const *arguments,
                             char *const *environment) {
    static const char *const flags[] = {"-I", "-isystem", "-iquote", "-idirafter"};
    static const char *const lists[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    if (variable(environment, EXEC_COMPILER_VARIABLE, NULL) || has_argument(arguments, "-cc1"))
        return false;
    for (; *arguments; arguments++) {
        if (**arguments == '@' || strstr(*arguments, "/cuda") || strstr(*arguments, "/torch/") ||
            (is_named(*arguments, SOURCE_NAMES) && mentions_cuda(*arguments)))
            return true;
        for (size_t i = 0; i < COUNT_OF(flags); i++) {
            if (strncmp(*arguments, flags[i], strlen(flags[i])) != 0)
                continue;
            const char *value = *arguments + strlen(flags[i]);
            value = *value || !arguments[1] ? value : arguments[1];
            if (has_cuda_headers(value, strlen(value)) || is_beside_targets(value))
                return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (list_has_cuda_headers(variable(environment, lists[i], "")))
            return true;
    /* Where the user cannot see a compile's errors, the summary of a CUDA build must repeat them.
     */
    return exists(directory, EXEC_EVERY_COMPILE) ||
           (exists(directory, EXEC_LOG) && !isatty(STDERR_FILENO));
}

static bool is_script(const char *name) {
    char start[2] = {0};
    int file = open(FIND_ON_PATH(name), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    bool is_read = file >= 0 && read(file, start, sizeof start) == sizeof start;
    if (file >= 0)
        (void)close(file);
    return is_read && memcmp(start, "#!", sizeof start) == 0;
}

static bool is_link_to_ccache(const char *path) {
    char target[PATH_MAX]; /* the system's limit on a link, since nothing may be allocated here */
    ssize_t length = readlink(path, target, sizeof target - 1);
    target[length > 0 ? length : 0] = '\0';
    return is_named(target, "ccache");
}

static bool is_wrapper_of_nvcc(const char *compiler, char *const *environment) {
    if (is_named(compiler, "mpi*"))
        return strstr(variable(environment, "OMPI_CXX", ""), "nvcc") ||
               strstr(variable(environment, "MPICH_CXX", ""), "nvcc");
    return is_named(compiler, "*nvcc*") && !is_named(compiler, "nvcc-safe");
}

const char *redirection_if_missing(const char *directory, const char *path) {
    bool is_nvcc = is_named(path, "nvcc");
    if (*path != '/' || !strstr(path, "/bin/") ||
        !(is_nvcc || (is_named(path, TOOL_NAMES) && strstr(path, "/cuda"))))
        return NULL;
    if (access(path, F_OK) == 0 || !exists(directory, EXEC_SERVES_MISSING))
        return NULL;
    return is_nvcc ? EXEC_NVCC_FLAG : EXEC_TOOL_FLAG;
}

const char *redirection(const char *directory, const char *path, char *const *arguments,
                        char *const *environment) {
    if (!arguments || !arguments[0])
        return NULL;
    if (is_named(path, LINKER_NAMES))
        return may_link_cuda(directory, arguments) ? EXEC_LINKER_FLAG : NULL;

    if (is_named(path, "cmake"))
        return arguments[1] && !variable(environment, EXEC_CMAKE_VARIABLE, NULL) &&
                       !has_argument(arguments, OTHER_CMAKE_MODES)
                   ? EXEC_CMAKE_FLAG
                   : NULL;
    if (is_named(path, TOOL_NAMES))
        return exists(directory, EXEC_PINNED) ? EXEC_TOOL_FLAG : NULL;

    /* A cache must be given the final command, or it would return an object for other targets. */
    const char *compiler = path;
    if (is_named(path, "ccache sccache")) {
        char *const *word = arguments + 1;
        while (*word && (*word)[strspn(*word, CCACHE_KEY_LETTERS)] == '=')
            word++;
        if (!*word || **word == '-')
            return NULL;
        compiler = *word;
    }
    if (is_named(compiler, NVCC_NAMES))
        return EXEC_NVCC_FLAG;
    bool is_wrapper = is_wrapper_of_nvcc(compiler, environment);
    if (is_named(path, "ccache")
            ? is_wrapper || (has_argument(arguments, "*.cu") && is_script(compiler))
            : is_wrapper && is_link_to_ccache(path))
        return EXEC_CCACHE_FLAG;
    /* clang takes its language from the name that it is called by, which we could not pass on. */
    return is_named(compiler, COMPILER_NAMES) &&
                   strcmp(name_of(path), name_of(arguments[0])) == 0 &&
                   may_include_cuda(directory, arguments, environment)
               ? EXEC_COMPILER_FLAG
               : NULL;
}
