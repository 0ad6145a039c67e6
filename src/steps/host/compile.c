#include "steps/host/compile.h"

#include "args/host_call.h"
#include "args/outputs.h"
#include "args/words.h"
#include "build/events.h"
#include "machine/runtime_directories.h"
#include "os/console.h"
#include "os/preload.h"
#include "os/search.h"
#include "os/system.h"

#define RUNTIME_TYPES_HEADER "driver_types.h"

enum {
    LISTING_TIMEOUT_SECONDS = 120
};

/* The first directory on the compiler's search path that has the runtime's headers. */
static RuntimeDirectory first_runtime_headers(Strings arguments) {
    Strings directories = search_paths_of_linker(arguments).header_directories;
    EACH_STRING (name, STRINGS("CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"))
        strings_extend(&directories, os_split_path_list(os_nonempty_variable(name)));
    RuntimeDirectories found = find_runtime_directories(
        &(Question){.toolkit = &(Toolkit){0}, .paths.header_directories = directories});
    return found.count > 0 ? found.items[0]
                           : (RuntimeDirectory){.version = version_of_implicit_headers()};
}

/* Builds give one -I to all of their files, so only the compiler can tell which of them use it. */
static RuntimeDirectory runtime_headers_read_by(Strings listing, const char *directory) {
    Outcome outcome = os_run((Command){listing, .kind = CHILD_PROBE, .directory = directory,
                                       .timeout_seconds = LISTING_TIMEOUT_SECONDS});
    Words words = words_of_response(text_replace(buffer_text(outcome.output), "'", "\\'"));
    EACH (const Word, word, words) {
        const char *path = text_trim(word->text);
        if (!text_equal(os_path_name(path), RUNTIME_TYPES_HEADER))
            continue;
        const char *parent = os_path_parent(directory ? os_path_join(directory, path) : path);
        Version version = version_of_header(os_path_join(parent, RUNTIME_HEADER));
        if (version_known(version))
            return (RuntimeDirectory){parent, .version = version};
    }
    return (RuntimeDirectory){0};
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

int run_host_compile(Build build, Strings command) {
    /* A cache would only get in the way of the listing. */
    size_t program = 0;
    while (program + 1 < command.count &&
           text_matches_any(os_path_name(command.items[program]), "ccache sccache *=*"))
        program++;
    Strings arguments = with_response_files(strings_after(command, program + 1));
    HostCall call = host_call_of(arguments);
    Strings compilers = search_program(command.items[program], path_directories());
    Strings listing = STRINGS(compilers.count > 0 ? compilers.items[0] : "");
    strings_extend(&listing, call.listing_headers);

    Settings settings = settings_load(build, (Strings){0});
    RuntimeDirectory headers = {0};
    if (call.sources.count > 0 && !setting_is(&settings, SETTING_BUILD_REPAIR, KEYWORD_OFF))
        headers = first_runtime_headers(arguments);
    int pinned = build.pinned.major;
    if (headers.version.major && (call.links || (pinned && headers.version.major != pinned)))
        headers = runtime_headers_read_by(listing, NULL);
    int major = headers.version.major;
    if (major && pinned && major != pinned)
        return refuse_other_headers(&settings, call.sources.items[0], headers);

    /* Once the build has an event, its links are checked too. */
    if (major)
        event_start(&settings, TOOL_HOST_COMPILER, command);
    Variables environment = {0};
    if (call.links && build.directory)
        environment = os_preload_variables(build.directory);
    PUSH(environment, (Variable){EXEC_COMPILER_VARIABLE, text_format("%d", major)});
    Stamps before = stamps_of(major ? call.objects : (Strings){0});
    Outcome outcome = os_run((Command){command, environment, .kind = CHILD_JOB});
    if (outcome.end == END_NOT_STARTED)
        (void)emit_error(&settings, NVS_EXEC_CANNOT_START,
                         text_format("cannot run %s: %s", command.items[0], os_error()),
                         "check that the compiler is installed");

    Cache cache = before.count > 0 ? cache_open(&settings) : (Cache){0};
    EACH_STRING (object, files_written_since(before))
        note_object_origin(&cache, (ObjectOrigin){object, major, listing, os_working_directory()});
    if (major)
        event_end(&settings, TOOL_HOST_COMPILER, outcome.code, !outcome_ok(outcome));
    os_exit_like(outcome);
}
