#include "msbuild/request.h"

#include "args/host_flags.h"
#include "base/command_line.h"
#include "base/embedded.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define ADDITIONAL_OPTIONS "AdditionalOptions"
#define OFF_VALUES "false default none neither notset notusing nolisting"

MsbuildRequest msbuild_request_parse(const char *text) {
    MsbuildRequest request = {0};
    const char *name = "";
    EACH_STRING (line, text_split(text_replace(text, BYTE_ORDER_MARK, ""), "\r\n")) {
        bool is_name = text_matches(line, "[*]");
        if (is_name)
            name = text_until(line + 1, "]");
        if (is_name && text_equal(name, "Source"))
            PUSH(request.sources, (Record){0});
        Record *part = request.sources.items ? &LAST(request.sources) : &request.project;
        if (!is_name)
            record_add(part, name, line);
    }
    return request;
}

/* nvcc splits a value at commas, and wraps it in quotes that a final backslash would escape. */
static const char *as_value(const char *text, const char *flag) {
    if (text_starts_with(flag, "-D"))
        return text_replace(text, ",", "\\,");
    text = text_replace(text, "\"", "");
    text = text_ends_with(text, "\\") ? text_format("%s.", text) : text;
    return strchr(text, ',') ? text_format("\"%s\"", text) : text;
}

/* Flags in Additional Options that nvcc itself must see, and the settings that they stand for. */
static const struct {
    const char *prefix, *name, *value_prefix;
} setting_flags[] = {
    {"/D", "PreprocessorDefinitions", ""},
    {"/U", "UndefinePreprocessorDefinitions", ""},
    {"/I", "AdditionalIncludeDirectories", ""},
    {"/external:I", "AdditionalIncludeDirectories", ""},
    {"/FI", "ForcedIncludeFiles", ""},
    {"/wd", "DisableSpecificWarnings", ""},
    {"/we", "TreatSpecificWarningsAsErrors", ""},
    {"/std:c++", "LanguageStandard", "stdcpp"},
};

/* Returns the settings with a field for each flag of Additional Options. */
static Record split_additional_options(Record part) {
    Record settings = {0};
    EACH (const Field, field, part)
        if (!text_equal(field->name, ADDITIONAL_OPTIONS))
            PUSH(settings, *field);
    Strings words = command_line_split(strings_join(record_all(part, ADDITIONAL_OPTIONS), " "));
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        word = *word == '-' ? text_format("/%s", word + 1) : word;
        Field field = {ADDITIONAL_OPTIONS, word};
        for (size_t k = 0; k < COUNT_OF(setting_flags); k++) {
            if (!text_starts_with(word, setting_flags[k].prefix))
                continue;
            const char *value = word + strlen(setting_flags[k].prefix);
            value = !*value && i + 1 < words.count ? words.items[++i] : value;
            if (*value)
                field = (Field){setting_flags[k].name,
                                text_format("%s%s", setting_flags[k].value_prefix, value)};
        }
        if (*word)
            PUSH(settings, field);
    }
    return settings;
}

typedef struct {
    Version toolkit;
    bool with_msvc;
    Strings flags;
    Messages messages;
} Translation;

/* MSBuild ignores letter case, but to cl.exe /Fp and /fp are different flags. */
static const Row *row_for(Rows rows, Field setting, Version toolkit) {
    bool is_flag = text_equal(setting.name, ADDITIONAL_OPTIONS);
    EACH (const Row, row, rows)
        if (text_equal(row_cell(row, "name"), setting.name) &&
            version_compare(toolkit, version_read(row_cell(row, "since"))) >= 0 &&
            (is_flag
                 ? text_matches_any(setting.value, row_cell(row, "value"))
                 : text_matches_any(text_lower(setting.value), text_lower(row_cell(row, "value")))))
            return row;
    return NULL;
}

static void add_not_applied(Translation *translation, Field setting, Severity severity,
                            const char *reason, const char *fix) {
    const char *text =
        text_format("the C++ setting %s = %s is not applied to CUDA files, because %s",
                    setting.name, setting.value, reason);
    PUSH(translation->messages, (Message){NVS_MSBUILD_SETTING, severity, text, fix, .once = false});
}

/* A flag that changes the ABI is refused. With it, a CUDA file's host code would disagree with its
 * kernels, and without it, with the project's C++ files. */
