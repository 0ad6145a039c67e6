#include "machine/python.h"

#include "base/record.h"
#include "machine/probe.h"
#include "os/code_page.h"
#include "os/files.h"
#include "os/search.h"
#include "os/system.h"

#include <string.h>

#define INTERPRETERS "py python python# python#.# python#.##"
#define PIP_NAMES "pip pip# pip#.#*"
#define EXTENSION_BUILDER "utils/cpp_extension.py"

/* Only the interpreter knows its search path, which depends on shims, .pth files and variables. */
#define PRINT_SEARCH_PATH                                                                          \
    "import os, sys; sys.stdout.buffer.write(b''.join(b'\\npath=' + os.fsencode(p) "               \
    "for p in sys.path if p) + b'\\n')"

enum {
    ANSWER_SECONDS = 20,
    SOURCE_BYTE_LIMIT = 1 << 20,
    SHEBANG_BYTE_LIMIT = 4096,
};

/* The text that a Python file assigns to `name`, up to one of the characters in `ends`. */
static const char *assigned_text(const char *source, const char *name, const char *ends) {
    for (const char *rest = source; (rest = text_after_first(rest, name));)
        if (strchr(":=", rest[strspn(rest, " ")]) && strchr(rest, '='))
            return text_until(strchr(rest, '=') + 1, ends);
    return NULL;
}

static const char *first_word(const char *literal) {
    Strings words = text_split(literal, "'\"#" WHITE_SPACE);
    return words.count > 0 ? words.items[0] : NULL;
}

/* Each line of PyTorch's table is like `'13.0': ((6, 0, 0), (16, 0)),`. */
static Renames gcc_limits_in(const char *source) {
    Renames limits = {0};
    EACH_STRING (line, text_split(assigned_text(source, "\nCUDA_GCC_VERSIONS", "}"), "\n"))
        if (text_matches(text_trim(line), "'#*': (*(#*"))
            PUSH(limits,
                 (Rename){first_word(line),
                          text_replace(text_until(strrchr(line, '(') + 1, ")"), ", ", ".")});
    return limits;
}

const char *dialect_of_pytorch_in(Strings include_directories) {
    EACH_STRING (directory, include_directories) {
        const char *real = strstr(directory, "torch") ? os_real_path(directory) : NULL;
        if (!real || !text_ends_with(real, "/torch/include"))
            continue;
        const char *package = os_path_parent(real);
        const char *year = text_after_first(
            file_head(os_path_join(package, EXTENSION_BUILDER), SOURCE_BYTE_LIMIT), "'-std=c++");
        if (text_number(year) > 0)
            return text_format("c++%d", text_number(year));
    }
    return NULL;
}

/* Importing PyTorch takes seconds, and fails if its libraries are broken, so its files are read. */
static const PyTorch *find_pytorch(Strings search_path) {
    const char *version_file = first_file(search_path, STRINGS("torch/version.py"));
    const char *source =
        text_format("\n%s", version_file ? file_head(version_file, SOURCE_BYTE_LIMIT) : "");
    const char *version = first_word(assigned_text(source, "\n__version__", "\n"));
    if (!version)
        return NULL;
    PyTorch *pytorch = NEW(PyTorch);
    pytorch->directory = os_path_parent(version_file);
    pytorch->version = version;
    pytorch->cuda = version_read(first_word(assigned_text(source, "\ncuda", "\n")));

    source = file_head(os_path_join(pytorch->directory, EXTENSION_BUILDER), SOURCE_BYTE_LIMIT);
    Arch arch;
    EACH_STRING (word,
                 text_split(assigned_text(source, " supported_arches", "]"), "['\"," WHITE_SPACE))
        if (arch_parse(word, &arch))
            archs_insert(&pytorch->extension_archs, arch);
    pytorch->gcc_limits = gcc_limits_in(source);
    return pytorch;
}

static const char *interpreter_in(Strings directories) {
    EACH_STRING (directory, directories)
        EACH_STRING (name, STRINGS("python", "python3"))
            if (search_program(name, STRINGS(directory)).count > 0)
                return os_path_join(directory, os_program_name(name));
    return NULL;
}

static const char *interpreter_of_prefix(const char *prefix) {
    return prefix ? interpreter_in(STRINGS(os_path_join(prefix, "bin"),
                                           os_path_join(prefix, "Scripts"), prefix))
                  : NULL;
}

/* conda activates its base environment in every shell, so that one is nobody's choice. */
static const char *activated_interpreter(void) {
    const char *of_venv = interpreter_of_prefix(os_nonempty_variable("VIRTUAL_ENV"));
    if (of_venv || text_equal(os_variable("CONDA_DEFAULT_ENV"), "base"))
        return of_venv;
    return interpreter_of_prefix(os_nonempty_variable("CONDA_PREFIX"));
}

