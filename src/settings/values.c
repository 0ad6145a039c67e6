/* Checks a written value against its setting's type. */
#include "base/gpu_names.h"
#include "base/releases.h"
#include "base/secrets.h"
#include "os/system.h"
#include "settings/paths.h"
#include "settings/settings.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The part of a value that is wrong, and what it should perhaps have been. */
typedef struct {
    const char *text, *suggestion;
    const char *unset; /* the variable that it needs, if that is the cause */
    Strings choices;   /* what it could mean, if it is ambiguous */
} Fault;

static const Fault no_fault = {0};

static const char *const keyword_names[] = {
    [KEYWORD_ALL_MAJOR] = "all-major", [KEYWORD_AUTO] = "auto",    [KEYWORD_BEST] = "best",
    [KEYWORD_CXX14] = "c++14",         [KEYWORD_CXX17] = "c++17",  [KEYWORD_CXX20] = "c++20",
    [KEYWORD_CXX23] = "c++23",         [KEYWORD_OFF] = "off",      [KEYWORD_ON] = "on",
    [KEYWORD_REQUIRE] = "require",     [KEYWORD_STRICT] = "strict"};

static bool means_off(const char *text) {
    return strings_contain(STRINGS("off", "false", "no", "0", "none", "disable", "disabled"),
                           text_lower(text));
}

static bool means_on(const char *text) {
    return strings_contain(STRINGS("on", "true", "yes", "1", "enable", "enabled"),
                           text_lower(text));
}

/* Whether the word reads as a switch. A user who writes it does not mean a new directory. */
static bool is_switch(const char *text) {
    return means_off(text) || means_on(text) ||
           strings_contain(STRINGS("default", "null", "nil", "never"), text_lower(text));
}

static bool is_version(const char *text) {
    int part = 0;
    while (text_read_number(&text, &part) && text_matches(text, ".#*"))
        text++;
    return *text == '\0';
}

/* Returns the keyword that is one typo or one swap of letters away from the text, or NULL. */
static const char *mistyped_keyword(const char *text, Strings keywords) {
    const char *nearest = text_nearest(text, keywords);
    size_t limit = nearest && strlen(text) == strlen(nearest) ? 2 : 1;
    return nearest && text_distance(text, nearest) <= limit ? nearest : NULL;
}

/* A target is a GPU, so the suffixes by which PyTorch and CMake ask for PTX add nothing. */
static bool read_capability(const char *word, Arch *arch) {
    word = text_lower(word);
    EACH_STRING (suffix, STRINGS("+ptx", "-real", "-virtual"))
        if (text_ends_with(word, suffix))
            word = text_slice(word, strlen(word) - strlen(suffix));
    return arch_parse(word, arch);
}

static Fault unknown_gpu(const char *text, Strings spellings) {
    const char *nearest_name = nearest_gpu_name(text);
    if (nearest_name)
        return (Fault){text, .suggestion = nearest_name};
    Chips known = chips();
    EACH (const Chip, chip, known) {
        PUSH(spellings, text_format("sm_%d", chip->sm));
        PUSH(spellings, text_format("%d.%d", chip->sm / 10, chip->sm % 10));
    }
    const char *nearest = text_nearest(text, spellings);
    bool is_model_number =
        text_matches(text, "*###*") || (strlen(text) < 4 && !text_matches(text, "#*"));
    bool is_near = !is_model_number && text_distance(text, nearest) <= 2;
    return (Fault){text, .suggestion = is_near ? nearest : NULL};
}

static Fault read_gpu(Archs *archs, const char *text, Strings keywords) {
    Arch arch;
    if (read_capability(text, &arch)) {
        /* 750 may be a GeForce, or the __CUDA_ARCH__ of 7.5, but it is not capability 75.0. */
        const char *geforce = text_format("GTX %s", text);
        if (text_matches(text, "###") && arch.sm >= 200)
            return (Fault){text,
                           .suggestion = gpu_by_name(geforce).archs.count > 0 ? geforce : NULL};
        archs_insert(archs, arch);
        return no_fault;
    }
    NamedGpu gpu = gpu_by_name(text);
    EACH (const Arch, each, gpu.archs)
        archs_insert(archs, *each);
    if (gpu.archs.count > 0)
        return no_fault;
    return gpu.choices.count > 0 ? (Fault){text, .choices = gpu.choices}
                                 : unknown_gpu(text, keywords);
}

