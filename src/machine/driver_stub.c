#include "machine/driver_stub.h"

#include "os/files.h"
#include "os/process.h"
#include "os/resources.h"
#include "os/search.h"
#include "os/system.h"

#include <string.h>

/* A program that does load it gets CUDA_ERROR_STUB_LIBRARY, as from NVIDIA's stub. */
#define STUB_FUNCTION "static int stub(void) { return 34; }\n"
#define ALIAS "int %s%s(void) __attribute__((alias(\"stub\")));\n"
#define HEADERS STRINGS("cuda.h", "cudaGL.h", "cudaEGL.h", "cudaVDPAU.h", "cudaProfiler.h")

enum {
    HEADER_BYTE_LIMIT = 16 << 20,
    COMPILE_SECONDS = 60,
};

/* The headers paste the suffixes of the per-thread functions with macros, so each name gets both.
 */
static const char *stub_source(const char *include) {
    Strings names = {0};
    EACH_STRING (header, HEADERS)
        EACH_STRING (line,
                     text_split(file_head(os_path_join(include, header), HEADER_BYTE_LIMIT), "\n"))
            EACH_STRING (word, strstr(line, "CUDAAPI") || strstr(line, "#define cu")
                                   ? text_split(line, "(),;*" WHITE_SPACE)
                                   : (Strings){0})
                if (text_starts_with(word, "cu") && word[2] >= 'A' && word[2] <= 'Z' &&
                    !strstr(word, "_pt"))
                    strings_add_new(&names, word);
    Buffer source = {0};
    buffer_add_text(&source, STUB_FUNCTION);
    EACH_STRING (name, names)
        EACH_STRING (suffix, STRINGS("", "_ptds", "_ptsz"))
            buffer_add_text(&source, text_format(ALIAS, name, suffix));
    return buffer_text(source);
}

void make_driver_stub(const char *directory, const char *include) {
    Strings compilers = search_program("cc", path_directories());
    strings_extend(&compilers, search_program("gcc", path_directories()));
    const char *source = text_format("%s/partial-%d.c", directory, os_process_id());
    const char *partial = text_format("%s.so", source);
    if (compilers.count > 0 && os_make_directories(directory) &&
        os_save_file(source, stub_source(include), true) &&
        outcome_ok(os_run((Command){STRINGS(compilers.items[0], "-shared", "-fPIC", "-nostdlib",
                                            "-Wl,-soname,libcuda.so.1", source, "-o", partial),
                                    .kind = CHILD_PROBE, .timeout_seconds = COMPILE_SECONDS})))
        (void)os_rename(partial, os_path_join(directory, "libcuda.so"));
    os_remove_tree(source);
    os_remove_tree(partial);
}
