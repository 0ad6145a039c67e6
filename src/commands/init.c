/* nvcc-safe init [KIND...]: write a profile, or the files for a build tool or an editor. */
#include "commands/commands.h"

#include "base/embedded.h"
#include "commands/options.h"
#include "init/kinds.h"
#include "init/placeholders.h"
#include "os/console.h"
#include "os/system.h"
#include "report/output.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const InitKind *kind;
    const char *path, *embedded;
    const char *text;
    bool is_current; /* the file already exists with this text */
} PlannedFile;

typedef struct {
    bool may_overwrite;
    InitNeed need;
    Strings setting_flags;
    LIST_OF(PlannedFile) files;
} Request;

static bool add_files(Request *request, const InitKind *kind, const char *first_path) {
    if (kind->need > request->need)
        request->need = kind->need;
    for (size_t i = 0; i < KIND_FILE_LIMIT && kind->files[i].path; i++) {
        const char *path = i == 0 && first_path ? first_path : kind->files[i].path;
        EACH (const PlannedFile, other, request->files)
            if (text_equal(other->path, path))
                return report_error(
                    NVS_USAGE,
                    text_format("%s and %s both write %s", other->kind->name, kind->name, path),
                    "choose one of them");
        PUSH(request->files, (PlannedFile){kind, path, .embedded = kind->files[i].embedded});
    }
    return true;
}

static bool add_kind(Request *request, const char *name, const char *first_path) {
    Strings names = {0};
    for (const InitKind *kind = init_kinds; kind->name; kind++) {
        if (text_equal(kind->name, text_lower(name)))
            return add_files(request, kind, first_path);
        PUSH(names, kind->name);
    }
    return report_error(
        NVS_USAGE, text_format("init does not take '%s'", name),
        text_format("write init [--force] [--output=FILE] [KIND...], where a kind is %s",
                    strings_phrase(names, "or")));
}

static bool read_request(Invocation invocation, Request *request) {
    request->may_overwrite = option_value(invocation, "--force") != NULL;
    request->setting_flags = invocation.setting_flags;
    const char *output = option_value(invocation, "--output");
    Strings kinds = {0};
    EACH_STRING (word, invocation.operands)
        strings_add_new(&kinds, word);
    if (kinds.count == 0)
        PUSH(kinds, init_kinds[0].name);
    EACH_STRING (name, kinds)
        if (!add_kind(request, name, kinds.count == 1 ? output : NULL))
            return false;

    if (output && kinds.count > 1)
        return report_error(NVS_USAGE, "--output can be used with only one kind",
                            "write init KIND --output=FILE");
    if (request->setting_flags.count > 0 && request->need == NEED_NOTHING)
        return report_error(
            NVS_USAGE,
            text_format("%s would make no difference to init %s", request->setting_flags.items[0],
                        strings_join(kinds, " ")),
            "put the setting in nvcc-safe.ini, or pass the flag to nvcc-safe init pinned");
    return true;
}

/* Returns the status to exit with, or 0. */
static int add_plan(Build build, const Request *request, Placeholders *placeholders) {
    const Setup *setup =
        setup_toolchain(setup_open(build, request->setting_flags), NULL, FRESH_FOR_ADVICE);
    Messages messages = {0};
    messages_extend(&messages, setup->messages);
    if (!messages_have_error(messages))
        messages_extend(&messages, toolkit_placeholders(setup->toolchain.toolkit, placeholders));
    if (!messages_have_error(messages) && request->need == NEED_CHOICES)
        messages_extend(&messages, choice_placeholders(setup, placeholders));
    messages_print(messages);
    return setup->is_bad_input ? EXIT_BAD_INPUT : messages_have_error(messages) ? EXIT_REFUSED : 0;
}

static bool compose(PlannedFile *planned, Placeholders placeholders, bool may_overwrite) {
    const Format *format = planned->kind->format;
    Filled filled = template_fill(embedded_text(planned->embedded), placeholders, format);
    if (!filled.text)
        return report_error(
            NVS_PATH_UNFIT_FOR_FORMAT,
            text_format("%s cannot contain the path %s", format->name, text_quote(filled.bad_word)),
            "move it to a path with no punctuation or control characters");
    planned->text = filled.text;

    Buffer old;
    size_t size = strlen(planned->text);
    planned->is_current = os_read_file(planned->path, size, &old) == READ_OK &&
                          text_equal(buffer_text(old), planned->text);
    if (planned->is_current || may_overwrite || os_file_kind(planned->path) == FILE_MISSING)
        return true;
    return report_error(NVS_FILE_EXISTS,
                        text_format("%s exists, so nothing was written", planned->path),
                        "add --force to overwrite it, or --output=FILE to write another");
}

static bool save(const PlannedFile *planned, bool may_overwrite) {
    if (!planned->is_current && (!os_make_directories(os_path_parent(planned->path)) ||
                                 !os_save_file(planned->path, planned->text, may_overwrite)))
        return report_error(NVS_CANNOT_WRITE,
                            text_format("cannot write %s: %s", planned->path, os_error()),
                            "run init in a directory that is writable and has room");
    const char *done =
        text_format(planned->is_current ? "%s is up to date." : "Wrote %s.", planned->path);
    if (planned->embedded == planned->kind->files[0].embedded)
        printf("%s %s\n", done, text_replace(planned->kind->next_step, "@FILE@", planned->path));
    else
        printf("%s\n", done);
    return true;
}

int command_init(Invocation invocation) {
    Request request = {0};
    if (!read_request(invocation, &request))
        return EXIT_BAD_INPUT;
    Placeholders placeholders = program_placeholders();
    int refusal =
        request.need != NEED_NOTHING ? add_plan(invocation.build, &request, &placeholders) : 0;
    if (refusal)
        return refusal;

    bool is_ready = true;
    EACH (PlannedFile, planned, request.files)
        is_ready &= compose(planned, placeholders, request.may_overwrite);
    EACH (const PlannedFile, planned, request.files)
        is_ready = is_ready && save(planned, request.may_overwrite);
    return finish_output(is_ready ? 0 : EXIT_REFUSED);
}
