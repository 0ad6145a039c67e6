#include "failure_facts.h"

#include "base/releases.h"
#include "build/events.h"
#include "diagnose/advice.h"
#include "machine/package_managers.h"
#include "machine/runtime_directories.h"
#include "machine/toolkit_files.h"
#include "os/system.h"
#include "toolchain/host/compilers.h"
#include "toolchain/rank.h"

#include <string.h>

enum {
    STATEMENT_LINE_LIMIT = 10,
    HEADER_LIMIT = 200,
};

static int default_sm(const Attempt *attempt) {
    return release_of(attempt->call.toolchain->toolkit->version).default_sm;
}

static int lowest_sm(const Attempt *attempt) {
    return attempt->call.lowest_sm ? attempt->call.lowest_sm : default_sm(attempt);
}

static SourceLines lines_of(Evidence *evidence, const char *path, int sm) {
    if (!path)
        return (SourceLines){0};
    EACH (const SourceFile, known, evidence->sources)
        if (text_equal(known->path, path) && known->sm == sm)
            return known->lines;
    Buffer text = {0};
    bool is_read = evidence->attempt->read_source(path, SOURCE_BYTE_LIMIT, &text) == READ_OK;
    PUSH(evidence->sources,
         (SourceFile){path, sm, source_lines(is_read ? buffer_text(text) : "", sm)});
    return LAST(evidence->sources).lines;
}

static SourceLine line_at(Evidence *evidence, const char *path, int number, int sm) {
    SourceLines lines = lines_of(evidence, path, sm);
    return number > 0 && (size_t)number <= lines.count ? lines.items[number - 1]
                                                       : (SourceLine){.code = ""};
}

const char *statement_of(Evidence *evidence, const Diagnostic *error) {
    int sm = default_sm(evidence->attempt);
    const char *statement = line_at(evidence, error->file, error->line, sm).code;
    for (int back = 1; back < STATEMENT_LINE_LIMIT; back++) {
        const char *before = text_trim(line_at(evidence, error->file, error->line - back, sm).code);
        if (!text_ends_with(before, ",") && !text_ends_with(before, "("))
            break;
        statement = text_format("%s %s", before, statement);
    }
    return statement;
}

static bool file_has(Evidence *evidence, const char *path, const char *patterns) {
    SourceLines lines = lines_of(evidence, path, default_sm(evidence->attempt));
    EACH (const SourceLine, line, lines)
        if (patterns_match(line->code, patterns, false))
            return true;
    return false;
}

/* Whether a C file that is now compiled as CUDA names the symbol that the linker cannot find. */
static bool lost_c_linkage(Evidence *evidence, const Diagnostic *error) {
    Strings words = text_split(error->text, " `'\"");
    EACH_STRING (path, evidence->taken.values[RETRY_AS_CUDA])
        if (text_ends_with(path, ".c") && words.count > 0 && file_has(evidence, path, LAST(words)))
            return true;
    return false;
}

#define STANDARD_MACROS "^#*define _GLIBCXX_*|^#*define _*_SOURCE|^#*define _*_BITS"
#define CCCL_MACROS                                                                                \
    "^#*define THRUST_*|^#*define CUB_*|^#*define CCCL_*|^#*define _CCCL_*|"                       \
    "^#*define LIBCUDACXX_*|^#*define _LIBCUDACXX_*|^#*define __CUDA_NO_*|^#*undef __CUDA_NO_*|"   \
    "^#*define CUDA_API_PER_THREAD_DEFAULT_STREAM"

/* Whether this file, or a header that it includes in quotes, sets one of these macros. */
static bool sets_macro(Evidence *evidence, const char *path, const char *macros, Strings *seen) {
    if (strings_contain(*seen, path) || seen->count >= HEADER_LIMIT)
        return false;
    PUSH(*seen, path);
    if (file_has(evidence, path, macros))
        return true;
    Strings directories = STRINGS(os_path_parent(path));
    strings_extend(&directories, evidence->attempt->include_paths);
    SourceLines lines = lines_of(evidence, path, default_sm(evidence->attempt));
    EACH (const SourceLine, line, lines)
        EACH_STRING (directory, included_name(line, "\"") ? directories : (Strings){0}) {
            const char *header = os_path_join(directory, included_name(line, "\""));
            if (!file_has(evidence, header, "^#"))
                continue;
            if (sets_macro(evidence, header, macros, seen))
                return true;
            break;
        }
    return false;
}

