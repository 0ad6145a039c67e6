/* A stand-in for the releases of nvcc.exe that are unavailable. It compiles nothing, opens every
 * file through the narrow calls, and fails as the real one does, or is reported to.
 *
 * toolkit.txt beside it holds "MAJOR MINOR LOWEST_MSVC HIGHEST_MSVC sm_NN...". A toolset is known
 * by cl.txt, include\toolset.txt and lib\toolset.txt, which hold "MSVC PROCESSOR OLDEST_CUDA". An
 * object lists the compiler and the arguments. A program is a copy of this one, which under any
 * other name answers like the smoke kernel. */
#include <process.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

enum {
    WORD_LIMIT = 20000,
    TEXT_LIMIT = 1 << 20
};

static char *words[WORD_LIMIT];
static int word_count, release, lowest_msvc, highest_msvc;
static char *self, *toolkit;

static char *format(const char *shape, ...) {
    char *text = malloc(4096);
    va_list arguments;
    va_start(arguments, shape);
    vsnprintf(text, 4096, shape, arguments);
    va_end(arguments);
    return text;
}

static void fatal(const char *shape, const char *detail) {
    printf("nvcc fatal   : %s\n", format(shape, detail));
    exit(1);
}

static void cl_error_at(const char *file, int line, const char *text) {
    printf("%s(%d): %s\n", file, line, text);
    exit(2);
}

static void cl_error(const char *file, const char *text) {
    cl_error_at(file, 1, text);
}

static int line_number(const char *text, const char *position) {
    int line = 1;
    for (; text < position; text++)
        line += *text == '\n';
    return line;
}

static char *contents(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    char *text = calloc(TEXT_LIMIT, 1);
    fread(text, 1, TEXT_LIMIT - 1, file);
    fclose(file);
    return text;
}

static FILE *create(const char *path) {
    FILE *file = fopen(path, "wb");
    if (!file)
        fatal("Could not open output file '%s'", path);
    return file;
}

static bool ends_with(const char *text, const char *suffix) {
    return strlen(text) >= strlen(suffix) && !strcmp(text + strlen(text) - strlen(suffix), suffix);
}

static char *directory_of(const char *path) {
    char full[MAX_PATH];
    char *name = NULL;
    GetFullPathNameA(path, sizeof full, full, &name);
    return format("%.*s", (int)(name - full), full);
}

static const char *value_of(const char *option) {
    for (int i = word_count - 1; i >= 0; i--) {
        if (!strcmp(words[i], option))
            return i + 1 < word_count ? words[i + 1] : "";
        if (!strncmp(words[i], format("%s=", option), strlen(option) + 1))
            return words[i] + strlen(option) + 1;
    }
    return NULL;
}

static void add_options_file(const char *path) {
    char *at = contents(path);
    if (!at)
        fatal("Could not open options file '%s'", path);
    while (*(at += strspn(at, " \r\n"))) {
        char *out = words[word_count++] = calloc(4096, 1);
        for (bool quoted = false; *at && (quoted || !strchr(" \r\n", *at)); at++) {
            if (*at == '"' && !(quoted && at[-1] == '\\'))
                quoted = !quoted;
            else
                *out++ = *at;
        }
    }
}

/* Returns the first directory in the variable's list that has this file, or NULL. */
static char *first_with(const char *variable, const char *name) {
    char *list = strdup(getenv(variable) ? getenv(variable) : "");
    for (char *entry = strtok(list, ";"); entry; entry = strtok(NULL, ";"))
        if (contents(format("%s\\%s", entry, name)))
            return entry;
    return NULL;
}

static void check_in_step(const char *variable, const char *cl, size_t length) {
    char *directory = first_with(variable, "toolset.txt");
    if (!directory || strncmp(contents(format("%s\\toolset.txt", directory)), cl, length) != 0)
        cl_error("crtdefs.h", format("fatal error C1083: %s is not this compiler's", variable));
    if (!first_with(variable, "kit.txt"))
        cl_error("corecrt.h", format("fatal error C1083: %s has no Windows SDK", variable));
}