/* Spaces separate entries too, unless the words together are the name of one GPU. */
static Fault read_entry(Archs *archs, const char *entry, Strings keywords) {
    Strings words = text_split(entry, WHITE_SPACE);
    Arch first;
    bool may_be_name = words.count > 1 && !read_capability(words.items[0], &first);
    Fault as_name = may_be_name ? read_gpu(archs, entry, keywords) : no_fault;
    if (may_be_name && (!as_name.text || as_name.choices.count > 0))
        return as_name;
    EACH_STRING (word, words) {
        Fault fault = read_gpu(archs, word, keywords);
        /* In "A100 40", the number is a part of the name. */
        if (fault.text || (may_be_name && text_matches_any(word, "## ###")))
            return may_be_name ? as_name : fault;
    }
    return no_fault;
}

static Fault read_archs(Value *value, Strings keywords) {
    EACH_STRING (word, text_split(value->text, ",;" WHITE_SPACE))
        if (strings_contain(keywords, text_lower(word)))
            return (Fault){value->text, .suggestion = NULL};
    EACH_STRING (entry, text_split(value->text, ",;\r\n")) {
        /* nvidia-smi -L lists MIG instances under their GPU. */
        Fault fault = text_matches(entry, "* MIG *Device*")
                          ? no_fault
                          : read_entry(&value->archs, text_trim(entry), keywords);
        if (fault.text)
            return fault;
    }
    return value->archs.count > 0 ? no_fault : (Fault){value->text, .suggestion = NULL};
}

static Fault read_cuda_version(const Value *value, Strings keywords) {
    Version version = version_read(value->text);
    if (!version_known(version))
        return (Fault){value->text, .suggestion = text_nearest(value->text, keywords)};
    /* nvidia-smi prints the driver version beside the CUDA version, and users confuse the two. */
    const Release *supported = version.major >= 100 ? release_for_driver(version.major) : NULL;
    if (version.major >= 100)
        return (Fault){value->text,
                       .suggestion = supported ? version_text(supported->version) : NULL};
    return is_version(value->text) ? no_fault
                                   : (Fault){value->text, .suggestion = version_text(version)};
}

static Fault read_number(Value *value, Strings keywords) {
    const char *rest = value->text;
    if (!text_read_number(&rest, &value->number) || value->number == 0)
        return (Fault){value->text, .suggestion = mistyped_keyword(value->text, keywords)};
    return *rest ? (Fault){value->text, .suggestion = text_format("%d", value->number)} : no_fault;
}

/* As in Docker and Slurm, G, GB and GiB all mean 1024 MiB. A number with no unit is ambiguous. */
static Fault read_memory(Value *value, Strings keywords) {
    static const struct {
        const char *spellings;
        double megabytes;
    } units[] = {{"m mb mi mib", 1}, {"g gb gi gib", 1 << 10}, {"t tb ti tib", 1 << 20}};
    char *unit = NULL;
    double amount = text_matches(value->text, "#*") ? strtod(value->text, &unit) : 0;
    if (!unit)
        return (Fault){value->text, .suggestion = mistyped_keyword(value->text, keywords)};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double megabytes = amount * units[i].megabytes;
        if (text_matches_any(text_lower(text_trim(unit)), units[i].spellings) && megabytes >= 1 &&
            megabytes <= INT_MAX)
            value->number = (int)megabytes;
    }
    const char *with_unit = text_format("%s%s", value->text, amount < 1024 ? "G" : "M");
    return value->number > 0 ? no_fault
                             : (Fault){value->text, .suggestion = *unit ? NULL : with_unit};
}

/* A code that this release lacks is accepted, so that several releases can share a profile. */
static Fault read_codes(Value *value) {
    EACH_STRING (item, text_split(value->text, ",;" WHITE_SPACE)) {
        const char *rest = text_starts_with(text_lower(item), "nvs") ? item + 3 : item;
        int number = 0;
        if (!text_read_number(&rest, &number) || number < 1 || number > 999)
            return (Fault){item, .suggestion = NULL};
        const char *code = message_code((Message){.code = (MessageCode)number});
        if (*rest)
            return (Fault){item, .suggestion = code};
        PUSH(value->list, code);
    }
    return no_fault;
}

