#include "graph.h"

#include "fatbin.h"
#include "os/system.h"

#include <inttypes.h>
#include <string.h>

#define MODULE_ID_OPTION "--module_id_file_name"
/* These host flags write no file of their own, and mean the same with -S as with -c. */
#define PLAIN_HOST_FLAGS                                                                           \
    "-E -c -o -x -w -D* -U* -I* -B* -O* -m* -W* -std=* -i* --sysroot* -pthread -pedantic* "        \
    "-g -g# -ggdb* -gdwarf* -fPIC -fPIE -fpic -fpie -fno-* -fvisibility* -fopenmp* "               \
    "-fexceptions -frtti -fpermissive -fwrapv -ffast-math -ffp-contract=* -funroll-loops "         \
    "-ftree-vectorize -fstrict-aliasing -fomit-frame-pointer -fstack-protector* "                  \
    "-fstack-clash-protection -fcf-protection* -fasynchronous-unwind-tables -f*-sections "         \
    "-f*-prefix-map=* -fabi-version=* -f*signed-char -ftemplate-* -fconstexpr-* -fmax-errors=* "   \
    "-fdiagnostics-color* -fmessage-length=*"

/* A subcommand's outputs are the temporary files that it is the first to name. One that names more
 * new files than its row says has inputs that were not understood. */
static const struct {
    const char *program, *flag; /* either may be NULL; the first row that matches counts */
    const char *name;
    SubcommandKind kind;
    size_t most_outputs;
} known_subcommands[] = {
    {FILTER_DEPENDENCIES, NULL, "dependencies", SUBCOMMAND_DEPENDENCIES, 0},
    {"cudafe++", NULL, "cudafe++", SUBCOMMAND_CUDAFE, 2},
    {"cicc", NULL, "cicc", SUBCOMMAND_CICC, 6},
    {"ptxas", NULL, "ptxas", SUBCOMMAND_PTXAS, 1},
    {"fatbinary", NULL, "fatbinary", SUBCOMMAND_FATBINARY, 1},
    {"nvlink", NULL, "nvlink", SUBCOMMAND_NVLINK, 2},
    {NULL, "-E", "preprocessor", SUBCOMMAND_PREPROCESS, 1},
    {NULL, "-c", "host compiler", SUBCOMMAND_HOST, 1},
    {NULL, "-Wl,--start-group", "linker", SUBCOMMAND_LINK, 0},
};

Strings words_replaced(Strings words, const char *from, const char *to) {
    Strings result = {0};
    EACH_STRING (word, words)
        PUSH(result, text_equal(word, from) ? to : word);
    return result;
}

Strings words_with_options(Strings words, Strings options) {
    Strings result = STRINGS(words.items[0]);
    strings_extend(&result, options);
    strings_extend(&result, strings_after(words, 1));
    return result;
}

/* The last value of an option, which is the next word or follows a `=`. "" if there is none. */
static const char *value_of(Strings words, const char *option) {
    const char *value = "";
    for (size_t i = 0; i < words.count; i++) {
        const char *rest = text_after(words.items[i], option);
        if (rest && *rest == '=')
            value = rest + 1;
        else if (rest && !*rest && i + 1 < words.count)
            value = words.items[i + 1];
    }
    return value;
}

static bool has_plain_flags(Strings words) {
    EACH_STRING (word, strings_after(words, 1))
        if (*word == '@' || text_matches_any(word, "-Wa,* -Wp,*") ||
            (*word == '-' && !text_matches_any(word, PLAIN_HOST_FLAGS)))
            return false;
    return true;
}

static Subcommand *writer_of(const Graph *graph, const char *path) {
    EACH (Subcommand, earlier, graph->subcommands)
        if (strings_contain(earlier->outputs, path))
            return earlier;
    return NULL;
}

static size_t index_of(const Graph *graph, const Subcommand *subcommand) {
    return (size_t)(subcommand - graph->subcommands.items);
}

