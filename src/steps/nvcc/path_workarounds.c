#include "steps/nvcc/path_workarounds.h"

#include "os/system.h"

#include <string.h>

enum {
    DEPENDENCY_FILE_BYTE_LIMIT = 64 << 20
};

bool add_write_error(Messages *messages, const char *path) {
    PUSH(*messages,
         message_error(NVS_CANNOT_WRITE, text_format("cannot write %s: %s", path, os_error()),
                       "check that the directory is writable and has room"));
    return false;
}

bool prepare_path_workarounds(const PathWorkarounds *workarounds, Messages *messages) {
    EACH (const FileCopy, source, workarounds->wrapper_sources)
        if (!os_replace_file(source->path, source->text, strlen(source->text)))
            return add_write_error(messages, source->path);
    EACH (const Rename, link, workarounds->links) {
        os_remove_tree(link->from); /* an earlier attempt may have made it */
        if (!os_make_link(link->from, link->to))
            return add_write_error(messages, link->from);
    }
    const char *directory = workarounds->temp_output_directory;
    return !directory || os_make_directories(directory) || add_write_error(messages, directory);
}

static bool move_outputs(const PathWorkarounds *workarounds, Messages *messages) {
    const char *directory = workarounds->temp_output_directory;
    EACH_STRING (name, directory ? os_list_directory(directory) : (Strings){0}) {
        const char *real =
            text_format("%s%s", workarounds->destination, renames_apply(workarounds->stems, name));
        if (!os_move_file(os_path_join(directory, name), real))
            return add_write_error(messages, real);
    }
    return true;
}

bool finish_path_workarounds(const PathWorkarounds *workarounds, Outcome *outcome,
                             Messages *messages) {
    if (!move_outputs(workarounds, messages))
        return false;
    EACH_STRING (path, workarounds->dependency_files) {
        Buffer text;
        if (os_read_file(path, DEPENDENCY_FILE_BYTE_LIMIT, &text) == READ_OK &&
            !os_save_file(path, renames_apply(workarounds->in_dependencies, buffer_text(text)),
                          true))
            return add_write_error(messages, path);
    }
    if (workarounds->dependencies_on_stdout) {
        const char *text =
            renames_apply(workarounds->in_dependencies, buffer_text(outcome->output));
        outcome->output = (Buffer){0};
        buffer_add_text(&outcome->output, text);
    }
    return true;
}
