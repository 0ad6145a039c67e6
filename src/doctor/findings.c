#include "doctor/findings.h"

#include "machine/compilers.h"
#include "machine/package_managers.h"
#include "machine/probe.h"
#include "machine/python.h"
#include "os/code_page.h"
#include "os/search.h"
#include "os/system.h"
#include "toolchain/host/compilers.h"

#include <string.h>

static Record ask_child(Machine *machine, Strings question) {
    int seconds = machine->settings->values[SETTING_SMOKE_TIMEOUT].number;
    return driver_child_answer(run_driver_child(machine, question, seconds));
}

/* libcuda.so.1 is a link to libcuda.so.580.65.06. */
static const char *release_in_name(const char *library) {
    const char *real = library ? os_real_path(library) : NULL;
    const char *numbers = real ? text_after_first(os_path_name(real), ".so.") : NULL;
    return numbers && text_matches(numbers, "###.#*") ? numbers : NULL;
}

static void examine_gpus(DoctorFindings *found, Machine *machine) {
    machine->cache.refreshes = true;
    const Driver *driver = found->driver = machine_driver(machine);
    machine->cache.refreshes = false;
    found->driver_release = release_in_name(driver->library);
    Record answer = {0};
    if (driver->state == DRIVER_READY)
        answer = ask_child(machine, STRINGS("properties"));
    for (size_t i = 0; i < driver->gpus.count; i++)
        PUSH(found->properties, properties_of(answer, (int)i, driver->gpus.items[i].arch));
}

/* The chosen toolkit is added first, since a setting may name one that no search finds. */
static void examine_toolkits(DoctorFindings *found, Machine *machine) {
    const Toolkit *chosen = found->toolchain->toolkit;
    if (chosen)
        PUSH(found->toolkits, (FoundToolkit){.toolkit = chosen});
    EACH (const Toolkit, toolkit, *machine_toolkits(machine))
        if (!chosen || !text_equal(toolkit->home, chosen->home))
            PUSH(found->toolkits, (FoundToolkit){.toolkit = toolkit});
    found->chosen = chosen ? found->toolkits.items : NULL;
    found->how_to_reinstall = chosen ? advise_reinstall(chosen) : NULL;

    EACH (FoundToolkit, installed, found->toolkits)
        if (version_known(installed->toolkit->version))
            installed->defects = toolkit_defects(machine, installed->toolkit);
}

/* A trial compile does not link, so the smoke program is linked here even if it cannot run. */
static void examine_smoke(DoctorFindings *found, Machine *machine) {
    machine->cache.refreshes = true;
    found->smoke = smoke_prove(machine, found->toolchain);
    machine->cache.refreshes = false;
    messages_extend(&found->messages,
                    smoke_messages(found->settings, found->toolchain, found->smoke));

    bool has_run = false;
    EACH (const SmokeResult, result, found->smoke)
        has_run |= result->verdict != SMOKE_SKIPPED;
    const char *program = machine_scratch_file(machine, os_program_name("smoke"));
    if (has_run || !program)
        return;
    Outcome outcome = smoke_build(machine, found->toolchain, program);
    const char *missing = strstr(buffer_text(outcome.output), "cannot find ");
    if (!outcome_ok(outcome))
        found->link_error = missing ? text_until(missing, ":\r\n") : summarize_error(outcome);
}

static void examine_runtime(DoctorFindings *found, Machine *machine) {
    found->runtime = runtime_of(found->chosen->toolkit);
    if (found->runtime.name)
        found->loaded_runtime = record_get(
            ask_child(machine, STRINGS("library", found->runtime.name, "cudaMalloc")), "path");
}

static const Compiler *compiler_at(Compilers compilers, const char *path) {
    EACH (const Compiler, compiler, compilers)
        if (path && (os_same_file(compiler->path, path) || text_equal(compiler->directory, path)))
            return compiler;
    return NULL;
}

