#include "init/placeholders.h"

#include "build/setup.h"
#include "os/search.h"
#include "os/system.h"
#include "report/machine_profile.h"
#include "toolchain/arch_support.h"
#include "toolchain/exports.h"

#include <string.h>

enum {
    LINE_WIDTH = 76
};

static void add(Placeholders *placeholders, const char *name, Strings words) {
    PUSH(*placeholders, (Placeholder){name, words, NULL});
}

/* An editor's PATH often differs from the shell's, so this is a full path. The one on PATH is
 * preferred, because it stays valid after an upgrade. */
static const char *own_path(void) {
    const char *own = os_own_path();
    EACH_STRING (path, search_program("nvcc-safe", path_directories()))
        if (own && os_path_is_absolute(path) && os_same_file(path, own))
            return path;
    return own ? own : "nvcc-safe";
}

/* Each setting is commented out, since even a default would override the other profiles. */
static const char *described_settings(void) {
    Strings lines = {0};
    const char *section = NULL;
    for (const Setting *setting = setting_table; setting < setting_table + SETTING_COUNT;
         setting++) {
        if (!text_equal(section, text_until(setting->name, "."))) {
            section = text_until(setting->name, ".");
            PUSH(lines, text_format("\n[%s]", section));
        }
        const char *help = text_format("%s Takes %s.", setting->help, setting_values(setting));
        PUSH(lines, text_format("\n; %s", strings_join(text_wrap(help, LINE_WIDTH), "\n; ")));
        PUSH(lines, text_trim(text_format(";%s = %s", text_after_first(setting->name, "."),
                                          setting->initial)));
    }
    return strings_join(lines, "\n");
}

/* Returns glob patterns. One-letter options are left out, as they would match clang's too. */
static const char *options_that_clang_lacks(void) {
    Strings shared = STRINGS("-include", "-isystem", "-std", "--std", "--define-macro",
                             "--undefine-macro", "-m32", "-m64", "-ftemplate-depth");
    Strings patterns = {0};
    for (const Option *option = nvcc_options; option < nvcc_options + nvcc_option_count; option++) {
        Strings spellings = STRINGS(text_format("--%s", option->long_name));
        if (option->short_name && strlen(option->short_name) > 1 && *option->short_name != 'M')
            PUSH(spellings, text_format("-%s", option->short_name));
        EACH_STRING (spelling, spellings)
            if (!strings_contain(shared, spelling))
                PUSH(patterns, text_format("%s*,", spelling));
    }
    return strings_join(text_wrap(strings_join(patterns, " "), LINE_WIDTH), "\n    ");
}

Placeholders program_placeholders(void) {
    Placeholders placeholders = {0};
    add(&placeholders, "NVCC_SAFE", STRINGS(own_path()));
    PUSH(placeholders, (Placeholder){"SETTINGS", .verbatim = described_settings()});
    PUSH(placeholders, (Placeholder){"NVCC_OPTIONS", .verbatim = options_that_clang_lacks()});
    return placeholders;
}

static Messages refusal(const char *text) {
    Messages messages = {0};
    PUSH(messages,
         message_error(NVS_NOTHING_CHOSEN, text, "run nvcc-safe doctor, to see what is broken"));
    return messages;
}

Messages toolkit_placeholders(const Toolkit *toolkit, Placeholders *placeholders) {
    if (!version_known(toolkit->version))
        return refusal(text_format("%s does not report its version", toolkit->nvcc));
    add(placeholders, "TOOLKIT_VERSION", STRINGS(version_text(toolkit->version)));
    add(placeholders, "TOOLKIT_PROGRAMS", STRINGS(os_path_parent(toolkit->nvcc)));
    add(placeholders, "TOOLKIT_FLAG",
        STRINGS(text_format("%s=%s", setting_flag(&setting_table[SETTING_TOOLKIT_NVCC]),
                            toolkit->nvcc)));
    add(placeholders, "HEADER_FLAGS", toolkit_header_flags(toolkit));
    add(placeholders, "LINK_FLAGS", toolkit_search_flags(toolkit));
    add(placeholders, "LIBRARIES", toolkit_runtime_flags(toolkit));

    /* From CUDA 9.2, <<< >>> calls a different function. clang needs a version that it knows. */
    bool has_new_launch = version_compare(toolkit->version, (Version){9, 2}) >= 0;
    PUSH(*placeholders,
         (Placeholder){"LAUNCH_VERSION", .verbatim = has_new_launch ? "9.2" : "8.0"});
    const char *project = os_working_directory();
    add(placeholders, "CLANGD_HEADERS",
        STRINGS(os_path_join(project ? project : ".", ".clangd-cuda")));
    return (Messages){0};
}

/* Resolves g++, a link that an upgrade moves, but not clang++: plain clang does not link C++. */
static const char *lasting_path(const Compiler *compiler) {
    Strings paths = STRINGS(compiler->path);
    if (compiler->path) /* find the real compiler behind a ccache link */
        strings_extend(&paths, search_program(os_path_name(compiler->path), path_directories()));
    EACH_STRING (path, paths) {
        const char *real = os_real_path(path);
        if (real && !is_compiler_cache_link(real))
            return strstr(os_path_name(real), "++") ? real : path;
    }
    return compiler->path;
}

/* Leaves out unsupported GPUs, because listing one in gpu.targets would make every build fail. */
static const char *supported_gpus(const Setup *setup) {
    const Toolkit *toolkit = setup->toolchain.toolkit;
    TargetSpec spec = find_target_spec(setup->machine, !setup->toolchain.is_cross);
    Targets targets = spec_targets(&spec, toolkit);
    Archs archs = {0};
    EACH (const Target, target, targets)
        if (is_supported(arch_support(toolkit->archs, toolkit->version, spec.driver, target->arch)))
            archs_insert(&archs, target->arch);
    return archs.count > 0 ? gpu_section(archs, spec.driver) : NULL;
}

Messages choice_placeholders(const Setup *setup, Placeholders *placeholders) {
    if (messages_have_error(setup->decisions.if_failed))
        return setup->decisions.if_failed;
    const char *gpus = supported_gpus(setup);
    if (!gpus)
        return refusal(text_format("CUDA %s and the driver support none of the targets",
                                   version_text(setup->toolchain.toolkit->version)));
    add(placeholders, "HOST_COMPILER", STRINGS(lasting_path(setup->toolchain.host)));
    PUSH(*placeholders, (Placeholder){"GPU_SECTION", .verbatim = gpus});
    return (Messages){0};
}
