#include "steps/host/compile.h"

#include "args/host_call.h"
#include "build/events.h"
#include "host_step.h"
#include "machine/compilers.h"
#include "machine/overlay.h"
#include "machine/python.h"
#include "machine/runtime_directories.h"
#include "os/preload.h"
#include "os/search.h"
#include "os/system.h"
#include "plan/gpu_detection.h"
#include "plan/repairs.h"
#include "steps/nvcc/path_workarounds.h"
#include "steps/pytorch_dialect.h"
#include "steps/toolkit_paths.h"
#include "toolchain/host/compilers.h"
#include "toolchain/rank.h"

#include <string.h>

#define RUNTIME_TYPES_HEADER "driver_types.h"

enum {
    LISTING_TIMEOUT_SECONDS = 120
};

typedef struct {
    HostStep step;
    HostCall call;
    const char *compiler;     /* its path, without a cache in front */
    RuntimeDirectory headers; /* the first that it can reach */
    PrivateHeaders private_headers;
} Compile;

/* Builds give one -I to all of their files, so only the compiler can tell which of them use it. */
static Strings headers_read_by(Strings listing, const char *directory) {
    Outcome outcome = os_run((Command){listing, .kind = CHILD_PROBE, .directory = directory,
                                       .timeout_seconds = LISTING_TIMEOUT_SECONDS});
    Words words = words_of_response(text_replace(buffer_text(outcome.output), "'", "\\'"));
    Strings paths = {0};
    EACH (const Word, word, words)
        PUSH(paths, text_trim(word->text));
    return paths;
}

static RuntimeDirectory runtime_headers_read_by(Strings listing, const char *directory) {
    EACH_STRING (path, headers_read_by(listing, directory)) {
        if (!text_equal(os_path_name(path), RUNTIME_TYPES_HEADER))
            continue;
        const char *parent = os_path_parent(directory ? os_path_join(directory, path) : path);
        Version version = version_of_header(os_path_join(parent, RUNTIME_HEADER));
        if (version_known(version))
            return (RuntimeDirectory){parent, .version = version};
    }
    return (RuntimeDirectory){0};
}

/* A cache would only get in the way of the listing. -MG lets it go on past a missing header. */
static Strings listing_of(const Compile *compile, Strings arguments) {
    Strings listing = STRINGS(compile->compiler, "-MG");
    strings_extend(&listing, host_call_of(arguments).listing_headers);
    return listing;
}

bool origin_is_confirmed(ObjectOrigin origin) {
    return origin.command.count == 0 ||
           runtime_headers_read_by(origin.command, origin.directory).version.major == origin.major;
}

int major_of_sources_being_linked(void) {
    return text_number(os_variable(EXEC_COMPILER_VARIABLE));
}

static int refuse_other_headers(const Settings *settings, const char *source,
                                RuntimeDirectory used) {
    (void)emit_error(
        settings, NVS_FOREIGN_HEADERS,
        text_format("%s would be compiled with the headers of CUDA %s in %s, but toolkit.nvcc "
                    "pins CUDA %s; such a mix can corrupt data (build.repair = off allows it)",
                    source, version_text(used.version), used.path,
                    version_text(settings->build.pinned)),
        text_format("make the build take its -I and -L paths from %s, which exec puts in CUDA_HOME "
                    "and CUDA_PATH; or do not pin the toolkit",
                    settings->build.root));
    return EXIT_REFUSED;
}

static bool reads_cuda_headers(const Compile *compile) {
    EACH_STRING (path, headers_read_by(listing_of(compile, compile->step.last_arguments), NULL))
        if (text_matches_any(path,
                             "*/crt/host_defines.h */cuda.h */nvml.h */thrust/* */cuda/std/*"))
            return true;
    return false;
}

/* The headers may belong to no nvcc, as a wheel's do. */
static void find_toolkit(Compile *compile, Strings directories) {
    RuntimeDirectory headers = compile->headers;
    const char *nvcc = headers.home ? os_path_join(headers.home, "bin/nvcc") : NULL;
    EACH_STRING (directory, directories)
        nvcc = nvcc ? nvcc : os_real_path(os_path_join(directory, "../bin/nvcc"));
    bool is_found = host_step_find_toolkit(&compile->step, nvcc);
    if (!headers.path ||
        (is_found && compile->step.toolchain->toolkit->version.major == headers.version.major))
        return;
    Toolkit *toolkit = NEW(Toolkit);
    *toolkit = toolkit_of_release(headers.version);
    toolkit->include_directory = headers.path;
    toolkit->home = os_path_parent(headers.path);
    Toolchain *toolchain = NEW(Toolchain);
    toolchain->toolkit = toolkit;
    compile->step.toolchain = toolchain;
}

