#include "steps/host/link.h"

#include "args/host_call.h"
#include "base/cuda_libraries.h"
#include "build/events.h"
#include "host_step.h"
#include "machine/configured.h"
#include "machine/libraries.h"
#include "machine/link_objects.h"
#include "machine/standard_layout.h"
#include "objfile/device_code.h"
#include "os/loader.h"
#include "os/search.h"
#include "os/system.h"
#include "plan/repairs.h"
#include "steps/link_checks.h"
#include "steps/nvcc/review.h"
#include "steps/toolkit_paths.h"

#include <string.h>

/* The objects and archives that have device code. */
static Strings cuda_objects(Strings arguments) {
    Strings paths = {0};
    EACH_STRING (path, link_input_paths(&(Question){.toolkit = &(Toolkit){0},
                                                    .paths = search_paths_of_linker(arguments)}))
        if (text_matches_any(path, "*.o *.a") && device_code_read(path).containers.count > 0)
            PUSH(paths, path);
    return paths;
}

static bool any_imports(Strings paths, const char *prefix) {
    EACH_STRING (path, paths) {
        DeviceCode code = device_code_read_with_imports(path, prefix);
        EACH (const Imports, imports, code.imports)
            if (imports->names.count > 0)
                return true;
    }
    return false;
}

static bool has_cxx_library(Strings arguments) {
    EACH_STRING (word, arguments)
        if (text_matches_any(os_path_name(word), "-l*c++* lib*c++*"))
            return true;
    return false;
}

/* A test for a library may be followed by a use that no repair reaches, so it gets the true answer.
 * The exceptions are a toolkit that the build has named, and a build for a known GPU. */
static bool may_add_directory(const HostStep *step, bool is_library_test) {
    if (!is_library_test || step->retries.is_taken[RETRY_ADD_LIBRARY] ||
        names_toolkit_directory(search_paths_of_linker(step->arguments).library_directories))
        return true;
    return find_target_spec(step->machine, true).kind != TARGETS_FALLBACK;
}

static void describe(HostStep *step, Attempt *attempt) {
    if (!step->toolchain && !host_step_find_toolkit(step, NULL))
        return;
    attempt->input_megabytes = megabytes_of(step->inputs);
    attempt->cuda_objects = cuda_objects(step->arguments);
    bool is_library_test = step->is_test || may_be_library_test(step->inputs);
    RetryOffers *offers = &attempt->call.retries;
    if (!is_library_test) {
        PUSH(*offers, repair_offer(RETRY_DROP_LIBRARY));
        PUSH(*offers, repair_offer(RETRY_SPLIT_LIBRARY));
    }
    if (may_add_directory(step,
                          step->is_test || (is_library_test && !any_imports(step->inputs, "cu"))))
        PUSH(*offers, repair_offer(RETRY_ADD_LIBRARIES));
    if (!step->is_test)
        PUSH(*offers, repair_offer(RETRY_ADD_LIBRARY));
    attempt->lacks_cxx_library =
        attempt->cuda_objects.count > 0 && !has_cxx_library(step->arguments);
}

/* Libraries go before the driver's own, which a static link needs last. */
static Strings with_libraries(Strings arguments, Strings libraries) {
    Strings words = {0};
    for (size_t i = 0; i <= arguments.count; i++) {
        if (i == arguments.count || text_matches_any(arguments.items[i], "-lgcc -lgcc_s")) {
            EACH_STRING (name, libraries)
                PUSH(words, text_format("-l%s", name));
            libraries.count = 0;
        }
        strings_extend(&words, STRINGS(i < arguments.count ? arguments.items[i] : NULL));
    }
    return words;
}