/* nvcc itself includes the C++ library's configuration before the first line of a CUDA source,
 * but not that of Thrust or CUB. */
static bool may_include_first(Evidence *evidence, const Diagnostic *error) {
    bool is_cccl = patterns_match(error->text, "thrust|cub", false);
    const char *macros = is_cccl ? STANDARD_MACROS "|" CCCL_MACROS : STANDARD_MACROS;
    Strings sources = {0};
    EACH (const InputFile, input, evidence->attempt->call.inputs)
        if ((is_cccl || input->kind != INPUT_CUDA) && input->kind <= INPUT_INTERMEDIATE) {
            if (text_ends_with(input->path, ".c"))
                return false;
            PUSH(sources, input->path);
        }
    /* Some of these are headers, from -include. The directories read as empty files. */
    if (sources.count > 0)
        strings_extend(&sources, evidence->attempt->include_paths);
    Strings seen = {0};
    EACH_STRING (source, sources)
        if (sets_macro(evidence, source, macros, &seen))
            return false;
    return true;
}

/* The lowest arch that may pass a check which the call's lowest arch fails, or 0. */
static int passing_sm(Evidence *evidence, const Diagnostic *error) {
    int lowest = lowest_sm(evidence->attempt);
    SourceLine line = line_at(evidence, error->file, error->line, lowest);
    if (line.is_arch_check || !(*line.code == '#' || strstr(line.code, "static_assert")))
        return 0;
    EACH (const Arch, arch, evidence->attempt->call.toolchain->toolkit->archs)
        if (arch->sm > lowest && !arch->suffix &&
            line_at(evidence, error->file, error->line, arch->sm).is_arch_check)
            return arch->sm;
    return 0;
}

static bool output_has(const Evidence *evidence, const char *pattern) {
    EACH (const Diagnostic, other, evidence->diagnostics)
        if (patterns_match(other->text, pattern, false))
            return true;
    return false;
}

/* An error of the compile's own is no fault of the machine, or of a launcher. */
static bool has_own_error(const Evidence *evidence) {
    EACH (const Diagnostic, other, evidence->diagnostics)
        if (!other->is_warning && !text_matches_any(other->text, "*ccache:* *Killed* *signal*") &&
            (other->is_from_compiler || other->is_marked_error))
            return true;
    return false;
}

static bool has_input(const Attempt *attempt, InputKind first, InputKind last) {
    EACH (const InputFile, input, attempt->call.inputs)
        if (input->kind >= first && input->kind <= last)
            return true;
    return false;
}

static bool names_cuda_object(const Attempt *attempt, const Diagnostic *error) {
    EACH_STRING (path, attempt->cuda_objects)
        if (strstr(error->text, os_path_name(path)))
            return true;
    return text_matches_any(error->text, "*tmpxft_* *.cu.o* *_cu_*");
}

/* The toolkit's directory that has the header or the library which the error lacks, or NULL. */
static const char *found_directory(const Attempt *attempt, const Diagnostic *error) {
    const Toolkit *toolkit = attempt->call.toolchain->toolkit;
    const char *library = text_after(error->missing, "-l");
    return library ? toolkit_library_directory(toolkit, library, attempt->read_source)
                   : toolkit_header_directory(toolkit, error->missing, attempt->read_source);
}

static bool is_in_toolkit(const Attempt *attempt, const char *file) {
    const char *headers = attempt->call.toolchain->toolkit->include_directory;
    for (const char *at = file; headers && at && !text_equal(at, os_path_parent(at));
         at = os_path_parent(at))
        if (text_equal(at, headers) ||
            os_same_file(os_path_join(at, RUNTIME_HEADER), os_path_join(headers, RUNTIME_HEADER)))
            return true;
    return false;
}

