/* Checks that a file with another C++ standard than the rest of the build shares nothing with it
 * that depends on the standard. The proof is that the preprocessor gives the same text under both,
 * outside the headers of the compiler and the toolkit, whose ABI does not depend on it. */
#include "checks.h"

#include "os/system.h"
#include "toolchain/arch_support.h"

#include <string.h>

#define COMPILER_HEADERS                                                                           \
    "*/include/c++/#* */include/c++/v1/* */lib*/gcc/*/include* */lib*/clang/#* */Tools/MSVC/* "    \
    "*/Windows?Kits/*"
/* The C library shares its directory with other libraries, so its headers are known by name. They
 * declare other functions under each standard, such as gets(), but the same types. */
#define C_LIBRARY_HEADERS                                                                          \
    "assert.h complex.h ctype.h errno.h fenv.h inttypes.h limits.h locale.h math.h pthread.h "     \
    "setjmp.h signal.h stdint.h stdio.h stdlib.h string.h time.h uchar.h unistd.h wchar.h "        \
    "wctype.h"

static const int first_gcc_with_one_layout = 12;

typedef struct {
    const char *file;
    int number;
    const char *text;
} Line;
typedef LIST_OF(Line) Lines;

static bool holds_c_library(const char *directory) {
    return os_file_kind(os_path_join(directory, "stdio.h")) != FILE_MISSING;
}

static bool is_own_header(const Step *step, const char *file) {
    if (text_matches_any(os_path_name(file), C_LIBRARY_HEADERS) &&
        holds_c_library(os_path_parent(file)))
        return true;
    const char *const *old_api = step->machine->facts.old_api_directory;
    Strings roots = STRINGS(step->plan.toolchain.trial.overlay);
    strings_extend(&roots, STRINGS(old_api ? *old_api : NULL));
    strings_extend(&roots, step->plan.toolchain.toolkit->header_directories);
    const char *real = os_real_path(file);
    EACH_STRING (root, roots)
        if (real && os_real_path(root) &&
            text_starts_with(real, os_path_join(os_real_path(root), "")) && !holds_c_library(root))
            return true;
    return text_matches_any(text_replace(file, " ", "?"), COMPILER_HEADERS);
}

/* Reads a line such as `# 12 "file" 1`, or cl.exe's `#line 12 "file"`. */
static bool read_marker(const char *text, Line *place) {
    const char *rest = *text == '#' ? text + strspn(text, "#line ") : "";
    if (!text_read_number(&rest, &place->number) || !text_starts_with(rest, " \""))
        return false;
    const char *name = text_slice(rest + 2, (size_t)(strrchr(rest, '"') - rest) - 2);
    place->file = text_replace(name, "\\\\", "/");
    return true;
}

/* Adds to `own` the headers of the compiler and the toolkit, and whatever those include. */
static Lines lines_outside_own_headers(const Step *step, const char *text, Strings *own) {
    Lines lines = {0};
    Strings open = {0};
    Strings others = {0};
    Line place = {"", 0, NULL};
    bool is_own = false;
    for (const char *at = text; *at; at += strcspn(at, "\n"), at += *at != '\0') {
        if (*at != '#' || !read_marker(text_until(at, "\r\n"), &place)) {
            place.text = is_own ? "" : text_trim(text_until(at, "\n"));
            /* An assertion about __cplusplus differs too, but it declares nothing. */
            const char *assertion = text_after(place.text, "static_assert");
            if (*place.text && !(assertion && text_equal(strchr(assertion, ';'), ";")))
                PUSH(lines, place);
            place.number++;
            continue;
        }
        bool is_entered = !strings_contain(open, place.file);
        while (!is_entered && open.count > 0 && !text_equal(LAST(open), place.file))
            open.count--;
        if (is_entered && !strings_contain(others, place.file))
            strings_add_new(is_own || strings_contain(*own, place.file) ||
                                    is_own_header(step, place.file)
                                ? own
                                : &others,
                            place.file);
        if (is_entered)
            PUSH(open, place.file);
        is_own = strings_contain(*own, place.file);
    }
    return lines;
}

static Lines without_files(Lines lines, Strings files) {
    Lines kept = {0};
    EACH (const Line, line, lines)
        if (!strings_contain(files, line->file))
            PUSH(kept, *line);
    return kept;
}

static const char *place_of(const Line *line) {
    return text_format("%s(%d)", line->file, line->number);
}

static bool has_word(const char *code, const char *words) {
    EACH_STRING (word, text_split(code, " \t<>,:()"))
        if (text_matches_any(word, words))
            return true;
    return false;
}

/* Before GCC 12, a base class with a default member initializer lends its tail padding to a derived
 * class under C++11, and not under C++14. Returns the place of such an initializer, or NULL. */
