/* nvcc-safe --safe-fingerprint: prints all that affects an object, besides the arguments and
 * sources. ccache hashes both stdout and stderr, so neither may depend on an earlier call. */
#include "commands/commands.h"

#include "machine/digests.h"
#include "os/console.h"
#include "report/output.h"
#include "steps/step.h"

#include <stdio.h>

static void print_program(const Step *step, const char *topic, const char *path, Version version) {
    printf("%s: %s %s %s\n", topic, path, version_text(version),
           file_digest(&step->machine->cache, path));
}

int command_fingerprint(Invocation invocation) {
    const Step *step =
        step_ordinary(invocation.build, NULL, invocation.operands, FRESH_FOR_REFUSAL);
    if (step_refusal(step)) {
        messages_print(step->messages);
        return step_refusal(step);
    }

    const Plan *plan = &step->plan;
    printf("nvcc-safe: %s\n", NVCC_SAFE_VERSION);
    print_program(step, "nvcc", plan->toolkit->nvcc, plan->toolkit->version);
    if (plan->host && plan->host->path)
        print_program(step, "host compiler", plan->host->path, plan->host->version);
    printf("targets: %s\n", strings_join(gencodes_names(plan->gpu_gencodes), " "));
    if (setting_is(&step->settings, SETTING_GPU_ONLY, KEYWORD_ON) &&
        plan_choice(plan, TOPIC_GPUS).value)
        printf("only: %s\n", plan_choice(plan, TOPIC_GPUS).value);
    if (plan_choice(plan, TOPIC_DRIVER).value)
        printf("driver: %s\n", plan_choice(plan, TOPIC_DRIVER).value);
    if (plan_choice(plan, TOPIC_OVERLAY).value)
        printf("overlay: %s\n", plan_choice(plan, TOPIC_OVERLAY).value);
    printf("repair: %s\n", step->settings.values[SETTING_BUILD_REPAIR].text);
    /* These include the flags from the settings, from NVCC_*_FLAGS, and from options files. */
    Strings words = {0};
    EACH (const Arg, arg, step->call.args)
        EACH_STRING (word, arg_words(arg))
            PUSH(words, text_quote(word));
    printf("call: %s\n", strings_join(words, " "));
    return finish_output(0);
}