/* The shared CUDA libraries that the link takes, as far as its own arguments show them. */
static Strings shared_cuda_libraries(Strings arguments) {
    SearchPaths paths = search_paths_of_linker(arguments);
    const char *names = cuda_library_patterns(CUDA_LIBRARY_FILES);
    Strings files = {0};
    EACH_STRING (library, paths.libraries)
        if (text_matches_any(library, names))
            strings_extend(&files, STRINGS(first_file(paths.library_directories,
                                                      STRINGS(library_file_name(library, ".so")))));
    EACH_STRING (word, arguments)
        if (*word == '/' && text_matches_any(os_path_name(word), "lib*.so lib*.so.#*") &&
            text_matches_any(os_path_name(word) + strlen("lib"), names))
            PUSH(files, word);
    return files;
}

/* The loader knows nothing of a directory that we have supplied. It must never learn of stubs.
 *
 * When CMake installs a file, it removes its own rpath by its text, and needs that to be last. So
 * there ours comes first, and ends in a slash. */
static Strings with_rpaths(const Settings *settings, Strings arguments, Strings supplied) {
    if (!setting_is(settings, SETTING_BUILD_REPAIR, KEYWORD_ON) ||
        strings_contain(arguments, "-static"))
        return arguments;
    Strings needed = {0};
    EACH_STRING (library, supplied.count > 0 ? shared_cuda_libraries(arguments) : (Strings){0})
        EACH_STRING (directory, supplied) {
            const char *real = os_real_path(library);
            if (real && os_same_file(library, os_path_join(directory, os_path_name(library))) &&
                !strstr(real, "/stubs/") && !strchr(directory, ':') &&
                !os_loader_knows(os_path_join(os_path_parent(real), os_path_name(library))))
                strings_add_new(&needed, directory);
        }
    bool is_cmakes =
        needed.count > 0 && find_configured_tree(BUILT_BY_CMAKE, os_working_directory());
    size_t place = 0;
    while (place < arguments.count &&
           !(is_cmakes && text_starts_with(arguments.items[place], "-rpath")))
        place++;
    Strings words = {0};
    strings_extend(&words, (Strings){arguments.items, place, 0});
    EACH_STRING (directory, needed)
        strings_extend(&words,
                       STRINGS("-rpath", is_cmakes ? os_path_join(directory, "") : directory));
    strings_extend(&words, strings_after(arguments, place));
    return words;
}

static Strings spell(HostStep *step, const Retries *retries) {
    Strings words = {0};
    EACH_STRING (word, step->arguments) {
        const char *library = text_after(word, "-l");
        EACH_STRING (name,
                     library && *library ? libraries_in_place_of(retries, library) : STRINGS(word))
            PUSH(words, library && *library ? text_format("-l%s", name) : name);
    }
    words = with_libraries(words, retries->values[RETRY_ADD_LIBRARY]);
    Strings directories = retries->values[RETRY_ADD_LIBRARIES];
    EACH_STRING (directory, directories)
        PUSH(words, text_format("-L%s", directory));
    return with_rpaths(step->settings, words, directories);
}

static Cause review(HostStep *step, Retries taken) {
    if (!taken.is_taken[RETRY_DROP_LIBRARY])
        return (Cause){0};
    Question inputs = {.toolkit = step->toolchain->toolkit,
                       .paths = search_paths_of_linker(step->arguments)};
    return review_dropped_libraries(files_written_since(step->before), inputs);
}

/* A shared library links with undefined symbols, so it would fail only when it is loaded. */
static Strings with_cxx_library(const Settings *settings, Strings arguments) {
    if (!setting_is(settings, SETTING_BUILD_REPAIR, KEYWORD_ON) ||
        !strings_contain(arguments, "-shared") || has_cxx_library(arguments) ||
        !first_file(search_paths_of_linker(arguments).library_directories,
                    STRINGS("libstdc++.so")) ||
        !any_imports(cuda_objects(arguments), "__cxa_guard"))
        return arguments;
    Message warning =
        message_warning(NVS_NEEDS_CXX_LIBRARY,
                        "a shared library with nvcc's objects is linked without the C++ library "
                        "that they call; adding -lstdc++",
                        "link it with g++ or nvcc; build.repair = off disables this repair");
    emit(settings, (Messages){&warning, 1, 1}, false);
    return with_libraries(arguments, STRINGS("stdc++"));
}