static void examine_compilers(DoctorFindings *found, Machine *machine) {
    const Compiler *requested = machine->facts.requested_compiler;
    const char *processor = requested && requested->processor && requested->family != FAMILY_MSVC
                                ? requested->processor
                                : processor_named(os_processor());
    Compilers installed = find_compilers(machine, found->toolkits.items[0].toolkit);
    /* No compiler is requested here, so GCC sorts first, and newer versions before older ones. */
    found->compilers = compilers_to_try(&(Compiler){0}, processor, installed);
    if (requested && requested->path && !compiler_at(found->compilers, requested->path))
        PUSH(found->compilers, *requested);
    if (requested && can_compile(found)) {
        const Compiler *named = compiler_at(found->compilers, found->toolchain->trial.ccbin);
        found->host = named ? named : compiler_at(found->compilers, requested->path);
    }
}

/* Trial compiles are cached under the -ccbin that a build would use, so the same one is passed. */
static void examine_compatibility(const DoctorFindings *found, FoundToolkit *installed,
                                  Machine *machine, bool try_all) {
    const Toolkit *toolkit = installed->toolkit;
    const Facts *facts = &machine->facts;
    bool is_planned = installed == found->chosen && facts->trials.count > 0;
    const char *requested_ccbin = is_planned ? facts->trials.items[0].ccbin : NULL;
    Compiler requested =
        is_planned ? *facts->requested_compiler : find_requested_compiler(machine, toolkit, NULL);
    bool is_complete = version_known(toolkit->version) && installed->defects.count == 0;

    EACH (const Compiler, compiler, found->compilers) {
        MatrixCell cell = {0};
        if (is_complete && requested.path && !requested.defect &&
            os_same_file(requested.path, compiler->path))
            cell = compatibility_of(machine, toolkit, &requested, requested_ccbin, try_all);
        else if (is_complete && compiler_ccbin(compiler))
            cell = compatibility_of(machine, toolkit, compiler, compiler_ccbin(compiler), try_all);
        PUSH(installed->cells, cell);
    }
}

/* On Linux, only its depend mode keeps nvcc-safe from changing places with it. */
static const char *find_unaware_ccache(Machine *machine) {
    Strings found = search_program("ccache", path_directories());
    if (found.count == 0)
        return NULL;
    Strings words = STRINGS(found.items[0], "--show-config");
    int seconds = machine->settings->values[SETTING_SMOKE_TIMEOUT].number;
    const char *config = buffer_text(os_run(machine_probe(machine, words, seconds)).output);
    bool stays_in_front =
        strstr(config, "depend_mode = true") || !text_equal(os_system_name(), "linux");
    return stays_in_front && !strstr(config, "--safe-fingerprint") ? found.items[0] : NULL;
}

DoctorFindings *examine(const Setup *setup, bool try_all) {
    Machine *machine = setup->machine;
    DoctorFindings *found = NEW(DoctorFindings);
    *found = (DoctorFindings){
        .settings = &setup->settings,
        .toolchain = &setup->toolchain,
        .decisions = &setup->decisions,
        .temp = machine->scratch.path ? os_path_parent(machine->scratch.path) : NULL,
        .cache = machine->cache.directory,
    };
    messages_extend(&found->messages, setup->messages);
    messages_extend(&found->messages, setup->decisions.if_failed);

    if (!setup->launcher)
        found->unaware_ccache = find_unaware_ccache(machine);
    examine_gpus(found, machine);
    examine_toolkits(found, machine);
    const Python *python = find_active_python();
    messages_extend(&found->messages, python_warnings(python));
    found->pytorch = examine_pytorch(setup, python);
    if (can_compile(found)) {
        examine_smoke(found, machine);
        examine_runtime(found, machine);
        /* The test program built, so nvcc did find any file that we reported as missing.
         * It uses too few headers to vouch for those. */
        if (found->temp && !found->link_error)
            found->toolkits.items[0].defects = header_defects(found->toolchain->toolkit);
    }
    if (found->toolkits.count > 0)
        examine_compilers(found, machine);
    EACH (FoundToolkit, installed, found->toolkits)
        examine_compatibility(found, installed, machine, try_all);
    return found;
}
