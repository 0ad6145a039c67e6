#include "settings/under_exec.h"

#include "os/files.h"
#include "os/preload.h"
#include "os/system.h"

#define STATE_FILE "state"
#define VARIABLE_PREFIX "$"

enum {
    STATE_BYTE_LIMIT = 16 << 20
};

static UnderExec joined;

const UnderExec *under_exec(void) {
    return &joined;
}

void under_exec_name_nvcc(const char *path) {
    joined.nvcc = path;
}

void under_exec_join(void) {
    const char *directory = os_nonempty_variable(EXEC_VARIABLE);
    if (!directory)
        return;
    directory = text_format("%s", directory);
    os_set_variable(EXEC_VARIABLE, "");
    os_stop_preloading();

    /* The file names programs to run. It is gone if the build has ended. */
    const char *path = os_path_join(directory, STATE_FILE);
    Buffer bytes;
    Record state;
    if (os_read_file(path, STATE_BYTE_LIMIT, &bytes) != READ_OK ||
        !os_has_trusted_owner(path, ".") || !record_decode(bytes, &state))
        return;
    joined = (UnderExec){directory,
                         record_get(state, "profile"),
                         record_get(state, "tree"),
                         record_get(state, "root"),
                         version_read(record_get(state, "pinned")),
                         record_number(state, "is_interactive") != 0,
                         record_get(state, "arguments"),
                         NULL};
    EACH (const Field, field, state) {
        const char *name = text_after(field->name, VARIABLE_PREFIX);
        if (name && !os_variable(name))
            os_set_variable(name, field->value);
    }
}

bool under_exec_save(UnderExec state, Record variables) {
    Record record = {0};
    record_add(&record, "profile", state.profile);
    record_add(&record, "tree", state.tree);
    record_add(&record, "root", state.root);
    record_add(&record, "pinned", version_text(state.pinned));
    record_add_number(&record, "is_interactive", state.is_interactive);
    record_add(&record, "arguments", state.arguments);
    EACH (const Field, variable, variables)
        record_add(&record, text_format(VARIABLE_PREFIX "%s", variable->name), variable->value);
    Buffer bytes = record_encode(record);
    return os_create_file(os_path_join(state.directory, STATE_FILE), bytes.data, bytes.size);
}
