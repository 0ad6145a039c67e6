#include "steps/host/cmake.h"

#include "base/embedded.h"
#include "build/events.h"
#include "host_step.h"
#include "machine/configured.h"
#include "machine/standard_layout.h"
#include "os/preload.h"
#include "os/system.h"
#include "steps/start.h"

#include <string.h>

#define WRITTEN_TO "Build files have been written to: "

/* The build directory, as far as the command shows it. A preset hides it. */
static const char *tree_named_by(Strings arguments) {
    const char *previous = "";
    const char *tree = ".";
    EACH_STRING (word, arguments) {
        if (text_equal(previous, "-B") ||
            (*word != '-' && os_file_kind(os_path_join(word, CMAKE_CACHE)) == FILE_REGULAR &&
             !text_equal(previous, "-S")))
            tree = word;
        else if (text_starts_with(word, "-B") && word[2])
            tree = word + 2 + (word[2] == '=');
        previous = word;
    }
    return tree;
}

/* CMake wraps an error's paragraphs over indented lines, so each error is joined into one line. It
 * names a missing library as a target or a variable, which becomes a -l as in a link's error. */
static const char *errors_of(const char *output) {
    Strings errors = {0};
    bool is_in_error = false;
    EACH_STRING (line, text_split(text_without_colours(output), "\r\n")) {
        if (is_in_error && strchr(" \t", *line))
            LAST(errors) =
                text_format("%s %s", LAST(errors), strings_join(text_split(line, " \t"), " "));
        else if (text_starts_with(line, "CMake Error"))
            PUSH(errors, line);
        else if (is_in_error && text_matches(line, "CUDA_*_LIBRARY*"))
            PUSH(errors, text_format("CMake Error: %s is not found", text_until(line, " ")));
        is_in_error = errors.count > 0 &&
                      !text_matches_any(line, "--* CMake*Warning* Call*Stack*") &&
                      (is_in_error || text_starts_with(line, "CMake Error"));
    }
    return strings_join(errors, "\n");
}

static const char *with_library_flags(const char *errors) {
    Strings lines = text_split(errors, "\n");
    EACH (const char *, line, lines) {
        const char *target = text_after_first(*line, "CUDA::");
        const char *variable = text_after_first(*line, "Error: CUDA_");
        const char *name = target     ? text_until(target, " \"")
                           : variable ? text_replace(text_until(variable, " "), "_LIBRARY", "")
                           : strstr(*line, "Failed to find nvToolsExt")
                               ? "nvToolsExt" /* as libtorch says */
                               : NULL;
        if (name)
            *line = text_format("CMake Error: -l%s",
                                text_matches_any(name, "cuda_driver CUDA") ? "cuda" : name);
    }
    return strings_join(lines, "\n");
}

Message configured_without_cuda(const char *tree, bool has_toolkit) {
    Message warning =
        message_warning(NVS_CONFIGURED_WITHOUT_CUDA,
                        text_format("CMake has recorded in %s that it found no CUDA compiler, so "
                                    "that build leaves out its CUDA code",
                                    tree),
                        has_toolkit ? "configure it again under exec"
                                    : "install a toolkit, and configure it again under exec");
    return message_with_remedy(warning, REMEDY_CONFIGURE, tree);
}

/* CMake's cache keeps the path, so the file must last. */
static const char *save_nvtx_module(void) {
    const char *text = embedded_text("conf/cmake/nvToolsExt.cmake");
    const char *directory = exec_data_directory("cmake");
    const char *path = directory ? os_path_join(directory, "nvToolsExt.cmake") : NULL;
    return path && os_replace_file(path, text, strlen(text)) ? path : NULL;
}

static Messages diagnose(HostStep *step, Outcome outcome, const char *errors) {
    Messages messages = {0};
    Attempt attempt = {{TOOL_CMAKE, .toolchain = step->toolchain},
                       outcome,
                       with_library_flags(errors),
                       step->machine,
                       .read_source = os_read_file};
    attempt.nvtx_module = strstr(attempt.diagnostics, "-lnvToolsExt") ? save_nvtx_module() : NULL;
    Cause cause = step->toolchain && *errors ? find_cause(&attempt, (Retries){0}) : (Cause){0};
    if (cause.name)
        PUSH(messages, cause.message);
    return messages;
}

void run_cmake(Build build, Strings command) {
    Settings settings = settings_load(build, (Strings){0});
    HostStep step = {.settings = &settings};
    const char *tree = tree_named_by(strings_after(command, 1));
    Strings words = STRINGS(command.items[0]);
    if (setting_is(&settings, SETTING_BUILD_REPAIR, KEYWORD_ON) && cmake_has_cached_no_cuda(tree) &&
        host_step_find_toolkit(&step, NULL)) {
        PUSH(words, "-UCMAKE_CUDA_COMPILER");
        Message warning =
            message_warning(NVS_CONFIGURED_WITHOUT_CUDA,
                            "CMake had recorded that it found no CUDA compiler, but there is one; "
                            "making it look again",
                            "to build without CUDA, pass -DCMAKE_CUDA_COMPILER=NOTFOUND; "
                            "build.repair = off disables this repair");
        emit(&settings, (Messages){&warning, 1, 1}, false);
    }
    EACH_STRING (option, build.cmake_options)
        if (!cmake_has_cached(tree, text_until(option, "="))) /* which may be the user's own */
            PUSH(words, text_format("-D%s", option));
    strings_extend(&words, strings_after(command, 1));

    Command run = {words, os_preload_variables(build.directory), CHILD_JOB_HOLDING_ALL,
                   .shows_held_output = true};
    PUSH(run.environment, (Variable){EXEC_CMAKE_VARIABLE, "1"});
    Outcome outcome = run_or_report(&settings, run);
    const char *output =
        text_format("%s\n%s", buffer_text(outcome.output), buffer_text(outcome.errors));
    tree = text_after_first(output, WRITTEN_TO)
               ? text_until(text_after_first(output, WRITTEN_TO), "\r\n")
               : os_real_path(tree);
    if (ended_in_error(outcome)) {
        (void)host_step_find_toolkit(&step, NULL);
        const char *errors = errors_of(output);
        Messages causes = diagnose(&step, outcome, errors);
        emit(&settings, causes, true);
        event_error(&settings, *errors && causes.count == 0 ? text_until(errors, "\n") : NULL);
        event_end(&settings, TOOL_CMAKE, outcome.code, true);
    } else if (tree && cmake_has_cached_no_cuda(tree)) {
        Message warning = configured_without_cuda(tree, host_step_find_toolkit(&step, NULL));
        emit(&settings, (Messages){&warning, 1, 1}, false);
    }
    os_exit_like(outcome);
}