static bool names_toolkit_header(const Attempt *attempt) {
    EACH_STRING (line, text_split(text_without_colours(buffer_text(attempt->outcome.errors.size > 0
                                                                       ? attempt->outcome.errors
                                                                       : attempt->outcome.output)),
                                  "\r\n"))
        if (strstr(line, ": note: ") && is_in_toolkit(attempt, text_until(line, ":")))
            return true;
    return false;
}

static bool is_readable(const Evidence *evidence, const char *path) {
    Buffer unused = {0};
    return evidence->attempt->read_source(path, 0, &unused) != READ_FAILED;
}

static bool is_system_header(Evidence *evidence, const char *name) {
    EACH_STRING (directory, STRINGS("/usr/local/include", "/usr/include"))
        if (is_readable(evidence, os_path_join(directory, RUNTIME_HEADER)) &&
            is_readable(evidence, os_path_join(directory, name)))
            return true;
    return false;
}

static bool includes_system_header(Evidence *evidence, const char *patterns) {
    EACH (const InputFile, input, evidence->attempt->call.inputs) {
        SourceLines lines = input->kind <= INPUT_INTERMEDIATE
                                ? lines_of(evidence, input->path, default_sm(evidence->attempt))
                                : (SourceLines){0};
        EACH (const SourceLine, line, lines) {
            const char *name = included_name(line, "<\"");
            if (name && patterns_match(name, patterns, true) && is_system_header(evidence, name))
                return true;
        }
    }
    return false;
}

static int costly_fact(Evidence *evidence, const Diagnostic *error, const char *name) {
    const Attempt *attempt = evidence->attempt;
    if (text_equal(name, "lost-c-linkage"))
        return lost_c_linkage(evidence, error);
    if (text_equal(name, "has-own-error"))
        return has_own_error(evidence);
    if (text_equal(name, "device-code"))
        return file_has(evidence, error->file, "__global__|__device__");
    if (text_equal(name, "may-include-first"))
        return may_include_first(evidence, error);
    if (text_equal(name, "passing-sm"))
        return passing_sm(evidence, error);
    if (text_equal(name, "toolkit-has-missing"))
        return found_directory(attempt, error) != NULL;
    if (text_equal(name, "in-toolkit"))
        return is_in_toolkit(attempt, error->file);
    if (text_equal(name, "names-toolkit"))
        return error->is_from_front_end || names_toolkit_header(attempt);
    if (text_starts_with(name, "in-header:"))
        return error->file &&
               patterns_match(os_path_name(error->file), text_after_first(name, ":"), true);
    if (text_starts_with(name, "also:"))
        return output_has(evidence, text_after_first(name, ":"));
    if (text_starts_with(name, "system-header:"))
        return includes_system_header(evidence, text_after_first(name, ":"));
    if (text_starts_with(name, "has-header:"))
        return toolkit_has_header(attempt->call.toolchain->toolkit, text_after_first(name, ":"),
                                  attempt->read_source);
    return NO_SUCH_FACT;
}

