#include "settings/settings.h"

const Setting setting_table[SETTING_COUNT] = {
    [SETTING_TOOLKIT_NVCC] =
        {"toolkit.nvcc", "auto", "auto best", TYPE_TOOLKIT,
         "The CUDA toolkit to use. With auto, the first nvcc on PATH is kept. With best, it is "
         "replaced if it cannot build for your GPUs and another can."},
    [SETTING_TOOLKIT_SEARCH] = {"toolkit.search", "", "", TYPE_PATH_LIST,
                                "More places to look for toolkits."},
    [SETTING_GPU_TARGETS] =
        {"gpu.targets", "auto", "auto all-major", TYPE_ARCHS,
         "The GPUs to build for. If you list GPUs, they are used instead of this machine's. The "
         "build is refused if the toolkit or driver does not support a listed GPU."},
    [SETTING_GPU_DRIVER] = {"gpu.driver", "auto", "auto", TYPE_CUDA_VERSION,
                            "The CUDA version that the driver on the target machines supports."},
    [SETTING_GPU_FALLBACK] = {"gpu.fallback", "all-major", "all-major", TYPE_ARCHS,
                              "What to build for when no GPU is found or listed in gpu.targets."},
    [SETTING_GPU_ONLY] =
        {"gpu.only", "off", "off on", TYPE_KEYWORD,
         "Whether to drop the entries of the build's own list of architectures that the target "
         "GPUs would not use. The build is faster, and its result is for those GPUs alone."},
    [SETTING_HOST_COMPILER] = {"host.compiler", "auto", "auto", TYPE_PROGRAM,
                               "The host compiler. A compiler named here is never replaced."},
    [SETTING_HOST_SEARCH] = {"host.search", "", "", TYPE_PATH_LIST,
                             "More places to look for host compilers."},
    [SETTING_TEMP_DIR] = {"temp.dir", "auto", "auto", TYPE_PATH,
                          "Where each call's private temporary directory is made."},
    [SETTING_CACHE_DIR] = {"cache.dir", "auto", "auto off", TYPE_PATH,
                           "Where facts about this machine are kept between calls."},
    [SETTING_SMOKE_MODE] =
        {"smoke.mode", "auto", "auto require off", TYPE_KEYWORD,
         "Controls the smoke kernel, a small test run on the GPU. With auto, a failure is a "
         "warning. With require, the build fails unless it passes. With off, it is skipped."},
    [SETTING_SMOKE_TIMEOUT] = {"smoke.timeout", "20", "", TYPE_NUMBER,
                               "Seconds that the driver may take to list the GPUs or to run the "
                               "smoke kernel."},
    [SETTING_CHECK_OUTPUTS] = {"check.outputs", "on", "on off", TYPE_KEYWORD,
                               "Whether to check that each output file will run on the target "
                               "GPUs, including the load and launch tests."},
    [SETTING_LAUNCH_KERNEL] = {"launch.kernel", "", "", TYPE_LAUNCH,
                               "A kernel to launch from each output that contains it. Write its "
                               "name as in the source, such as add or image::scale<float>."},
    [SETTING_LAUNCH_GRID] = {"launch.grid", "1", "", TYPE_LAUNCH,
                             "The grid size in blocks, in up to three dimensions, such as 16, 16."},
    [SETTING_LAUNCH_BLOCK] = {"launch.block", "1", "", TYPE_LAUNCH,
                              "The block size in threads, in up to three dimensions."},
    [SETTING_LAUNCH_SHARED] = {"launch.shared", "0", "", TYPE_LAUNCH,
                               "Bytes of dynamic shared memory for each block."},
    [SETTING_LAUNCH_ARGUMENTS] = {"launch.arguments", "", "", TYPE_LAUNCH,
                                  "The kernel's arguments, declared as in C: float x[] = {1, 2}, "
                                  "float y[2], int n = 2."},
    [SETTING_LAUNCH_EXPECT] = {"launch.expect", "", "", TYPE_LAUNCH,
                               "What the arrays must hold after the launch, such as y = {2, 4}."},
    [SETTING_LAUNCH_TOLERANCE] = {"launch.tolerance", "1e-6", "", TYPE_LAUNCH,
                                  "The error allowed in a float or double. It is absolute for "
                                  "values up to 1, and relative for larger ones."},
    [SETTING_RUN_ALLOW] =
        {"run.allow", "usual", "", TYPE_NAMES,
         "CUDA errors that a program expects and handles, each as ERROR or ERROR:CALL. The entry "
         "usual stands for harmless errors such as NOT_READY."},
    [SETTING_RUN_TIMEOUT] = {"run.timeout", "300", "off", TYPE_NUMBER,
                             "Seconds that a program may take under nvcc-safe run or build.run."},
    [SETTING_BUILD_REPAIR] =
        {"build.repair", "on", "on strict off", TYPE_KEYWORD,
         "What to do if the build asks for something that cannot work. With on, nvcc-safe repairs "
         "it and warns. With strict, the build stops. With off, nothing is changed."},
    [SETTING_BUILD_SILENCE] = {"build.silence", "", "", TYPE_CODES,
                               "The codes of warnings and notes that a build does not print. The "
                               "repairs are still made, and errors are always printed."},
    [SETTING_BUILD_DIALECT] =
        {"build.dialect", "auto", "auto c++14 c++17 c++20 c++23", TYPE_KEYWORD,
         "The oldest C++ standard for any file. A file that asks for an older one gets this. Under "
         "exec, that includes the host compiler's files."},
    [SETTING_BUILD_FLAGS] = {"build.flags", "", "", TYPE_WORDS,
                             "Extra nvcc flags. They go before the flags that the build passes."},
    [SETTING_BUILD_LAUNCHER] = {"build.launcher", "", "", TYPE_PROGRAM,
                                "A compiler cache to put in front of the real nvcc."},
    [SETTING_BUILD_THREADS] =
        {"build.threads", "auto", "auto", TYPE_NUMBER,
         "How many of a compile's subcommands run at once, if the build passes no --threads. auto "
         "uses idle cores, and 1 leaves the compile to nvcc."},
    [SETTING_BUILD_MEMORY] =
        {"build.memory", "auto", "auto off", TYPE_MEMORY,
         "Under exec, a compile waits until there is memory for it. An amount also caps what the "
         "build's compiles use together. With off, no compile waits."},
    [SETTING_BUILD_RUN] = {"build.run", "off", "off on", TYPE_KEYWORD,
                           "Whether to run each program after linking it, as nvcc-safe run does."},
    [SETTING_BUILD_LOG] = {"build.log", "", "", TYPE_PATH,
                           "A file to which each call adds its arguments, runs, retries and "
                           "messages, for a bug report."},
    [SETTING_DOWNLOAD_OFFLINE] =
        {"download.offline", "off", "off on", TYPE_KEYWORD,
         "Whether to forbid every download of a toolkit, library or compiler, even with --yes."},
    [SETTING_DOWNLOAD_MIRROR] = {"download.mirror", "", "", TYPE_URL,
                                 "A copy of NVIDIA's redistributable archives, to download them "
                                 "from. conda and pip have settings of their own."},
    [SETTING_DOWNLOAD_TABLE] = {"download.table", "", "", TYPE_PATH,
                                "A file that replaces the built-in list of those archives and "
                                "their hashes, for a mirror whose archives differ from NVIDIA's."},
};

