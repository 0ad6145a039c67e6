#include "args/job.h"

#include "args/host_flags.h"
#include "os/system.h"

#include <string.h>

static const struct {
    const char *patterns;
    InputKind kind;
} input_names[] = {
    {"*.cu *.cup", INPUT_CUDA},
    {"*.o *.a *.obj *.lib", INPUT_OBJECT},
    {"*.c *.cc *.cpp *.cxx", INPUT_HOST_SOURCE},
    {"*.i *.ii *.gpu *.ptx", INPUT_INTERMEDIATE},
    {"*.cubin *.fatbin", INPUT_KERNEL_IMAGE},
    {"*.so *.dylib", INPUT_SHARED_LIBRARY},
    {"*.so.#*", INPUT_VERSIONED_LIBRARY},
};

/* nvcc stops at the earliest phase that is named, whatever the order of the options. */
static const struct {
    OptionRole role;
    Mode mode;
} phases[] = {
    {ROLE_QUERY, MODE_QUERY},
    {ROLE_PREPROCESS, MODE_PREPROCESS},
    {ROLE_DEPENDENCIES, MODE_PREPROCESS},
    {ROLE_PTX, MODE_SINGLE_TARGET},
    {ROLE_CUBIN, MODE_SINGLE_TARGET},
    {ROLE_CUDA, MODE_COMPILE},
    {ROLE_COMPILE, MODE_COMPILE},
    {ROLE_COMPILE_RELOCATABLE, MODE_COMPILE},
    {ROLE_COMPILE_WHOLE, MODE_COMPILE},
    {ROLE_DEVICE_LINK, MODE_DEVICE_LINK},
    {ROLE_FATBIN, MODE_COMPILE},
    {ROLE_LIBRARY_OUTPUT, MODE_COMPILE},
    {ROLE_RUN, MODE_RUN},
};

/* The inputs and outputs by which CMake, Meson and Autoconf test a compiler. */
static const struct {
    const char *components[4]; /* patterns for consecutive components of the path, and a NULL */
    CompilerTest compiler_test;
    /* For a name that anyone might use, this is a file that exists only while the tool runs. The
     * path must then start with the components, and not merely contain them. */
    const char *marker_file;
} compiler_test_files[] = {
    {{"__cmake_determine_cuda"}, COMPILER_TEST_IDENTITY, NULL},
    {{"CMakeCUDACompilerId.* CMakeCUDACompilerABI.*"}, COMPILER_TEST_IDENTITY, NULL},
    {{"cmTC_*.dir", "*"}, COMPILER_TEST_FEATURE, NULL},
    {{"meson-private", "sanitycheck*"}, COMPILER_TEST_IDENTITY, NULL},
    {{"sanity_check_for_cuda.exe sanity_check_for_cuda_cross.exe"}, COMPILER_TEST_IDENTITY, NULL},
    {{"meson-private", "tmp*", "testfile.* output.*"}, COMPILER_TEST_FEATURE, NULL},
    {{"conftest.* conftest"}, COMPILER_TEST_FEATURE, "confdefs.h"},
    /* Automake and Libtool run these two tests one directory down. */
    {{"sub", "conftest.*"}, COMPILER_TEST_FEATURE, "../confdefs.h"},
    {{"conftest.*"}, COMPILER_TEST_FEATURE, "../confdefs.h"},
};

const char *mode_name(Mode mode) {
    static const char *const names[] = {
        "query", "preprocess", "single-target", "compile", "device-link", "link", "run",
    };
    return names[mode];
}

static InputKind input_kind(const char *path, const char *language) {
    if (language)
        return text_starts_with(language, "cu") ? INPUT_CUDA : INPUT_INTERMEDIATE;
    const char *name = os_path_name(path);
    for (size_t i = 0; i < COUNT_OF(input_names); i++)
        if (text_matches_any(name, input_names[i].patterns))
            return input_names[i].kind;
    return INPUT_UNKNOWN;
}

/* The last -x, in nvcc's spelling or in GCC's. */
static const char *language_of(const Call *call) {
    const char *language = NULL;
    EACH (const Arg, arg, call->args) {
        if (arg->role == ROLE_LANGUAGE)
            language = arg->value;
        else if (arg->role == ROLE_HOST_FLAG && text_starts_with(arg->value, "-x"))
            language = arg->value + 2;
    }
    return language;
}

static bool has_components(Strings components, const char *const *patterns, size_t starts) {
    for (size_t start = 0; start < starts; start++) {
        size_t matched = 0;
        while (patterns[matched] && start + matched < components.count &&
               text_matches_any(components.items[start + matched], patterns[matched]))
            matched++;
        if (!patterns[matched])
            return true;
    }
    return false;
}

