#include "exec/python_questions.h"

#include "build/events.h"
#include "diagnose/advice.h"
#include "exec/environment.h"
#include "machine/python.h"
#include "os/files.h"
#include "os/search.h"
#include "os/system.h"
#include "report/output.h"
#include "toolchain/pytorch.h"

#include <string.h>

#define USE_FILE "pytorch-use"
#define MISSED_GPU_FILE "missed-gpu"
/* The watcher passes these on, if the build is isolated. */
#define TARGET_VARIABLE "UNDER_NVCC_SAFE_TARGET_PYTHON"
#define INSTALLS_VARIABLE "UNDER_NVCC_SAFE_INSTALLS"
#define ISOLATION_FIX                                                                              \
    "give pip or uv --no-build-isolation, once the build's other requirements are installed"

enum {
    FILE_BYTE_LIMIT = 1 << 20
};

/* A wheel that is only built may be meant for another environment. */
static json_t *answer_installer(Strings command) {
    const char *target = interpreter_to_install_for(command);
    bool installs = strings_contain(command, "install") ||
                    !(strings_contain(command, "wheel") || strings_contain(command, "build"));
    return json_pack("{s:o, s:s}", TARGET_VARIABLE,
                     json_of_text(target ? os_path_join(os_working_directory(), target) : ""),
                     INSTALLS_VARIABLE, installs ? "1" : "");
}

/* Whether the project's build requires a release, or a newer one, that rules this one out. */
static bool is_ruled_out(const PyTorch *pytorch) {
    const char *section =
        text_after_first(file_head("pyproject.toml", FILE_BYTE_LIMIT), "[build-system]");
    const char *list = section ? text_after_first(section, "requires") : NULL;
    Version installed = version_read(pytorch->version);
    EACH_STRING (word, text_split(list ? text_replace(list, " ", "") : NULL, "\"'")) {
        /* A bracket ends the list, unless it is part of a requirement such as `scm[toml]`. */
        if (strchr(word, ']') && strchr(word, '\n'))
            break;
        const char *limit =
            text_matches_any(word, "torch==* torch>=* torch~=*") ? word + strlen("torch==") : NULL;
        int order = limit ? version_compare(installed, version_read(limit)) : 0;
        if (order < 0 || (order > 0 && text_starts_with(word, "torch==")))
            return true;
    }
    return false;
}

/* The environment that an isolated build is for, if that has a PyTorch which the project can use.
 */
static const Python *outside_isolation(void) {
    const Python *outside = find_python_outside_isolation(os_nonempty_variable(TARGET_VARIABLE));
    return outside && outside->pytorch && !is_ruled_out(outside->pytorch) ? outside : NULL;
}

static json_t *answer_import(const Settings *settings, const Python *python) {
    const Python *outside = outside_isolation();
    if (!outside)
        return json_object();
    if (settings->build.is_fixing) {
        Message given =
            message_note(NVS_BUILD_ISOLATION,
                         text_format("the isolated build was given the installed PyTorch %s",
                                     outside->pytorch->version),
                         ISOLATION_FIX);
        emit(settings, (Messages){&given, 1, 1}, false);
        return json_pack("{s:o}", "search_path", json_of_strings(outside->search_path));
    }
    Message hidden = message_with_remedy(
        message_warning(NVS_BUILD_ISOLATION,
                        text_format("the build looks for PyTorch, but build isolation hides the "
                                    "installed PyTorch %s from it",
                                    outside->pytorch->version),
                        ISOLATION_FIX),
        REMEDY_PYTORCH, NULL);
    emit(settings, (Messages){&hidden, !python->pytorch, 1}, false);
    return json_object();
}

static bool refuse_other_pytorch(const Settings *settings, const Python *python) {
    const Python *outside = outside_isolation();
    if (!outside || !python->pytorch || !pytorch_builds_differ(python->pytorch, outside->pytorch) ||
        setting_is(settings, SETTING_BUILD_REPAIR, KEYWORD_OFF))
        return false;
    bool installs = os_nonempty_variable(INSTALLS_VARIABLE) != NULL;
    Message other = message_with_remedy(
        message_error(
            NVS_BUILD_ISOLATION,
            text_format("build isolation has fetched PyTorch %s, so the package could not "
                        "be imported with the installed PyTorch %s",
                        python->pytorch->version, outside->pytorch->version),
            ISOLATION_FIX),
        REMEDY_PYTORCH, NULL);
    other.severity = installs ? SEVERITY_ERROR : SEVERITY_WARNING;
    emit(settings, (Messages){&other, 1, 1}, false);
    return installs;
}

/* PyTorch would stop before any compile. With no other GCC, nvcc's files still get a host compiler
 * that works, as in any build, so PyTorch need not check. */
