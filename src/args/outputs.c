#include "args/outputs.h"

#include "os/system.h"

#include <string.h>

/* The first row whose options are all given names the output. A name that starts with a dot is
 * appended to the stem of each input. */
static const struct {
    const char *phase, *also, *name;
} default_names[] = {
    {"tilebc", NULL, ".tilebc"},
    {"tilecubin", NULL, ".tile.cubin"},
    {"tilefatbin", NULL, ".tile.fatbin"},
    {"cubin", "tile-only", ".tile.cubin"},
    {"fatbin", "tile-only", ".tile.fatbin"},
    {"cubin", "device-link", "a_dlink.cubin"},
    {"fatbin", "device-link", "a_dlink.fatbin"},
    {"ptx", "device-link", "a_dlink.lto.ptx"},
    {"cuda", NULL, ".cu.cpp.ii"},
    {"optix-ir", NULL, ".optixir"},
    {"ltoir", NULL, ".ltoir"},
    {"ptx", NULL, ".ptx"},
    {"cubin", NULL, ".cubin"},
    {"fatbin", NULL, ".fatbin"},
    {"compile", NULL, ".o"},
    {"device-c", NULL, ".o"},
    {"device-w", NULL, ".o"},
    {"device-link", NULL, "a_dlink.o"},
    {"lib", NULL, "a.a"},
    {NULL, NULL, "a.out"},
};

const char *suffix_of(const char *path) {
    const char *suffix = strrchr(os_path_name(path), '.');
    return suffix && !strpbrk(suffix, "$`\",") ? suffix : "";
}

const char *stem_of(const char *path) {
    const char *name = os_path_name(path);
    return text_slice(name, strlen(name) - strlen(suffix_of(path)));
}

bool is_pipe(const char *path) {
    return path && os_file_kind(path) == FILE_SPECIAL && !text_equal(path, "/dev/null");
}

bool names_stdout(const char *path) {
    return strings_contain(STRINGS("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"), path);
}

/* A stream may be redirected to a regular file, but we must not read or remove that file. */
static Strings unless_a_stream(const char *path) {
    bool is_stream =
        path && text_matches_any(path, "- /dev/stdout /dev/stderr /dev/fd/* /proc/*/fd/*");
    return STRINGS(is_stream ? NULL : path);
}

static bool is_given(const Call *call, const char *long_name) {
    for (OptionRole role = ROLE_PTX; long_name && role <= ROLE_DEVICE_LINK; role++)
        if (call_last(call, role) &&
            text_equal(call_last(call, role)->option->long_name, long_name))
            return true;
    return !long_name;
}

static const char *default_name(const Call *call) {
    size_t row = 0;
    while (!is_given(call, default_names[row].phase) || !is_given(call, default_names[row].also))
        row++;
    const char *name = default_names[row].name;
    if (text_ends_with(name, ".o"))
        return text_replace(name, ".o", call->traits->object_suffix);
    if (text_equal(name, "a.a"))
        return call->traits->default_archive;
    return text_equal(name, "a.out") ? call->traits->default_program : name;
}

static Strings one_for_each_source(const Job *job, const char *suffix) {
    Strings paths = {0};
    EACH (const Input, input, job->inputs)
        if (input->kind < INPUT_OBJECT && !text_equal(input->arg->value, "-"))
            PUSH(paths,
                 text_format("%s%s%s", job->output_directory, stem_of(input->arg->value), suffix));
    return paths;
}

Strings outputs_of(const Call *call, const Job *job) {
    if (!job->has_input || job->mode == MODE_QUERY || job->dry_run)
        return (Strings){0};
    if (job->output || job->mode == MODE_PREPROCESS)
        return unless_a_stream(job->output);
    const char *name = default_name(call);
    return *name == '.' ? one_for_each_source(job, name)
                        : STRINGS(text_format("%s%s", job->output_directory, name));
}

Strings dependency_files_of(const Call *call, const Job *job) {
    const Arg *named = call_last(call, ROLE_DEPENDENCY_FILE);
    if (call_last(call, ROLE_DEPENDENCIES))
        return unless_a_stream(named ? named->value : job->output);
    if (!call_last(call, ROLE_DEPENDENCIES_WITH_COMPILE))
        return (Strings){0};
    if (named)
        return unless_a_stream(named->value);
    return job->output ? STRINGS(text_format("%s%s.d", job->output_directory, stem_of(job->output)))
                       : one_for_each_source(job, ".d");
}

Stamps stamps_of(Strings paths) {
    Stamps stamps = {0};
    EACH_STRING (path, paths)
        PUSH(stamps, (Rename){path, os_file_stamp(path)});
    return stamps;
}

Strings files_written_since(Stamps before) {
    Strings written = {0};
    EACH (const Rename, file, before)
        if (os_file_kind(file->from) == FILE_REGULAR &&
            !text_equal(os_file_stamp(file->from), file->to))
            PUSH(written, file->from);
    return written;
}

void remove_files_written_since(Stamps before) {
    EACH_STRING (path, files_written_since(before))
        os_remove_tree(os_real_path(path));
}
