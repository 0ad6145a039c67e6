#include "steps/launcher/outer_ccache.h"

#include "build/events.h"
#include "os/preload.h"
#include "os/resources.h"
#include "os/search.h"
#include "os/system.h"
#include "plan/flags/launcher.h"

#include <string.h>

/* ccache 4 sets this for its compiler, so most calls need not look for ccache at all. */
#define DISABLE_VARIABLE "CCACHE_DISABLE"
/* These would undo what keeps a hit from being stale. */
#define OVERRIDDEN_SETTINGS "compiler*=* depend_mode=* run_second_cpp=*"

enum {
    QUERY_TIMEOUT_SECONDS = 10,
    PATH_BYTE_LIMIT = 1 << 16,
};

static void set_launcher(const char *path) {
    os_set_variable(setting_variable(&setting_table[SETTING_BUILD_LAUNCHER]), path);
}

/* A link by which ccache poses as a compiler stands for the next one on PATH, as it does for
 * ccache.
 */
static const char *real_compiler(const char *name) {
    EACH_STRING (path, search_program(name, path_directories()))
        if (!is_compiler_cache_link(path))
            return path;
    return text_equal(name, os_path_name(name)) ? name : real_compiler(os_path_name(name));
}

Strings take_over_from_cache(Strings command) {
    const char *program = command.items[0];
    if (is_compiler_cache_link(program))
        set_launcher(os_real_path(program));
    size_t compiler = command.count > 1 && launcher_kind(program) != LAUNCHER_OTHER ? 1 : 0;
    Strings settings = {0};
    for (; compiler > 0 && compiler + 1 < command.count; compiler++) {
        const char *word = command.items[compiler];
        if (word[strspn(word, CCACHE_KEY_LETTERS)] != '=')
            break;
        if (!text_matches_any(word, OVERRIDDEN_SETTINGS))
            PUSH(settings, word);
    }
    if (settings.count > 0)
        os_set_variable(CCACHE_SETTINGS_VARIABLE, strings_join(settings, "\n"));

    Strings rest = STRINGS(real_compiler(command.items[compiler]));
    strings_extend(&rest, strings_after(command, compiler + 1));
    return rest;
}

/* The file that tells the compile which ccache it has replaced. The name is that of a cache entry,
 * so that one which is never read gets removed too. */
static const char *handover_path(const Cache *cache, int process) {
    return cache->directory ? text_format("%s/ccache.%d-%s.nvcc-safe", cache->directory, process,
                                          os_machine_name())
                            : NULL;
}

static bool hashes_our_choices(const char *ccache) {
    Outcome outcome =
        os_run((Command){STRINGS(ccache, "--get-config", "compiler_check"), .kind = CHILD_PROBE,
                         .timeout_seconds = QUERY_TIMEOUT_SECONDS});
    return strstr(buffer_text(outcome.output), "--safe-fingerprint") != NULL;
}

bool may_run_below_ccache(const Step *step) {
    const Job *job = &step->job;
    bool preprocesses = call_last(&step->call, ROLE_PREPROCESS) != NULL;
    const char *ccache = NULL;
    int process = step_refusal(step) || job->mode == MODE_QUERY || job->dry_run ||
                          !(preprocesses || os_variable(DISABLE_VARIABLE))
                      ? 0
                      : os_ancestor_running("ccache", &ccache);
    if (process == 0 || (!preprocesses && hashes_our_choices(ccache)))
        return true;
    const char *handover = handover_path(&step->machine->cache, process);
    if (preprocesses && handover)
        (void)os_replace_file(handover, ccache, strlen(ccache));
    /* When its preprocessor fails, ccache hands the compile over, so the user need not be told. */
    return !preprocesses &&
           emit_error(&step->settings, NVS_CCACHE_UNAWARE,
                      "ccache would store this object under a command that does not name its GPUs "
                      "or its toolkit, and would return it for others",
                      "to make ccache hash those too, " RUN "ccache --set-config "
                      "'compiler_check=%compiler% --version; nvcc-safe --safe-fingerprint'");
}

void resume_after_ccache(Build build) {
    if (!os_variable(DISABLE_VARIABLE))
        return;
    Settings settings = settings_load(build, (Strings){0});
    Cache cache = cache_open(&settings);
    const char *handover = handover_path(&cache, os_process_id());
    const char *ccache = handover ? file_head(handover, PATH_BYTE_LIMIT) : "";
    if (!*ccache)
        return;
    os_remove_tree(handover);
    os_set_variable(DISABLE_VARIABLE, NULL);
    set_launcher(ccache);
}