static void describe(HostStep *step, Attempt *attempt) {
    Compile *compile = (Compile *)step;
    /* The linker below this call is a step of its own, and has explained its own errors. */
    Strings lines = {0};
    Diagnostics all = diagnostics_parse(attempt->diagnostics);
    EACH (const Diagnostic, diagnostic, all)
        if (diagnostic->is_from_compiler)
            PUSH(lines, diagnostic->text);
    attempt->diagnostics = strings_join(lines, "\n");

    attempt->include_paths = search_paths_of_linker(step->arguments).header_directories;
    if (!step->toolchain && lines.count > 0)
        find_toolkit(compile, attempt->include_paths);
    EACH_STRING (source, compile->call.sources)
        PUSH(attempt->call.inputs, (InputFile){source, INPUT_HOST_SOURCE});
    /* A compile that the build has not pointed at a toolkit or at PyTorch is never changed. */
    if (!version_known(compile->headers.version) &&
        !names_toolkit_directory(attempt->include_paths) &&
        !dialect_of_pytorch_in(attempt->include_paths))
        return;
    RetryOffers *offers = &attempt->call.retries;
    PUSH(*offers, repair_offer(RETRY_ADD_HEADERS));
    if (step->is_test)
        return;
    PUSH(*offers, repair_offer(RETRY_OLD_API));
    if (lines.count > 0 && reads_cuda_headers(compile)) {
        PUSH(*offers, repair_offer(RETRY_INCLUDE_HEADER));
        PUSH(*offers, repair_offer(RETRY_ADD_FLAG));
    }
}

static Strings spell(HostStep *step, const Retries *retries) {
    Compile *compile = (Compile *)step;
    if (needs_private_headers(retries))
        compile->private_headers = private_headers_for(
            retries, find_old_api_directory(step->machine), step->toolchain->toolkit);
    Strings words = {0};
    EACH_STRING (directory, compile->private_headers.directories)
        PUSH(words, text_format("-I%s", directory));
    strings_extend(&words, step->arguments);
    /* These follow the build's own, since a precompiled header must come first. */
    EACH_STRING (name, compile->private_headers.forced_includes)
        strings_extend(&words, STRINGS("-include", name));
    EACH_STRING (directory, retries->values[RETRY_ADD_HEADERS])
        strings_extend(&words, STRINGS("-isystem", directory));
    EACH_STRING (flag, retries->values[RETRY_ADD_FLAG])
        if (text_starts_with(flag, "-W"))
            PUSH(words, flag);
    return words;
}

/* The flag that raises a C++ compile to build.dialect, or NULL.  */
static const char *dialect_flag(const Compile *compile) {
    const Settings *settings = compile->step.settings;
    if (setting_is(settings, SETTING_BUILD_DIALECT, KEYWORD_AUTO) ||
        compile->call.sources.count == 0 ||
        !(compile->call.is_cxx || strstr(os_path_name(compile->compiler), "++")))
        return NULL;
    const char *dialect = last_dialect(compile->step.arguments);
    if (!dialect) {
        Machine machine = machine_open(settings);
        Compiler compiler = find_requested_compiler(
            &machine, &(Toolkit){.nvcc = "", .fingerprint = ""}, compile->compiler);
        dialect =
            text_replace(default_dialect_of(&compiler) ? default_dialect_of(&compiler) : "c++98",
                         "c++", "gnu++");
    }
    const char *raised = dialect_raised(settings, dialect);
    return raised ? text_format("-std=%s", raised) : NULL;
}

