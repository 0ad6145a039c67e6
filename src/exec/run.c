#include "exec/run.h"

#include "base/secrets.h"
#include "build/cure.h"
#include "exec/environment.h"
#include "exec/installed.h"
#include "exec/python_questions.h"
#include "exec/pytorch.h"
#include "exec/status_line.h"
#include "exec/trees.h"
#include "machine/configured.h"
#include "machine/python.h"
#include "os/console.h"
#include "os/preload.h"
#include "os/resources.h"
#include "os/search.h"
#include "os/system.h"
#include "steps/host/cmake.h"

/* As the shell has them. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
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

static Outcome run_command(Strings words, Variables environment, StatusLine *status) {
    const char *name = words.items[0];
    const char *path = find_command(name, environment);
    if (!path) {
        (void)report_error(NVS_EXEC_CANNOT_START,
                           text_format("%s: command not found", without_secrets(words).items[0]),
                           "give the command and each of its arguments as a word of its own; for a "
                           "shell line, write nvcc-safe exec -- sh -c 'LINE'");
        return (Outcome){END_EXITED, .code = EXIT_NOT_FOUND};
    }
    Outcome outcome =
        os_run((Command){words, environment, CHILD_JOB, .path = path,
                         .must_stop = status ? status_line_update : NULL, .context = status});
    if (outcome.end != END_NOT_STARTED)
        return outcome;
    (void)report_error(
        NVS_EXEC_CANNOT_START, text_format("cannot run %s: %s", path, os_error()),
        "make sure that it is an executable program, or a script whose #! line names "
        "an interpreter that is installed");
    return (Outcome){END_EXITED, .code = EXIT_CANNOT_RUN};
}

/* Where nothing is preloaded, no Python process can tell us that it builds with PyTorch. */
static const Python *python_of_command(Strings command) {
    bool must_guess =
        !os_has_preloading() && text_matches_any(text_until(os_path_name(command.items[0]), "."),
                                                 "uv poetry pdm hatch pipenv");
    return find_python_at(must_guess ? interpreter_to_install_for(command)
                                     : interpreter_of_command(command));
}

const Setup *choose_build_toolkit(const BuildRequest *request) {
    Build build = request->outer;
    const Python *python = request->python ? request->python : python_of_command(request->command);
    Strings flags = {0};
    strings_extend(&flags, request->options);
    strings_extend(&flags, request->fixes);
    Setup *setup = setup_open(build, flags);
    if (!setting_is(&setup->settings, SETTING_TOOLKIT_NVCC, KEYWORD_NONE) && nvcc_in_variables())
        setup->settings.build.nvcc = nvcc_in_variables();
    return setup_toolkit(setup, python, FRESH_FOR_REFUSAL);
}

bool stops_build(const Setup *setup) {
    EACH (const Message, message, setup->messages)
        if (message->severity == SEVERITY_ERROR && message->code != NVS_NO_TOOLKIT)
            return true;
    return false;
}

/* A build may take hours, so what it will be missing, or will get in its place, is said first. */
static void announce(const Setup *setup) {
    Messages messages = messages_not_silenced(&setup->settings, setup->messages);
    EACH (Message, message, messages) {
        if (message->code == NVS_NO_TOOLKIT) {
            message->severity = SEVERITY_WARNING;
            message->text = text_format("%s, so the build will fail, or leave out any CUDA code",
                                        message->text);
        }
        if (message->code == NVS_TOOLKIT_SWITCHED ||
            (message->code == NVS_NO_TOOLKIT &&
             !strings_contain(setup->settings.values[SETTING_BUILD_SILENCE].list, "NVS010")))
            message_print(*message);
    }
}