/* In -DV=\"1.2\" the backslashes are escapes, but in "C:\lib\" and C:\"a b" they are separators. A
 * quote counts as escaped if its closing quote is escaped too and it does not follow a path. */
static bool opens_escaped_quote(const char *at, Buffer word, char quote) {
    if (at[0] != '\\' || (at[1] != '"' && (at[1] != '\'' || quote)) || quote == '\'')
        return false;
    const char *partner = strchr(at + 2, at[1]);
    const char *before = buffer_text(word);
    return partner && partner[-1] == '\\' &&
           (word.size == 0 || strchr("=({, ", before[word.size - 1]) ||
            (!quote && strchr(before, '=') && !strpbrk(before, ":\\")));
}

/* Copies \"...\" with its quotes, and returns the text after it. Inside, a backslash escapes the
 * same characters as in a shell. Before a letter it is kept, as a Windows path needs. */
static const char *take_escaped_quote(const char *at, Buffer *word) {
    const char *partner = strchr(at + 2, at[1]);
    for (; at <= partner; at++) {
        if (*at == '\\' && strchr(" \"'\\$`#;&|<>()*?!", at[1]))
            at++;
        buffer_add(word, at, 1);
    }
    return at;
}

/* Quotes group words and are removed. Other backslashes are kept, for Windows paths. */
static Fault read_words(Value *value) {
    const char *at = value->text;
    while (*at) {
        Buffer word = {0};
        const char *open = NULL;
        while (*at && (open || !strchr(WHITE_SPACE, *at))) {
            if (opens_escaped_quote(at, word, (char)(open ? *open : 0))) {
                at = take_escaped_quote(at, &word);
                continue;
            }
            if (open ? *at == *open : *at == '"' || *at == '\'')
                open = open ? NULL : at;
            else
                buffer_add(&word, at, 1);
            at++;
        }
        if (open)
            return (Fault){open, .suggestion = text_format("%s%c", open, *open)};
        PUSH(value->list, buffer_text(word));
        at += strspn(at, WHITE_SPACE);
    }
    return no_fault;
}

static Fault expand(const char **path, const char *directory) {
    const char *unset = NULL;
    const char *expanded = path_expand(*path, directory, &unset);
    if (!expanded)
        return (Fault){*path, .unset = unset};
    if (**path == '~' && *expanded == '~' && strchr(*path, '/') &&
        !path_exists(text_until(*path, "/"), directory))
        return (Fault){*path, .suggestion = text_format("~/%s", text_after_first(*path, "/"))};
    *path = expanded;
    return no_fault;
}

static Fault read_path(Value *value, SettingType type, Strings keywords, const char *directory) {
    Fault fault = expand(&value->text, directory);
    if (fault.text || !value->text)
        return fault;
    bool is_bare = text_equal(os_path_name(value->text), value->text);
    /* Never suggest "off": common directory names such as out and obj are two typos from it. */
    const char *meant = is_bare ? mistyped_keyword(value->text, keywords) : NULL;
    if (meant && !text_equal(meant, "off"))
        return (Fault){value->text, .suggestion = meant};
    value->is_version =
        type == TYPE_TOOLKIT && text_number(value->text) > 0 && is_version(value->text);
    if (is_bare && !value->is_version && is_switch(value->text) &&
        !path_exists(value->text, directory))
        return (Fault){value->text,
                       .suggestion = strings_contain(keywords, "auto") ? "auto" : NULL};
    if (!value->is_version && !(type == TYPE_PROGRAM && is_bare))
        value->text = path_absolute(value->text, directory);
    return no_fault;
}

static Fault read_path_list(Value *value, const char *directory) {
    EACH_STRING (entry, os_split_path_list(value->text)) {
        const char *path = text_trim(entry);
        Fault fault = expand(&path, directory);
        if (fault.text)
            return fault;
        /* A variable may hold a list. */
        Strings paths =
            text_equal(path, text_trim(entry)) ? STRINGS(path) : os_split_path_list(path);
        EACH_STRING (each, paths)
            PUSH(value->list, path_absolute(each, directory));
    }
    value->text = os_join_path_list(value->list);
    return no_fault;
}

