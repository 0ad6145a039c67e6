#include "stanzas.h"

#include "build/events.h"
#include "diagnose/retry_kinds.h"
#include "plan/repairs.h"

#include <ini.h>
#include <string.h>

static bool take_retry(Retries *retries, const char *retry) {
    for (RetryKind kind = 0; kind < RETRY_COUNT; kind++)
        if (text_equal(text_until(retry, ":"), retry_kinds[kind].name)) {
            *retries = retries_with(*retries, kind, STRINGS(text_after_first(retry, ":")));
            return true;
        }
    return false;
}

static bool take_setting(Example *example, const char *line) {
    const struct {
        const char *start, **value;
    } settings[] = {
        {"exit ", &example->status},
        {"gives ", &example->gives},
        {"says ", &example->says},
        {"system ", &example->world.system},
        {"toolkits ", &example->world.toolkits},
        {"gpus ", &example->world.gpus},
        {"compilers ", &example->world.compilers},
        {"broken ", &example->world.broken},
        {"conflict ", &example->world.conflict},
        {"settings ", &example->world.settings},
        {"inputs ", &example->world.inputs},
        {"has-header ", &example->has_header},
        {"system-headers ", &example->system_headers},
        {"has-library ", &example->has_library},
        {"cuda-object ", &example->cuda_object},
        {"header-release ", &example->header_release},
        {"missing-parts ", &example->missing_part},
        {"full-temp ", &example->full_temp},
        {"full-output ", &example->full_output},
        {"split-path ", &example->split_path},
        {"input-megabytes ", &example->input_megabytes},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (text_starts_with(line, settings[i].start) && !*settings[i].value) {
            *settings[i].value = text_after(line, settings[i].start);
            return true;
        }
    return false;
}

static bool take_example_line(Example *example, const char *line) {
    if (*line == '|' || *line == '>')
        buffer_add_text(*line == '|' ? &example->source : &example->output,
                        text_format("%s\n", line + 1 + (line[1] == ' ')));
    else if (text_starts_with(line, "+ ") && example->output.size > 0) {
        example->output.size--; /* the line break */
        buffer_add_text(&example->output, text_format("%s\n", line + 1));
    } else if (text_equal(line, "out-of-memory"))
        example->out_of_memory = true;
    else if (text_equal(line, "tests-arch"))
        example->tests_arch = true;
    else if (text_starts_with(line, "taken "))
        return take_retry(&example->world.retries, text_after(line, "taken "));
    else
        return take_setting(example, line);
    return true;
}

static int take_line(void *user, const char *name, const char *key, const char *value) {
    Table *table = user;
    if (!key || !value)
        return !key;
    if (table->stanzas.count == 0 || !text_equal(row_cell(&LAST(table->stanzas).row, "name"), name))
        PUSH(table->stanzas, (Stanza){.row = {STRINGS("name"), STRINGS(text_format("%s", name))}});
    Stanza *stanza = &LAST(table->stanzas);
    Row *row = &stanza->row;
    const char *line = text_format("%s", value);
    if (text_matches_any(key, "example counterexample")) {
        if (text_matches_any(text_until(line, " "), "nvcc g++ ld cmake"))
            PUSH(stanza->examples, (Example){.is_match = text_equal(key, "example"),
                                             .tool = text_until(line, " "),
                                             .command_line = text_after_first(line, " ")});
        else if (stanza->examples.count == 0 || !take_example_line(&LAST(stanza->examples), line))
            PUSH(table->mistakes,
                 text_format("[%s]: an example cannot have the line: %s", name, line));
    } else if (text_equal(LAST(row->columns), key)) {
        LAST(row->cells) = text_format("%s\n%s", LAST(row->cells), line);
    } else {
        PUSH(row->columns, text_format("%s", key));
        PUSH(row->cells, line);
    }
    return 1;
}

Table failure_table_read(const char *text) {
    Table table = {0};
    int line = ini_parse_string(text, take_line, &table);
    if (line != 0)
        PUSH(table.mistakes, text_format("line %d is neither a heading nor key = value", line));
    return table;
}

static ToolCall host_call(const char *program, ToolCall of_nvcc) {
    const char *tool = text_equal(program, "g++")  ? TOOL_HOST_COMPILER
                       : text_equal(program, "ld") ? TOOL_LINKER
                                                   : TOOL_CMAKE;
    ToolCall call = {tool, of_nvcc.toolchain, .inputs = of_nvcc.inputs};
    for (RetryKind kind = 0; kind < RETRY_COUNT; kind++)
        if (repair_offer(kind).action && !text_equal(tool, TOOL_CMAKE))
            PUSH(call.retries, repair_offer(kind));
    return call;
}

Attempt example_attempt(const Example *example) {
    World world = example->world;
    world.gpus = !world.gpus ? "8.6" : text_equal(world.gpus, "none") ? NULL : world.gpus;
    Planned *planned = NEW(Planned);
    bool is_nvcc = !example->tool || text_equal(example->tool, "nvcc");
    *planned =
        plan_on(world, is_nvcc || text_equal(example->tool, "g++") ? example->command_line : "k.o");
    Toolkit *toolkit = NEW(Toolkit);
    *toolkit = *planned->plan.toolchain.toolkit;
    toolkit->header_version = version_read(example->header_release);
    planned->plan.toolchain.toolkit = toolkit;

    const char *source = buffer_text(example->source);
    Strings files = STRINGS("k.cu", source, "k.cpp", source, "k.c", source);
    if (example->has_header)
        strings_extend(
            &files,
            STRINGS(text_format("%s/%s", toolkit->include_directory, example->has_header), ""));
    EACH_STRING (name, text_split(example->system_headers, " "))
        strings_extend(&files, STRINGS(text_format("/usr/local/include/%s", name), ""));
    if (example->has_library)
        strings_extend(
            &files, STRINGS(text_format("%s/lib64/%s", toolkit->home, example->has_library), ""));
    Attempt attempt = attempt_of(
        planned, text_number(example->status),
        text_replace(buffer_text(example->output), "INCLUDE", toolkit->include_directory), files);
    if (!is_nvcc)
        attempt.call = host_call(example->tool, attempt.call);
    attempt.cuda_objects = STRINGS(example->cuda_object);
    attempt.lacks_cxx_library = example->cuda_object != NULL;
    attempt.outcome.memory_ran_out = example->out_of_memory;
    attempt.missing_parts = STRINGS(example->missing_part);
    attempt.full_temp = example->full_temp;
    attempt.full_output = example->full_output;
    attempt.split_path = example->split_path;
    attempt.tests_arch = example->tests_arch;
    attempt.input_megabytes = text_number(example->input_megabytes);
    return attempt;
}

Cause example_cause(const Example *example) {
    Attempt attempt = example_attempt(example);
    return find_cause(&attempt, example->world.retries);
}

const char *stanza_test_key(const Row *stanza) {
    return row_cell(stanza, "trial") ? "trial" : row_cell(stanza, "defect") ? "defect" : NULL;
}
