#include "commands/table.h"

#include "commands/commands.h"
#include "init/kinds.h"
#include "machine/driver_child.h"
#include "os/preload.h"
#include "report/shells.h"

static HelpEntries kinds_of_init(void) {
    HelpEntries entries = {0};
    for (const InitKind *kind = init_kinds; kind->name; kind++)
        PUSH(entries, (HelpEntry){kind->name, .meaning = kind->summary});
    return entries;
}

static HelpEntries topics_of_help(void) {
    HelpEntries entries = {0};
    PUSH(entries,
         (HelpEntry){"settings", .meaning = "every setting, with its variable and its flag"});
    for (const CommandEntry *command = command_table; command->name; command++)
        if (command->summary && *command->name != '-')
            PUSH(entries, (HelpEntry){command->name, .meaning = command->summary});
    return entries;
}

const CommandEntry command_table[] = {
    {"exec", command_exec, "-- COMMAND...",
     "run a whole build, with each nvcc call going through nvcc-safe", .takes = TAKES_PROGRAM,
     .options = {{"--fix",
                  .meaning = "get the toolchain that a failed build needs, and build again"},
                 {"--yes", .meaning = "let --fix download without asking"},
                 {"--only-my-gpu", .meaning = "skip the architectures that your GPUs do not use"},
                 {"--report=FILE", .meaning = "also write the summary to this file, as JSON"},
                 {"--trace=FILE",
                  .meaning = "write the build's timeline to this file, for Perfetto"}}},
    {"fixes", command_fixes, "[DIR...]", "show what exec --fix has chosen for each build tree",
     .takes = TAKES_WORDS,
     .options = {{"--forget", .meaning = "forget it for the trees in DIR, or in this directory"}}},
    {"explain", command_explain, "ARGS...", "show the command, and the reason for each choice",
     .takes = TAKES_NVCC_CALL, .options = {{"--json", .meaning = "print one JSON object"}}},
    {"doctor", command_doctor, "", "test the GPU, driver, toolkit and compiler",
     .takes = TAKES_NOTHING,
     .options = {{"--json", .meaning = "print one JSON object"},
                 {"--try-all", .meaning = "try every compiler with every toolkit"},
                 {"--save-profile[=FILE]",
                  .meaning = "write this machine's GPUs and driver as a profile"},
                 {"--force", .meaning = "let --save-profile overwrite the file"}}},
    {"check", command_check, "PATH...",
     "say whether files, wheels or directories will run on each GPU", .takes = TAKES_WORDS,
     .options = {{"--json", .meaning = "print one JSON object"},
                 {"--strict", .meaning = "fail if only some of the kernels will run"},
                 {"--load", .meaning = "load the kernels into the driver too"},
                 {"--launch", .meaning = "also launch the kernel named in launch.kernel"}},
     .prints_errors_as_json = true},
    {"run", command_run, "PROGRAM ARGS...", "run a program, and fail if it ignores a CUDA error",
     .takes = TAKES_PROGRAM},
    {"init", command_init, "[KIND...]", "write a profile, or a build tool's or editor's files",
     .takes = TAKES_WORDS,
     .options = {{"--force", .meaning = "overwrite files that exist"},
                 {"--output=FILE", .meaning = "write to FILE instead; takes only one KIND"}},
     .keywords = kinds_of_init},
    {"env", command_env, "", "print nvcc-safe's choices as environment variables",
     .takes = TAKES_NOTHING,
     .options = {{"--shell=SHELL", .meaning = "write for sh, fish, powershell or cmd",
                  .values = shell_names},
                 {"--no-pytorch", .meaning = "choose the toolkit without regard to PyTorch"},
                 {"--json", .meaning = "print one JSON object"}}},
    {"provision", command_provision, "", "install a missing toolkit or host compiler",
     .takes = TAKES_NOTHING,
     .options = {{"--yes", .meaning = "install without asking"},
                 {"--libraries[=NAMES]",
                  .meaning = "add cuBLAS, cuFFT and the others, or only those named"},
                 {"--dry-run", .meaning = "only show what would be installed"},
                 {"--list", .meaning = "list what provision has installed, with sizes"},
                 {"--remove=NAME", .meaning = "remove one of those, such as cuda-11.8"}}},
    {"help", command_help, "[TOPIC]", "describe a command, the settings, or a code such as NVS012",
     .takes = TAKES_RAW_WORDS, .keywords = topics_of_help},
    {"--safe-fingerprint", command_fingerprint, "", "print the choices for ccache's compiler_check",
     .takes = TAKES_RAW_WORDS},
    {"--safe-version", command_version, "", "print the version of nvcc-safe",
     .takes = TAKES_RAW_WORDS},
    {"--safe-complete", .run = command_complete},
    {"--safe-linked", .run = command_linked},
    {"--safe-msbuild", .run = command_msbuild},
    {EXEC_NVCC_FLAG, .run = command_exec_nvcc, .least_words = 1},
    {EXEC_CCACHE_FLAG, .run = command_exec_ccache, .least_words = 1},
    {EXEC_COMPILER_FLAG, .run = command_exec_compiler, .least_words = 1},
    {EXEC_LINKER_FLAG, .run = command_exec_linker, .least_words = 1},
    {EXEC_CMAKE_FLAG, .run = command_exec_cmake, .least_words = 1},
    {EXEC_TOOL_FLAG, .run = command_exec_tool, .least_words = 1},
    {EXEC_PYTHON_FLAG, .run = command_exec_python, .least_words = 2},
    {CHILD_FLAG, .run = command_child, .least_words = 1},
    {0},
};

const CommandEntry *command_named(const char *name) {
    for (const CommandEntry *command = command_table; command->name; command++)
        if (text_equal(command->name, name))
            return command;
    return NULL;
}

const char *command_synopsis(const CommandEntry *command) {
    return text_trim(text_format("%s%s %s", command->name,
                                 command->options[0].word ? " [OPTIONS]" : "", command->operands));
}

HelpEntries command_help_entries(const CommandEntry *command) {
    HelpEntries entries = command->keywords ? command->keywords() : (HelpEntries){0};
    for (size_t i = 0; i < COMMAND_OPTION_LIMIT && command->options[i].word; i++)
        PUSH(entries, command->options[i]);
    return entries;
}