static int check_output(const Settings *settings, Strings arguments, const char *output,
                        Stamps before, bool has_failed, bool has_device_code) {
    if (!has_failed && files_written_since(before).count == 0)
        return 0;
    Build build = settings->build;
    Messages mix = check_host_link(settings, output, arguments);
    /* The linker has failed by itself, and the build may well expect that. */
    EACH (Message, message, mix)
        message->severity = has_failed ? SEVERITY_NOTE : message->severity;
    emit(settings, mix, has_failed);
    if (messages_have_error(mix)) {
        /* Left in place, it would look up to date to the next make. */
        remove_files_written_since(before);
        return EXIT_REFUSED;
    }
    if (!has_device_code)
        return 0;

    /* The link itself needed no toolkit, so one that is missing or unsuitable does not fail it. */
    build.nvcc = first_nvcc(build);
    Strings objects = search_paths_of_linker(arguments).objects;
    const Setup *setup = setup_link(setup_open(build, (Strings){0}), objects);
    return setup_refusal(setup) ? 0 : verify_linked_file(setup, output, objects);
}

/* A Python process may have been given a folder of links after the build started. */
static Strings supplied_directories(Build build, SearchPaths paths) {
    Strings supplied = STRINGS(build.root ? os_path_join(build.root, "lib64") : NULL);
    EACH_STRING (directory, build.root ? (Strings){0} : paths.library_directories)
        if (text_ends_with(directory, "/lib64") && is_folder_of_links(os_path_parent(directory)))
            strings_add_new(&supplied, directory);
    return supplied;
}

/* `cc -Wl,-v` also links the start-up files, and fails for lack of main(). */
static bool asks_for_version(Strings arguments, Strings objects) {
    EACH_STRING (path, objects)
        if (!strstr(os_path_name(path), "crt"))
            return false;
    return strings_contain(arguments, "-v");
}

int run_host_link(Build build, Strings command) {
    Settings settings = settings_load(build, (Strings){0});
    HostStep step = host_step(&settings, TOOL_LINKER, command, 1);
    SearchPaths paths = search_paths_of_linker(step.arguments);
    const char *output = linker_output(step.arguments);
    step.inputs = paths.objects;
    step.outputs = STRINGS(output);
    step.is_test =
        is_compiler_test(output, (Strings){0}) || asks_for_version(step.arguments, paths.objects);
    step.can_repeat &= output && !is_pipe(output);
    step.describe = describe;
    step.spell = spell;
    step.review = review;
    /* lld takes its -flavor only as the first argument. */
    size_t first =
        step.arguments.count >= 2 && text_equal(step.arguments.items[0], "-flavor") ? 2 : 0;
    Strings words = {0};
    strings_extend(&words, (Strings){step.arguments.items, first, 0});
    strings_extend(&words, flags_for_own_libraries(&settings, paths, true));
    strings_extend(&words, strings_after(step.arguments, first));
    step.arguments = with_rpaths(&settings, with_cxx_library(&settings, words),
                                 supplied_directories(build, paths));

    Outcome outcome = end_host_step(&step, run_host_step(&step));
    bool is_linked = output && outcome_ok(outcome);
    bool has_device_code = is_linked && device_code_read(output).containers.count > 0;
    if (is_linked && strings_contain(step.arguments, "-shared"))
        event_library(&settings, output, has_device_code);
    if (output && outcome.end == END_EXITED && !os_interrupted() &&
        check_output(&settings, step.last_arguments, output, step.before, outcome.code != 0,
                     has_device_code) != 0)
        return EXIT_REFUSED;
    os_exit_like(outcome);
}
