#include "doctor/toolkit_files.h"

#include "base/failure_table.h"
#include "machine/probe.h"
#include "machine/toolkit_files.h"
#include "os/loader.h"

#include <string.h>

enum {
    ANSWER_SECONDS = 30
};

Strings defects_in_output(const char *output) {
    Strings defects = {0};
    Renames lines = known_lines(output, "defect");
    EACH (const Rename, line, lines) {
        /* ptxas prints: Unsupported .version 8.8; current version is '8.4' */
        Rename versions[] = {
            {"{written}", version_text(version_read(text_after_first(line->from, ".version ")))},
            {"{read}", version_text(version_read(text_after_first(line->from, "version is '")))}};
        strings_add_new(&defects,
                        renames_apply((Renames){versions, COUNT_OF(versions), 0}, line->to));
    }
    return defects;
}

Runtime runtime_of(const Toolkit *toolkit) {
    Runtime runtime = {0};
    const char *pattern = os_shared_library_pattern("cudart");
    EACH_STRING (directory, toolkit->library_directories) {
        Strings names = os_list_directory(directory);
        runtime.has_static |= strings_contain(names, os_static_library_name("cudart"));
        /* Programs ask for libcudart.so.12, not for the libcudart.so.12.4.127 beside it. */
        EACH_STRING (name, names) {
            if (text_matches(name, pattern) &&
                (!runtime.name || strlen(name) < strlen(runtime.name))) {
                runtime.name = name;
                runtime.directory = os_real_path(directory);
            }
        }
    }
    return runtime;
}

static Strings defects_in_phase(Machine *machine, const Toolkit *toolkit, const char *phase,
                                const char *name) {
    const char *source = machine_scratch_file(machine, name);
    if (!source || !os_replace_file(source, "\n", 1))
        return (Strings){0};
    Strings words = STRINGS(toolkit->command, phase, source, "-o", text_format("%s.out", source));
    Outcome outcome = os_run(machine_probe(machine, words, ANSWER_SECONDS));
    return defects_in_output(buffer_text(outcome.output));
}

Strings header_defects(const Toolkit *toolkit) {
    Strings defects = {0};
    if (has_foreign_headers(toolkit))
        PUSH(defects, text_format("its runtime headers are those of CUDA %s",
                                  version_text(toolkit->header_version)));
    /* From CUDA 12 on, even cuda_fp16.h includes a header of CCCL. */
    if (toolkit->header_version.major >= 12 &&
        !toolkit_has_header(toolkit, "thrust/version.h", os_read_file))
        PUSH(defects, "it has no CCCL (Thrust, CUB and libcu++)");
    return defects;
}

/* nvcc is run because only it knows where its files should be. A .cup file is already preprocessed,
 * so it reaches cicc and ptxas even with no headers or an unsupported compiler. */
Strings toolkit_defects(Machine *machine, const Toolkit *toolkit) {
    Strings defects = defects_in_phase(machine, toolkit, "-E", "empty.cu");
    strings_extend(&defects, defects_in_phase(machine, toolkit, "-cubin", "empty.cup"));
    EACH_STRING (name, find_missing_parts(toolkit, NEEDS_COMPILER | NEEDS_DEVICE_LINKER))
        strings_add_new(&defects, text_format("it has no %s", name));
    strings_extend(&defects, header_defects(toolkit));
    Runtime runtime = runtime_of(toolkit);
    if (toolkit->library_directories.count > 0 && !runtime.name && !runtime.has_static)
        PUSH(defects, "it has no cudart");
    return defects;
}
