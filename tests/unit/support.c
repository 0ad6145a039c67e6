#include "support.h"

#include "base/releases.h"
#include "os/system.h"
#include "steps/step.h"

#include <string.h>

enum {
    CLANGS_LIBRARY = 12
};

static Strings test_files;

size_t random_below(size_t bound) {
    static uint64_t seed = 0x2545f4914f6cdd1dU;
    seed ^= seed << 13;
    seed ^= seed >> 7;
    seed ^= seed << 17;
    return (size_t)(seed % bound);
}

ReadStatus read_test_file(const char *path, size_t limit, Buffer *contents) {
    for (size_t i = 0; i + 1 < test_files.count; i += 2) {
        if (text_equal(test_files.items[i], path)) {
            buffer_add_text(contents, test_files.items[i + 1]);
            return contents->size > limit ? READ_TOO_LARGE : READ_OK;
        }
    }
    return READ_FAILED;
}

Call call_from(const char *command_line, Strings files) {
    test_files = files;
    return call_parse(
        (CallText){.arguments = text_split(command_line, " "), .read_file = read_test_file});
}

const char *messages_text(Messages messages) {
    Strings lines = {0};
    EACH (const Message, message, messages)
        PUSH(lines, text_format("%s %s: %s | %s", message_severity(*message),
                                message_code(*message), message->text, message->fix));
    return strings_join(lines, "\n");
}

static Strings list(const char *text, const char *otherwise) {
    return text_split(text ? text : otherwise, " ");
}

static Toolkits *toolkits_of(const World *world) {
    Toolkits *toolkits = NEW(Toolkits);
    Strings versions = list(world->toolkits, "12.4");
    EACH (const char *, text, versions) {
        Release release = release_of(version_read(*text));
        Toolkit toolkit = {.version = version_read(*text), .found_by = "PATH"};
        toolkit.home = text_format("/cuda-%s", *text);
        toolkit.nvcc = os_path_join(toolkit.home, "bin/nvcc");
        toolkit.archs = release_archs(toolkit.version);
        toolkit.include_directory = os_path_join(toolkit.home, "include");
        toolkit.known_options = " -fnew-option new-kind ";
        toolkit.library_directories = STRINGS(strstr(*text, "-arm64") ? "lib/arm64" : NULL);
        toolkit.gcc_max = release.gcc_max;
        toolkit.clang_max = release.clang_max;
        toolkit.uses_msvc = platform_traits_of(world->system)->uses_msvc;
        toolkit.msvc_min = release.msvc_min;
        toolkit.msvc_max = release.msvc_max;
        if (version_known(toolkit.version))
            PUSH(*toolkits, toolkit);
    }
    return toolkits;
}

static bool has_nvcc_on_path(const World *world) {
    return !world->toolkits || !text_starts_with(world->toolkits, "-");
}

static Toolkits *named_toolkits_of(const World *world) {
    Toolkits *named = NEW(Toolkits);
    Strings variables = list(world->variables, "");
    EACH (const char *, variable, variables) {
        PUSH(*named, toolkits_of(&(World){.toolkits = text_after_first(*variable, "=")})->items[0]);
        LAST(*named).found_by = text_until(*variable, "=");
    }
    if (has_nvcc_on_path(world))
        PUSH(*named, toolkits_of(world)->items[0]);
    return named;
}

/* A directory under /cuda-VERSION holds that release's runtime. */
static RuntimeDirectories *runtime_directories_of(SearchPaths paths) {
    RuntimeDirectories *found = NEW(RuntimeDirectories);
    for (int is_library = 0; is_library < 2; is_library++) {
        Strings directories = is_library ? paths.library_directories : paths.header_directories;
        EACH (const char *, path, directories)
            if (text_starts_with(*path, "/cuda-"))
                PUSH(*found, (RuntimeDirectory){*path, is_library,
                                                version_read(text_after(*path, "/cuda-")),
                                                os_path_parent(*path)});
    }
    return found;
}