Python *python_with_path(const char *interpreter, Strings search_path) {
    Python *python = NEW(Python);
    *python = (Python){interpreter, text_equal(interpreter, activated_interpreter()),
                       first_file(search_path, STRINGS("pip/__main__.py")) != NULL,
                       .search_path = search_path, .pytorch = find_pytorch(search_path)};
    return python;
}

static const Python *describe(const char *interpreter, Variables environment) {
    if (!interpreter)
        return NULL;
    Outcome outcome = os_run((Command){STRINGS(interpreter, "-c", PRINT_SEARCH_PATH), environment,
                                       CHILD_PROBE, .timeout_seconds = ANSWER_SECONDS});
    Python *python = python_with_path(
        interpreter, record_all(record_from_lines(buffer_text(outcome.output), ""), "path"));
    if (outcome.end == END_TIMED_OUT || (python->is_activated && !outcome_ok(outcome)))
        python->fault = summarize_error(outcome);
    return python;
}

const Python *find_python_at(const char *interpreter) {
    return describe(interpreter, (Variables){0});
}

const Python *find_python_outside_isolation(const char *interpreter) {
    Variable unset[] = {{"PYTHONPATH", NULL}, {"PYTHONNOUSERSITE", NULL}};
    return describe(interpreter, (Variables){unset, COUNT_OF(unset), 0});
}

const Python *find_active_python(void) {
    const char *activated = activated_interpreter();
    return find_python_at(activated ? activated : interpreter_in(path_directories()));
}

/* pip names its interpreter in its first line. If that line cannot hold the path, or pip is a
 * shim or an .exe, the interpreter is in the same prefix. */
const char *interpreter_of_command(Strings command) {
    Strings programs = search_program(command.items[0], path_directories());
    if (programs.count == 0)
        return NULL;
    const char *program = programs.items[0];
    const char *name = text_replace(text_lower(os_path_name(program)), ".exe", "");
    if (text_matches_any(name, INTERPRETERS))
        return program;
    if (!text_matches_any(name, PIP_NAMES))
        return NULL;
    const char *line = text_until(file_head(program, SHEBANG_BYTE_LIMIT), "\r\n");
    EACH_STRING (word, text_split(text_after(line, "#!"), WHITE_SPACE)) {
        Strings found = search_program(word, path_directories());
        if (text_matches_any(os_path_name(word), INTERPRETERS) && found.count > 0)
            return found.items[0];
    }
    Strings places = STRINGS(os_path_parent(program), os_path_parent(os_path_parent(program)));
    strings_extend(&places, path_directories());
    return interpreter_in(places);
}

static const char *interpreter_of_project(void) {
    const char *directory = os_working_directory();
    while (directory) {
        const char *interpreter = interpreter_of_prefix(os_path_join(directory, ".venv"));
        if (interpreter || text_equal(directory, os_path_parent(directory)))
            return interpreter;
        directory = os_path_parent(directory);
    }
    return NULL;
}

/* Except in `uv pip`, uv ignores the activated environment. --python may also name a version. */
const char *interpreter_to_install_for(Strings command) {
    const char *named = os_nonempty_variable("UV_PYTHON");
    const char *previous = "";
    EACH_STRING (word, command) {
        named = text_matches_any(previous, "--python -p") ? word
                : text_starts_with(word, "--python=")     ? text_after(word, "--python=")
                                                          : named;
        previous = word;
    }
    bool is_uv = text_matches_any(os_path_name(command.items[0]), "uv uv.exe");
    bool uses_activated =
        !is_uv || strings_contain(command, "pip") || strings_contain(command, "--active");
    Strings choices = STRINGS(interpreter_of_command(command));
    strings_extend(&choices,
                   STRINGS(named && os_is_program(named) ? named : interpreter_of_prefix(named)));
    if (!strings_contain(command, "--system")) {
        strings_extend(&choices, STRINGS(uses_activated ? activated_interpreter() : NULL));
        strings_extend(&choices, STRINGS(interpreter_of_project()));
    }
    return choices.count > 0 ? choices.items[0] : interpreter_in(path_directories());
}

Messages python_warnings(const Python *python) {
    Messages warnings = {0};
    if (python && python->fault)
        PUSH(warnings,
             message_warning(NVS_PYTHON_BROKEN,
                             text_format("%s does not work, so its PyTorch is unknown: %s",
                                         python->interpreter, python->fault),
                             "repair that Python, or deactivate its environment"));
    return warnings;
}

/* RECORD is CSV. Its path comes first, and is in quotes if it has a comma or a quote. */
Strings paths_in_pip_record(const char *text) {
    Strings paths = {0};
    EACH_STRING (line, text_split(text, "\r\n")) {
        const char *quote = line[0] == '"' ? strrchr(line + 1, '"') : NULL;
        PUSH(paths,
             quote ? text_replace(text_slice(line + 1, (size_t)(quote - line - 1)), "\"\"", "\"")
                   : text_until(line, ","));
    }
    return paths;
}
