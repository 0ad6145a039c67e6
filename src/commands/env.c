/* nvcc-safe env: prints the choices as variables, for tools that do not call nvcc-safe. */
#include "commands/commands.h"

#include "build/setup.h"
#include "commands/options.h"
#include "diagnose/advice.h"
#include "machine/package_managers.h"
#include "machine/python.h"
#include "machine/standard_layout.h"
#include "os/console.h"
#include "os/system.h"
#include "report/output.h"
#include "report/shells.h"
#include "toolchain/exports.h"

#include <stdio.h>

static int print_json(Variables variables) {
    json_t *document = json_object();
    EACH (const Variable, variable, variables)
        json_object_set_new(document, variable->name, json_of_text(variable->value));
    json_print(document);
    return finish_output(0);
}

/* Prints every variable or none, because setting only some of them would mix two toolkits. */
static int print_script(const Shell *shell, Variables variables) {
    Strings lines = {0};
    EACH (const Variable, variable, variables) {
        PUSH(lines, shell->assignment(*variable));
        if (!LAST(lines))
            return fail_with(
                EXIT_REFUSED, NVS_UNQUOTABLE_VALUE,
                text_format("%s cannot be written for %s: %s", variable->name, shell->name,
                            variable->value),
                "use another shell, or move the toolkit or compiler to a simpler path");
    }
    printf("%s\n", strings_join(lines, "\n"));
    return finish_output(0);
}

int command_env(Invocation invocation) {
    const char *name = option_value(invocation, "--shell");
    bool as_json = option_value(invocation, "--json") != NULL;
    const Shell *shell = shell_named(name ? text_lower(name) : "sh");
    if (name && as_json)
        return usage_error("env", "env takes either --json or --shell");
    if (!shell)
        return usage_error("env", text_format("--shell takes %s, and not '%s'",
                                              strings_phrase(shell_names(), "or"), name));
    const Python *python = option_value(invocation, "--no-pytorch") ? NULL : find_active_python();
    const Setup *setup = setup_toolchain(setup_open(invocation.build, invocation.setting_flags),
                                         python, FRESH_FOR_ADVICE);
    Messages messages = setup->messages;
    messages_extend(&messages, python_warnings(python));
    PyTorchMismatch mismatch =
        find_pytorch_mismatch(*setup->machine, setup->toolchain.toolkit, python);
    if (mismatch.warning.text)
        PUSH(messages, mismatch.warning);
    messages_print(messages_due(setup->machine, messages));
    if (setup_refusal(setup))
        return setup_refusal(setup);
    /* A compile prints these when nvcc fails, but the tool will run nvcc without us. */
    messages_print(setup->decisions.if_failed);

    /* No tool can link with NVIDIA's wheels as they are laid out. */
    const Toolkit *toolkit = setup->toolchain.toolkit;
    const char *root = is_from_wheels(toolkit) ? root_with_standard_layout(toolkit) : NULL;
    Variables variables =
        toolchain_exports(&setup->toolchain, root, cuda_pytorch(python), shell->word, os_variable);
    return as_json ? print_json(variables) : print_script(shell, variables);
}