/* An object whose name starts with + is a member of lib.a. */
static LinkFiles *link_files_of(const World *world) {
    LinkFiles *files = NEW(LinkFiles);
    Strings objects = list(world->objects, "");
    EACH (const char *, text, objects) {
        const char *name = text_until(*text, ":");
        LinkObject object = {.member = text_after(name, "+")};
        object.calls = text_split(text_after_first(*text, ":"), ",");
        object.toolkit = version_read(LAST(object.calls));
        if (!object.member || files->count == 0)
            PUSH(*files, (LinkFile){.path = object.member ? "lib.a" : name});
        PUSH(LAST(*files).objects, object);
    }
    return files;
}

static ToolkitHints *hints_of(const World *world) {
    ToolkitHints *hints = NEW(ToolkitHints);
    if (world->variables)
        *hints = (ToolkitHints){.toolkit = named_toolkits_of(world)->items, .pinned = true};
    else if (has_nvcc_on_path(world))
        *hints = (ToolkitHints){.toolkit = toolkits_of(world)->items,
                                .pinned = world->toolkit_is_pinned};
    return hints;
}

static Driver *driver_of(const World *world) {
    Driver *driver = NEW(Driver);
    Strings capabilities = list(world->gpus, "");
    EACH (const char *, capability, capabilities) {
        Gpu gpu = {.name = text_format("Card %s", *capability)};
        assert_true(arch_parse(*capability, &gpu.arch));
        PUSH(driver->gpus, gpu);
        driver->state = DRIVER_READY;
        driver->cuda = version_read(world->driver ? world->driver : "13.2");
    }
    return driver;
}

static Compiler msvc_named(const World *world, const char *name) {
    Compiler compiler = {
        .path = name,
        .family = FAMILY_MSVC,
        .version = version_read(text_after_first(name, "-")),
        .processor = strstr(name, "-x86")     ? "i686"
                     : strstr(name, "-arm64") ? "aarch64"
                                              : "x86_64",
        .system = "windows",
        .directory = name,
        .min_cuda = version_read(strstr(name, "-floor") ? "12.4" : NULL),
        .is_set_up = true,
    };
    if (!text_equal(name, text_until(world->compilers, " ")))
        PUSH(compiler.environment, (Variable){"INCLUDE", name});
    return compiler;
}

static Compiler compiler_named(const World *world, const char *name) {
    if (text_starts_with(name, "msvc"))
        return msvc_named(world, name);
    const char *version = text_after_first(name, "++-");
    return (Compiler){
        .path = name,
        .family = strstr(name, "clang") ? FAMILY_CLANG : FAMILY_GCC,
        .version = version_read(version),
        .processor = text_starts_with(name, "aarch64") ? "aarch64" : "x86_64",
        .system = "linux",
        .library = strstr(name, "clang") ? CLANGS_LIBRARY : version_read(version).major,
    };
}

static Compiler *requested_compiler_of(const World *world, const char *ccbin) {
    Strings names = list(world->compilers, "g++-12");
    Compiler *requested = NEW(Compiler);
    if (ccbin && !strings_contain(names, ccbin))
        requested->defect = "there is no such program";
    else
        *requested = compiler_named(world, ccbin ? ccbin : names.items[0]);
    return requested;
}

static Compilers *compilers_of(const World *world) {
    Compilers *compilers = NEW(Compilers);
    Strings names = list(world->compilers, "g++-12");
    EACH (const char *, name, names)
        if (!text_starts_with(*name, "mpi"))
            PUSH(*compilers, compiler_named(world, *name));
    return compilers;
}

