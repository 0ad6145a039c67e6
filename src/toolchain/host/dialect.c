/* The C++ standard of a call. nvcc ignores -std if the host compiler is too old for it, and with no
 * -std each compiler has a default of its own. */
#include "../choices.h"
#include "base/embedded.h"
#include "toolchain/host/trials.h"

#include <string.h>

typedef struct {
    const char *dialect;
    Version gcc, clang;
    int gcc_default, clang_default; /* the first major version that has it as its default */
} Floor;

/* The oldest compilers with which nvcc accepts each dialect. */
static const Floor floors[] = {
    {"c++11", {4, 7}, {3, 3}, 0, 0},   {"c++14", {5, 0}, {3, 8}, 6, 6},
    {"c++17", {7, 0}, {8, 0}, 11, 16}, {"c++20", {10, 0}, {11, 0}, 16, 0},
    {"c++23", {14, 0}, {18, 0}, 0, 0},
};

static const Floor *floor_of(const char *dialect) {
    for (size_t i = 0; i < COUNT_OF(floors); i++)
        if (text_equal(dialect, floors[i].dialect))
            return &floors[i];
    return NULL;
}

static bool is_below(const Compiler *compiler, const Floor *floor) {
    return (compiler->family == FAMILY_GCC || compiler->family == FAMILY_CLANG) &&
           version_compare(compiler->version,
                           compiler->family == FAMILY_GCC ? floor->gcc : floor->clang) < 0;
}

/* nvcc itself refuses a dialect that is newer than it is, and no compiler changes that. */
static bool toolkit_lacks(const Toolkit *toolkit, const char *dialect) {
    Row row;
    if (!embedded_row("conf/toolkits.tsv", version_text(toolkit->version), &row))
        return false;
    const char *newest = row_cell(&row, "std_max");
    return !newest || strcmp(dialect, newest) > 0;
}

const char *default_dialect_of(const Compiler *compiler) {
    const char *dialect = NULL;
    for (const Floor *floor = floors; floor < floors + COUNT_OF(floors); floor++) {
        int since = compiler->family == FAMILY_GCC     ? floor->gcc_default
                    : compiler->family == FAMILY_CLANG ? floor->clang_default
                                                       : 0;
        dialect = since != 0 && compiler->version.major >= since ? floor->dialect : dialect;
    }
    return dialect;
}

/* The standard that the compiler gives this call. NULL if it is unknown, or older than C++11. */
static const char *dialect_with(const ToolchainRequest *request, const Compiler *compiler) {
    const Floor *asked = floor_of(request->dialect);
    if (request->dialect && (!asked || !is_below(compiler, asked)))
        return request->dialect;
    if (!request->dialect && request->dialect_flags.count > 0)
        return NULL;
    return default_dialect_of(compiler);
}

/* The build's C++ files go on using the requested compiler, so its replacement must give a CUDA
 * file the same standard as those get. Where it cannot, the file is reviewed after it is compiled.
 */
static bool keep_default_dialect(Chooser *chooser, HostCandidate candidate) {
    const ToolchainRequest *request = &chooser->request;
    Toolchain *toolchain = &chooser->toolchain;
    toolchain->dialect = dialect_with(request, candidate.compiler);
    toolchain->build_dialect = request->dialect
                                   ? toolchain->dialect
                                   : dialect_with(request, chooser->facts->requested_compiler);
    const Floor *usual = floor_of(toolchain->build_dialect);
    if (!usual || !toolchain->dialect || text_equal(toolchain->dialect, usual->dialect) ||
        !(request->has_cuda_source || request->has_other_source) ||
        is_below(candidate.compiler, usual) || toolkit_lacks(toolchain->toolkit, usual->dialect))
        return true;

    const char *flag = text_format("-std=%s", usual->dialect);
    Strings flags = trial_flags(request);
    PUSH(flags, flag);
    if (!try_candidate(chooser, &candidate, flags))
        return false;
    if (candidate.trial->result == TRIAL_PASSED) {
        PUSH(chooser->host_flags, flag);
        toolchain->dialect = usual->dialect;
    }
    return true;
}

static const char *release_name(Version version) {
    return version.minor ? version_text(version) : text_format("%d", version.major);
}

/* The source may build without the dialect, and a newer compiler's objects may not link with the
 * requested compiler. So the newer one is used only in a retry, if the source fails. */
bool choose_dialect(Chooser *chooser) {
    HostCandidate candidate = chooser->host;
    const ToolchainRequest *request = &chooser->request;
    if (!keep_default_dialect(chooser, candidate))
        return false;
    const Floor *floor = floor_of(request->dialect);
    if (!floor || !is_below(candidate.compiler, floor) || !request->needs_targets ||
        request->is_feature_test || repair_is(chooser, KEYWORD_OFF) ||
        toolkit_lacks(chooser->toolchain.toolkit, floor->dialect))
        return true;

    Compilers candidates;
    if (!find_candidates(chooser, &candidates))
        return false;
    Compilers new_enough = {0};
    EACH (const Compiler, compiler, candidates)
        if (!is_below(compiler, floor))
            PUSH(new_enough, *compiler);
    HostCandidate newer;
    if (!first_passing(chooser, new_enough, trial_flags(request), &newer))
        return false;
    const char *fault =
        text_format("nvcc ignores -std=%s with %s: that standard needs at least GCC %s or clang %s",
                    request->dialect, candidate_label(candidate), release_name(floor->gcc),
                    release_name(floor->clang));
    const char *fix = "install one of those compilers";
    if (newer.trial)
        fix = text_format(chooser->is_compiler_pinned ? "set host.compiler = %s" : "use -ccbin %s",
                          newer.ccbin);

    if (repair_is(chooser, KEYWORD_STRICT))
        return refuse_call(chooser, NVS_DIALECT_IGNORED, fault, fix);
    if (request->has_cuda_source || request->has_other_source)
        warn_unrepaired(chooser, NVS_DIALECT_IGNORED, fault, fix);
    if (compiler_may_be_replaced(chooser))
        chooser->newer_host = newer;
    return true;
}
