/* nvcc-safe explain ARGS...: the command that would run, and why. */
#include "commands/commands.h"

#include "commands/options.h"
#include "doctor/diagnosis.h"
#include "os/console.h"
#include "os/system.h"
#include "proof/smoke.h"
#include "report/output.h"
#include "steps/nvcc/command.h"
#include "steps/nvcc/overlap.h"
#include "steps/nvcc/smoke_test.h"

#include <stdio.h>

/* Scripts read the JSON members, so those never change. */
static const struct {
    const char *member, *label;
} topics[] = {
    [TOPIC_MODE] = {"mode", "mode"},
    [TOPIC_TOOLKIT] = {"toolkit", "toolkit"},
    [TOPIC_GPUS] = {"gpus", "gpus"},
    [TOPIC_DRIVER] = {"driver", "driver"},
    [TOPIC_HOST_COMPILER] = {"host_compiler", "host compiler"},
    [TOPIC_OVERLAY] = {"overlay", "overlay"},
    [TOPIC_TARGETS] = {"targets", "targets"},
    [TOPIC_LIBRARIES] = {"libraries", "libraries"},
    [TOPIC_THREADS] = {"threads", "threads"},
    [TOPIC_FLAGS] = {"flags", "flags"},
    [TOPIC_LAUNCHER] = {"launcher", "launcher"},
    [TOPIC_TEMP] = {"temp", "temp"},
    [TOPIC_CACHE] = {"cache", "cache"},
    [TOPIC_SMOKE_KERNEL] = {"smoke_kernel", "smoke kernel"},
};

typedef struct {
    Messages messages;
    int refusal;
    Command command; /* no words if the call is refused */
    LIST_OF(Choice) choices;
} Explanation;

static void explain_smoke(const Step *step, Explanation *explanation) {
    const char *skipped = step->plan.toolchain.smoke.skipped;
    SmokeResults results = smoke_cached_results(step->machine, &step->plan.toolchain);
    Strings parts = {0};
    EACH (const SmokeResult, result, results)
        PUSH(parts,
             text_format("%s on GPU %d, %s",
                         result->verdict == SMOKE_NOT_RUN ? "not run yet"
                                                          : smoke_verdict_name(result->verdict),
                         result->ordinal, result->gpu->name));
    PUSH(explanation->choices,
         (Choice){TOPIC_SMOKE_KERNEL, skipped ? "skipped" : strings_join(parts, "; "),
                  skipped ? skipped : "it runs once for each GPU, driver, toolkit and compiler",
                  step->settings.values[SETTING_SMOKE_MODE].origin});
    messages_extend(&explanation->messages,
                    smoke_messages(&step->settings, &step->plan.toolchain, results));
}

static void explain_setting(const Step *step, Explanation *explanation, SettingId id, Topic topic) {
    const Value *value = &step->settings.values[id];
    if (*value->text && step->job.mode != MODE_QUERY)
        PUSH(explanation->choices,
             (Choice){topic, value->text, "named in the settings", value->origin});
}

/* The plan cannot know what nvcc's dry run and the trial will show. */
static Choice way_of(const Step *step, Choice planned) {
    const char *why_not =
        step->plan.resources.overlaps && !step_refusal(step) ? why_not_overlapped(step) : NULL;
    return why_not ? (Choice){TOPIC_THREADS, PLAIN_NVCC, why_not, planned.origin} : planned;
}

