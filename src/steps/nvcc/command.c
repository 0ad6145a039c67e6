#include "steps/nvcc/command.h"

#include "build/events.h"
#include "os/system.h"
#include "plan/flags/launcher.h"
#include "steps/launcher/portable_ccache.h"
#include "steps/start.h"

#include <string.h>

bool nvcc_can_use_users_temp(void) {
    const PlatformTraits *traits = platform_traits();
    const char *directory = os_nonempty_variable(traits->uses_shell ? "TMPDIR" : "TEMP");
    if (!directory)
        return true;
    bool is_plain = traits->uses_shell ? !strpbrk(directory, "$`\"\\") : scratch_is_safe(directory);
    return is_plain && os_make_scratch_directory(os_path_join(directory, SCRATCH_PREFIX));
}

static const char *launcher_for(const Step *step, const char *scratch) {
    bool is_usable = step->launcher && (scratch || launcher_kind(step->launcher) == LAUNCHER_OTHER);
    return is_usable && step->plan.uses_launcher ? step->launcher : NULL;
}

/* Debug information, sanitizers, coverage and LTO put the path of nvcc's generated source into the
 * object, where a random name would make the build irreproducible. */
static bool records_source_paths(const Call *call) {
    Strings patterns = STRINGS("-g*", "-fsanitize=*", "*-coverage", "-fprofile-*", "-flto*", "-Z7",
                               "/Z7", "-Zi", "/Zi");
    bool records = call_last(call, ROLE_DEBUG) != NULL;
    EACH (const Arg, arg, call->args) {
        bool is_for_host = arg->role == ROLE_HOST_OPTIONS || arg->role == ROLE_HOST_FLAG ||
                           arg->role == ROLE_MSVC_FLAG;
        EACH_STRING (word, text_split(is_for_host ? arg->value : NULL, ", \"'"))
            EACH_STRING (pattern, patterns)
                records |= text_matches(word, pattern);
    }
    return records;
}

/* Such a call uses the parent of our private temporary directory. The steps that -dryrun prints may
 * be run later, and sccache may start a server that goes on using the directory. */
static bool temp_outlasts_call(const Step *step, LauncherKind launcher) {
    return launcher == LAUNCHER_SCCACHE || step->job.dry_run ||
           (step->job.has_input && records_source_paths(&step->call));
}

Command nvcc_command(const Step *step, Edits edits, const char *scratch, Rewritten *rewritten) {
    const char *launcher = launcher_for(step, scratch);
    LauncherKind kind = launcher ? launcher_kind(launcher) : LAUNCHER_OTHER;
    if (kind == LAUNCHER_CCACHE)
        edits = ccache_edits(&step->call, step->machine->facts.requested_compiler, edits,
                             os_path_join(scratch, "headers.d"));
    *rewritten =
        call_rewrite(&step->call, edits, os_path_join(scratch ? scratch : "/", "options-"));
    if (kind == LAUNCHER_CCACHE)
        ccache_rewrite(rewritten, os_variable("NVCC_PREPEND_FLAGS"),
                       os_variable("NVCC_APPEND_FLAGS"));

    const char *temp =
        scratch && temp_outlasts_call(step, kind) ? os_path_parent(scratch) : scratch;
    if (step->job.mode == MODE_RUN && !step->job.has_input && nvcc_can_use_users_temp())
        temp = NULL;
    Command command = {.words = STRINGS(launcher), .environment = scratch_variables(temp)};
    PUSH(command.words, step->plan.toolchain.toolkit->command);
    if (launcher)
        PUSH(command.environment,
             (Variable){LAUNCHED_VARIABLE, step->plan.toolchain.toolkit->command});
    strings_extend(&command.words, rewritten->arguments);
    EACH (const Variable, variable, rewritten->environment)
        PUSH(command.environment, *variable);
    return command;
}

Outcome start_nvcc(const Step *step, Command command, const Rewritten *rewritten) {
    if (rewritten->copies.count > 0 &&
        (!step->machine->scratch.path || !rewritten_save(rewritten))) {
        (void)emit_error(&step->settings, NVS_NO_TEMP,
                         text_format("cannot write a copy of an options file: %s", os_error()),
                         NO_TEMP_FIX);
        return (Outcome){.end = END_NOT_STARTED};
    }
    const char *program = command.words.items[0];
    if (text_equal(program, step->launcher) && launcher_kind(program) == LAUNCHER_CCACHE)
        return run_portable_ccache(step, command, records_source_paths(&step->call));
    return run_or_report(&step->settings, command);
}
