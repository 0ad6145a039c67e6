#include "exec/reconfigure.h"

#include "args/words.h"
#include "machine/configured.h"
#include "machine/standard_layout.h"
#include "os/code_page.h"
#include "os/files.h"
#include "os/search.h"
#include "os/system.h"

#include <jansson.h>
#include <string.h>

/* What CMake's own modules find in a toolkit. */
#define TOOLKIT_ENTRIES                                                                            \
    "CMAKE_CUDA_COMPILER_TOOLKIT* CUDAToolkit_* _*CUDAToolkit* CUDA_*_LIBRARY CUDA_CUDART "        \
    "CUDA_NVCC_EXECUTABLE CUDA_TOOLKIT_* CUDA_VERSION FIND_PACKAGE_MESSAGE_DETAILS_CUDA*"
#define NVCC_DEFAULT_ARCHS "20 30 52 75"

enum {
    FILE_BYTE_LIMIT = 64 << 20
};

static bool is_in_a_toolkit(const char *path) {
    for (; os_path_is_absolute(path) && !text_equal(path, os_path_parent(path));
         path = os_path_parent(path))
        if (os_is_program(os_program_name(os_path_join(path, "bin/nvcc"))))
            return !is_shared_prefix(path);
    return false;
}

/* An entry is NAME:TYPE=VALUE, after the comment lines of its help. */
static bool depends_on_toolkit(const char *help, const char *entry) {
    const char *name = text_until(entry, ":");
    const char *value = text_after_first(entry, "=");
    if (!value)
        return false;
    if (text_equal(name, "CMAKE_CUDA_COMPILER"))
        return !strstr(os_path_name(value), "nvcc-safe");
    /* The list has this help if it is the compiler's default, or is from CUDAARCHS. */
    if (text_equal(name, "CMAKE_CUDA_ARCHITECTURES"))
        return text_equal(help, "//CUDA architectures") &&
               text_matches_any(value, NVCC_DEFAULT_ARCHS);
    if (strstr(entry, ":INTERNAL=") &&
        (text_starts_with(help, "//Test ") || text_starts_with(help, "//Have ") ||
         text_starts_with(help, "//Result of ")))
        return true;
    return text_matches_any(name, TOOLKIT_ENTRIES) ||
           (!text_matches_any(name, "CMAKE_* *_SOURCE_DIR *_BINARY_DIR") && is_in_a_toolkit(value));
}

static const char *without_toolkit(const char *cache) {
    Strings kept = {0};
    Strings help = {0};
    Strings dropped = {0};
    EACH_STRING (line, text_split(cache, "\r\n")) {
        if (text_starts_with(line, "//")) {
            PUSH(help, line);
            continue;
        }
        /* A property such as NAME-ADVANCED would bring its entry back, with no value. */
        if (depends_on_toolkit(help.count > 0 ? help.items[0] : "", line) ||
            strings_contain(dropped, text_until(line, "-"))) {
            PUSH(dropped, text_until(line, ":"));
        } else {
            strings_extend(&kept, help);
            strings_extend(&kept, STRINGS(line, ""));
        }
        help = (Strings){0};
    }
    return strings_join(kept, "\n");
}

static void forget_in_cmake(const char *tree) {
    const char *path = os_path_join(tree, CMAKE_CACHE);
    const char *fresh = text_format("%s.nvcc-safe", path);
    Buffer cache;
    if (os_read_file(path, FILE_BYTE_LIMIT, &cache) != READ_OK)
        return;
    EACH_STRING (found, search_under(tree, "CMakeFiles/#*.#*/CMakeCUDACompiler.cmake"))
        os_remove_tree(found);
    if (!os_save_file(fresh, without_toolkit(buffer_text(cache)), true) || !os_rename(fresh, path))
        os_remove_tree(fresh);
}

static json_t *meson_info(const char *tree, const char *name) {
    return json_loads(
        file_head(os_path_join(os_path_join(tree, "meson-info"), name), FILE_BYTE_LIMIT), 0, NULL);
}

static const char *text_of(const json_t *string) {
    return json_is_string(string) ? os_text_from_utf8(json_string_value(string)) : NULL;
}

/* Meson keeps its command line, but not what it took from variables such as CXX and CXXFLAGS. */
static Strings compiler_variables_of(const char *tree) {
    static const Rename variables[] = {{"c", "CC"}, {"cpp", "CXX"}, {"fortran", "FC"}};
    const json_t *compilers = json_object_get(meson_info(tree, "intro-compilers.json"), "host");
    Strings words = {0};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const json_t *command =
            json_object_get(json_object_get(compilers, variables[i].from), "exelist");
        Strings quoted = {0};
        for (size_t word = 0; text_of(json_array_get(command, word)); word++)
            PUSH(quoted, text_quote(text_of(json_array_get(command, word))));
        if (quoted.count > 0)
            PUSH(words, text_format("%s=%s", variables[i].to, strings_join(quoted, " ")));
    }
    return words;
}

static const char *array_text(const json_t *array) {
    size_t size = json_dumpb(array, NULL, 0, 0);
    char *text = memory_allocate(size + 1, 1);
    (void)json_dumpb(array, text, size, 0);
    return os_text_from_utf8(text) ? os_text_from_utf8(text) : text;
}

static Strings flag_options_of(const char *tree) {
    const json_t *options = meson_info(tree, "intro-buildoptions.json");
    Strings words = {0};
    for (size_t i = 0; i < json_array_size(options); i++) {
        const char *name = text_of(json_object_get(json_array_get(options, i), "name"));
        const json_t *value = json_object_get(json_array_get(options, i), "value");
        if (name && text_matches_any(name, "c_*args cpp_*args cuda_*args fortran_*args") &&
            json_array_size(value) > 0)
            PUSH(words, text_format("-D%s=%s", name, array_text(value)));
    }
    return words;
}

/* `meson setup --wipe` would delete every file in the directory. If Meson cannot read its data, it
 * starts afresh with the options that it was given. */
static Strings forget_in_meson(const char *tree) {
    const char *source = text_of(json_object_get(
        json_object_get(meson_info(tree, "meson-info.json"), "directories"), "source"));
    const char *rule =
        text_after_first(file_head(os_path_join(tree, "build.ninja"), FILE_BYTE_LIMIT),
                         "rule REGENERATE_BUILD\n command = ");
    Strings command = STRINGS("env");
    strings_extend(&command, compiler_variables_of(tree));
    Words words = words_of_response(rule ? text_until(rule, "\n") : "meson");
    EACH (const Word, word, words) {
        if (text_equal(word->text, "--internal"))
            break;
        PUSH(command, word->text);
    }
    if (!source || words.count == 0 ||
        search_program(words.items[0].text, path_directories()).count == 0)
        return (Strings){0}; /* as in pip's temporary environment, which sets up afresh each time */
    strings_extend(&command, STRINGS("setup", "--reconfigure", tree, source));
    strings_extend(&command, flag_options_of(tree));
    return os_save_file(os_path_join(tree, MESON_DATA), "", true) ? command : (Strings){0};
}

Strings forget_toolkit(const char *tree) {
    if (os_file_kind(os_path_join(tree, MESON_DATA)) == FILE_REGULAR)
        return forget_in_meson(tree);
    forget_in_cmake(tree);
    return (Strings){0};
}
