/* nvcc-safe --safe-fingerprint: prints all that affects an object, besides the arguments and
 * sources. ccache hashes both stdout and stderr, so neither may depend on an earlier call. */
#include "commands/commands.h"

#include "build/setup.h"
#include "machine/digests.h"
#include "os/console.h"
#include "report/output.h"

#include <stdio.h>

static void print_program(const Setup *setup, const char *topic, const char *path,
                          Version version) {
    printf("%s: %s %s %s\n", topic, path, version_text(version),
           file_digest(&setup->machine->cache, path));
}

int command_fingerprint(Invocation invocation) {
    const Setup *setup =
        setup_toolchain(setup_open(invocation.build, invocation.operands), NULL, FRESH_FOR_REFUSAL);
    if (setup_refusal(setup)) {
        messages_print(setup->messages);
        return setup_refusal(setup);
    }

    const Toolchain *toolchain = &setup->toolchain;
    printf("nvcc-safe: %s\n", NVCC_SAFE_VERSION);
    print_program(setup, "nvcc", toolchain->toolkit->nvcc, toolchain->toolkit->version);
    if (toolchain->host && toolchain->host->path)
        print_program(setup, "host compiler", toolchain->host->path, toolchain->host->version);
    printf("targets: %s\n", strings_join(gencodes_names(gencodes_for(toolchain->supports)), " "));
    if (setting_is(&setup->settings, SETTING_GPU_ONLY, KEYWORD_ON) &&
        choice_on(&setup->decisions, TOPIC_GPUS).value)
        printf("only: %s\n", choice_on(&setup->decisions, TOPIC_GPUS).value);
    if (choice_on(&setup->decisions, TOPIC_DRIVER).value)
        printf("driver: %s\n", choice_on(&setup->decisions, TOPIC_DRIVER).value);
    if (choice_on(&setup->decisions, TOPIC_OVERLAY).value)
        printf("overlay: %s\n", choice_on(&setup->decisions, TOPIC_OVERLAY).value);
    printf("repair: %s\n", setup->settings.values[SETTING_BUILD_REPAIR].text);
    /* These include the flags from the settings, from NVCC_*_FLAGS, and from options files. */
    Strings words = {0};
    EACH (const Arg, arg, setup->call.args)
        EACH_STRING (word, arg_words(arg))
            PUSH(words, text_quote(word));
    printf("call: %s\n", strings_join(words, " "));
    return finish_output(0);
}
