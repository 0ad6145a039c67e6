/* nvcc-safe doctor: examine the whole chain, or save this machine as a profile. */
#include "commands/commands.h"

#include "commands/options.h"
#include "doctor/report.h"
#include "os/console.h"
#include "report/machine_profile.h"
#include "report/output.h"

#include <stdio.h>

static int refuse_to_save(const char *path, const char *reason, const char *fix) {
    return fail_with(EXIT_REFUSED, NVS_PROFILE_NOT_SAVED,
                     text_format("%s was not saved: %s", path, reason), fix);
}

static int save_profile(const char *path, bool may_overwrite, const Driver *driver) {
    if (driver->gpus.count == 0)
        return refuse_to_save(path, "no GPU is visible",
                              "run this on the machine that will run the programs; to see why no "
                              "GPU is visible here, run nvcc-safe doctor");
    if (!may_overwrite && os_file_kind(path) != FILE_MISSING)
        return refuse_to_save(path, "it exists",
                              "add --force to overwrite it, or write --save-profile=FILE");
    if (!os_save_file(path, machine_profile(driver), may_overwrite))
        return refuse_to_save(path, os_error(), "name a file that can be written");
    printf("Saved %s.\n", path);
    return finish_output(0);
}

int command_doctor(Invocation invocation) {
    bool as_json = option_value(invocation, "--json") != NULL;
    bool try_all = option_value(invocation, "--try-all") != NULL;
    bool may_overwrite = option_value(invocation, "--force") != NULL;
    const char *profile = option_value(invocation, "--save-profile");
    if (profile ? as_json || try_all : may_overwrite)
        return usage_error(
            "doctor",
            "--force needs --save-profile, and --save-profile takes no option but --force");
    Settings settings = settings_load(invocation.build, invocation.setting_flags);
    if (profile && !messages_have_error(settings.messages)) {
        Machine machine = machine_open(&settings);
        machine.cache.refreshes = true;
        return save_profile(*profile ? profile : "nvcc-safe.ini", may_overwrite,
                            machine_driver(&machine));
    }

    const Setup *setup =
        setup_toolchain(setup_open(invocation.build, invocation.setting_flags), NULL, FRESH_ALWAYS);
    if (setup->is_bad_input) {
        messages_print(setup->messages);
        return EXIT_BAD_INPUT;
    }
    const DoctorFindings *found = examine(setup, try_all);
    const Diagnosis *diagnosis = diagnose(found);
    (as_json ? report_as_json : report_on_screen)(found, diagnosis);
    return finish_output(diagnosis->first_broken ? EXIT_REFUSED : 0);
}
