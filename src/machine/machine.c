#include "machine/machine.h"

#include "machine/aliases.h"
#include "machine/compilers.h"
#include "machine/configured.h"
#include "machine/driver.h"
#include "machine/libraries.h"
#include "machine/link_objects.h"
#include "machine/overlay.h"
#include "machine/runtime_directories.h"
#include "machine/toolkits.h"
#include "machine/trial.h"
#include "os/system.h"

#include <ctype.h>
#include <string.h>

#define SET_FACT(Type, fact, answer)                                                               \
    do {                                                                                           \
        Type *value = NEW(Type);                                                                   \
        *value = (answer);                                                                         \
        machine->facts.fact = value;                                                               \
    } while (0)

Machine machine_open(const Settings *settings) {
    return (Machine){
        .settings = settings,
        .cache = cache_open(settings),
        .facts = {.processor = os_processor(),
                  .ccbin_variable = os_nonempty_variable("NVCC_CCBIN"),
                  .is_outside_vs_prompt = !os_nonempty_variable("VCINSTALLDIR"),
                  .is_under_exec = settings->build.directory != NULL},
    };
}

void machine_clear_facts(Machine *machine) {
    const Python *python = machine->facts.python;
    machine->facts = machine_open(machine->settings).facts;
    machine->facts.python = python;
    machine->messages = (Messages){0};
}

static void cache_driver(const void *machine) {
    Machine copy = *(const Machine *)machine;
    (void)find_driver(&copy);
}

void machine_prefetch_driver(Machine *machine) {
    if (machine->expects_driver && machine->cache.directory && !machine->facts.driver &&
        scratch_path(&machine->scratch, machine->settings))
        machine->driver_task = os_task_start(cache_driver, machine);
    machine->expects_driver = false;
}

bool machine_finish_prefetch(Machine *machine) {
    os_task_wait(machine->driver_task);
    bool was_predicted = machine->is_driver_predicted;
    machine->expects_driver = machine->is_driver_predicted = false;
    if (was_predicted)
        machine_clear_facts(machine);
    return was_predicted;
}

static Driver find_or_predict_driver(Machine *machine) {
    if (machine->driver_task && !os_task_has_ended(machine->driver_task)) {
        Driver predicted = predict_driver(machine);
        machine->is_driver_predicted = predicted.gpus.count > 0;
        if (machine->is_driver_predicted)
            return predicted;
    }
    os_task_wait(machine->driver_task);
    return find_driver(machine);
}

static bool names_a_set_variable(const char *path) {
    if (!platform_traits()->uses_shell) {
        for (const char *at = strchr(path, '%'); at && strchr(at + 1, '%');
             at = strchr(at + 1, '%'))
            if (at[1] != '%' && os_nonempty_variable(text_until(at + 1, "%")))
                return true;
        return false;
    }
    const char *name = text_after_first(path, "$");
    name = name ? name + strspn(name, "{") : "";
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    return length > 0 && os_nonempty_variable(text_slice(name, length));
}

static PathFacts find_path_facts(Machine *machine, Strings paths) {
    PathFacts path_facts = {.scratch = scratch_path(&machine->scratch, machine->settings),
                            .working_directory = os_working_directory(),
                            .aliases = find_aliases(paths)};
    EACH_STRING (path, paths) {
        if (os_file_kind(path) != FILE_MISSING)
            PUSH(path_facts.existing, path);
        if (names_a_set_variable(path))
            PUSH(path_facts.expanding, path);
    }
    return path_facts;
}

static ToolkitHints find_hints_for(Machine *machine, const Question *question) {
    ToolkitHints hints = find_toolkit_hints(machine);
    if (!hints.is_called_by_build || pins_toolkit(machine->settings))
        hints.of_build_system = find_callers_toolkit(machine, question, hints.toolkit);
    if (hints.of_build_system && question->files.count == 0)
        hints.configured_tree = find_configured_tree(question->built_by, os_working_directory());
    if (!hints.is_called_by_build)
        hints.of_build = hints.of_build_system;
    hints.of_directories = find_owning_toolkit(machine, question->library_directories);
    return hints;
}

void machine_answer(Machine *machine, const Question *question) {
    const Toolkit *toolkit = question->toolkit;
    switch (question->kind) {
    case ASK_NOTHING:
        break;
    case ASK_TOOLKIT_HINTS:
        SET_FACT(ToolkitHints, hints, find_hints_for(machine, question));
        break;
    case ASK_TOOLKITS:
        SET_FACT(Toolkits, toolkits, find_toolkits(machine));
        break;
    case ASK_NAMED_TOOLKITS:
        SET_FACT(Toolkits, named_toolkits, find_named_toolkits(machine, toolkit));
        break;
    case ASK_RUNTIME_DIRECTORIES:
        SET_FACT(RuntimeDirectories, runtime_directories, find_runtime_directories(question));
        break;
    case ASK_LINK_FILES:
        SET_FACT(LinkFiles, link_files, find_link_files(question));
        break;
    case ASK_DRIVER:
        SET_FACT(Driver, driver, find_or_predict_driver(machine));
        break;
    case ASK_REQUESTED_COMPILER:
        SET_FACT(Compiler, requested_compiler,
                 find_requested_compiler(machine, toolkit, question->compiler));
        break;
    case ASK_COMPILERS:
        SET_FACT(Compilers, compilers, find_compilers(machine, toolkit));
        break;
    case ASK_DEFAULT_COMPILER:
        SET_FACT(Compiler, default_compiler, find_requested_compiler(machine, toolkit, NULL));
        break;
    case ASK_COMMON_COMPILERS:
        SET_FACT(Compilers, common_compilers, find_compilers(machine, &(Toolkit){0}));
        break;
    case ASK_LIBRARIES:
        SET_FACT(Libraries, libraries, find_libraries(question));
        break;
    case ASK_PATH_FACTS:
        SET_FACT(PathFacts, path_facts, find_path_facts(machine, question->files));
        break;
    case ASK_LINK_UNITS:
        SET_FACT(LinkUnits, link_units, find_link_units(question));
        break;
    case ASK_DISTRIBUTIONS:
        SET_FACT(Strings, distributions, os_distributions());
        break;
    case ASK_OLD_API_DIRECTORY:
        SET_FACT(const char *, old_api_directory, find_old_api_directory(machine));
        break;
    case ASK_TRIAL:
        PUSH(machine->facts.trials, find_trial(machine, toolkit, question->trial));
        break;
    }
}

const Driver *machine_driver(Machine *machine) {
    if (!machine->facts.driver)
        machine_answer(machine, &(Question){.kind = ASK_DRIVER});
    return machine->facts.driver;
}

const Toolkits *machine_toolkits(Machine *machine) {
    if (!machine->facts.toolkits)
        machine_answer(machine, &(Question){.kind = ASK_TOOLKITS});
    return machine->facts.toolkits;
}

const char *machine_scratch_file(Machine *machine, const char *name) {
    const char *directory = scratch_path(&machine->scratch, machine->settings);
    return directory ? os_path_join(directory, name) : NULL;
}
