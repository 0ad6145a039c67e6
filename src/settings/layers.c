/* Finds the profiles, variables and flags, and applies them in order. */
#include "base/embedded.h"
#include "os/files.h"
#include "os/search.h"
#include "os/standard_paths.h"
#include "os/system.h"
#include "settings/launch.h"
#include "settings/paths.h"
#include "settings/profile.h"

#define PROFILE_NAME "nvcc-safe.ini"
#define PROFILE_FLAG "--safe-profile"
#define NAMED_PROFILES "conf/profiles/"

typedef const char *(*Spelling)(const Setting *setting);

Strings settings_named_profiles(void) {
    Strings names = {0};
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (text_starts_with(file->path, NAMED_PROFILES))
            PUSH(names, text_until(text_after(file->path, NAMED_PROFILES), "."));
    return names;
}

static void read_profile(Settings *settings, const char *path) {
    Buffer text;
    ReadStatus status = os_read_file(path, PROFILE_BYTE_LIMIT, &text);
    if (status == READ_OK) {
        profile_apply(settings, text, path, os_path_parent(path));
        return;
    }
    const char *reason = status == READ_FAILED
                             ? os_error()
                             : text_format("it is over %d MiB", PROFILE_BYTE_LIMIT >> 20);
    PUSH(settings->messages,
         message_error(NVS_PROFILE_UNREADABLE,
                       text_format("cannot read the profile %s: %s", path, reason),
                       text_format("name a readable INI file, or one of %s",
                                   strings_phrase(settings_named_profiles(), "or"))));
}

/* A profile can name programs to run, so one found by searching must have a trusted owner. */
static bool read_found_profile(Settings *settings, const char *path) {
    if (os_file_kind(path) == FILE_MISSING)
        return false;
    if (os_has_trusted_owner(path, ".")) {
        read_profile(settings, path);
        return true;
    }
    PUSH(settings->messages,
         message_once(message_warning(
             NVS_PROFILE_UNTRUSTED, text_format("ignoring %s, which belongs to another user", path),
             text_format("if you trust it, set " PROFILE_VARIABLE "=%s", text_quote(path)))));
    return false;
}

static void read_first_profile(Settings *settings, StandardPaths places) {
    EACH_STRING (path, search_expand(os_standard_paths(places)))
        if (read_found_profile(settings, path))
            return;
}

/* Under exec, a compile keeps the profile that exec found, unless its directory is inside that
 * project and has a nearer one. */
static void read_project_profile(Settings *settings, const char *directory) {
    const char *of_exec = settings->build.profile;
    const char *project = of_exec ? os_path_parent(of_exec) : NULL;
    if (project && !(directory && text_starts_with(directory, os_path_join(project, ""))))
        directory = project;
    while (directory && !settings->project_profile) {
        const char *path = os_path_join(directory, PROFILE_NAME);
        const char *parent = os_path_parent(directory);
        if (text_equal(path, of_exec))
            read_profile(settings, path);
        if (text_equal(path, of_exec) || read_found_profile(settings, path))
            settings->project_profile = path;
        directory = text_equal(parent, directory) ? NULL : parent;
    }
}

static void read_chosen_profile(Settings *settings, const char *name, const char *directory) {
    const char *built_in = embedded_text(text_format(NAMED_PROFILES "%s.ini", name));
    settings->chosen_profile = built_in ? name : path_absolute(name, directory);
    if (built_in) {
        Buffer text = {0};
        buffer_add_text(&text, built_in);
        profile_apply(settings, text, text_format("profile %s", name), directory);
    } else {
        read_profile(settings, settings->chosen_profile);
    }
}

static const char *chosen_profile(Strings flags) {
    const char *name = os_variable(PROFILE_VARIABLE);
    EACH_STRING (flag, flags)
        if (text_starts_with(flag, PROFILE_FLAG "="))
            name = text_after_first(flag, "=");
    return name && *name ? name : NULL;
}

/* Returns NULL for an unknown name, and then sets `nearest` to the closest known name. */
static const Setting *find_setting(const char *name, Spelling spell, const char *profile_spelling,
                                   const char **nearest) {
    Strings spellings = STRINGS(profile_spelling);
    for (size_t id = 0; id < SETTING_COUNT; id++) {
        PUSH(spellings, spell(&setting_table[id]));
        if (text_equal(LAST(spellings), name))
            return &setting_table[id];
    }
    *nearest = text_nearest(name, spellings);
    return NULL;
}

static void apply_variable(Settings *settings, const char *name, const char *directory) {
    const char *value = os_nonempty_variable(name);
    if (!value || text_equal(name, PROFILE_VARIABLE))
        return;
    const char *nearest = NULL;
    const Setting *setting = find_setting(name, setting_variable, PROFILE_VARIABLE, &nearest);
    if (setting)
        settings_assign(settings, setting, (Written){value, name, directory});
    else if (text_distance(name, nearest) <= 4) /* NVCC_SAFE_VERSION in a script is not a typo */
        PUSH(settings->messages,
             message_once(message_warning(NVS_UNKNOWN_SETTING,
                                          text_format("there is no setting %s", name),
                                          text_format("did you mean %s?", nearest))));
}

static void apply_flag(Settings *settings, const char *flag, const char *directory) {
    const char *name = text_until(flag, "=");
    const char *value = text_after_first(flag, "=");
    const char *nearest = NULL;
    const Setting *setting = find_setting(name, setting_flag, PROFILE_FLAG, &nearest);
    if (!setting && !text_equal(name, PROFILE_FLAG))
        PUSH(settings->messages,
             message_error(NVS_UNKNOWN_SETTING, text_format("there is no flag %s", name),
                           text_format("did you mean %s?", nearest)));
    else if (!value)
        PUSH(settings->messages, message_error(NVS_USAGE, text_format("%s needs a value", name),
                                               text_format("write %s=VALUE, as one word", name)));
    else if (setting)
        settings_assign(settings, setting, (Written){value, name, directory});
}

/* Whoever wrote a project must not choose where a toolkit comes from, or what its hash is. */
static void restore_download_settings(Settings *settings, const Settings *own) {
    for (size_t id = 0; id < SETTING_COUNT; id++) {
        const Setting *setting = &setting_table[id];
        Value value = settings->values[id];
        if (!text_starts_with(setting->name, "download.") ||
            text_equal(value.text, own->values[id].text))
            continue;
        settings->values[id] = own->values[id];
        if (!text_equal(value.text, setting->initial))
            PUSH(settings->messages,
                 message_once(message_warning(
                     NVS_NOT_FOR_PROJECTS,
                     text_format("%s: ignoring %s, which a project's profile cannot set",
                                 value.origin, setting->name),
                     text_format("if you want it, set it in your own profile or in %s",
                                 setting_variable(setting)))));
    }
}

Settings settings_load(Build build, Strings flags) {
    Settings settings = settings_initial();
    settings.build = build;
    const char *directory = os_working_directory();
    read_first_profile(&settings, PATHS_SYSTEM_PROFILE);
    read_first_profile(&settings, PATHS_USER_PROFILE);
    const Settings own = settings;
    const char *chosen = chosen_profile(flags);
    if (chosen)
        read_chosen_profile(&settings, chosen, directory);
    else
        read_project_profile(&settings, directory);
    restore_download_settings(&settings, &own);

    EACH_STRING (entry, os_environment())
        if (text_starts_with(entry, "NVCC_SAFE_"))
            apply_variable(&settings, text_until(entry, "="), directory);
    EACH_STRING (flag, flags)
        apply_flag(&settings, flag, directory);
    (void)launch_read(&settings, &settings.messages);
    return settings;
}
