#include "settings/build.h"

#include "os/files.h"
#include "os/preload.h"
#include "os/system.h"

#define STATE_FILE "state"
#define VARIABLE_PREFIX "$"

enum {
    STATE_BYTE_LIMIT = 16 << 20
};

Build build_join(void) {
    const char *directory = os_nonempty_variable(EXEC_VARIABLE);
    if (!directory)
        return (Build){0};
    directory = text_format("%s", directory);
    os_set_variable(EXEC_VARIABLE, "");
    os_stop_preloading();

    /* The file names programs to run. It is gone if the build has ended. */
    const char *path = os_path_join(directory, STATE_FILE);
    Buffer bytes;
    Record state;
    if (os_read_file(path, STATE_BYTE_LIMIT, &bytes) != READ_OK ||
        !os_has_trusted_owner(path, ".") || !record_decode(bytes, &state))
        return (Build){0};
    Build build = {directory,
                   record_get(state, "profile"),
                   record_get(state, "tree"),
                   record_get(state, "root"),
                   version_read(record_get(state, "pinned")),
                   record_number(state, "is_interactive") != 0,
                   record_get(state, "arguments"),
                   record_all(state, "cmake_option"),
                   record_number(state, "is_fixing") != 0,

                   NULL};
    EACH (const Field, field, state) {
        const char *name = text_after(field->name, VARIABLE_PREFIX);
        if (name && !os_variable(name))
            os_set_variable(name, field->value);
    }
    return build;
}

bool build_save(Build build, Record variables) {
    Record record = {0};
    record_add(&record, "profile", build.profile);
    record_add(&record, "tree", build.tree);
    record_add(&record, "root", build.root);
    record_add(&record, "pinned", version_text(build.pinned));
    record_add_number(&record, "is_interactive", build.is_interactive);
    record_add(&record, "arguments", build.arguments);
    record_add_number(&record, "is_fixing", build.is_fixing);
    record_add_all(&record, "cmake_option", build.cmake_options);
    EACH (const Field, variable, variables)
        record_add(&record, text_format(VARIABLE_PREFIX "%s", variable->name), variable->value);
    Buffer bytes = record_encode(record);
    return os_create_file(os_path_join(build.directory, STATE_FILE), bytes.data, bytes.size);
}

bool build_has_summary(Build build) {
    return build.directory && !build.is_interactive;
}
