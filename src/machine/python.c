#include "machine/python.h"

#include "base/record.h"
#include "machine/probe.h"
#include "os/code_page.h"
#include "os/files.h"
#include "os/search.h"
#include "os/system.h"

#include <string.h>

#define INTERPRETERS "py python python# python#.# python#.##"
/* These manage an environment from outside it. */
#define PROJECT_TOOLS "uv poetry pdm hatch pipenv"
#define OTHER_TOOLS "pip pip# pip#.#* pytest torchrun *.py"
#define LAUNCHERS "env exec time nice nohup ionice taskset timeout stdbuf srun"
#define SHELLS "sh bash dash zsh cmd cmd.exe pwsh* powershell*"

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

/* Importing PyTorch takes seconds, and fails if its libraries are broken, so its files are read. */
const PyTorch *find_pytorch(Strings search_path) {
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

    source =
        file_head(os_path_join(pytorch->directory, "utils/cpp_extension.py"), SOURCE_BYTE_LIMIT);
    Arch arch;
    EACH_STRING (word,
                 text_split(assigned_text(source, " supported_arches", "]"), "['\"," WHITE_SPACE))
        if (arch_parse(word, &arch))
            archs_insert(&pytorch->extension_archs, arch);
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

static const Python *describe(const char *interpreter) {
    if (!interpreter)
        return NULL;
    Outcome outcome = os_run((Command){STRINGS(interpreter, "-c", PRINT_SEARCH_PATH),
                                       .kind = CHILD_PROBE, .timeout_seconds = ANSWER_SECONDS});
    Python *python = NEW(Python);
    python->interpreter = interpreter;
    python->is_activated = text_equal(interpreter, activated_interpreter());
    if (outcome.end == END_TIMED_OUT || (python->is_activated && !outcome_ok(outcome)))
        python->fault = summarize_error(outcome);
    python->search_path = record_all(record_from_lines(buffer_text(outcome.output), ""), "path");
    python->has_pip = first_file(python->search_path, STRINGS("pip/__main__.py")) != NULL;
    python->pytorch = find_pytorch(python->search_path);
    return python;
}

const Python *find_active_python(void) {
    const char *activated = activated_interpreter();
    return describe(activated ? activated : interpreter_in(path_directories()));
}

/* A tool such as pip names its interpreter in its first line. If that line cannot hold the path,
 * or the tool is a shim or an .exe, the interpreter is in the same prefix. */
static const char *interpreter_of_tool(const char *tool) {
    const char *line = text_until(file_head(tool, SHEBANG_BYTE_LIMIT), "\r\n");
    Strings words = text_split(text_after(line, "#!"), WHITE_SPACE);
    EACH_STRING (word, words) {
        Strings found = search_program(word, path_directories());
        if (text_matches_any(os_path_name(word), INTERPRETERS) && found.count > 0)
            return found.items[0];
    }
    const char *directory = os_path_parent(tool);
    Strings places = STRINGS(directory, os_path_parent(directory));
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
static const char *interpreter_of_project_tool(const char *name, Strings arguments) {
    const char *previous = "";
    EACH_STRING (argument, arguments) {
        const char *named = text_matches_any(previous, "--python -p")
                                ? argument
                                : text_after(argument, "--python=");
        if (named)
            return os_is_program(named) ? named : interpreter_of_prefix(named);
        previous = argument;
    }
    bool uses_activated = !text_equal(name, "uv") || strings_contain(arguments, "pip") ||
                          strings_contain(arguments, "--active");
    const char *activated = uses_activated ? activated_interpreter() : NULL;
    return activated ? activated : interpreter_of_project();
}

/* Looks at one simple command, in which the tool may follow `env` or `time` and their arguments. */
static const char *interpreter_of_words(Strings words) {
    bool has_launcher = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *name = text_replace(text_lower(os_path_name(word)), ".exe", "");
        Strings found = search_program(word, path_directories());
        if (found.count > 0 && text_matches_any(name, INTERPRETERS))
            return found.items[0];
        if (found.count > 0 && text_matches_any(name, PROJECT_TOOLS))
            return interpreter_of_project_tool(name, strings_after(words, i + 1));
        if (found.count > 0 && text_matches_any(name, OTHER_TOOLS))
            return interpreter_of_tool(found.items[0]);
        if (text_matches_any(name, LAUNCHERS))
            has_launcher = true;
        else if (found.count > 0 || !(has_launcher || strchr(word, '=')))
            return NULL;
    }
    return NULL;
}

/* It is better to follow no PyTorch than the wrong one, so a command that changes its own Python
 * environment is not followed. */
const Python *find_python_of_command(Strings command) {
    bool is_shell = text_matches_any(os_path_name(command.items[0]), SHELLS);
    const char *line = strings_join(command, " ");
    EACH_STRING (word, text_split(line, WHITE_SPACE))
        if (text_matches_any(word, "PATH=* PYTHONPATH=* PYTHONHOME=* VIRTUAL_ENV=*") ||
            (is_shell && text_matches_any(word, "activate */activate* *\\activate*")))
            return NULL;
    if (!is_shell)
        return describe(interpreter_of_words(command));
    Strings script = strings_after(command, 1);
    while (script.count > 0 && text_matches_any(script.items[0], "-* /c /C"))
        script = strings_after(script, 1);
    EACH_STRING (simple, text_split(strings_join(script, " "), ";&|()\n")) {
        const char *interpreter = interpreter_of_words(text_split(simple, "'\"" WHITE_SPACE));
        if (interpreter)
            return describe(interpreter);
    }
    return NULL;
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
