#include "steps/pytorch_dialect.h"

#include "args/host_call.h"
#include "build/events.h"
#include "machine/python.h"
#include "os/preload.h"
#include "plan/repairs.h"

#include <string.h>

void use_pytorch_dialect(Settings *settings, Strings include_directories, Strings flags) {
    const char *needed = settings->build.directory && os_has_preloading() &&
                                 setting_is(settings, SETTING_BUILD_REPAIR, KEYWORD_ON)
                             ? dialect_of_pytorch_in(include_directories)
                             : NULL;
    const Setting *setting = &setting_table[SETTING_BUILD_DIALECT];
    if (!needed || !strstr(setting->keywords, needed) ||
        (!setting_is(settings, SETTING_BUILD_DIALECT, KEYWORD_AUTO) &&
         strcmp(settings->values[SETTING_BUILD_DIALECT].text, needed) >= 0))
        return;
    settings_assign(settings, setting, (Written){needed, "PyTorch", NULL});
    const char *requested = last_dialect(flags);
    Message warning = message_warning(
        NVS_PYTORCH_DIALECT,
        text_format("the build asks for %s, but PyTorch's headers need %s; using that for every "
                    "file of the extension",
                    requested ? requested : "", needed),
        "remove the extension's -std flags; build.repair = off disables this repair");
    emit(settings, (Messages){&warning, dialect_raised(settings, requested) != NULL, 1}, false);
}
