#include "steps/launcher/portable_ccache.h"

#include "args/outputs.h"
#include "build/events.h"
#include "machine/digests.h"
#include "os/console.h"
#include "os/search.h"
#include "os/stable_name.h"
#include "os/system.h"
#include "plan/flags/launcher.h"
#include "plan/flags/portable_call.h"
#include "steps/launcher/outer_ccache.h"
#include "steps/nvcc/path_workarounds.h"
#include "steps/start.h"

#include <inttypes.h>
#include <string.h>

enum {
    FILE_BYTE_LIMIT = 64 << 20
};

/* What both sides of ccache know about one compile. */
typedef struct {
    Strings words; /* the real nvcc and its arguments */
    Places renamed;
    const char *dependencies;          /* the file that nvcc writes */
    const char *portable_dependencies; /* the file that ccache stores and restores */
} Compile;

static bool save_compile(const char *path, Compile compile) {
    Record record = {0};
    /* These words are for ccache alone, which removes them from the command that it runs. */
    EACH_STRING (word, compile.words)
        record_add(&record, "word", text_starts_with(word, "--ccache-") ? NULL : word);
    EACH (const Place, place, compile.renamed) {
        record_add(&record, "path", place->path);
        record_add(&record, "name", place->name);
    }
    record_add(&record, "dependencies", compile.dependencies);
    record_add(&record, "portable_dependencies", compile.portable_dependencies);
    Buffer bytes = record_encode(record);
    return os_create_file(path, bytes.data, bytes.size);
}

static bool load_compile(const char *path, Compile *compile) {
    Buffer bytes;
    Record record;
    if (os_read_file(path, FILE_BYTE_LIMIT, &bytes) != READ_OK || !record_decode(bytes, &record))
        return false;
    *compile = (Compile){.words = record_all(record, "word"),
                         .dependencies = record_get(record, "dependencies"),
                         .portable_dependencies = record_get(record, "portable_dependencies")};
    Strings paths = record_all(record, "path");
    Strings names = record_all(record, "name");
    for (size_t i = 0; i < paths.count && i < names.count; i++)
        PUSH(compile->renamed, (Place){paths.items[i], names.items[i]});
    return compile->words.count > 0;
}

static void translate_output(Outcome *outcome, Renames renames) {
    Buffer *streams[] = {&outcome->output, &outcome->errors};
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        const char *text = buffer_text(*streams[i]);
        if (strlen(text) == streams[i]->size) {
            *streams[i] = (Buffer){0};
            buffer_add_text(streams[i], renames_apply(renames, text));
        }
    }
}

static void translate_file(const Settings *settings, Outcome *outcome, const char *from,
                           const char *to, Renames renames) {
    Buffer text;
    if (!outcome_ok(*outcome) || os_read_file(from, FILE_BYTE_LIMIT, &text) != READ_OK ||
        os_save_file(to, renames_apply(renames, buffer_text(text)), true))
        return;
    Messages messages = {0};
    (void)add_write_error(&messages, to);
    emit(settings, messages, true);
    outcome->code = EXIT_REFUSED;
}

int compile_for_ccache(Strings arguments) {
    /* ccache preprocesses only outside its depend mode, where a hit may be stale. If that fails, it
     * compiles without the cache. */
    if (strings_contain(arguments, "-E"))
        return EXIT_REFUSED;
    Compile compile;
    if (!load_compile(os_variable(CCACHE_CALL_VARIABLE), &compile)) {
        (void)report_error(NVS_NO_TEMP, "cannot read the command that was saved for ccache",
                           NO_TEMP_FIX);
        return EXIT_REFUSED;
    }
    Command command = {compile.words, .kind = CHILD_JOB_HOLDING_ALL};
    /* The host compiler may be behind ccache too, which must not take us for that compiler. */
    EACH_STRING (name, STRINGS(CCACHE_CALL_VARIABLE, "CCACHE_COMPILER", "CCACHE_COMPILERTYPE",
                               "CCACHE_COMPILERCHECK"))
        PUSH(command.environment, (Variable){name, NULL});
    PUSH(command.environment, (Variable){LAUNCHED_VARIABLE, compile.words.items[0]});
    Outcome outcome = run_or_report(&(Settings){0}, command);
    if (outcome.end == END_NOT_STARTED)
        return EXIT_REFUSED;
    translate_file(&(Settings){0}, &outcome, compile.dependencies, compile.portable_dependencies,
                   portable_dependencies(compile.renamed));
    translate_output(&outcome, portable_messages(compile.renamed));
    os_replay(&outcome);
    os_exit_like(outcome);
}

static const char *prefix_of(const char *program) {
    return program ? os_path_parent(os_path_parent(program)) : NULL;
}

static Places private_headers(const Step *step) {
    const char *const *old_api = step->machine->facts.old_api_directory;
    Places places = {0};
    PUSH(places, (Place){step->plan.toolchain.trial.overlay, "overlay"});
    PUSH(places, (Place){old_api ? *old_api : NULL, "old-api"});
    return places;
}

/* A header may be listed by the path that leads to its tool, or with the links in that resolved. */
static Places find_places(const Step *step, const char *compiler) {
    const Toolkit *toolkit = step->plan.toolchain.toolkit;
    const Place others[] = {
        {step->machine->scratch.path, "temp"},
        {toolkit->home, "toolkit"},
        {prefix_of(toolkit->command), "toolkit-as-called"},
        {prefix_of(os_real_path(toolkit->nvcc)), "toolkit-resolved"},
        {step->settings.build.root, "toolkit-of-exec"},
        {prefix_of(compiler), "compiler"},
        {prefix_of(os_real_path(compiler)), "compiler-resolved"},
    };
    Places places = private_headers(step);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        PUSH(places, others[i]);
    return places;
}

