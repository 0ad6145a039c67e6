#include "doctor/toolkit_files.h"

#include "machine/probe.h"
#include "machine/toolkit_files.h"
#include "os/loader.h"

#include <string.h>

enum {
    ANSWER_SECONDS = 30
};

/* ptxas prints: Unsupported .version 8.8; current version is '8.4' */
static const char *defect_in_line(const char *line) {
    const char *written = text_after_first(line, "Unsupported .version ");
    const char *read = text_after_first(line, "current version is '");
    if (written && read)
        return text_format("its cicc writes PTX %s, and its ptxas reads only %s",
                           version_text(version_read(written)), version_text(version_read(read)));
    /* GCC and clang word a missing header differently. */
    if (text_matches(line, "*crt/*.h*No such file*") || text_matches(line, "*crt/*.h*not found*"))
        return "it lacks the crt headers";
    if (text_matches(line, "*cuda_runtime.h*No such file*") ||
        text_matches(line, "*cuda_runtime.h*not found*"))
        return "it has no headers";
    return NULL;
}

Strings defects_in_output(const char *output) {
    Strings defects = {0};
    EACH_STRING (line, text_split(output, "\r\n")) {
        const char *defect = defect_in_line(line);
        if (defect)
            strings_add_new(&defects, defect);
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
