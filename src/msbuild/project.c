#include "msbuild/project.h"

#include "args/outputs.h"
#include "args/rewrite.h"
#include "build/setup.h"
#include "msbuild/request.h"
#include "os/code_page.h"
#include "os/console.h"
#include "os/system.h"
#include "report/output.h"
#include "steps/nvcc/pipeline.h"
#include "toolchain/exports.h"

#include <string.h>

enum {
    FILE_BYTE_LIMIT = 64 << 20
};

static const Version first_with_md = {10, 2};

typedef struct {
    MsbuildRequest request;
    const char *directory;
    const Setup *setup; /* chosen with the project's settings */
    const Toolkit *toolkit;
    bool is_selection; /* the user asked to compile some files, as with Ctrl+F7, and not to build */
    Strings reported;  /* the messages about settings so far, since most sources share theirs */
    Strings objects, relocatable;
    Strings reads, writes; /* Visual Studio uses these to decide whether to build at all */
} Project;

static int fail(const char *verb, const char *path) {
    return fail_with(EXIT_BAD_INPUT, NVS_MSBUILD_REQUEST,
                     text_format("cannot %s %s: %s", verb, path, os_error()),
                     "check that the project's intermediate directory is writable");
}

/* The project gets its headers and cudart from our choice, so `best` cannot mix toolkits. */
static const Setup *choose_for_project(Build build, Record settings) {
    Strings flags = msbuild_flags(settings, (Version){0}, false);
    const Setup *given = setup_open(build, flags);
    if (!given->is_bad_input && setting_is(&given->settings, SETTING_TOOLKIT_NVCC, KEYWORD_AUTO))
        PUSH(flags, "--safe-toolkit-nvcc=best");
    return setup_toolchain(setup_open(build, flags), NULL, FRESH_FOR_REFUSAL);
}

static Strings flags_for(const Project *project, Record part) {
    const Toolkit *toolkit = project->toolkit;
    Strings flags = {0};
    /* This comes first, in case the project names another toolkit's headers. */
    if (toolkit->include_directory)
        PUSH(flags, text_format("-I%s", toolkit->include_directory));
    strings_extend(&flags, msbuild_flags(part, toolkit->version, toolkit->uses_msvc));
    PUSH(flags, text_format("--safe-toolkit-nvcc=%s", toolkit->nvcc));
    return flags;
}

/* Everything other than files that an object depends on. */
static const char *recipe_of(const Project *project, Strings arguments) {
    const Setup *setup = project->setup;
    Strings parts = STRINGS(project->toolkit->fingerprint, strings_join(arguments, "\n"));
    strings_extend(&parts, setup->settings.profiles);
    for (size_t id = 0; id < SETTING_COUNT; id++)
        PUSH(parts, setup->settings.values[id].text);
    EACH (const Choice, choice, setup->decisions.choices)
        PUSH(parts, choice->value);
    return strings_join(parts, "\n");
}

static const char *state_path(const char *object) {
    return text_format("%s.state", object);
}

static bool load_current_state(const char *object, const char *recipe, Record *state) {
    Buffer bytes;
    return os_read_file(state_path(object), FILE_BYTE_LIMIT, &bytes) == READ_OK &&
           record_decode(bytes, state) && text_equal(record_get(*state, "recipe"), recipe) &&
           cache_is_current(*state);
}

static void save_state(const char *object, const char *recipe, Record *state) {
    record_add(state, "recipe", recipe);
    cache_watch(state, object);
    Buffer bytes = record_encode(*state);
    (void)os_replace_file(state_path(object), bytes.data, bytes.size);
}

/* Each call is a process of its own, with its own temporary directory and locks. */
static int call_self(const Project *project, Strings arguments, ChildKind kind) {
    Rewritten spilled = {.arguments = arguments};
    const char *prefix = machine_scratch_file(project->setup->machine, "arguments-");
    if (prefix)
        rewritten_spill(&spilled, platform_traits(), prefix);
    EACH (const FileCopy, copy, spilled.copies)
        if (!os_replace_file(copy->path, copy->text, strlen(copy->text)))
            return fail("write", copy->path);

    const char *self = os_own_path();
    Command command = {.words = STRINGS(self ? self : ""), .kind = kind};
    strings_extend(&command.words, spilled.arguments);
    Outcome outcome = os_run(command);
    if (outcome.end == END_NOT_STARTED)
        return fail("run", command.words.items[0]);
    if (os_interrupted())
        os_exit_like(outcome);
    return outcome_ok(outcome) ? 0 : EXIT_REFUSED;
}

