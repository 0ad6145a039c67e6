#include "steps/link_checks.h"

#include "base/cuda_libraries.h"
#include "base/embedded.h"
#include "build/events.h"
#include "machine/libraries.h"
#include "machine/link_objects.h"
#include "machine/runtime_directories.h"
#include "objfile/device_code.h"
#include "os/search.h"
#include "os/system.h"
#include "steps/host/compile.h"
#include "steps/verify_outputs.h"
#include "toolchain/link_objects.h"

typedef struct {
    const Settings *settings;
    const Cache *cache;
    const char *output;
    Question inputs;
    RuntimeDirectory runtime; /* its version is unknown if the link takes none */
    int major_of_sources;     /* that the same call compiles, or 0 */
} Link;

/* The inputs whose version is plain without a note. An archive does not count, since a newer
 * toolkit may link a vendor's older library. */
static ObjectOrigins evident_origins(Link link, LinkFiles files) {
    ObjectOrigins origins = {0};
    if (link.major_of_sources)
        PUSH(origins, (ObjectOrigin){"a source of the same call", .major = link.major_of_sources});
    EACH (const LinkFile, file, files)
        EACH (const LinkObject, object, file->objects)
            if (!object->member && version_known(object->toolkit))
                PUSH(origins, (ObjectOrigin){file->path, .major = object->toolkit.major});
    return origins;
}

/* Keeps the first input of each major version that really has that version. */
static ObjectOrigins one_of_each_major(ObjectOrigins origins) {
    bool differ = false;
    EACH (const ObjectOrigin, origin, origins)
        differ |= origin->major != origins.items[0].major;
    ObjectOrigins kept = {0};
    EACH (const ObjectOrigin, origin, origins) {
        bool is_new = differ;
        EACH (const ObjectOrigin, known, kept)
            is_new &= known->major != origin->major;
        if (is_new && origin_is_confirmed(*origin))
            PUSH(kept, *origin);
    }
    return kept;
}

static Messages check_origins(Link link, LinkFiles files) {
    ObjectOrigins evident = evident_origins(link, files);
    ObjectOrigins origins =
        find_object_origins(link.cache, link_input_paths(&link.inputs), evident);
    if (origins.count == 0 && !(link.major_of_sources && link.settings->build.directory))
        return (Messages){0};
    PUSH_ALL(origins, evident);
    ObjectOrigins kept = one_of_each_major(origins);
    Messages messages = {0};
    if (kept.count > 1)
        PUSH(messages,
             message_error(NVS_FOREIGN_OBJECT,
                           text_format("%s mixes two toolkits: %s was compiled with the headers of "
                                       "CUDA %d, but %s with those of CUDA %d; such a mix can "
                                       "corrupt data",
                                       link.output, kept.items[0].name, kept.items[0].major,
                                       kept.items[1].name, kept.items[1].major),
                           text_format(ONE_TOOLKIT_FIX, kept.items[0].major, kept.items[1].major)));
    EACH (Message, message, messages)
        message->remedy.kind = REMEDY_REBUILD;
    return messages;
}

/* exec --fix must learn of any file that an earlier toolchain may have made outside its trees. */
static void log_linked_files(Link link) {
    Strings paths = {0};
    EACH_STRING (path, link_input_paths(&link.inputs)) {
        if (text_matches_any(os_path_name(path), "*crt*.o libgcc* libcud*"))
            continue;
        const char *real = os_real_path(path);
        if (real && text_is_printable(real))
            PUSH(paths, real);
    }
    event_linked(link.settings, paths);
}

/* If the pinned toolkit lacks a library, the linker may find another toolkit's in a system
 * directory. */
static Messages check_libraries(Link link) {
    Messages messages = {0};
    Version pinned = link.settings->build.pinned;
    Strings directories = {0};
    strings_extend(&directories, link.inputs.paths.library_directories);
    strings_extend(&directories, link.inputs.toolkit->library_directories);
    strings_extend(&directories, os_split_path_list(os_nonempty_variable("LIBRARY_PATH")));
    strings_extend(&directories, STRINGS("/usr/local/lib", "/usr/local/lib64",
                                         text_format("/usr/lib/%s-linux-gnu", os_processor())));
    EACH_STRING (name, version_known(pinned) ? link.inputs.paths.libraries : (Strings){0}) {
        bool is_toolkits = text_matches_any(name, cuda_library_patterns(CUDA_LIBRARY_PINNED));
        const char *path = is_toolkits
                               ? first_file(directories, STRINGS(library_file_name(name, ".so"),
                                                                 library_file_name(name, ".a")))
                               : NULL;
        Version found =
            path ? first_runtime_libraries(&(Toolkit){0}, STRINGS(os_path_parent(path))).version
                 : (Version){0};
        Rows rows = version_known(found) && found.major != pinned.major
                        ? embedded_table("conf/libraries.tsv")
                        : (Rows){0};
        EACH (const Row, row, rows) {
            if (!row_cell(row, "libraries") ||
                !patterns_match(text_format("-l%s", name), row_cell(row, "libraries"), true))
                continue;
            const char *library = row_cell(row, "library");
            Message mix =
                message_error(NVS_MISSING_PACKAGE,
                              text_format("the pinned CUDA %s does not have %s, and the link would "
                                          "take %s, which is CUDA %d's",
                                          version_text(pinned), library, path, found.major),
                              text_format("install %s for CUDA %s", library, version_text(pinned)));
            PUSH(messages, message_with_remedy(mix, REMEDY_LIBRARY, library));
        }
    }
    return messages;
}