static Trial trial_of(const World *world, const Toolkit *toolkit, Trial trial) {
    const Compiler *compiler = requested_compiler_of(world, trial.ccbin);
    Version ceiling = compiler->family == FAMILY_GCC ? toolkit->gcc_max : toolkit->clang_max;
    if (compiler->family == FAMILY_MSVC)
        ceiling = (Version){toolkit->msvc_max / 100, toolkit->msvc_max % 100};
    if (strings_contain(trial.flags, "--std=c++99"))
        trial.error_summary = "no such dialect";
    else if (strings_contain(list(world->broken, ""), compiler->path))
        trial.error_summary = "internal compiler error";
    else if (version_compare(compiler->version, ceiling) > 0 &&
             !(strings_contain(trial.flags, "--allow-unsupported-compiler") &&
               strings_contain(list(world->tolerated, ""), compiler->path)))
        trial.error_summary = "unsupported version";
    else if ((trial.shown =
                  conflicts_shown_by(world->conflict ? world->conflict : "") & ~trial.fixed))
        trial.error_summary = world->conflict;
    trial.overlay = trial.fixed ? "/overlay" : NULL;
    trial.result = trial.error_summary ? TRIAL_FAILED : TRIAL_PASSED;
    return trial;
}

static LinkUnits *link_units_of(const World *world) {
    LinkUnits *units = NEW(LinkUnits);
    Strings inputs = list(world->inputs, "");
    EACH (const char *, input, inputs) {
        LinkUnit unit = {.name = text_until(*input, ":")};
        Strings names = text_split(text_after_first(*input, ":"), ",");
        EACH (const char *, name, names) {
            Gencode code = {0};
            assert_true(image_name_parse(*name, &code.kind, &code.arch));
            code.from = code.arch;
            PUSH(unit.gencodes, code);
        }
        PUSH(*units, unit);
    }
    return units;
}

static Libraries *libraries_of(const World *world, Strings names) {
    Libraries *libraries = NEW(Libraries);
    EACH (const char *, name, names) {
        bool is_versioned = world->libraries == LIBRARY_VERSIONED;
        const char *path = text_format("/wheel/lib%s.so%s", *name, is_versioned ? ".13" : "");
        PUSH(*libraries,
             (Library){*name, path, world->libraries, world->libraries != LIBRARY_NOT_FOUND});
    }
    return libraries;
}

static PathFacts *path_facts_of(Strings paths) {
    PathFacts *path_facts = NEW(PathFacts);
    *path_facts = (PathFacts){.scratch = "/tmp", .working_directory = "/project"};
    EACH (const char *, path, paths)
        if (!strstr(*path, "HOME"))
            PUSH(path_facts->existing, *path);
    /* The code page has no non-ASCII letter. A path has a short name only if its non-ASCII letters
     * are all an e with an acute accent. */
    EACH (const char *, path, paths) {
        const char *alias = text_replace(*path, "\xC3\xA9", "E~1");
        if (!text_is_ascii(*path))
            PUSH(path_facts->aliases, (Alias){*path, text_is_ascii(alias) ? alias : NULL, false});
    }
    return path_facts;
}

static void answer(const World *world, const Question *question, Facts *facts) {
    Strings *distributions = NEW(Strings);
    *distributions = STRINGS("debian 12", "debian");
    switch (question->kind) {
    case ASK_NOTHING:
        break;
    case ASK_TOOLKIT_HINTS:
        facts->hints = hints_of(world);
        break;
    case ASK_TOOLKITS:
        facts->toolkits = toolkits_of(world);
        break;
    case ASK_NAMED_TOOLKITS:
        facts->named_toolkits = named_toolkits_of(world);
        break;
    case ASK_RUNTIME_DIRECTORIES:
        facts->runtime_directories = runtime_directories_of(question->paths);
        break;
    case ASK_LINK_FILES:
        facts->link_files = link_files_of(world);
        break;
    case ASK_DRIVER:
        facts->driver = driver_of(world);
        break;
    case ASK_REQUESTED_COMPILER:
        facts->requested_compiler = requested_compiler_of(world, question->compiler);
        break;
    case ASK_COMPILERS:
        facts->compilers = compilers_of(world);
        break;
    case ASK_DEFAULT_COMPILER:
        facts->default_compiler = requested_compiler_of(world, NULL);
        break;
    case ASK_COMMON_COMPILERS:
        facts->common_compilers = compilers_of(world);
        break;
    case ASK_LIBRARIES:
        facts->libraries = libraries_of(world, question->libraries);
        break;
    case ASK_PATH_FACTS:
        facts->path_facts = path_facts_of(question->files);
        break;
    case ASK_LINK_UNITS:
        facts->link_units = link_units_of(world);
        break;
    case ASK_DISTRIBUTIONS:
        facts->distributions = distributions;
        break;
    case ASK_OLD_API_DIRECTORY:
        facts->old_api_directory = STRINGS("/old").items;
        break;
    case ASK_TRIAL:
        PUSH(facts->trials, trial_of(world, question->toolkit, question->trial));
        break;
    }
}