/* A path ends its word, as in --image3=kind=elf,file=PATH, except in -DFATBINFILE="PATH". */
static void add_files(const Graph *graph, Subcommand *next, const char *directory) {
    const char *module_id = value_of(next->words, MODULE_ID_OPTION);
    const char *prefix = text_format("%s/", directory);
    EACH_STRING (word, next->words) {
        const char *path = strstr(word, prefix);
        if (!path)
            continue;
        path = text_slice(path, strlen(path) - text_matches(word, "-D*\""));
        const Subcommand *writer = writer_of(graph, path);
        if (!writer) {
            strings_add_new(&next->outputs, path);
        } else if (text_equal(path, module_id)) {
            next->module_id = (ModuleIdFile){path, index_of(graph, writer)};
        } else {
            PUSH(next->inputs, path);
            PUSH(next->after, index_of(graph, writer));
        }
    }
}

static void wait_for_all_earlier(const Graph *graph, Subcommand *next) {
    for (size_t i = 0; i < graph->subcommands.count; i++)
        PUSH(next->after, i);
}

/* What lasts beyond the call is written only once nvcc would have got that far. A host flag that we
 * do not know may write such a file too. */
static void add(Graph *graph, Subcommand next) {
    bool runs_host_compiler = next.kind == SUBCOMMAND_PREPROCESS || next.kind == SUBCOMMAND_HOST;
    if (next.outputs.count == 0 || (runs_host_compiler && !has_plain_flags(next.words)))
        wait_for_all_earlier(graph, &next);
    PUSH(graph->subcommands, next);
}

static void add_split_host(Graph *graph, Subcommand host, Subcommand *real, GraphOptions options) {
    size_t empty = graph->subcommands.count;
    const char *stem = text_format("%s/%zu", options.directory, empty);
    size_t fatbinary = index_of(graph, real);
    const char *included = real->outputs.items[0];
    Strings without_images = {0};
    EACH_STRING (word, real->words)
        if (!text_matches_any(word, "--image* --embedded-fatbin=*"))
            PUSH(without_images, word);
    PUSH(without_images, text_format("--embedded-fatbin=%s" EMPTY_FATBIN_SOURCE, stem));
    real->words = words_replaced(real->words, text_format("--embedded-fatbin=%s", included),
                                 text_format("--embedded-fatbin=%s" REAL_FATBIN_SOURCE, stem));
    PUSH(real->words, text_format("--create=%s" REAL_FATBIN, stem));
    add(graph, (Subcommand){SUBCOMMAND_EMPTY_FATBIN, "fatbinary", without_images,
                            .outputs = STRINGS(included), .fatbin = stem});

    const char *assembly = text_format("%s.s", stem);
    Subcommand assemble = {SUBCOMMAND_ASSEMBLE, "assembler", .outputs = host.outputs,
                           .fatbin = stem};
    /* Before GCC 11, -g makes the assembler add debug information of its own to such a file. */
    EACH_STRING (word, words_replaced(host.words, host.inputs.items[0], assembly))
        if (options.gcc >= 11 || !text_starts_with(word, "-g"))
            PUSH(assemble.words, word);
    for (size_t i = 1; i < assemble.words.count; i++)
        if (text_equal(assemble.words.items[i - 1], "-x"))
            assemble.words.items[i] = "assembler";
    PUSH(assemble.after, fatbinary);
    PUSH(assemble.after, empty + 1);

    host.kind = SUBCOMMAND_HOST_TO_ASSEMBLY;
    host.words = words_replaced(host.words, "-c", "-S");
    host.words.count--; /* the object */
    PUSH(host.words, assembly);
    host.outputs = STRINGS(assembly);
    PUSH(host.after, empty);
    add(graph, host);
    add(graph, assemble);
}

