/* The commands that only nvcc-safe itself and its files for build tools run. */
#include "commands/commands.h"

#include "build/events.h"
#include "doctor/properties.h"
#include "exec/python_questions.h"
#include "machine/driver_child.h"
#include "msbuild/project.h"
#include "os/preload.h"
#include "proof/load_child.h"
#include "report/output.h"
#include "steps/host/cmake.h"
#include "steps/host/compile.h"
#include "steps/host/link.h"
#include "steps/launcher/outer_ccache.h"
#include "steps/link_checks.h"
#include "steps/nvcc/pipeline.h"
#include "steps/start.h"
#include "steps/toolkit_paths.h"

#include <stdlib.h>

/* The preloaded library of `exec` runs this command and the next five in place of a step of the
 * build. The first operand is the path of the program that the build asked for. */
int command_exec_nvcc(Invocation invocation) {
    Strings command = take_over_from_cache(invocation.operands);
    if (os_file_kind(command.items[0]) == FILE_MISSING) {
        Settings settings = settings_load(invocation.build, (Strings){0});
        const char *own = program_in_own_toolkit(&settings, command.items[0]);
        command.items[0] = own ? own : command.items[0];
    }
    invocation.build.nvcc = os_is_program(command.items[0]) ? command.items[0] : NULL;
    return compile(invocation.build, strings_after(command, 1));
}

/* The wrapper runs without ccache, and each nvcc call that it makes gets ccache as its launcher. */
int command_exec_ccache(Invocation invocation) {
    Strings command = take_over_from_cache(invocation.operands);
    const char *directory = invocation.build.directory;
    os_exit_like(run_or_report(
        &(Settings){0},
        (Command){command, directory ? os_preload_variables(directory) : (Variables){0}, CHILD_JOB,
                  .path = command.items[0]}));
}

int command_exec_compiler(Invocation invocation) {
    return run_host_compile(invocation.build, invocation.operands);
}

int command_exec_linker(Invocation invocation) {
    return run_host_link(invocation.build, invocation.operands);
}

int command_exec_cmake(Invocation invocation) {
    if (invocation.build.directory)
        run_cmake(invocation.build, invocation.operands);
    os_exit_like(run_or_report(&(Settings){0}, (Command){invocation.operands, .kind = CHILD_JOB}));
}

int command_exec_tool(Invocation invocation) {
    Strings command = invocation.operands;
    Settings settings = settings_load(invocation.build, (Strings){0});
    const char *own = program_in_own_toolkit(&settings, command.items[0]);
    /* A small toolkit lacks the programs that only read code, and any release of those will do. */
    command.items[0] = own && os_is_program(own) ? own : command.items[0];
    EACH (const char *, word, command)
        *word = word == command.items ? *word : word_in_own_toolkit(&settings, *word);
    os_exit_like(run_or_report(&settings, (Command){command, .kind = CHILD_JOB}));
}

int command_exec_python(Invocation invocation) {
    Strings words = invocation.operands;
    json_print(answer_python(invocation.build, words.items[0], strings_after(words, 1)));
    return finish_output(0);
}

/* nvcc-safe --safe-child QUESTION: the process in which the driver may hang or crash. */
int command_child(Invocation invocation) {
    Strings arguments = invocation.operands;
    const char *question = arguments.items[0];
    if (text_equal(question, "cuda"))
        child_list_cuda_devices();
    else if (text_equal(question, "nvml"))
        child_list_nvml_devices();
    else if (text_equal(question, "properties"))
        child_list_properties();
    else if (text_equal(question, "library") && arguments.count == 3)
        child_find_library(arguments.items[1], arguments.items[2]);
    else if (text_equal(question, "load") && arguments.count == 2)
        child_load(arguments.items[1]);
    else if (text_equal(question, "early-load") && arguments.count == 3)
        child_load_early(arguments.items[1], text_number(arguments.items[2]));
    else
        return EXIT_BAD_INPUT;
    /* Exit without running the libraries' exit handlers, which may hang. */
    _Exit(0);
}

/* nvcc-safe --safe-linked FILE OBJECT...: verifies a file that CMake linked without us. */
int command_linked(Invocation invocation) {
    if (invocation.operands.count == 0)
        return 0;
    Strings objects = strings_after(invocation.operands, 1);
    const Setup *setup = setup_link(setup_open(invocation.build, (Strings){0}), objects);
    if (!setup_refusal(setup))
        return verify_linked_file(setup, invocation.operands.items[0], objects);
    emit(&setup->settings, setup->messages, false);
    return setup_refusal(setup);
}

int command_msbuild(Invocation invocation) {
    return msbuild_update_project(invocation.build, invocation.operands);
}