static const char *initializer_in_base_class(Lines lines) {
    Strings classes = {0}; /* for each open brace, the name of the class that it starts, or "" */
    Renames initializers = {0};
    Strings bases = {0};
    Buffer statement = {0};
    EACH (const Line, line, lines)
        for (const char *at = line->text; *line->text != '#'; at++) {
            if (!*at || !strchr(";{}", *at)) {
                buffer_add(&statement, *at ? at : " ", 1);
                if (!*at)
                    break;
                continue;
            }
            const char *code = text_replace(buffer_text(statement), "::", " ");
            bool is_class = *at == '{' && has_word(code, "struct class") &&
                            !has_word(code, "enum") && !text_ends_with(text_trim(code), ")");
            if (!is_class && classes.count > 0 && *LAST(classes) &&
                (*at == '{' || strchr(code, '=')) && !strchr(text_until(code, "="), '(') &&
                !has_word(code, "static using enum union template operator*"))
                PUSH(initializers, (Rename){LAST(classes), place_of(line)});
            Strings head = text_split(text_replace(text_until(code, ":"), " final", ""), " \t");
            if (is_class)
                strings_extend(&bases, text_split(text_after_first(code, ":"), " \t<>,"));
            if (*at == '{')
                PUSH(classes, is_class && head.count > 0 ? LAST(head) : "");
            classes.count -= *at == '}' && classes.count > 0;
            statement = (Buffer){0};
        }
    EACH (const Rename, initializer, initializers)
        if (strings_contain(bases, initializer->from))
            return initializer->to;
    return NULL;
}

typedef struct {
    SourceProbe raised, usual;
    Strings usual_flags;
    bool has_old_layout;
} Comparison;

/* The first place at which one pass over a source differs, or NULL. */
static const char *difference_in(Comparison both, size_t source, Strings pass) {
    Strings flags = {0};
    strings_extend(&flags, pass);
    strings_extend(&flags, both.usual_flags);
    Strings own = {0};
    const Step *step = both.raised.step;
    Lines a =
        lines_outside_own_headers(step, probe_preprocessed(both.raised, source, pass).text, &own);
    Lines b =
        lines_outside_own_headers(step, probe_preprocessed(both.usual, source, flags).text, &own);
    a = without_files(a, own);
    b = without_files(b, own);
    for (size_t i = 0; i < a.count || i < b.count; i++)
        if (i == a.count || i == b.count || !text_equal(a.items[i].text, b.items[i].text))
            return place_of(i < a.count ? &a.items[i] : &b.items[i]);
    return both.has_old_layout ? initializer_in_base_class(a) : NULL;
}

static const char *difference(Comparison both) {
    const Step *step = both.raised.step;
    Archs archs = step->job.has_cuda_source ? virtual_archs(step->plan.gencodes) : (Archs){0};
    for (size_t source = 0; source < probe_source_count(both.raised, false); source++)
        for (size_t pass = 0; pass <= archs.count; pass++) {
            /* nvcc -E is a device pass, so the host's pass is the one without its macro. */
            Strings flags = STRINGS(
                pass == 0 ? "-U__CUDA_ARCH__"
                          : text_format("-arch=%s", image_name(IMAGE_PTX, archs.items[pass - 1])));
            const char *place = difference_in(both, source, flags);
            if (place)
                return place;
        }
    return NULL;
}

/* The value of __cplusplus, for a standard that this compiler or toolkit does not have. */
static const char *pretend_flag(const char *dialect) {
    return text_format("-D__cplusplus=%s", text_equal(dialect, "c++17")   ? "201703L"
                                           : text_equal(dialect, "c++20") ? "202002L"
                                                                          : "202302L");
}

Cause check_dialect(Review review) {
    const Step *step = review.step;
    const Plan *plan = &step->plan;
    bool is_raised = step->retries.is_taken[RETRY_NEWER_STANDARD];
    const char *usual = plan->toolchain.build_dialect;
    if ((!is_raised &&
         (!usual || !plan->toolchain.dialect || text_equal(plan->toolchain.dialect, usual))) ||
        setting_is(&step->settings, SETTING_BUILD_REPAIR, KEYWORD_OFF))
        return (Cause){0};

    Retries without = step->retries;
    without.is_taken[RETRY_NEWER_STANDARD] = false;
    without.values[RETRY_NEWER_STANDARD] = (Strings){0};
    const Step *other = is_raised ? step_retry(step, without) : step;
    Comparison both = {probe_of(review),
                       {other, review.input},
                       .usual_flags = STRINGS("-DCCCL_IGNORE_DEPRECATED_CPP_DIALECT")};
    int order =
        usual && other->plan.toolchain.dialect ? strcmp(usual, other->plan.toolchain.dialect) : 0;
    if (order < 0)
        PUSH(both.usual_flags, text_format("-std=%s", usual));
    if (order > 0)
        strings_extend(&both.usual_flags, STRINGS("-U__cplusplus", pretend_flag(usual)));
    both.has_old_layout = text_equal(usual, "c++11") &&
                          plan->toolchain.host->family == FAMILY_GCC &&
                          plan->toolchain.host->version.major < first_gcc_with_one_layout;
    const char *place = difference(both);
    if (!place)
        return (Cause){0};

    const char *text = text_format(
        "this file %s %s, but the rest of the build has %s, and the code at %s differs between the "
        "two; files that share it could disagree about a type",
        is_raised ? "includes CCCL (Thrust, CUB, libcu++ or cooperative groups), which needs"
                  : "would be compiled as",
        plan->toolchain.dialect, usual ? usual : "an older standard", place);
    const char *fix =
        text_format("build every C++ and CUDA file with -std=%s", plan->toolchain.dialect);
    if (step->retries.is_taken[RETRY_NEWER_COMPILER])
        fix = "build every C++ and CUDA file with a compiler that has that standard";
    Cause cause = refusal(is_raised ? NVS_OLD_STANDARD : NVS_DIALECT_IGNORED, text, fix);
    if (is_raised)
        cause.message.remedy = (Remedy){REMEDY_DIALECT, plan->toolchain.dialect};
    return cause;
}
