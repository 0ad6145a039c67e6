/* What the preloaded library of `exec` runs in place of a step of the build. The first operand is
 * the path of the program that the build asked for. */
#include "commands/commands.h"

#include "os/preload.h"
#include "steps/host/compile.h"
#include "steps/host/link.h"
#include "steps/launcher/outer_ccache.h"
#include "steps/nvcc/pipeline.h"
#include "steps/start.h"

int command_exec_nvcc(Invocation invocation) {
    if (invocation.operands.count == 0)
        return EXIT_BAD_INPUT;
    Strings command = take_over_from_cache(invocation.operands);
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