/* The source that cudafe++ writes includes cicc's stub, and that includes fatbinary's source. */
static bool add_host_of_cuda(Graph *graph, Subcommand host, const Subcommand *cudafe,
                             GraphOptions options) {
    const char *stub = os_path_join(options.directory, value_of(cudafe->words, "--stub_file_name"));
    const Subcommand *cicc = writer_of(graph, stub);
    const char *included = cicc ? value_of(cicc->words, "--include_file_name") : "";
    Subcommand *fatbinary = writer_of(graph, os_path_join(options.directory, included));
    if (!cicc || !fatbinary)
        return false;
    /* cicc writes the stub before it optimizes, but flushes its end only when it exits. */
    PUSH(host.after, index_of(graph, cicc));
    if (options.gcc && has_plain_flags(host.words) &&
        !strstr(strings_join(fatbinary->words, " "), "-create") &&
        text_equal(value_of(host.words, "-o"), LAST(host.words))) {
        add_split_host(graph, host, fatbinary, options);
        return true;
    }
    PUSH(host.after, index_of(graph, fatbinary));
    add(graph, host);
    return true;
}

/* A file that defines nothing public gets a random module id. With one seed, cudafe++ and cicc make
 * the same. The id's path differs for each source and each call, as the seed must. */
static Strings with_seed(Strings words) {
    const char *path = value_of(words, MODULE_ID_OPTION);
    const char *seed = text_format("%" PRIu32, (uint32_t)text_hash(path, strlen(path)));
    return *path ? words_with_options(words, STRINGS("--frandom-seed", seed)) : words;
}

/* An object may name its temporary source, and our directory's random name would make builds
 * differ. Debug information can be given the path that nvcc would use. Returns false for the other
 * ways. */
static bool hide_directory(Subcommand *host, GraphOptions options) {
    bool has_debug_information = false;
    EACH_STRING (word, host->words) {
        if (text_matches_any(word, "-fsanitize=* *-coverage -fprofile-* -flto*"))
            return false;
        has_debug_information |= text_starts_with(word, "-g");
    }
    if (has_debug_information)
        host->words = words_with_options(
            host->words, STRINGS(text_format("-fdebug-prefix-map=%s=%s", options.directory,
                                             options.usual_directory)));
    return true;
}

static bool add_command(Graph *graph, Strings words, GraphOptions options) {
    const char *program = os_path_name(words.items[0]);
    if (text_equal(program, "rm")) /* the whole directory is removed at the end */
        return words.count > 1 && text_starts_with(words.items[1], options.directory);
    for (size_t row = 0; row < COUNT_OF(known_subcommands); row++) {
        const char *flag = known_subcommands[row].flag;
        if (flag ? !strings_contain(words, flag)
                 : !text_equal(program, known_subcommands[row].program))
            continue;
        const char *arch = value_of(words, "-arch");
        Subcommand next = {known_subcommands[row].kind,
                           text_trim(text_format("%s %s", known_subcommands[row].name, arch)),
                           .words = words};
        add_files(graph, &next, options.directory);
        if (next.outputs.count > known_subcommands[row].most_outputs ||
            (next.kind == SUBCOMMAND_HOST && !hide_directory(&next, options)))
            return false;
        if (options.has_seeds)
            next.words = with_seed(next.words);
        const Subcommand *source =
            next.inputs.count > 0 ? writer_of(graph, next.inputs.items[0]) : NULL;
        if (next.kind == SUBCOMMAND_HOST && source && source->kind == SUBCOMMAND_CUDAFE)
            return add_host_of_cuda(graph, next, source, options);
        /* nvlink also reads the user's libraries. */
        if (next.kind == SUBCOMMAND_NVLINK)
            wait_for_all_earlier(graph, &next);
        add(graph, next);
        return true;
    }
    return false;
}

Graph graph_of(const DryRun *run, GraphOptions options) {
    Graph graph = {.why_not = run->why_not};
    EACH (const Strings, words, run->commands)
        if (!graph.why_not && !add_command(&graph, *words, options))
            graph.why_not = text_format("nvcc runs %s in a way that nvcc-safe does not know",
                                        os_path_name(words->items[0]));
    if (!graph.why_not && graph.subcommands.count == 0)
        graph.why_not = "nvcc's dry run shows no subcommands";
    return graph;
}