/* FindCUDA compiles its test for this machine's GPUs as C++, unless CUDA is an enabled language. */
static Strings gpu_detection_flags(const Compile *compile) {
    if (!compile->step.is_test || compile->call.sources.count != 1 ||
        !detects_gpus(compile->call.sources.items[0]))
        return (Strings){0};
    const Setup *setup =
        setup_link(setup_open(compile->step.settings->build, (Strings){0}), (Strings){0});
    const char *text =
        gpu_detection_header(compile->call.sources.items[0], &setup->toolchain, &setup->settings);
    const char *path = text ? machine_scratch_file(setup->machine, "nvcc_safe_targets.h") : NULL;
    return STRINGS(path && os_replace_file(path, text, strlen(text)) ? "-include" : NULL, path);
}

/* Makes the edits that need no failure. */
static void prepare(Compile *compile, SearchPaths paths) {
    HostStep *step = &compile->step;
    compile->call = host_call_of(step->arguments);
    step->is_test = is_compiler_test(compile->call.output, compile->call.sources);
    step->can_repeat &= compile->call.sources.count > 0;
    step->outputs = compile->call.output ? STRINGS(compile->call.output) : compile->call.objects;
    Strings words = flags_for_own_headers(step->settings, paths, true);
    strings_extend(&words, step->arguments);
    strings_extend(&words, STRINGS(dialect_flag(compile)));
    strings_extend(&words, gpu_detection_flags(compile));
    step->arguments = words;
    step->describe = describe;
    step->spell = spell;
    step->command.kind =
        compile->call.writes_stdout ? CHILD_JOB_HOLDING_ALL : CHILD_JOB_HOLDING_ERRORS;
    if (compile->call.sources.count > 0 &&
        !setting_is(step->settings, SETTING_BUILD_REPAIR, KEYWORD_OFF))
        compile->headers = first_runtime_headers(search_paths_of_linker(words).header_directories);
}

static void note_origins(const Compile *compile, Outcome outcome) {
    const HostStep *step = &compile->step;
    int major = compile->headers.version.major;
    major = major || !step->retries.is_taken[RETRY_ADD_HEADERS]
                ? major
                : step->toolchain->toolkit->version.major;
    if (!major || !outcome_ok(outcome) || compile->call.objects.count == 0)
        return;
    Cache cache = cache_open(step->settings);
    Strings listing = listing_of(compile, step->last_arguments);
    EACH_STRING (object, files_written_since(step->before))
        note_object_origin(&cache, (ObjectOrigin){object, major, listing, os_working_directory()});
}

int run_host_compile(Build build, Strings command) {
    size_t program = 0;
    while (program + 1 < command.count &&
           text_matches_any(os_path_name(command.items[program]), "ccache sccache *=*"))
        program++;
    Strings compilers = search_program(command.items[program], path_directories());
    Settings settings = settings_load(build, (Strings){0});
    Compile compile = {host_step(&settings, TOOL_HOST_COMPILER, command, program + 1),
                       .compiler = compilers.count > 0 ? compilers.items[0] : ""};
    SearchPaths paths = search_paths_of_linker(compile.step.arguments);
    use_pytorch_dialect(&settings, paths.header_directories, compile.step.arguments);
    prepare(&compile, paths);

    RuntimeDirectory used = compile.headers;
    int pinned = build.pinned.major;
    if (used.version.major && (compile.call.links || (pinned && used.version.major != pinned)))
        used = runtime_headers_read_by(listing_of(&compile, compile.step.arguments), NULL);
    if (used.version.major && pinned && used.version.major != pinned)
        return refuse_other_headers(&settings, compile.call.sources.items[0], used);

    Variables *environment = &compile.step.command.environment;
    if (compile.call.links && build.directory)
        *environment = os_preload_variables(build.directory);
    PUSH(*environment, (Variable){EXEC_COMPILER_VARIABLE, text_format("%d", used.version.major)});
    RetryResult result = run_host_step(&compile.step);

    PathWorkarounds workarounds = {.in_dependencies = compile.private_headers.in_dependencies,
                                   .dependency_files = compile.call.dependency_files,
                                   .dependencies_on_stdout =
                                       compile.call.writes_stdout &&
                                       !strings_contain(compile.step.arguments, "-E")};
    if (workarounds.in_dependencies.count > 0)
        (void)finish_path_workarounds(&workarounds, &result.attempt.outcome, &result.after);
    note_origins(&compile, result.attempt.outcome);
    os_exit_like(end_host_step(&compile.step, result));
}