/* An identity match wins, because CMake's ABI test is in a feature test's kind of directory. */
static void note_compiler_test(FileReader read_file, Job *job, const char *path) {
    Strings components = text_split(text_starts_with(path, "./") ? path + 2 : path, "/\\");
    for (size_t i = 0;
         i < COUNT_OF(compiler_test_files) && job->compiler_test != COMPILER_TEST_IDENTITY; i++) {
        const char *marker_file = compiler_test_files[i].marker_file;
        size_t starts = marker_file ? 1 : components.count;
        if (has_components(components, compiler_test_files[i].components, starts) &&
            (!marker_file || read_file(marker_file, 0, &(Buffer){0}) != READ_FAILED))
            job->compiler_test = compiler_test_files[i].compiler_test;
    }
}

bool is_compiler_test(const char *output, Strings inputs) {
    Job job = {0};
    EACH_STRING (path, STRINGS(inputs.count > 0 ? inputs.items[0] : "", output))
        note_compiler_test(os_read_file, &job, path);
    return job.compiler_test != COMPILER_TEST_NONE;
}

static void add_input(const Call *call, Job *job, Input input) {
    const char *path = input.arg->value;
    PUSH(job->inputs, input);
    job->has_input |= input.kind != INPUT_UNKNOWN;
    job->has_cuda_source |= input.kind == INPUT_CUDA;
    job->has_other_source |= input.kind == INPUT_HOST_SOURCE || input.kind == INPUT_INTERMEDIATE;
    job->has_kernel_image |= input.kind == INPUT_KERNEL_IMAGE;
    job->reads_stdin |= text_equal(path, "-");
    if (input.kind == INPUT_OBJECT || input.kind == INPUT_KERNEL_IMAGE)
        PUSH(job->link_inputs, path);
    if (job->link_inputs.count <= 1 || input.kind != INPUT_OBJECT) /* tests link few objects */
        note_compiler_test(call->read_file, job, path);
}

static Mode mode_of(const Arg *const last[ROLE_COUNT]) {
    if (!last[ROLE_INPUT])
        return MODE_QUERY;
    for (size_t i = 0; i < COUNT_OF(phases); i++)
        if (last[phases[i].role])
            return phases[i].mode;
    return MODE_LINK;
}

BuildSystem build_system_of(const char *object) {
    if (strstr(object, "CMakeFiles"))
        return BUILT_BY_CMAKE;
    return strstr(object, ".p/") ? BUILT_BY_MESON : BUILT_BY_UNKNOWN;
}

static BuildSystem built_by(const Job *job) {
    const char *object = job->output && job->has_cuda_source ? job->output : "";
    object = job->link_inputs.count > 0 ? job->link_inputs.items[0] : object;
    return job->is_compiler_test ? BUILT_BY_UNKNOWN : build_system_of(object);
}

static const char *output_directory(const char *output, const Arg *option) {
    if (output)
        return text_slice(output, (size_t)(os_path_name(output) - output));
    return option ? text_format("%s/", option->value) : "";
}

Job job_of(const Call *call) {
    return job_with_cuda_sources(call, (Strings){0});
}

Job job_with_cuda_sources(const Call *call, Strings paths) {
    const Arg *const *last = call->last;
    Job job = {.mode = mode_of(last), .asked = gencodes_requested(call)};
    const char *language = language_of(call);
    EACH (const Arg, arg, call->args) {
        if (arg->role == ROLE_INPUT && strings_contain(paths, arg->value))
            add_input(call, &job, (Input){arg, INPUT_CUDA, true});
        else if (arg->role == ROLE_INPUT)
            add_input(call, &job, (Input){arg, input_kind(arg->value, language), false});
    }

    job.output = last[ROLE_OUTPUT] ? last[ROLE_OUTPUT]->value : NULL;
    if (job.output && job.mode >= MODE_LINK && !text_after_first(os_path_name(job.output), "."))
        job.output = text_format("%s%s", job.output, call->traits->program_suffix);
    job.output_directory = output_directory(job.output, last[ROLE_OUTPUT_DIRECTORY]);
    if (job.output)
        note_compiler_test(call->read_file, &job, job.output);
    job.is_compiler_test = job.compiler_test != COMPILER_TEST_NONE;
    job.built_by = built_by(&job);
    job.dry_run = last[ROLE_DRY_RUN] != NULL;
    job.lto = last[ROLE_LTO] != NULL;
    job.relocatable = last[ROLE_COMPILE_RELOCATABLE] ||
                      (last[ROLE_RDC] && text_equal(last[ROLE_RDC]->value, "true"));
    job.links_device_code =
        last[ROLE_DEVICE_LINK] || (job.mode >= MODE_LINK && !last[ROLE_NO_DEVICE_LINK]);
    host_flags_collect(call, &job);
    return job;
}