static const char *const type_phrases[] = {
    [TYPE_KEYWORD] = NULL,
    [TYPE_TOOLKIT] = "a version, or the path of nvcc or of its root",
    [TYPE_PROGRAM] = "a program's name or path",
    [TYPE_PATH] = "a path",
    [TYPE_PATH_LIST] = "a list of paths, separated as in PATH",
    [TYPE_URL] = "an https://, http:// or file:// address",
    [TYPE_ARCHS] = "a list such as 8.6, sm_90a, RTX 5090",
    [TYPE_CUDA_VERSION] = "a CUDA version such as 12.4",
    [TYPE_NUMBER] = "a positive whole number",
    [TYPE_MEMORY] = "an amount such as 16G or 1500M",
    [TYPE_NAMES] = "a list of names",
    [TYPE_CODES] = "a list of message codes such as NVS026, 27",
    [TYPE_LAUNCH] = "text, as docs/proof.md describes",
    [TYPE_WORDS] = "words, with quotes around any that contain a space",
};

const char *setting_variable(const Setting *setting) {
    return text_format("NVCC_SAFE_%s", text_upper(text_replace(setting->name, ".", "_")));
}

const char *setting_flag(const Setting *setting) {
    return text_format("--safe-%s", text_replace(setting->name, ".", "-"));
}

const char *flag_for(SettingId id, const char *value) {
    return text_format("%s=%s", setting_flag(&setting_table[id]), value);
}

const char *setting_values(const Setting *setting) {
    Strings values = text_split(setting->keywords, " ");
    if (type_phrases[setting->type])
        PUSH(values, type_phrases[setting->type]);
    return strings_phrase(values, "or");
}

Settings settings_initial(void) {
    Settings settings = {0};
    for (size_t id = 0; id < SETTING_COUNT; id++)
        settings_assign(&settings, &setting_table[id], (Written){"", "the default", NULL});
    return settings;
}

bool setting_is(const Settings *settings, SettingId id, Keyword keyword) {
    return settings->values[id].keyword == keyword;
}

bool pins_toolkit(const Settings *settings) {
    return setting_is(settings, SETTING_TOOLKIT_NVCC, KEYWORD_NONE);
}

Messages messages_not_silenced(const Settings *settings, Messages messages) {
    Strings codes = settings->values[SETTING_BUILD_SILENCE].list;
    Messages kept = {0};
    EACH (const Message, message, messages)
        if (message->severity == SEVERITY_ERROR || !strings_contain(codes, message_code(*message)))
            PUSH(kept, *message);
    return kept;
}
