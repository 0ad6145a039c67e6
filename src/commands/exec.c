/* nvcc-safe exec -- COMMAND: run a whole build, with each of its nvcc calls going through us. */
#include "commands/commands.h"

#include "base/secrets.h"
#include "commands/options.h"
#include "exec/environment.h"
#include "exec/pytorch.h"
#include "exec/summary.h"
#include "machine/python.h"
#include "os/console.h"
#include "os/search.h"
#include "os/system.h"
#include "report/output.h"

/* As the shell has them. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNALLED = 128,
};

static bool is_interactive_shell(Strings command) {
    static const char *const shells[] = {"sh",   "bash",       "dash", "ksh", "zsh",
                                         "fish", "csh",        "tcsh", "nu",  "cmd",
                                         "pwsh", "powershell", NULL};
    bool is_interactive =
        strings_contain(strings_from(shells), text_until(os_path_name(command.items[0]), "."));
    for (size_t i = 1; i < command.count; i++)
        is_interactive &= *command.items[i] == '-';
    return is_interactive && os_input_is_terminal();
}

/* The command is looked for on its own PATH, so `exec -- nvcc` finds a toolkit that we add. A file
 * that is no program is returned too, so that the system can say why. */
static const char *find_command(const char *name, Variables environment) {
    Strings directories = path_directories();
    EACH (const Variable, variable, environment)
        if (text_equal(variable->name, "PATH"))
            directories = os_split_path_list(variable->value);
    Strings found = search_program(name, directories);
    if (found.count > 0)
        return found.items[0];
    if (text_equal(os_path_name(name), name))
        return first_file(directories, STRINGS(name));
    return os_file_kind(name) != FILE_MISSING ? name : NULL;
}

static Outcome run_command(Strings words, Variables environment) {
    const char *name = words.items[0];
    const char *path = find_command(name, environment);
    if (!path) {
        (void)report_error(NVS_EXEC_CANNOT_START,
                           text_format("%s: command not found", without_secrets(words).items[0]),
                           "give the command and each of its arguments as a word of its own; for a "
                           "shell line, write nvcc-safe exec -- sh -c 'LINE'");
        return (Outcome){END_EXITED, .code = EXIT_NOT_FOUND};
    }
    Outcome outcome = os_run((Command){words, environment, CHILD_JOB, .path = path});
    if (outcome.end != END_NOT_STARTED)
        return outcome;
    (void)report_error(
        NVS_EXEC_CANNOT_START, text_format("cannot run %s: %s", path, os_error()),
        "make sure that it is an executable program, or a script whose #! line names "
        "an interpreter that is installed");
    return (Outcome){END_EXITED, .code = EXIT_CANNOT_RUN};
}

/* No rule finds every secret in a command, so a new report is private too. */
static bool write_report(const char *path, const char *text) {
    /* A name such as /dev/stdout may lead to the build's log, and a pipe may be opened only once.
     */
    bool is_stream = os_file_kind(path) == FILE_SPECIAL ||
                     text_matches_any(path, "/dev/std* /dev/fd/* /proc/*/fd/*");
    (void)os_create_file(path, "", 0);
    return (is_stream ? !*text || os_append_file(path, text) : os_save_file(path, text, true)) ||
           report_error(NVS_CANNOT_WRITE, text_format("cannot write %s: %s", path, os_error()),
                        "give --report a file in a writable directory");
}

static const char *report_text(Strings command, Outcome outcome, const char *root,
                               const ExecLog *log) {
    int status = outcome.code + (outcome.end == END_SIGNALLED ? EXIT_SIGNALLED : 0);
    json_t *document =
        json_pack("{s:o, s:i, s:o}", "command", json_of_strings(without_secrets(command)), "status",
                  status, "toolkit", json_of_text(root));
    summary_add_json(document, log, !outcome_ok(outcome));
    return json_text(document);
}

/* With no toolkit at all the command still runs, since it may need none, or install one. */
static bool stops_build(const Setup *setup) {
    EACH (const Message, message, setup->messages)
        if (message->severity == SEVERITY_ERROR && message->code != NVS_NO_TOOLKIT)
            return true;
    return false;
}

static const Setup *choose_toolkit(Build build, const Python *python, Strings setting_flags) {
    const Setup *setup = setup_toolkit(setup_open(build, setting_flags), python, FRESH_FOR_REFUSAL);
    if (setup->settings.values[SETTING_TOOLKIT_NVCC].keyword == KEYWORD_NONE ||
        !nvcc_in_variables())
        return setup;
    build.nvcc = nvcc_in_variables();
    return setup_toolkit(setup_open(build, setting_flags), python, FRESH_FOR_REFUSAL);
}

int command_exec(Invocation invocation) {
    Strings command = invocation.operands;
    const char *report = option_value(invocation, "--report");
    if (command.count == 0)
        return usage_error("exec", "exec needs a command");
    if (option_value(invocation, "--only-my-gpu"))
        PUSH(invocation.setting_flags, "--safe-gpu-only=on");
    const Setup *setup =
        choose_toolkit(invocation.build, find_python_of_command(command), invocation.setting_flags);
    if (stops_build(setup)) {
        messages_print(setup->messages);
        return setup_refusal(setup);
    }
    /* A bad path should not come to light only after an hour of building. */
    if (report && !write_report(report, ""))
        return EXIT_BAD_INPUT;

    bool is_interactive = is_interactive_shell(command);
    ExecEnvironment environment =
        exec_environment(setup, invocation.setting_flags, command, is_interactive);
    if (!environment.directory) {
        (void)report_error(NVS_NO_TEMP, "exec has no temporary directory for its files",
                           NO_TEMP_FIX);
        return EXIT_REFUSED;
    }
    EACH_STRING (directory, STRINGS(environment.directory, setup->machine->scratch.path))
        os_sweep_scratch_directories(directory, true);
    event_start(&setup->settings, TOOL_EXEC, command);
    Outcome outcome = run_command(command, environment.variables);
    event_end(&setup->settings, TOOL_EXEC, outcome.code, !outcome_ok(outcome));

    ExecLog log = exec_log_read(environment.directory);
    messages_extend(&environment.messages, pytorch_warnings(setup, &log, !outcome_ok(outcome)));
    /* An inner exec passes its log on, so the outer one draws the conclusions. */
    if (!build_has_summary(invocation.build))
        messages_extend(&environment.messages, usage_notes(log.usage, outcome.cpu_ms));
    Messages own = messages_not_silenced(&setup->settings, environment.messages);
    EACH (const Message, message, own)
        if (log.calls > 0 || !environment.root)
            PUSH(log.messages, (LoggedMessage){*message, .count = 1});
    if (outcome_ok(outcome) && !is_interactive && log_has_refused_output(&log))
        outcome.code = EXIT_REFUSED;
    /* A build has one summary, so an inner exec leaves it to the outer. */
    events_pass_on(invocation.build, environment.directory);
    if (!build_has_summary(invocation.build))
        summary_print(&log, !outcome_ok(outcome));
    if (report && !write_report(report, report_text(command, outcome, environment.root, &log)) &&
        outcome_ok(outcome))
        outcome.code = EXIT_REFUSED;
    os_exit_like(outcome);
}