static void add_cl_flag(Translation *translation, Field setting, const char *word) {
    if (!translation->with_msvc)
        return;
    const char *flag = msvc_flag_for_nvcc(word, &(HostFlag){.kind = HOST_COMPILER});
    PUSH(translation->flags, flag);
    Call call = call_parse((CallText){.arguments = STRINGS(flag)});
    AbiFlags changes = host_abi_flags(&call);
    EACH (const AbiFlag, change, changes) {
        if (change->difference == DIFFERS_NOWHERE)
            continue;
        const char *text = text_format("the C++ setting %s = %s changes %s in host code but not in "
                                       "device code, so the two would misread the data that they "
                                       "share",
                                       setting.name, setting.value, change->rule->subject);
        Strings steps = STRINGS("remove that setting", change->rule->alternative);
        const char *fix = text_format("%s; or, if the CUDA files share no such data with the C++ "
                                      "files, remove it from the CUDA files alone",
                                      strings_join(steps, ", and "));
        PUSH(translation->messages, message_error(NVS_ABI_FLAG, text, fix));
    }
}

static void apply_row(Translation *translation, Field setting, const Row *row) {
    const char *flag = row_cell(row, "flag");
    if (flag && *flag == '/')
        add_cl_flag(translation, setting, text_replace(flag, "{}", setting.value));
    else if (flag)
        strings_add_new(&translation->flags,
                        text_replace(flag, "{}", as_value(setting.value, flag)));
    if (row_cell(row, "reason"))
        add_not_applied(translation, setting,
                        text_equal(row_cell(row, "severity"), "note") ? SEVERITY_NOTE
                                                                      : SEVERITY_WARNING,
                        row_cell(row, "reason"),
                        "change the setting for the CUDA files, or add NVS105 to build.silence");
}

static bool is_known_cl_flag(Field setting) {
    bool is_flag = text_equal(setting.name, ADDITIONAL_OPTIONS) && *setting.value == '/';
    const HostFlag *flag = is_flag ? msvc_flag_find(setting.value) : NULL;
    return flag && flag->kind == HOST_COMPILER;
}

static void apply_setting(Translation *translation, Rows rows, Field setting) {
    const Row *row = row_for(rows, setting, translation->toolkit);
    if (row)
        apply_row(translation, setting, row);
    else if (is_known_cl_flag(setting))
        add_cl_flag(translation, setting, setting.value);
    else if (!text_matches_any(text_lower(setting.value), OFF_VALUES))
        add_not_applied(translation, setting, SEVERITY_WARNING,
                        "nvcc-safe does not know that value",
                        "if they need it, add -Xcompiler= and cl.exe's flag to NvccSafeOptions");
}

/* The flags are in the table's order, because a later flag of cl.exe overrides an earlier one. */
static Translation translate(Record part, Version toolkit, bool with_msvc) {
    Translation translation = {toolkit, .with_msvc = with_msvc};
    Record settings = split_additional_options(part);
    Rows rows = embedded_table("conf/msbuild_flags.tsv");
    Strings names = {0};
    EACH (const Row, row, rows)
        strings_add_new(&names, row_cell(row, "name"));
    EACH_STRING (name, names) {
        Strings values = record_all(settings, name);
        /* cl.exe obeys its last /std, but nvcc warns if it gets two. */
        if (text_equal(name, "LanguageStandard") && values.count > 1)
            values = STRINGS(LAST(values));
        EACH_STRING (value, values)
            apply_setting(&translation, rows, (Field){name, value});
    }
    return translation;
}

Strings msbuild_flags(Record part, Version toolkit, bool with_msvc) {
    Strings flags = translate(part, toolkit, with_msvc).flags;
    strings_extend(&flags, command_line_split(strings_join(record_all(part, "Options"), " ")));
    return flags;
}

Messages msbuild_messages(Record part, Version toolkit, bool with_msvc) {
    return translate(part, toolkit, with_msvc).messages;
}

Strings prerequisites_in(const char *text) {
    Strings paths = {0};
    EACH_STRING (line, text_split(text_after_first(text, " : "), "\r\n")) {
        const char *path = text_trim(line);
        if (text_ends_with(path, " \\"))
            path = text_trim(text_slice(path, strlen(path) - 1));
        path = text_replace(text_replace(text_replace(path, "\\ ", " "), "\\#", "#"), "$$", "$");
        if (*path)
            PUSH(paths, path);
    }
    return paths;
}