static void add_accepted_compiler(ExecEnvironment *environment, const Setup *setup) {
    RefusedCompiler refused = find_refused_compiler(*setup->machine, setup->toolchain.toolkit,
                                                    setup->machine->facts.python);
    if (!refused.warning.text || !setting_is(&setup->settings, SETTING_BUILD_REPAIR, KEYWORD_ON))
        return;
    const char *other = refused.replacement;
    PUSH(environment->variables,
         other ? (Variable){"CXX", other} : (Variable){"TORCH_DONT_CHECK_COMPILER_ABI", "1"});
    const char *c_compiler =
        other ? os_path_join(os_path_parent(other), text_replace(os_path_name(other), "g++", "gcc"))
              : NULL;
    if (c_compiler && !text_equal(c_compiler, other) && os_is_program(c_compiler))
        PUSH(environment->variables, (Variable){"CC", c_compiler});
    refused.warning.text =
        text_format("%s; %s", refused.warning.text,
                    other ? text_format("using %s", other) : "turning that check off");
    refused.warning.fix = fix_with(refused.warning.fix, "build.repair = off disables this repair");
    PUSH(environment->messages, refused.warning);
}

static json_t *answer_build(const Settings *settings, const Python *python, bool is_setup_script) {
    if (refuse_other_pytorch(settings, python))
        return json_pack("{s:b}", "refuses", true);
    Record use = {0};
    record_add(&use, "interpreter", python->interpreter);
    record_add_all(&use, "path", python->search_path);
    record_add_number(&use, "is_setup_script", is_setup_script);
    if (python->pytorch && os_nonempty_variable(INSTALLS_VARIABLE)) {
        record_add(&use, "target", os_nonempty_variable(TARGET_VARIABLE));
        record_add(&use, "version", python->pytorch->version);
        record_add(&use, "cuda", version_text(python->pytorch->cuda));
    }
    Buffer bytes = record_encode(use);
    (void)os_replace_file(os_path_join(settings->build.directory, USE_FILE), bytes.data,
                          bytes.size);

    const Setup *setup = choose_build_toolkit(&(BuildRequest){settings->build, .python = python});
    ExecEnvironment environment = {0};
    if (cuda_pytorch(python) && !stops_build(setup)) {
        add_toolkit_variables(&environment, setup, (Strings){0});
        add_accepted_compiler(&environment, setup);
    }
    emit(settings, environment.messages, false);
    json_t *variables = json_object();
    EACH (const Variable, variable, environment.variables)
        if (os_text_is_utf8(variable->value))
            json_object_set_new(variables, variable->name, json_of_text(variable->value));
    return json_pack("{s:o}", "variables", variables);
}

static json_t *answer_gpus(const Settings *settings, const Python *python) {
    Machine machine = machine_open(settings);
    TargetSpec spec = find_target_spec(&machine, true);
    json_t *gpus = json_array();
    if (spec.kind == TARGETS_FALLBACK || !cuda_pytorch(python))
        spec.targets.count = 0;
    EACH (const Target, target, spec.targets)
        if (settings->build.is_fixing)
            json_array_append_new(
                gpus, json_pack("{s:o, s:i, s:i}", "name", json_of_text(target->label), "major",
                                target->arch.sm / 10, "minor", target->arch.sm % 10));
        else
            (void)os_create_file(os_path_join(settings->build.directory, MISSED_GPU_FILE), "", 0);
    return json_pack("{s:o}", "gpus", gpus);
}

json_t *answer_python(Build build, const char *question, Strings words) {
    if (text_equal(question, "installer"))
        return answer_installer(words);
    const Python *python = python_with_path(words.items[0], strings_after(words, 1));
    Settings settings = settings_load(build, (Strings){0});
    if (!build.directory || messages_have_error(settings.messages))
        return json_object();
    if (text_equal(question, "import"))
        return answer_import(&settings, python);
    return text_equal(question, "gpus")
               ? answer_gpus(&settings, python)
               : answer_build(&settings, python, text_equal(question, "setup"));
}

PyTorchUse pytorch_use_in(const char *exec_directory) {
    Buffer bytes;
    Record use = {0};
    bool is_used =
        os_read_file(os_path_join(exec_directory, USE_FILE), FILE_BYTE_LIMIT, &bytes) == READ_OK &&
        record_decode(bytes, &use);
    return (PyTorchUse){
        is_used ? python_with_path(record_get(use, "interpreter"), record_all(use, "path")) : NULL,
        record_number(use, "is_setup_script") != 0,
        os_file_kind(os_path_join(exec_directory, MISSED_GPU_FILE)) != FILE_MISSING,
        record_get(use, "target"),
        {.version = record_get(use, "version"), .cuda = version_read(record_get(use, "cuda"))}};
}