int fact_value(Evidence *evidence, const Diagnostic *error, const char *name) {
    const Attempt *attempt = evidence->attempt;
    const Toolkit *toolkit = attempt->call.toolchain->toolkit;
    SourceLine line = line_at(evidence, error->file, error->line, default_sm(attempt));
    bool is_nvcc = text_equal(attempt->call.tool, TOOL_NVCC);
    const struct {
        const char *name;
        int value;
    } facts[] = {
        /* A translated warning cannot be told from an error, except by the run's success. */
        {"warning", error->is_warning || outcome_ok(attempt->outcome)},
        {"from-compiler", error->is_from_compiler},
        {"has-missing", *error->missing != 0},
        {"error-sm", text_number(text_after_first(error->text, ".target 'sm_"))},
        {"arch-check", line.is_arch_check},
        {"arch-block", line.is_in_arch_block},
        {"in-default", line.is_in_default},
        {"skipped-by-default", line.is_skipped_by_default},
        {"split-definition",
         attempt->call.has_split_definition && error->is_marked_error && error->file},
        {"cuda", toolkit->version.major},
        {"foreign-headers", has_foreign_headers(toolkit)},
        {"default-sm", default_sm(attempt)},
        {"lowest-sm", lowest_sm(attempt)},
        {"status", attempt->outcome.code},
        {"out-of-memory", attempt->outcome.memory_ran_out},
        {"missing-parts", attempt->missing_parts.count > 0},
        {"full-temp", attempt->full_temp != NULL},
        {"full-output", attempt->full_output != NULL},
        {"split-path", attempt->split_path != NULL},
        {"input-megabytes", attempt->input_megabytes},
        {"expected", attempt->call.if_failed.count > 0},
        {"chosen-targets", attempt->call.chosen_targets != NULL},
        {"guessed-targets", attempt->call.has_guessed_targets},
        {"tests-arch", attempt->tests_arch},
        {"launcher", attempt->call.uses_launcher},
        {"listed-targets", attempt->call.has_listed_targets},
        {"single-target", attempt->call.is_single_target},
        {"has-source", has_input(attempt, INPUT_CUDA, INPUT_INTERMEDIATE)},
        {"cuda-source", has_input(attempt, INPUT_CUDA, INPUT_CUDA)},
        {"nvcc", is_nvcc},
        {"c-link", attempt->lacks_cxx_library},
        {"cmake", text_equal(attempt->call.tool, TOOL_CMAKE)},
        {"cuda-link", is_nvcc || names_cuda_object(attempt, error)},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (text_equal(name, facts[i].name))
            return facts[i].value;
    return costly_fact(evidence, error, name);
}

static const char *placeholder_value(Evidence *evidence, const Cause *cause, const char *name) {
    const Attempt *attempt = evidence->attempt;
    const Toolchain *toolchain = attempt->call.toolchain;
    const Diagnostic *error = &cause->error;
    const char *argument = text_after_first(name, ":");
    if (text_equal(name, "found"))
        return found_directory(attempt, error) ? found_directory(attempt, error) : "";
    if (text_starts_with(name, "export-found:"))
        return text_format("export %s=%s\"${%s:+:$%s}\"", argument,
                           text_quote(placeholder_value(evidence, cause, "found")), argument,
                           argument);
    if (text_equal(name, "reinstall"))
        return advise_reinstall(toolchain->toolkit);
    if (text_starts_with(name, "install:"))
        return advise_package(attempt->machine, toolchain->toolkit, argument, error->missing);

    const char *full = attempt->full_temp ? attempt->full_temp : attempt->full_output;
    const Rename values[] = {
        {"missing", error->missing},
        {"include", toolchain->toolkit->include_directory},
        {"value", cause->value},
        {"place", text_format("%s(%d)", error->file ? error->file : "", error->line)},
        {"toolkit", toolkit_label(toolchain->toolkit)},
        {"release", version_text(toolchain->toolkit->version)},
        {"header-release", version_text(toolchain->toolkit->header_version)},
        {"compiler", toolchain->host ? compiler_label(toolchain->host) : NULL},
        {"targets", attempt->call.chosen_targets},
        {"sources", strings_phrase(cause->retries.values[RETRY_AS_CUDA], "and")},
        {"parts", strings_phrase(attempt->missing_parts, "or")},
        {"directory", full},
        {"path", attempt->split_path},
        {"nvtx-module", attempt->nvtx_module},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (text_equal(name, values[i].from))
            return values[i].to ? values[i].to : "";
    int number = fact_value(evidence, error, name);
    return number == NO_SUCH_FACT ? text_format("{%s}", name) : text_format("%d", number);
}

/* One pass, so that braces in a user's path stay as they are. */
const char *fill_in(Evidence *evidence, const Cause *cause, const char *text) {
    Renames values = {0};
    for (const char *at = text ? strchr(text, '{') : NULL; at; at = strchr(at + 1, '{')) {
        const char *name = text_until(at + 1, "}");
        PUSH(values, (Rename){text_format("{%s}", name), placeholder_value(evidence, cause, name)});
    }
    return text ? renames_apply(values, text) : NULL;
}