static void add_own_messages(const BuildRequest *request, BuildRun *run,
                             const ExecEnvironment *environment) {
    Messages messages = environment->messages;
    const Setup *setup = run->setup;
    ExecLog *log = &run->summary.log;
    bool has_failed = !outcome_ok(run->outcome);
    PyTorchUse use = pytorch_use_in(environment->directory);
    run->pytorch = use;
    /* Such a process may have been given another toolkit than the command started with. */
    BuildRequest informed = *request;
    informed.python = use.python;
    add_pytorch_messages(log, use.python ? choose_build_toolkit(&informed) : setup, use,
                         has_failed);
    /* An inner exec passes its log on, so the outer one draws the conclusions. */
    if (!build_has_summary(request->outer) && !run->is_interactive)
        messages_extend(
            &messages,
            timeline_notes(&run->timeline,
                           (BuildTimes){request->command, os_nonempty_variable("MAX_JOBS"),
                                        os_variable("CMAKE_BUILD_PARALLEL_LEVEL"),
                                        os_variable("MAKEFLAGS"), os_cores(), run->wall_ms,
                                        run->outcome.cpu_ms}));
    Messages own = log->calls > 0 || !run->root ? messages : (Messages){0};
    EACH_STRING (tree, directories_named_by(request->command))
        if (cmake_has_cached_no_cuda(tree))
            PUSH(own, configured_without_cuda(tree, setup->toolchain.toolkit != NULL));
    own = messages_not_silenced(&setup->settings, own);
    EACH (const Message, message, own) {
        exec_log_add(log, *message, false);
        LAST(log->messages).is_printed |= message->code == NVS_TOOLKIT_SWITCHED &&
                                          LAST(log->messages).message.text == message->text;
    }
    EACH (const Message, message, setup->messages)
        if (message->code == NVS_NO_TOOLKIT && has_failed && log->failed_steps == 0)
            exec_log_add(log, *message, true);
}

static const char *cure_of(const BuildRun *run, Strings command, const char *arguments) {
    Remedies remedies = summary_remedies(&run->summary);
    /* pip would find the package installed, or its wheel in the cache. */
    bool must_reinstall =
        !run->summary.has_failed && remedies.values[REMEDY_PYTORCH].count > 0 && arguments &&
        text_matches_any(text_replace(arguments, " ", "|"), "*pip|install|* *pip#|install|*") &&
        strings_contain(command, "install");
    Settings *settings = NEW(Settings);
    *settings = run->setup->settings;
    settings->build.arguments =
        must_reinstall ? text_format("%s --force-reinstall --no-deps --no-cache-dir", arguments)
                       : arguments;
    Machine machine = *run->setup->machine;
    machine.settings = settings;
    return advise_cure(&machine, &remedies);
}

BuildRun run_build(const BuildRequest *request, const Setup *setup) {
    bool is_interactive = is_interactive_shell(request->command);
    ExecEnvironment environment = exec_environment(setup, request, is_interactive);
    if (!environment.directory) {
        (void)report_error(NVS_NO_TEMP, "exec has no temporary directory for its files",
                           NO_TEMP_FIX);
        os_exit_like((Outcome){END_EXITED, .code = EXIT_REFUSED});
    }
    EACH_STRING (directory, STRINGS(environment.directory, setup->machine->scratch.path))
        os_sweep_scratch_directories(directory, true);
    bool has_summary = !build_has_summary(request->outer);
    if (has_summary)
        announce(setup);

    int64_t start_ms = os_clock_ms();
    event_start(&setup->settings, TOOL_EXEC, request->command);
    StatusLine *status =
        has_summary && !is_interactive ? status_line_start(environment.directory) : NULL;
    BuildRun run = {setup, run_command(request->command, environment.variables, status),
                    .root = environment.root, .is_interactive = is_interactive};
    run.wall_ms = os_clock_ms() - start_ms;
    status_line_end(status);
    event_end(&setup->settings, TOOL_EXEC, run.outcome.code, !outcome_ok(run.outcome));

    Summary *summary = &run.summary;
    summary->log = exec_log_read(environment.directory);
    run.timeline = timeline_of(summary->log.events);
    events_pass_on(request->outer, environment.directory);
    add_own_messages(request, &run, &environment);
    if (outcome_ok(run.outcome) &&
        !setting_is(&setup->settings, SETTING_BUILD_REPAIR, KEYWORD_OFF)) {
        Messages faults =
            faults_of_installed(request->command, &run, (os_clock_ms() - start_ms) / 1000 + 1);
        EACH (const Message, fault, faults)
            exec_log_add(&summary->log, *fault, false);
    }
    if (outcome_ok(run.outcome) && !is_interactive && log_has_refused_output(&summary->log))
        run.outcome.code = EXIT_REFUSED;
    summary->has_failed = !outcome_ok(run.outcome);
    if (!os_interrupted() && !request->is_fixing)
        summary->cure = cure_of(&run, request->command, environment.arguments);
    return run;
}