static const char *check_compiler(void) {
    const char *ccbin = value_of("-ccbin");
    char *on_path = first_with("PATH", "cl.txt");
    if (!ccbin && !on_path)
        fatal("Cannot find compiler '%s' in PATH", "cl.exe");
    const char *directory = ccbin && ends_with(ccbin, ".exe") ? directory_of(ccbin) : ccbin;
    char *cl = contents(format("%s\\cl.txt", directory ? directory : on_path));
    if (!cl)
        fatal("Failed to preprocess host compiler properties of %s", ccbin);
    if (on_path && strcmp(cl, contents(format("%s\\cl.txt", on_path))) != 0)
        fatal("Compiler 'cl.exe' in PATH different than the one specified with %s", "-ccbin");
    if (value_of("--use-local-env")) {
        check_in_step("INCLUDE", cl, strlen("1929"));
        check_in_step("LIB", cl, strlen("1929 x64"));
    }
    if (value_of("--cl-version") && release > 901)
        fatal("Unknown option '%s'", "--cl-version");

    const char *bits = value_of("--machine");
    if (!strstr(cl, bits && !strcmp(bits, "32") ? "x86" : "x64"))
        fatal("'cudafe++' died with status %s", "0xC0000005 (ACCESS_VIOLATION)");
    if ((atoi(cl) < lowest_msvc || atoi(cl) > highest_msvc) &&
        !value_of("--allow-unsupported-compiler"))
        cl_error("host_config.h",
                 "fatal error C1189: #error:  -- unsupported Microsoft Visual Studio version!");
    if (atoi(cl + strlen("1929 x64")) > release)
        cl_error("yvals_core.h", "error: STL1002: Unexpected compiler version");
    return cl;
}

static void check_temp(void) {
    const char *temp = getenv("TMP") ? getenv("TMP") : getenv("TEMP");
    if (!temp)
        exit(2);
    const char *path = format("%s/tmpxft_%08x", temp, _getpid());
    if (strchr(temp, ' '))
        fatal("Could not set up the environment for Microsoft Visual Studio using '%s'", temp);
    for (const char *at = temp; *at && release <= 302; at++)
        if (*at & 0x80)
            fatal("Could not open output file '%s'", path);
    fclose(create(path));
    remove(path);
}

static bool takes_next_word(const char *word) {
    return strstr(" -o -odir -ccbin -x -I -L -MF -Xcompiler -cudart --machine --cl-version "
                  "--keep-dir ",
                  format(" %s ", word));
}

static char *find_header(const char *source, const char *name) {
    if (contents(name) && name[1] == ':')
        return format("%s", name);
    char *path = format("%s%s", directory_of(source), name);
    for (int i = 0; i < word_count && !contents(path); i++)
        if (!strncmp(words[i], "-I", 2))
            path = format("%s\\%s", words[i][2] ? words[i] + 2 : words[i + 1], name);
    if (!contents(path))
        cl_error(source, format("fatal error C1083: Cannot open include file: '%s'", name));
    return path;
}

static void read_source(const char *path, bool is_cuda, FILE *dependencies) {
    char *text = contents(path);
    if (!text)
        fatal("Cannot open input file '%s'", path);
    const char *launch = strstr(text, "<<<");
    if (launch && !is_cuda)
        cl_error_at(path, line_number(text, launch), "error C2059: syntax error: '<'");
    if (strstr(text, "#error"))
        cl_error(path, "fatal error C1189: #error");
    for (const char *at = path; *at && dependencies; at++)
        fputs(*at == ' ' ? "\\ " : format("%c", *at), dependencies);
    for (char *at = text; (at = strstr(at, "#include \""));) {
        at += strlen("#include \"");
        if (dependencies)
            fputs(" \\\r\n    ", dependencies);
        read_source(find_header(path, format("%.*s", (int)strcspn(at, "\""), at)), is_cuda,
                    dependencies);
    }
}

