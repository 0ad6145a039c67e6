#include "toolchain/request.h"

#include "base/cuda_libraries.h"
#include "os/system.h"

static bool call_is_from_pytorch(const Call *call) {
    EACH (const Arg, arg, call->args)
        if (arg->option && text_equal(arg->value, "TORCH_API_INCLUDE_EXTENSION_H"))
            return true;
    return false;
}

static Strings pytorch_homes(const Call *call) {
    Strings homes = {0};
    EACH_STRING (directory, call_values(call, ROLE_INCLUDE))
        if (text_equal(os_path_name(directory), "include"))
            PUSH(homes, os_path_parent(directory));
    return homes;
}

/* Visual Studio does not choose a project's toolkit by a variable or by PATH. The only sign of its
 * choice is the toolkit's directories, which are in every compile and device link. */
static Strings visual_studio_directories(const Call *call) {
    Strings directories = {0};
    if (call->traits->uses_msvc) {
        strings_extend(&directories, call_items(call, ROLE_INCLUDE));
        strings_extend(&directories, call_items(call, ROLE_LIBRARY_PATH));
    }
    return directories;
}

/* These share no CUDA type with a program. */
#define SYSTEM_LIBRARIES "m c dl rt pthread stdc++ gomp cuda nvidia-ml"

/* False only if the call makes no host code, or makes a whole program from sources alone. */
static bool can_meet_other_objects(const Call *call, const Job *job, SearchPaths paths) {
    if (job->mode <= MODE_SINGLE_TARGET || job->is_compiler_test)
        return false;
    bool meets = job->mode < MODE_LINK || paths.objects.count > 0;
    const char *neutral = cuda_library_patterns(CUDA_LIBRARY_NEUTRAL);
    EACH_STRING (library, paths.libraries)
        meets |=
            !text_matches_any(library, SYSTEM_LIBRARIES) && !text_matches_any(library, neutral);
    EACH (const Input, input, job->inputs)
        meets |= input->kind >= INPUT_OBJECT;
    EACH (const Arg, arg, call->args)
        EACH_STRING (word, arg_words(arg))
            meets |= text_matches_any(word, "*-shared *-shared,* -r *=-r *.so *.dll");
    return meets;
}

static ToolchainRequest request_of_flags(const Call *call, const Job *job) {
    const Arg *ccbin = call_last(call, ROLE_CCBIN);
    bool is_from_pytorch = call_is_from_pytorch(call);
    return (ToolchainRequest){
        .traits = call->traits,
        .is_from_pytorch = is_from_pytorch,
        .pytorch_homes = is_from_pytorch ? pytorch_homes(call) : (Strings){0},
        .visual_studio_directories = visual_studio_directories(call),
        .paths = search_paths_of(call),
        .ccbin = ccbin ? ccbin->value : NULL,
        .ccbin_origin = ccbin ? ccbin->source->name : NULL,
        .why_unreadable = call->why_unreadable,
        .platform_flags = job->platform_flags,
        .dialect_flags = job->dialect_flags,
        .dialect = job->dialect,
        .platform = job->platform,
        .bits = job->bits,
    };
}

ToolchainRequest request_of_call(const Call *call, const Job *job) {
    ToolchainRequest request = request_of_flags(call, job);
    /* A call with no usable input is meant to fail, and CMake reads nvcc's paths from it. */
    request.needs_host_compiler = job->mode != MODE_QUERY;
    request.needs_targets = job->mode != MODE_QUERY && job->has_input;
    request.built_by = job->built_by;
    request.link_inputs = job->link_inputs;
    request.has_cuda_source = job->has_cuda_source;
    request.has_other_source = job->has_other_source;
    request.makes_device_code = job->has_cuda_source && job->mode != MODE_PREPROCESS;
    request.makes_host_code =
        (job->has_cuda_source || job->has_other_source) && job->mode >= MODE_COMPILE;
    request.links = job->mode >= MODE_DEVICE_LINK;
    request.meets_other_objects = can_meet_other_objects(call, job, request.paths);
    request.is_feature_test = job->compiler_test == COMPILER_TEST_FEATURE;
    return request;
}

ToolchainRequest request_of_build(const Call *flags) {
    Job job = job_of(flags);
    ToolchainRequest request = request_of_flags(flags, &job);
    request.needs_host_compiler = request.needs_targets = request.has_cuda_source = true;
    request.makes_device_code = request.makes_host_code = request.meets_other_objects = true;
    return request;
}

ToolchainRequest request_of_link(const Call *flags, Strings objects) {
    Job job = job_of(flags);
    ToolchainRequest request = request_of_flags(flags, &job);
    request.needs_targets = request.links = request.meets_other_objects = true;
    request.built_by = objects.count > 0 ? build_system_of(objects.items[0]) : BUILT_BY_UNKNOWN;
    request.link_inputs = objects;
    return request;
}
