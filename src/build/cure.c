#include "build/cure.h"

#include "build/setup.h"
#include "toolchain/remedy.h"

#include <string.h>

const char *advise_cure(Machine *machine, const Remedies *remedies) {
    size_t count = 0;
    for (RemedyKind kind = 0; kind < REMEDY_COUNT; kind++)
        count += remedies->values[kind].count;
    if (count == 0)
        return NULL;
    VersionRange range = remedies_range(remedies);
    if (!version_known(range.oldest) && !version_known(range.newest))
        return advise_exec_fix(machine->settings, NULL);
    TargetSpec spec = find_target_spec(machine, true);
    OtherToolkit other =
        choose_other_toolkit(range, machine_toolkits(machine), &spec, machine->facts.python);
    return other.conflict ? text_format("no other toolkit can help, because %s", other.conflict)
                          : advise_exec_fix(machine->settings, &other);
}

Message with_cure(const Settings *settings, Message message) {
    RemedyKind kind = message.remedy.kind;
    /* Only these can be carried out before the build that the user will type in the shell. */
    bool suits_a_shell =
        kind == REMEDY_TOOLKIT_UP_TO || kind == REMEDY_TOOLKIT_FROM || kind == REMEDY_CONFIGURE;
    if (!suits_a_shell || strstr(message.fix, RUN))
        return message;
    Remedies remedies = {0};
    remedies_add(&remedies, message.remedy);
    Machine machine = machine_open(settings);
    message.fix = text_format("%s; %s", message.fix, advise_cure(&machine, &remedies));
    return message;
}