static int compile_listing_headers(const Project *project, Strings flags, const char *source,
                                   const char *object, const char *listing) {
    bool supports_md = version_compare(project->toolkit->version, first_with_md) >= 0;
    Strings arguments = STRINGS("-c", source, "-o", object);
    strings_extend(&arguments, flags);
    if (supports_md)
        strings_extend(&arguments, STRINGS("-MD", "-MF", listing));
    int status = call_self(project, arguments, CHILD_JOB);
    if (status != 0 || supports_md)
        return status;
    arguments = STRINGS("-M", source, "-o", listing);
    strings_extend(&arguments, flags);
    (void)call_self(project, arguments, CHILD_JOB_HOLDING_ALL);
    return 0;
}

static int compile_source(Project *project, Strings flags, const char *source, const char *object,
                          Record *state) {
    const char *listing = machine_scratch_file(project->setup->machine, "headers.d");
    listing = listing ? listing : text_format("%s.d", object);
    os_write_errors(text_format("Compiling %s with CUDA %s\n", os_path_name(source),
                                version_text(project->toolkit->version)));
    os_remove_tree(state_path(object));
    os_remove_tree(listing);
    *state = (Record){0};
    cache_watch(state, source);
    EACH_STRING (profile, project->setup->settings.profiles)
        if (os_file_kind(profile) == FILE_REGULAR)
            cache_watch(state, profile);
    int status = compile_listing_headers(project, flags, source, object, listing);

    /* Without a list of headers no state is saved, so the source is compiled again next time. */
    Buffer text;
    if (status != 0 || os_read_file(listing, FILE_BYTE_LIMIT, &text) != READ_OK)
        return status;
    EACH_STRING (header, prerequisites_in(os_text_from_narrow(buffer_text(text)))) {
        const char *real = os_real_path(header);
        cache_watch(state, real ? real : header);
    }
    save_state(object, recipe_of(project, flags), state);
    return 0;
}

static void add_to_tracking_log(Strings *log, const char *source, Strings paths,
                                const char *left_out) {
    PUSH(*log, text_upper(text_format("^%s", source)));
    EACH_STRING (path, paths)
        if (!text_equal(path, left_out))
            PUSH(*log, text_upper(path));
}

/* Returns false if a setting refuses the source. */
static bool report_settings(Project *project, Record part) {
    const Toolkit *toolkit = project->toolkit;
    Messages all = msbuild_messages(part, toolkit->version, toolkit->uses_msvc);
    Messages unreported = {0};
    EACH (const Message, message, all) {
        if (!strings_contain(project->reported, message->text))
            PUSH(unreported, *message);
        strings_add_new(&project->reported, message->text);
    }
    messages_print(messages_due(project->setup->machine, unreported));
    return !messages_have_error(all);
}

static int update_source(Project *project, Record part) {
    const char *source = record_get(part, "Source");
    /* The hash separates sources that have the same name in different directories. */
    const char *object = os_path_join(
        project->directory, text_format("%s.%06x%s", stem_of(source),
                                        (unsigned)(text_hash(source, strlen(source)) & 0xffffff),
                                        platform_traits()->object_suffix));
    Strings flags = flags_for(project, part);
    Record state = {0};
    int status = 0;
    if (project->is_selection || !load_current_state(object, recipe_of(project, flags), &state))
        status = report_settings(project, part)
                     ? compile_source(project, flags, source, object, &state)
                     : EXIT_REFUSED;

    PUSH(project->objects, object);
    PUSH(flags, source);
    Call call = call_parse((CallText){.arguments = flags, .read_file = os_read_file});
    if (job_of(&call).relocatable || job_of(&project->setup->call).relocatable)
        PUSH(project->relocatable, object);
    add_to_tracking_log(&project->reads, source, record_all(state, "watches"), object);
    add_to_tracking_log(&project->writes, source, STRINGS(object), NULL);
    return status;
}

