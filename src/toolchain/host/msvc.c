#include "toolchain/host/msvc.h"

#include "args/host_flags.h"
#include "base/embedded.h"
#include "toolchain/host/compilers.h"

static const Version last_to_need_the_year = {9, 1};
static const int first_msvc_in_installer = 1900;

static const char *toolset_cell(int msvc, const char *column) {
    Rows rows = embedded_table("conf/toolsets.tsv");
    const Row *match = rows.items;
    EACH (const Row, row, rows)
        if (text_number(row_cell(row, "msvc")) <= msvc)
            match = row;
    return row_cell(match, column);
}

Strings msvc_setup_flags(const Toolkit *toolkit, const Compiler *compiler) {
    if (!compiler->is_set_up)
        return (Strings){0};
    bool needs_year = version_compare(toolkit->version, last_to_need_the_year) <= 0;
    return STRINGS("--use-local-env", needs_year ? "--cl-version" : NULL,
                   toolset_cell(msvc_number(compiler->version), "year"));
}

const char *msvc_wanted_processor(const Chooser *chooser) {
    const char *requested = chooser->facts->requested_compiler->processor;
    if (text_equal(requested, "aarch64"))
        return requested;
    if (chooser->request.bits == 32)
        return "i686";
    /* A toolkit for x64 runs on Windows on Arm too. */
    const char *native = processor_named(chooser->facts->processor);
    EACH_STRING (directory, chooser->toolchain.toolkit->library_directories)
        if (text_ends_with(directory, "arm64"))
            return "aarch64";
    return chooser->request.bits == 64 || text_equal(native, "aarch64") ? "x86_64" : native;
}

const char *why_msvc_unusable(const Chooser *chooser, const Compiler *compiler) {
    if (compiler->family != FAMILY_MSVC)
        return NULL;
    if (compiler->processor && !text_equal(compiler->processor, chooser->toolchain.processor))
        return text_format("it builds for %s, but this call needs %s", compiler->processor,
                           chooser->toolchain.processor);
    if (version_compare(chooser->toolchain.toolkit->version, compiler->min_cuda) < 0 &&
        !strings_contain(chooser->request.platform_flags, ALLOW_STL_MISMATCH))
        return text_format("its C++ library requires CUDA %s or newer",
                           version_text(compiler->min_cuda));
    return NULL;
}

static const char *number_text(int msvc) {
    return text_format("%d.%02d", msvc / 100, msvc % 100);
}

const char *msvc_range(int lowest, int highest) {
    if (highest == 0)
        return NULL;
    return text_format("MSVC %s to %s", lowest ? number_text(lowest) : "up", number_text(highest));
}

const char *msvc_advice(const Toolkit *toolkit) {
    const char *cuda = version_text(toolkit->version);
    int highest = toolkit->msvc_max;
    if (highest == 0)
        return text_format("install the C++ tools of a Visual Studio that CUDA %s supports", cuda);
    const char *how = highest < first_msvc_in_installer
                          ? text_format("install Visual Studio %s", toolset_cell(highest, "year"))
                          : text_format("in the Visual Studio Installer, add the MSVC %s build "
                                        "tools, no newer than v14.%02d, and a Windows SDK",
                                        toolset_cell(highest, "toolset"), highest % 100);
    return text_format("CUDA %s supports %s: %s", cuda, msvc_range(toolkit->msvc_min, highest),
                       how);
}
