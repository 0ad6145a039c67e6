/* What the preloaded library of `exec` runs in place of a step of the build. The first operand is
 * the path of the program that the build asked for. */
#include "commands/commands.h"

#include "build/events.h"
#include "os/preload.h"
#include "settings/under_exec.h"
#include "steps/host/compile.h"
#include "steps/host/link.h"
#include "steps/launcher/outer_ccache.h"
#include "steps/nvcc/pipeline.h"
#include "steps/start.h"

int command_exec_nvcc(Invocation invocation) {
    if (invocation.operands.count == 0)
        return EXIT_BAD_INPUT;
    Strings command = take_over_from_cache(invocation.operands);
    under_exec_name_nvcc(os_is_program(command.items[0]) ? command.items[0] : NULL);
    return compile(strings_after(command, 1));
}

/* The wrapper runs without ccache, and each nvcc call that it makes gets ccache as its launcher. */
int command_exec_ccache(Invocation invocation) {
    if (invocation.operands.count == 0)
        return EXIT_BAD_INPUT;
    Strings command = take_over_from_cache(invocation.operands);
    const char *directory = under_exec()->directory;
    os_exit_like(run_or_report(
        (Command){command, directory ? os_preload_variables(directory) : (Variables){0}, CHILD_JOB,
                  .path = command.items[0]}));
}

int command_exec_compiler(Invocation invocation) {
    exec_log_start();
    return invocation.operands.count > 0 ? run_host_compile(invocation.operands) : EXIT_BAD_INPUT;
}

int command_exec_linker(Invocation invocation) {
    exec_log_start();
    return invocation.operands.count > 0 ? run_host_link(invocation.operands) : EXIT_BAD_INPUT;
}
