/* The settings. Each can be given in a profile, an environment variable or a flag. These sources
 * are read as layers, and a later layer overrides an earlier one. */
#pragma once

#include "base/arch.h"
#include "base/message.h"
#include "base/text.h"
#include "settings/build.h"

#define PROFILE_VARIABLE "NVCC_SAFE_PROFILE"

typedef enum {
    SETTING_TOOLKIT_NVCC,
    SETTING_TOOLKIT_SEARCH,
    SETTING_GPU_TARGETS,
    SETTING_GPU_DRIVER,
    SETTING_GPU_FALLBACK,
    SETTING_GPU_ONLY,
    SETTING_HOST_COMPILER,
    SETTING_HOST_SEARCH,
    SETTING_TEMP_DIR,
    SETTING_CACHE_DIR,
    SETTING_SMOKE_MODE,
    SETTING_SMOKE_TIMEOUT,
    SETTING_CHECK_OUTPUTS,
    SETTING_LAUNCH_KERNEL,
    SETTING_LAUNCH_GRID,
    SETTING_LAUNCH_BLOCK,
    SETTING_LAUNCH_SHARED,
    SETTING_LAUNCH_ARGUMENTS,
    SETTING_LAUNCH_EXPECT,
    SETTING_LAUNCH_TOLERANCE,
    SETTING_RUN_ALLOW,
    SETTING_RUN_TIMEOUT,
    SETTING_BUILD_REPAIR,
    SETTING_BUILD_SILENCE,
    SETTING_BUILD_DIALECT,
    SETTING_BUILD_FLAGS,
    SETTING_BUILD_LAUNCHER,
    SETTING_BUILD_THREADS,
    SETTING_BUILD_MEMORY,
    SETTING_BUILD_RUN,
    SETTING_BUILD_LOG,
    SETTING_DOWNLOAD_OFFLINE,
    SETTING_DOWNLOAD_MIRROR,
    SETTING_DOWNLOAD_TABLE,
    SETTING_COUNT,
} SettingId;

/* What a setting takes besides its keywords. */
typedef enum {
    TYPE_KEYWORD,
    TYPE_TOOLKIT,
    TYPE_PROGRAM,
    TYPE_PATH,
    TYPE_PATH_LIST,
    TYPE_URL,
    TYPE_ARCHS,
    TYPE_CUDA_VERSION,
    TYPE_NUMBER,
    TYPE_MEMORY,
    TYPE_NAMES,
    TYPE_CODES,
    TYPE_WORDS,
    TYPE_LAUNCH, /* launch_read() checks these together */
} SettingType;

typedef enum {
    KEYWORD_NONE, /* the value is not a keyword */
    KEYWORD_ALL_MAJOR,
    KEYWORD_AUTO,
    KEYWORD_BEST,
    KEYWORD_CXX14,
    KEYWORD_CXX17,
    KEYWORD_CXX20,
    KEYWORD_CXX23,
    KEYWORD_OFF,
    KEYWORD_ON,
    KEYWORD_REQUIRE,
    KEYWORD_STRICT,
} Keyword;

typedef struct {
    const char *name; /* "gpu.targets" */
    const char *initial;
    const char *keywords; /* separated by spaces */
    SettingType type;
    const char *help;
} Setting;

extern const Setting setting_table[SETTING_COUNT];

const char *setting_variable(const Setting *setting);  /* NVCC_SAFE_GPU_TARGETS */
const char *setting_flag(const Setting *setting);      /* --safe-gpu-targets */
const char *setting_values(const Setting *setting);    /* "auto, all-major or a list of ..." */
const char *flag_for(SettingId id, const char *value); /* --safe-gpu-targets=8.6 */

typedef struct {
    const char *text;   /* a keyword in lower case, a path made absolute, or else as written */
    const char *origin; /* "the default", "FILE:LINE", a variable or a flag */
    Keyword keyword;
    bool is_version; /* toolkit.nvcc holds a version and not a path */
    int number;      /* for an amount of memory, in MiB */
    Archs archs;
    Strings list;
} Value;

typedef struct {
    Value values[SETTING_COUNT];
    Build build;
    Strings profiles;            /* those that were read */
    const char *chosen_profile;  /* the path or built-in name that the user gave, or NULL */
    const char *project_profile; /* otherwise the nearest nvcc-safe.ini, or NULL */
    Messages messages;
} Settings;

/* An unchecked value, as it was written in one of the layers. */
typedef struct {
    const char *text, *origin;
    const char *directory; /* where relative paths start */
} Written;

Settings settings_initial(void);

/* Checks the value and stores it, or adds a message. An empty one means the default. */
void settings_assign(Settings *settings, const Setting *setting, Written written);

/* Reads every layer. `flags` are the call's --safe-... words. */
Settings settings_load(Build build, Strings flags);

bool setting_is(const Settings *settings, SettingId id, Keyword keyword);
/* Whether toolkit.nvcc names a release or a path. */
bool pins_toolkit(const Settings *settings);

/* Returns the messages without the warnings and notes that build.silence lists. */
Messages messages_not_silenced(const Settings *settings, Messages messages);

Strings settings_named_profiles(void);