static bool link_places(Places wanted, const char *directory, const char *stable, Places *linked) {
    EACH (const Place, place, wanted) {
        if (!place->path || !os_path_is_absolute(place->path))
            continue;
        if (!os_make_link(os_path_join(directory, place->name), place->path))
            return false;
        PUSH(*linked, (Place){place->path, os_path_join(stable, place->name)});
    }
    return true;
}

static bool is_really_within(const char *path, const char *directory) {
    const char *real = os_real_path(directory);
    path = os_real_path(path);
    return !real || !path || text_starts_with(os_path_join(path, ""), os_path_join(real, ""));
}

/* A prefix such as /usr may hold the project too. The project's paths end up in __FILE__, so
 * only ccache's base_dir may hide them. */
static Places apart_from_project(Places places, const Step *step) {
    const char *source = step->job.inputs.items[0].arg->value;
    Places apart = {0};
    EACH (const Place, place, places)
        if (!is_really_within(".", place->path) && !is_really_within(source, place->path))
            PUSH(apart, *place);
    return apart;
}

/* ccache checks the headers that an earlier compile read, so it cannot tell that this one would
 * read others. The check therefore covers where the tools search, and which headers we supply. */
static const char *compiler_check(const Step *step, const char *compiler, const char *stable,
                                  Places renamed, Strings arguments) {
    ToolIdentity identity =
        find_tool_identity(step->machine, step->plan.toolchain.toolkit, compiler);
    Strings parts = STRINGS(stable);
    strings_extend(&parts, identity.digests);
    EACH_STRING (directory, identity.header_directories)
        PUSH(parts, portable_path(renamed, directory));
    Places ours = private_headers(step);
    EACH (const Place, place, ours) {
        if (!place->path || !strstr(strings_join(arguments, " "), place->path))
            continue;
        EACH_STRING (pattern, STRINGS("*", "*/*"))
            EACH_STRING (path, search_under(place->path, pattern))
                PUSH(parts, portable_path(renamed, path));
    }
    const char *text = strings_join(parts, "\n");
    return text_format("string:%016" PRIx64, text_hash(text, strlen(text)));
}

/* Returns false, having changed nothing in the command, if it cannot be made portable. */
static bool make_portable(const Step *step, Command *command, bool records_paths, Compile *compile,
                          Places *places) {
    Strings arguments = strings_after(command->words, 2);
    Call call = call_parse((CallText){.arguments = arguments, .read_file = os_read_file});
    Job job = job_of(&call);
    Strings objects = outputs_of(&call, &job);
    Strings dependencies = dependency_files_of(&call, &job);
    const Arg *ccbin = call_last(&call, ROLE_CCBIN);
    const char *self = os_own_path();
    if (!call_can_be_portable(&call) || objects.count != 1 || dependencies.count != 1 ||
        os_file_kind(dependencies.items[0]) == FILE_SPECIAL || !ccbin ||
        !os_is_program(ccbin->value) || !self)
        return false;

    const char *directory = os_path_join(step->machine->scratch.path, "ccache");
    os_remove_tree(directory); /* an earlier attempt may have made it */
    const char *stable = os_make_directories(directory) ? os_stable_name(directory) : NULL;
    if (!stable || !link_places(find_places(step, ccbin->value), directory, stable, places))
        return false;
    *compile = (Compile){strings_after(command->words, 1), apart_from_project(*places, step),
                         dependencies.items[0], os_path_join(directory, "headers.d")};
    const char *saved = os_path_join(directory, "call");
    if (!save_compile(saved, *compile))
        return false;

    command->words = STRINGS(command->words.items[0], self);
    strings_extend(&command->words,
                   portable_arguments(&call, compile->renamed, objects.items[0],
                                      compile->portable_dependencies, records_paths));
    EACH (Variable, variable, command->environment)
        if (text_equal(variable->name, LAUNCHED_VARIABLE))
            variable->value = self;
    const Variable variables[] = {
        {CCACHE_CALL_VARIABLE, saved},
        {"CCACHE_COMPILER", self},
        {"CCACHE_COMPILERTYPE", "nvcc"},
        {"CCACHE_COMPILERCHECK", compiler_check(step, ccbin->value, stable, compile->renamed,
                                                call_values(&call, ROLE_INCLUDE))},
    };
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        PUSH(command->environment, variables[i]);
    return true;
}

Outcome run_portable_ccache(const Step *step, Command command, bool records_paths) {
    Compile compile = {0};
    Places places = {0};
    bool is_portable = make_portable(step, &command, records_paths, &compile, &places);
    Strings words = STRINGS(command.words.items[0]);
    strings_extend(&words, text_split(os_variable(CCACHE_SETTINGS_VARIABLE), "\n"));
    strings_extend(&words, strings_after(command.words, 1));
    command.words = words;
    Outcome outcome = run_or_report(&step->settings, command);
    os_drop_stable_name();
    if (is_portable) {
        translate_file(&step->settings, &outcome, compile.portable_dependencies,
                       compile.dependencies, local_dependencies(places));
        translate_output(&outcome, local_messages(places));
    }
    return outcome;
}