static Fault read_value(Value *value, SettingType type, Strings keywords, const char *directory) {
    switch (type) {
    case TYPE_KEYWORD:
        return (Fault){value->text, .suggestion = text_nearest(value->text, keywords)};
    case TYPE_TOOLKIT:
    case TYPE_PROGRAM:
    case TYPE_PATH:
        return read_path(value, type, keywords, directory);
    case TYPE_PATH_LIST:
        return read_path_list(value, directory);
    case TYPE_URL:
        return text_matches_any(value->text, "https://* http://* file://*")
                   ? no_fault
                   : (Fault){without_secrets(STRINGS(value->text)).items[0], .suggestion = NULL};
    case TYPE_ARCHS:
        return read_archs(value, keywords);
    case TYPE_CUDA_VERSION:
        return read_cuda_version(value, keywords);
    case TYPE_NUMBER:
        return read_number(value, keywords);
    case TYPE_MEMORY:
        return read_memory(value, keywords);
    case TYPE_NAMES:
        value->list = text_split(value->text, "," WHITE_SPACE);
        return no_fault;
    case TYPE_CODES:
        return read_codes(value);
    case TYPE_WORDS:
        return read_words(value);
    case TYPE_LAUNCH:
        break;
    }
    return no_fault;
}

/* Maps true, no, 0 and similar words to the keyword or the empty value that they mean. */
static const char *usual_spelling(const char *text, const Setting *setting, Strings keywords,
                                  const char *directory) {
    if (means_on(text) && strings_contain(keywords, "on"))
        return "on";
    if (setting == &setting_table[SETTING_GPU_TARGETS] && text_equal(text_lower(text), "native"))
        return "auto";
    if (!means_off(text))
        return text;
    bool takes_folders = setting->type == TYPE_PATH || setting->type == TYPE_PATH_LIST;
    if (takes_folders && path_exists(text, directory))
        return directory ? path_absolute(text, directory) : os_path_join(".", text);
    if (strings_contain(keywords, "off"))
        return "off";
    return !*setting->initial && setting->type != TYPE_LAUNCH ? "" : text;
}

static Message refusal(const Setting *setting, const char *origin, Fault fault) {
    if (fault.unset)
        return message_error(NVS_BAD_VALUE,
                             text_format("%s: %s = %.200s needs the variable %s, which is not set",
                                         origin, setting->name, fault.text, fault.unset),
                             text_format("set %s, or write the path in full", fault.unset));
    if (fault.choices.count > 0)
        return message_error(
            NVS_BAD_VALUE,
            text_format("%s: '%s' in %s is ambiguous, because it may mean %s", origin, fault.text,
                        setting->name, strings_phrase(fault.choices, "or")),
            "write the full name, or the compute capability that is shown after it");
    const char *guess =
        fault.suggestion ? text_format("did you mean '%s'? ", fault.suggestion) : "";
    return message_error(
        NVS_BAD_VALUE,
        text_format("%s: '%.200s' is not a value for %s", origin, fault.text, setting->name),
        text_format("%s%s takes %s", guess, setting->name, setting_values(setting)));
}

void settings_assign(Settings *settings, const Setting *setting, Written written) {
    Value value = {.text = text_trim(written.text), .origin = written.origin};
    Strings keywords = text_split(setting->keywords, " ");
    value.text = *value.text ? usual_spelling(value.text, setting, keywords, written.directory)
                             : setting->initial;
    const char *lower = text_lower(value.text);
    for (Keyword keyword = KEYWORD_NONE + 1; (size_t)keyword < COUNT_OF(keyword_names); keyword++)
        if (text_equal(lower, keyword_names[keyword]) &&
            strings_contain(keywords, keyword_names[keyword]))
            value.keyword = keyword;
    Fault fault = no_fault;
    if (value.keyword != KEYWORD_NONE)
        value.text = lower;
    else if (*value.text)
        fault = read_value(&value, setting->type, keywords, written.directory);

    if (fault.text)
        PUSH(settings->messages, refusal(setting, written.origin, fault));
    else
        settings->values[setting - setting_table] = value;
}