static Explanation explain(const Step *step) {
    Explanation explanation = {0};
    messages_extend(&explanation.messages, step->messages);
    explanation.refusal = step_refusal(step);
    if (step->is_bad_input)
        return explanation;
    PUSH(explanation.choices, (Choice){TOPIC_MODE, mode_name(step->job.mode),
                                       "determined by the nvcc options", "the build"});
    EACH (const Choice, choice, step->plan.decisions.choices)
        PUSH(explanation.choices, choice->topic == TOPIC_THREADS ? way_of(step, *choice) : *choice);
    explain_setting(step, &explanation, SETTING_BUILD_FLAGS, TOPIC_FLAGS);
    explain_setting(step, &explanation, SETTING_BUILD_LAUNCHER, TOPIC_LAUNCHER);

    /* Each call's directory has a random name, so a pattern is shown. */
    const Scratch *scratch = &step->machine->scratch;
    const char *temp =
        scratch->path ? os_path_join(os_path_parent(scratch->path), SCRATCH_PREFIX "XXXXXX") : NULL;
    PUSH(explanation.choices, (Choice){TOPIC_TEMP, temp ? temp : "none", scratch->reason,
                                       temp ? scratch->origin : "the system"});
    const char *cache = step->machine->cache.directory;
    const Value *setting = &step->settings.values[SETTING_CACHE_DIR];
    const char *why_none = setting->keyword == KEYWORD_OFF ? "cache.dir is off"
                                                           : "no private directory can be written";
    PUSH(explanation.choices,
         (Choice){TOPIC_CACHE, cache ? cache : "none",
                  cache ? "private and writable"
                        : text_format("%s, so every call examines the machine again", why_none),
                  setting->origin});
    if (smoke_test_applies(step))
        explain_smoke(step, &explanation);

    Rewritten rewritten;
    explanation.refusal = messages_have_error(explanation.messages) ? EXIT_REFUSED : 0;
    if (!explanation.refusal)
        explanation.command = nvcc_command(step, step->plan.edits, temp, &rewritten);
    return explanation;
}

static void print_command(Command command) {
    Strings words = {0};
    EACH_STRING (word, command.words)
        PUSH(words, platform_traits()->quote(word));
    printf("%s\n\nenvironment\n", strings_join(words, " "));
    EACH (const Variable, variable, command.environment)
        printf("    %s=%s\n", variable->name,
               variable->value ? platform_traits()->quote(variable->value) : "");
}

static void print_text(const Step *step, Explanation explanation) {
    if (explanation.command.words.count > 0)
        print_command(explanation.command);
    EACH (const Choice, choice, explanation.choices)
        printf("%s: %s\n    %s [%s]\n", topics[choice->topic].label, choice->value, choice->reason,
               choice->origin);
    if (step->settings.profiles.count > 0 && !step->is_bad_input)
        printf("profiles: %s\n", strings_join(step->settings.profiles, ", "));
    (void)fflush(stdout);
    messages_print(explanation.messages);
    messages_print(step->plan.decisions.if_failed);
}

static void print_json(const Step *step, Explanation explanation) {
    json_t *environment = json_object();
    EACH (const Variable, variable, explanation.command.environment)
        json_object_set_new(environment, variable->name, json_of_text(variable->value));
    json_t *choices = json_object();
    EACH (const Choice, choice, explanation.choices)
        json_object_set_new(choices, topics[choice->topic].member,
                            json_pack("{s:o, s:o, s:o}", "value", json_of_text(choice->value),
                                      "reason", json_of_text(choice->reason), "origin",
                                      json_of_text(choice->origin)));

    json_t *settings = json_object();
    for (size_t id = 0; id < SETTING_COUNT; id++) {
        const Value *value = &step->settings.values[id];
        json_object_set_new(settings, setting_table[id].name,
                            json_pack("{s:o, s:o}", "value", json_of_text(value->text), "origin",
                                      json_of_text(value->origin)));
    }
    json_print(json_pack("{s:b, s:o, s:o, s:o, s:o, s:o, s:o, s:o}",            //
                         "refused", explanation.refusal,                        //
                         "command", json_of_strings(explanation.command.words), //
                         "environment", environment, "choices", choices,        //
                         "settings", settings,                                  //
                         "profiles", json_of_strings(step->settings.profiles),  //
                         "messages", json_of_messages(explanation.messages),    //
                         "messages_if_failed", json_of_messages(step->plan.decisions.if_failed)));
}

int command_explain(Invocation invocation) {
    Strings arguments = invocation.operands;
    /* With no arguments, show the choices of an ordinary compile. */
    bool is_bare = true;
    EACH_STRING (word, arguments)
        is_bare &= text_starts_with(word, "--safe-");
    if (is_bare)
        strings_extend(&arguments, STRINGS("-c", "example.cu"));

    const Step *step = step_prepare(invocation.build, arguments, FRESH_FOR_ADVICE);
    Explanation explanation = explain(step);
    if (option_value(invocation, "--json"))
        print_json(step, explanation);
    else
        print_text(step, explanation);
    return finish_output(explanation.refusal);
}