static Settings settings_of(const World *world) {
    Settings settings = settings_initial();
    Strings pairs = list(world->settings, "");
    EACH (const char *, pair, pairs) {
        const Setting *setting = setting_table;
        while (!text_equal(setting->name, text_until(*pair, "=")))
            assert_true(++setting < setting_table + SETTING_COUNT);
        settings_assign(&settings, setting,
                        (Written){text_after_first(*pair, "="), "the test", NULL});
    }
    assert_string_equal(messages_text(settings.messages), "");
    return settings;
}

static const char *arguments_of(const Planned *planned) {
    Rewritten rewritten = call_rewrite(&planned->call, planned->plan.edits, "/tmp/copy");
    const char *text = strings_join(rewritten.arguments, " ");
    return text_replace(text_replace(text, "-gencode=arch=compute_", ""), ",code=", ">");
}

const char *command_on_retry(World world, const char *command_line, RetryKind kind) {
    Planned planned = plan_on(world, command_line);
    world.retries.is_taken[kind] = true;
    EACH (const RetryOffer, offer, planned.plan.retries)
        if (offer->kind == kind)
            return plan_on(world, command_line).command;
    return "(not offered)";
}

/* It knows every fact that advice asks for, so it never looks at the real machine. */
static Machine *machine_of(const World *world, Settings settings) {
    Machine *machine = NEW(Machine);
    Settings *kept = NEW(Settings);
    *kept = settings;
    machine->settings = kept;
    answer(world, &(Question){.kind = ASK_TOOLKITS}, &machine->facts);
    answer(world, &(Question){.kind = ASK_DRIVER}, &machine->facts);
    answer(world, &(Question){.kind = ASK_DISTRIBUTIONS}, &machine->facts);
    return machine;
}

Planned plan_on(World world, const char *command_line) {
    test_files = (Strings){0};
    Planned planned = {.call = call_parse((CallText){
                           .arguments = text_split(command_line, " "),
                           .read_file = read_test_file,
                           .traits = platform_traits_of(world.system ? world.system : "linux")})};
    planned.facts = (Facts){.processor = world.processor ? world.processor : "x86_64",
                            .ccbin_variable = world.ccbin_variable};
    planned.job = job_with_cuda_sources(&planned.call, world.retries.values[RETRY_AS_CUDA]);
    Settings settings = settings_of(&world);
    int questions = 0;
    do {
        assert_in_range(questions++, 0, 50);
        answer(&world, &planned.plan.decisions.question, &planned.facts);
        planned.plan =
            plan_call(&planned.call, &planned.job, &settings, &planned.facts, world.retries);
    } while (planned.plan.decisions.question.kind != ASK_NOTHING);
    planned.machine = machine_of(&world, settings);
    planned.command = arguments_of(&planned);
    planned.messages = messages_text(planned.plan.decisions.messages);
    planned.messages_if_failed = messages_text(planned.plan.decisions.if_failed);
    return planned;
}

Attempt attempt_of(const Planned *planned, int status, const char *output, Strings files) {
    test_files = files;
    Outcome outcome = {.end = END_EXITED, .code = status};
    buffer_add_text(&outcome.errors, output);
    return (Attempt){nvcc_tool_call(&planned->job, &planned->plan),
                     outcome,
                     output,
                     planned->machine,
                     read_test_file,
                     .can_repeat = true};
}