/* Returns the last source. */
static const char *read_inputs(FILE *dependencies) {
    const char *source = NULL;
    for (int i = 0; i < word_count; i++) {
        const char *word = words[i];
        for (const char *sm = word; *word == '-' && (sm = strstr(sm, "sm_")); sm++)
            if (!strstr(toolkit, format("sm_%d ", atoi(sm + 3))))
                fatal("Unsupported gpu architecture '%s'", format("sm_%d", atoi(sm + 3)));
        if (takes_next_word(word))
            i++;
        else if (ends_with(word, ".cu") || ends_with(word, ".cpp"))
            read_source(source = word, ends_with(word, ".cu") || value_of("-x"), dependencies);
        else if (*word != '-' && (!ends_with(word, ".obj") || !contents(word)))
            fatal("Don't know what to do with '%s'", word);
        else if (!strcmp(word, "-MD") && release < 1002)
            fatal("Unknown option '%s'", "MD");
    }
    return source;
}

/* A copy keeps the time of its original, whereas a linker's output is new. */
static void write_copy(const char *from, const char *to) {
    CopyFileA(from, to, FALSE);
    HANDLE file = CreateFileA(to, FILE_WRITE_ATTRIBUTES, 0, NULL, OPEN_EXISTING, 0, NULL);
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(file, NULL, NULL, &now);
    CloseHandle(file);
}

static void compile(void) {
    const char *cl = check_compiler();
    check_temp();
    const char *output = value_of("-o");
    const char *listing = value_of("-M") ? output : value_of("-MF");
    FILE *dependencies = listing ? create(listing) : NULL;
    if (dependencies)
        fputs("k.obj : ", dependencies);
    const char *source = read_inputs(dependencies);
    if (value_of("-M") || value_of("-E"))
        return;
    if (!value_of("-c") && !value_of("--compile") && !value_of("-dlink") && !value_of("-cubin")) {
        output = output ? output : "a";
        write_copy(self, ends_with(output, ".exe") ? output : format("%s.exe", output));
        return;
    }
    char stem[MAX_PATH];
    _splitpath(source ? source : "a_dlink", NULL, NULL, stem, NULL);
    const char *directory = value_of("-odir") ? value_of("-odir") : ".";
    FILE *object = create(output ? output : format("%s\\%s.obj", directory, stem));
    fprintf(object, "cuda %d\ncl %.8s\nTMP=%s\nTEMP=%s\n", release, cl, getenv("TMP"),
            getenv("TEMP"));
    for (int i = 0; i < word_count; i++)
        fprintf(object, "%s\n", words[i]);
}

static int be_smoke_kernel(int argc, char **argv) {
    const char *answer = getenv("STANDIN_SMOKE") ? getenv("STANDIN_SMOKE") : "passed";
    for (int i = 1; i < argc; i++)
        printf("smoke %s=%s\n", argv[i], answer);
    return strcmp(answer, "passed") != 0;
}

/* With -hang, starts a child process that writes to the file "heartbeat" for a minute. */
static void hang(void) {
    if (value_of("-hang"))
        _spawnl(value_of("-leave") ? _P_NOWAIT : _P_WAIT, self, format("\"%s\"", self), "-beat",
                NULL);
    SetConsoleCtrlHandler(NULL, TRUE);
    for (int beats = 0; value_of("-beat") && beats < 1200 && !contents("stop"); beats++) {
        FILE *file = fopen("heartbeat", "a");
        fputc('.', file);
        fclose(file);
        Sleep(50);
    }
}

int main(int argc, char **argv) {
    self = argv[0]; /* unlike Windows, Wine lengthens the 8.3 names in a module's path */
    if (!ends_with(self, "nvcc.exe"))
        return be_smoke_kernel(argc, argv);
    toolkit = contents(format("%stoolkit.txt", directory_of(self)));
    if (!toolkit)
        fatal("Path to libdevice library not specified%s", "");
    int major = 0;
    sscanf(toolkit, "%d %d %d %d", &major, &release, &lowest_msvc, &highest_msvc);
    release += 100 * major;

    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--options-file") || !strcmp(argv[i], "-optf"))
            add_options_file(argv[++i]);
        else
            words[word_count++] = argv[i];
    }
    if (value_of("--version"))
        printf("Cuda compilation tools, release %d.%d, V0.2.1221\n", major, release % 100);
    else if (value_of("--help") || value_of("--list-gpu-code"))
        puts(strstr(toolkit, "sm_"));
    else if (value_of("-hang") || value_of("-beat"))
        hang();
    else
        compile();
    return 0;
}
