/* nvcc-safe exec -- COMMAND: run a whole build, with each of its steps going through us. */
#include "base/secrets.h"
#include "commands/commands.h"
#include "commands/options.h"
#include "exec/fix.h"
#include "os/console.h"
#include "report/output.h"

/* No rule finds every secret in a command, so a new report is private too. */
static bool write_report(const char *option, const char *path, const char *text) {
    if (!path)
        return true;
    /* A name such as /dev/stdout may lead to the build's log, and a pipe may be opened only once.
     */
    bool is_stream = os_file_kind(path) == FILE_SPECIAL ||
                     text_matches_any(path, "/dev/std* /dev/fd/* /proc/*/fd/*");
    if (text_equal(option, "--report"))
        (void)os_create_file(path, "", 0);
    return (is_stream ? !*text || os_append_file(path, text) : os_save_file(path, text, true)) ||
           report_error(NVS_CANNOT_WRITE, text_format("cannot write %s: %s", path, os_error()),
                        text_format("give %s a file in a writable directory", option));
}

static const char *report_text(Strings command, const BuildRun *run) {
    int status = run->outcome.code + (run->outcome.end == END_SIGNALLED ? SHELL_SIGNAL_BASE : 0);
    json_t *document =
        json_pack("{s:o, s:i, s:o}", "command", json_of_strings(without_secrets(command)), "status",
                  status, "toolkit", json_of_text(run->root));
    summary_add_json(document, &run->summary);
    return json_text(document);
}

static BuildRun run_once(const BuildRequest *request) {
    const Setup *setup = choose_build_toolkit(request);
    if (stops_build(setup)) {
        messages_print(setup->messages);
        return (BuildRun){.outcome = {END_EXITED, .code = setup_refusal(setup)}};
    }
    BuildRun run = run_build(request, setup);
    /* A build has one summary, so an inner exec leaves it to the outer. */
    if (!build_has_summary(request->outer))
        summary_print(&run.summary);
    return run;
}

int command_exec(Invocation invocation) {
    BuildRequest request = {invocation.build, invocation.operands,
                            .options = invocation.setting_flags};
    const char *report = option_value(invocation, "--report");
    const char *trace = option_value(invocation, "--trace");
    if (request.command.count == 0)
        return usage_error("exec", "exec needs a command");
    if (option_value(invocation, "--only-my-gpu"))
        PUSH(request.options, "--safe-gpu-only=on");

    bool is_confirmed = option_value(invocation, "--yes") != NULL;
    /* An outer exec has the whole build, so only that one can run it again. */
    bool may_fix = option_value(invocation, "--fix") && !build_has_summary(invocation.build);
    if (is_confirmed && !option_value(invocation, "--fix"))
        return usage_error("exec", "--yes needs --fix");
    /* A bad path should not come to light only after an hour of building. */
    if (!write_report("--report", report, "") || !write_report("--trace", trace, ""))
        return EXIT_BAD_INPUT;

    FixedTrees remembered = resume_fixed_trees(&request);
    BuildRun run =
        may_fix ? run_with_fixes(&request, remembered, is_confirmed) : run_once(&request);
    bool is_written =
        !report || write_report("--report", report, report_text(request.command, &run));
    if (trace)
        is_written &= write_report("--trace", trace, json_text(timeline_trace(&run.timeline)));
    if (!is_written && outcome_ok(run.outcome))
        run.outcome.code = EXIT_REFUSED;
    os_exit_like(run.outcome);
}