static Messages check_link(Link link) {
    if (setting_is(link.settings, SETTING_BUILD_REPAIR, KEYWORD_OFF))
        return (Messages){0};
    LinkFiles files = find_link_files(&link.inputs);
    Messages messages = version_known(link.runtime.version)
                            ? judge_link_runtime(link.output, files, link.runtime)
                            : (Messages){0};
    if (!messages_have_error(messages))
        messages_extend(&messages, check_origins(link, files));
    messages_extend(&messages, check_libraries(link));
    if (link.settings->build.is_fixing)
        log_linked_files(link);
    return messages;
}

Messages check_nvcc_link(const Step *step) {
    const Job *job = &step->job;
    const Toolkit *toolkit = step->plan.toolchain.toolkit;
    if (step_refusal(step) || job->mode < MODE_LINK || job->is_compiler_test || !toolkit->root)
        return (Messages){0};
    Link link = {
        &step->settings,
        &step->machine->cache,
        job->output ? job->output : step->call.traits->default_program,
        {.toolkit = toolkit, .paths = search_paths_of(&step->call)},
        .major_of_sources =
            job->has_cuda_source || job->has_other_source ? toolkit->version.major : 0,
    };
    EACH (const Input, input, job->inputs)
        if (input->kind >= INPUT_OBJECT)
            PUSH(link.inputs.files, input->arg->value);
    link.runtime = first_runtime_libraries(toolkit, link.inputs.paths.library_directories);
    if (!link.runtime.path)
        link.runtime = (RuntimeDirectory){toolkit->home, true, toolkit->version, toolkit->home};
    return check_link(link);
}

/* nvcc includes the runtime's headers in every CUDA source, but a C++ source may do without. */
static Strings command_listing_headers(const Step *step) {
    if (step->job.has_cuda_source || step->job.mode != MODE_COMPILE || !step->plan.toolchain.host)
        return (Strings){0};
    Strings words = STRINGS(step->plan.toolchain.toolkit->command, "-M", "-ccbin",
                            step->plan.toolchain.host->path);
    EACH (const Arg, arg, step->call.args)
        if (arg->role == ROLE_INPUT || arg->role == ROLE_INCLUDE || arg->role == ROLE_DEFINE ||
            arg->role == ROLE_DIALECT)
            strings_extend(&words, arg_words(arg));
    return words;
}

void note_nvcc_outputs(const Step *step, Strings written) {
    EACH_STRING (path, step->settings.build.directory ? written : (Strings){0})
        if (step->job.mode == MODE_COMPILE ||
            device_code_read(path).kind == DEVICE_FILE_SHARED_LIBRARY)
            note_object_origin(&step->machine->cache,
                               (ObjectOrigin){path, step->plan.toolchain.toolkit->version.major,
                                              command_listing_headers(step),
                                              os_working_directory()});
}

Messages check_host_link(const Settings *settings, const char *output, Strings arguments) {
    SearchPaths paths = search_paths_of_linker(arguments);
    Strings directories = {0};
    Strings files = {0};
    EACH_STRING (word, arguments) {
        if (*word == '-' || text_equal(word, output) ||
            !text_matches_any(word, "*.o *.a *.so *.so.#*"))
            continue;
        if (text_starts_with(os_path_name(word), "libcudart"))
            PUSH(directories, os_path_parent(word));
        else
            PUSH(files, word);
    }
    EACH_STRING (library, paths.libraries)
        if (text_matches_any(library, "cudart cudart_static :libcudart*"))
            strings_extend(&directories, paths.library_directories);
    paths.objects = files;
    RuntimeDirectory runtime = first_runtime_libraries(&(Toolkit){0}, directories);
    Toolkit owner = {.root = runtime.home ? runtime.home : runtime.path};
    Cache cache = cache_open(settings);
    Messages messages = check_link((Link){settings,
                                          &cache,
                                          output,
                                          {.toolkit = &owner, .paths = paths},
                                          runtime,
                                          major_of_sources_being_linked()});
    if (messages.count == 0 && version_known(runtime.version) &&
        device_code_read(output).kind == DEVICE_FILE_SHARED_LIBRARY)
        note_object_origin(&cache, (ObjectOrigin){output, .major = runtime.version.major});
    return messages;
}

static bool had_device_link(const char *path) {
    DeviceCode code = device_code_read(path);
    EACH (const Container, container, code.containers)
        if (container->leftover)
            return true;
    return false;
}

int verify_linked_file(const Setup *setup, const char *output, Strings objects) {
    if (is_compiler_test(output, objects))
        return 0;
    /* Any device code after that of the objects counts as an archive's. */
    OutputOrigin origin = {MODE_LINK, objects, .names_libraries = true,
                           .has_device_link = had_device_link(output)};
    return verify_outputs(setup->machine,
                          (Outputs){&setup->toolchain, STRINGS(output), .origin = origin});
}