/* The device link's stub must use the same MSVC runtime library as the sources. */
static int update_device_link(Project *project) {
    const char *object = os_path_join(
        project->directory, text_format("device-link%s", platform_traits()->object_suffix));
    Record settings = {0};
    PUSH_ALL(settings, project->request.project);
    record_add(&settings, "RuntimeLibrary",
               record_get(project->request.sources.items[0], "RuntimeLibrary"));
    Strings arguments = flags_for(project, settings);
    strings_extend(&arguments, STRINGS("-dlink", "-o", object));
    strings_extend(&arguments, project->relocatable);
    PUSH(project->objects, object);

    Record state;
    if (load_current_state(object, recipe_of(project, arguments), &state))
        return 0;
    os_write_errors("Linking device code\n");
    state = (Record){0};
    cache_watch_all(&state, project->relocatable);
    int status = call_self(project, arguments, CHILD_JOB);
    if (status == 0)
        save_state(object, recipe_of(project, arguments), &state);
    return status;
}

static const char *library_named(const Project *project, const char *name) {
    const char *platform = record_get(project->request.project, "Platform");
    Strings directories = STRINGS(
        os_path_join(project->toolkit->home, text_format("lib/%s", platform ? platform : "")));
    strings_extend(&directories, project->toolkit->library_directories);
    EACH_STRING (directory, directories) {
        const char *path =
            os_path_join(directory, text_format(platform_traits()->archive_format, name));
        if (os_file_kind(path) == FILE_REGULAR)
            return path;
    }
    return NULL;
}

static int write_list(const Project *project, const char *name, Strings lines) {
    const char *path = os_path_join(project->directory, name);
    return os_save_file(path, os_text_to_utf8(strings_join(lines, "\n")), true)
               ? 0
               : fail("write", path);
}

/* These lists describe the whole project, so compiling a selection leaves them as they are. */
static int write_link_lists(const Project *project) {
    const char *runtime = library_named(project, "cudart_static");
    runtime = runtime ? runtime : library_named(project, "cudart");
    const struct {
        const char *name;
        Strings lines;
    } lists[] = {
        {"objects.txt", project->objects},
        {"libraries.txt",
         STRINGS(runtime,
                 project->relocatable.count > 0 ? library_named(project, "cudadevrt") : NULL)},
        {"library-directory.txt", STRINGS(runtime ? os_path_parent(runtime) : NULL)},
        {"reads.txt", project->reads},
        {"writes.txt", project->writes},
    };
    int status = 0;
    for (size_t i = 0; status == 0 && i < COUNT_OF(lists); i++)
        status = write_list(project, lists[i].name, lists[i].lines);
    return status;
}

int msbuild_update_project(Build build, Strings arguments) {
    const char *path = arguments.count == 1 ? arguments.items[0] : "";
    Buffer text;
    if (os_read_file(path, FILE_BYTE_LIMIT, &text) != READ_OK)
        return fail("read the request", path);
    Project project = {msbuild_request_parse(buffer_text(text)), .directory = os_path_parent(path)};
    project.is_selection = record_get(project.request.project, "SelectedFiles") != NULL;
    project.setup = choose_for_project(build, project.request.project);
    project.toolkit = project.setup->toolchain.toolkit;
    if (setup_refusal(project.setup)) {
        messages_print(messages_due(project.setup->machine, project.setup->messages));
        return setup_refusal(project.setup);
    }
    if (!project.toolkit->home) /* it did not print its version, so show nvcc's error */
        return compile(build, STRINGS("--version")) | EXIT_REFUSED;

    int status = 0;
    EACH (const Record, part, project.request.sources)
        if (record_get(*part, "Source"))
            status |= update_source(&project, *part);
    if (status == 0)
        status = write_list(&project, "include-directory.txt",
                            toolkit_header_directories(project.toolkit));
    if (status != 0 || project.is_selection)
        return status;
    if (project.relocatable.count > 0)
        status = update_device_link(&project);
    return status == 0 ? write_link_lists(&project) : status;
}
