#include "diagnose/advice.h"

#include "base/releases.h"
#include "machine/libraries.h"
#include "machine/package_managers.h"
#include "os/search.h"
#include "os/system.h"
#include "proof/local_gpus.h"
#include "toolchain/rank.h"

/* A toolkit must change for the whole build. Where we do not know its command, or may not repeat
 * it, the line starts a shell for the user to build in. */
static const char *exec_line(Build build, Version version) {
    const char *shell = platform_traits()->uses_msvc ? "-- cmd" : "-- bash";
    return text_format("nvcc-safe exec --safe-toolkit-nvcc=%s %s", version_text(version),
                       build.arguments ? build.arguments : shell);
}

const char *advise_older_toolkit(Machine *machine, const Toolchain *toolchain, Version last) {
    TargetSpec spec = find_target_spec(machine, !toolchain->is_cross);
    Build build = machine->settings->build;
    Toolkits usable = {0};
    EACH (const Toolkit, toolkit, *machine_toolkits(machine))
        if (version_compare(toolkit->version, last) <= 0 &&
            (spec.kind == TARGETS_FALLBACK ||
             toolkit_rank(toolkit, &spec) != TOOLKIT_LACKS_TARGETS))
            PUSH(usable, *toolkit);
    const Toolkit *installed = best_toolkit(&usable, &spec);
    const char *rebuild =
        !text_matches_any(LAST(text_split(exec_line(build, last), " ")), "bash cmd")
            ? "clean the build, and run"
            : "clean the build, and build again in the shell that this starts";
    const char *release = version_text(last);
    if (installed)
        return text_format("CUDA %s is the last toolkit that has it, and %s is installed: %s: %s",
                           release, version_text(installed->version), rebuild,
                           exec_line(build, installed->version));
    if (last.major < FIRST_PROVISIONED_MAJOR || toolchain->toolkit->uses_msvc)
        return text_format("CUDA %s is the last toolkit that has it: install that from NVIDIA's "
                           "archive, since nvcc-safe provision cannot; then %s: %s",
                           release, rebuild, exec_line(build, last));
    return text_format("CUDA %s is the last toolkit that has it: %s: nvcc-safe provision "
                       "--libraries --safe-toolkit-nvcc=%s && %s",
                       release, rebuild, release, exec_line(build, last));
}

/* nvcc searches the toolkit's directories, but a link by g++ does not. */
static const char *directory_of(const Toolkit *toolkit, const char *name) {
    Strings directories = extra_library_directories(toolkit->home);
    EACH_STRING (directory, toolkit->library_directories)
        strings_extend(&directories, STRINGS(directory, os_path_join(directory, "stubs")));
    const char *path = first_file(
        directories, STRINGS(library_file_name(name, ".so"), library_file_name(name, ".a")));
    return path ? os_real_path(os_path_parent(path)) : NULL;
}

const char *advise_package(Machine *machine, const Toolkit *toolkit, const char *library,
                           const char *missing) {
    const char *name = text_after(missing, "-l");
    const char *directory = name ? directory_of(toolkit, name) : NULL;
    if (directory)
        return text_format("the toolkit has it, so tell the linker where: export LIBRARY_PATH=%s"
                           "${LIBRARY_PATH:+:$LIBRARY_PATH}",
                           text_quote(directory));
    Row row;
    const char *command = embedded_row("conf/libraries.tsv", library, &row)
                              ? package_install_command(machine, toolkit, (Rows){&row, 1, 1},
                                                        text_ends_with(missing, "_static"))
                              : NULL;
    return command
               ? command
               : text_format("install %s for CUDA %s from NVIDIA, and pass its directories with "
                             "-I and -L if they are outside the toolkit",
                             library, version_text(toolkit->version));
}

PyTorchMismatch find_pytorch_mismatch(Machine machine, const Toolkit *toolkit,
                                      const Python *python) {
    if (!machine.settings || !pytorch_rejects(python, toolkit))
        return (PyTorchMismatch){0};
    machine.facts.python = python;
    machine_answer(&machine, &(Question){.kind = ASK_TOOLKITS});
    TargetSpec spec = find_target_spec(&machine, true);
    return pytorch_mismatch(&machine.facts, machine.settings, &spec, toolkit);
}
