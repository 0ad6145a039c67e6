/* What the preloaded library of `exec` runs in place of a step of the build. The first operand is
 * the path of the program that the build asked for. */
#include "commands/commands.h"

#include "exec/python_questions.h"
#include "os/preload.h"
#include "report/output.h"
#include "steps/host/cmake.h"
#include "steps/host/compile.h"
#include "steps/host/link.h"
#include "steps/launcher/outer_ccache.h"
#include "steps/nvcc/pipeline.h"
#include "steps/start.h"
#include "steps/toolkit_paths.h"

int command_exec_nvcc(Invocation invocation) {
    if (invocation.operands.count == 0)
        return EXIT_BAD_INPUT;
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
    if (invocation.operands.count == 0)
        return EXIT_BAD_INPUT;
    Strings command = take_over_from_cache(invocation.operands);
    const char *directory = invocation.build.directory;
    os_exit_like(run_or_report(
        &(Settings){0},
        (Command){command, directory ? os_preload_variables(directory) : (Variables){0}, CHILD_JOB,
                  .path = command.items[0]}));
}

int command_exec_compiler(Invocation invocation) {
    return invocation.operands.count > 0 ? run_host_compile(invocation.build, invocation.operands)
                                         : EXIT_BAD_INPUT;
}

int command_exec_linker(Invocation invocation) {
    return invocation.operands.count > 0 ? run_host_link(invocation.build, invocation.operands)
                                         : EXIT_BAD_INPUT;
}

int command_exec_cmake(Invocation invocation) {
    if (invocation.operands.count == 0)
        return EXIT_BAD_INPUT;
    if (invocation.build.directory)
        run_cmake(invocation.build, invocation.operands);
    os_exit_like(run_or_report(&(Settings){0}, (Command){invocation.operands, .kind = CHILD_JOB}));
}

int command_exec_tool(Invocation invocation) {
    Strings command = invocation.operands;
    if (command.count == 0)
        return EXIT_BAD_INPUT;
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
    if (words.count < 2)
        return EXIT_BAD_INPUT;
    json_print(answer_python(invocation.build, words.items[0], strings_after(words, 1)));
    return finish_output(0);
}
