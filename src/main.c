#include "commands/options.h"
#include "machine/driver_child.h"
#include "machine/probe.h"
#include "os/console.h"
#include "os/system.h"
#include "plan/flags/launcher.h"
#include "report/output.h"
#include "steps/launcher/portable_ccache.h"
#include "steps/nvcc/pipeline.h"

#include <stdio.h>

/* A launcher gets nvcc's path as an argument, and an ordinary call never does. */
static int compile_unless_launcher(Build build, Strings words) {
    const char *nvcc = os_variable(LAUNCHED_VARIABLE);
    if (!nvcc || !strings_contain(words, nvcc))
        return os_variable(CCACHE_CALL_VARIABLE) ? compile_for_ccache(words)
                                                 : compile(build, words);
    return fail_with(
        EXIT_REFUSED, NVS_LAUNCHER_IS_SELF,
        "build.launcher is nvcc-safe, or runs nvcc through nvcc-safe again",
        "remove build.launcher, or take nvcc-safe out of it and of ccache's prefix_command");
}

int main(int argc, char **argv) {
    if (os_variable(PROBE_VARIABLE) && (argc < 2 || !text_equal(argv[1], CHILD_FLAG))) {
        puts("nvcc-safe is not a toolkit or host compiler, and " PROBE_VARIABLE " is set");
        return EXIT_REFUSED;
    }
    os_start();
    Build build = build_join();
    Strings words = os_arguments(argc, argv);
    const CommandEntry *command = words.count > 0 ? command_named(words.items[0]) : NULL;
    if (!command)
        return compile_unless_launcher(build, words);
    os_begin_report();
    return command_dispatch(build, command, strings_after(words, 1));
}
