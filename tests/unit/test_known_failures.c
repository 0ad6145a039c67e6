/* Runs the examples of conf/failures.ini. */
#include "stanzas.h"

/* For a stanza that has nothing to say about a build's step. */
static Strings faults_in_test_compile(const Row *stanza, const Example *example) {
    const char *key = stanza_test_key(stanza);
    Renames lines = known_lines(buffer_text(example->output), key);
    bool matches = lines.count > 0 && text_equal(lines.items[0].to, row_cell(stanza, key));
    return STRINGS(matches == example->is_match
                       ? NULL
                       : text_format("[%s] should %s:\n%s", row_cell(stanza, "name"),
                                     matches ? "not match" : "match",
                                     buffer_text(example->output)));
}

static Strings faults_of(const Stanza *stanza, const Example *example) {
    if (!row_cell(&stanza->row, "message") && stanza_test_key(&stanza->row))
        return faults_in_test_compile(&stanza->row, example);
    const char *name = row_cell(&stanza->row, "name");
    const char *expected = example->is_match ? name : example->gives;
    Cause cause = example_cause(example);
    const char *said = cause.name ? messages_text((Messages){&cause.message, 1, 1}) : "";
    const char *fault = NULL;
    if (!text_equal(cause.name, expected))
        fault = text_format("its cause should be %s, but is %s", expected ? expected : "unknown",
                            cause.name ? cause.name : "unknown");
    else if (example->says && !text_after_first(said, example->says))
        fault = text_format("'%s' is not in '%s'", example->says, said);
    return STRINGS(fault ? text_format("[%s] nvcc %s: %s\n%s", name, example->command_line, fault,
                                       buffer_text(example->output))
                         : NULL);
}

TEST(each_example_has_its_cause) {
    Table table = failure_table_read(embedded_text("conf/failures.ini"));
    Strings faults = {0};
    EACH (const Stanza, stanza, table.stanzas)
        EACH (const Example, example, stanza->examples)
            strings_extend(&faults, faults_of(stanza, example));
    assert_true(table.stanzas.count > 0);
    assert_string_equal(strings_join(faults, "\n"), "");
}

TEST(each_stanza_with_a_retry_has_an_example_that_takes_one) {
    Table table = failure_table_read(embedded_text("conf/failures.ini"));
    Strings untried = {0};
    EACH (const Stanza, stanza, table.stanzas) {
        bool is_taken = false;
        EACH (const Example, example, stanza->examples)
            is_taken = is_taken || (example->is_match && example_cause(example).retry);
        if (row_cell(&stanza->row, "retry") && !is_taken)
            PUSH(untried, row_cell(&stanza->row, "name"));
    }
    assert_string_equal(strings_join(untried, " "), "");
}

TEST(the_table_has_no_mistakes) {
    assert_string_equal(table_mistakes(embedded_text("conf/failures.ini")), "");
}

static const char sound_stanza[] = "[sound]\n"
                                   "each    = conf/old_api.tsv\n"
                                   "missing = [names]\n"
                                   "when    = cuda>=13 from-compiler\n"
                                   "retry   = add-flag:-DX\n"
                                   "code    = 151\n"
                                   "message = {toolkit} lacks it\n"
                                   "fix     = use [instead]\n"
                                   "example = nvcc -c k.cu\n"
                                   "    exit 2\n"
                                   "counterexample = nvcc -c k.cu\n"
                                   "    exit 1\n";

/* Each replaces a text of that stanza. */
static const struct {
    const char *sound, *mistaken, *report;
} mistakes[] = {
    {"code    = 151\n", "", "add-flag would repair in silence"},
    {"code    = 151", "code    = NVS151", "the code must be a number"},
    {"retry   = add-flag:-DX\ncode    = 151\n", "", "neither a code nor a retry"},
    {"fix     = use [instead]\n", "", "lacks its message or its fix"},
    {"fix     =", "trial   = inconclusive\nfix     =", "trial and defect need an error"},
    {"fix     =", "trial   = failed\nfix     =", "trial can only be inconclusive"},
    {"fix     =", "defect  = {toolkit}\nfix     =", "a defect can print only"},
    {"when    =", "wehn    =", "there is no key wehn"},
    {"when    =", "code    =", "code is given twice"},
    {"when    = cuda>=13 from-compiler", "when    =", "when is empty"},
    {"cuda>=13", "cuda=>13", "cuda=>13 must compare a number"},
    {"cuda>=13", "cuda>=12.4", "cuda>=12.4 must compare a number"},
    {"cuda>=13", "cuda>=", "cuda>= must compare a number"},
    {"cuda>=13", "cuda!=13", "cannot test cuda!"},
    {"cuda>=13", "cuda >= 13", "cannot test >="},
    {"from-compiler", "from-compiler=2", "from-compiler=2 must compare a number"},
    {"from-compiler", "from-complier", "cannot test from-complier"},
    {"from-compiler", "toolkit", "cannot test toolkit"},
    {"from-compiler", "has-header", "cannot test has-header"},
    {"from-compiler", "launcher:ccache", "cannot test launcher:ccache"},
    {"{toolkit}", "{tookit}", "cannot print {tookit}"},
    {"{toolkit}", "{launcher}", "cannot print {launcher}"},
    {"{toolkit}", "{install:cuBALS}", "cannot print {install:cuBALS}"},
    {"{toolkit}", "{older-toolkit:old}", "cannot print {older-toolkit:old}"},
    {"{toolkit}", "{toolkit", "a brace has no partner"},
    {"{toolkit}", "toolkit}", "a brace has no partner"},
    {"-DX", "-D{sm}", "cannot print {sm}"},
    {"add-flag:-DX", "add-flags:-DX", "there is no retry add-flags"},
    {"add-flag:-DX", "add-flag", "add-flag needs a value"},
    {"add-flag:-DX", "alone:1", "alone takes no value"},
    {"add-flag:-DX", "old-api:runtim", "old-api does not know runtim"},
    {"add-flag:-DX", "include-header:vector", "include-header does not know vector"},
    {"old_api.tsv", "old-api.tsv", "there is no table conf/old-api.tsv"},
    {"[names]", "[name]", "there is no column [name]"},
    {"[names]", "[names] | [moved]", "no entry of its table has every column"},
    {"[names]", "[names] |", "an empty pattern, or a | at the end"},
    {"[names]", "[names] |x", "a pattern starts or ends with a space"},
    {"[names]", "[names] | !x", "excludes nothing"},
    {"[names]", "[names] | uint#_t", "\\d stands for a digit"},
    {"[names]", "[names] | uint\\d+\\w", "\\d stands for a digit"},
    {"missing = [names]\nwhen    = cuda>=13 from-compiler\n", "", "it matches every failure"},
    {"[names]", "[names]\n    #*include", "inih would take a part of it for a comment"},
    {"lacks it", "lacks it ; so", "inih would take a part of it for a comment"},
    {"lacks it", "lacks it\nand more", "neither a heading nor key = value"},
    {"exit 1\n", "exit 1\n[sound]\n", "the heading [sound] is repeated"},
    {"exit 1\n", "exit 1\n[empty]\n", "the heading [empty] is repeated, or has no stanza"},
    {"counterexample", "example", "needs an example and a counterexample"},
    {"exit 2", "exti 2", "an example cannot have the line: exti 2"},
    {"    exit 2\n", "", "an example has no exit line"},
    {"exit 1", "exit 1\n    gives sound", "must give another stanza"},
};

TEST(each_mistake_is_reported) {
    assert_string_equal(table_mistakes(sound_stanza), "");
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_has(
            table_mistakes(text_replace(sound_stanza, mistakes[i].sound, mistakes[i].mistaken)),
            mistakes[i].report);
    assert_has(table_mistakes(text_replace(sound_stanza, "lacks", text_format("%0200d", 0))),
               "longer than 100");
    const char *general = text_replace(text_replace(sound_stanza, "151", "97"), "sound", "general");
    assert_has(table_mistakes(text_format("%s%s", general, sound_stanza)), "must come before");
}

TEST(a_pattern_matches_whole_identifiers_in_order) {
    assert_true(patterns_match("error: 'blockDim' is unknown", "blockDim", false));
    assert_false(patterns_match("error: 'blockDims' is unknown", "blockDim|gridDim", false));
    assert_true(patterns_match("blockDims and blockDim", "gridDim|blockDim", false));
    assert_true(patterns_match("call of __shfl_up_sync", "__shfl*_sync", false));
    assert_false(patterns_match("b then a", "a*b", false));
    assert_false(patterns_match("see ptxas", "^ptxas", false));
}

TEST(a_pattern_can_match_a_whole_name) {
    assert_true(patterns_match("uint16_t", "uint\\d_t|uint\\d\\d_t", true));
    assert_false(patterns_match("uintx_t", "uint\\d_t", true));
    assert_true(patterns_match("a.h.h", "*.h", true));
    assert_false(patterns_match("my/npp.h", "npp.h", true));
    assert_false(patterns_match("npp.h.in", "npp.h", true));
    assert_false(patterns_match("nppiAdd_Ctx", "!*_Ctx|nppi*", true));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_has_no_mistakes),
        cmocka_unit_test(each_example_has_its_cause),
        cmocka_unit_test(each_stanza_with_a_retry_has_an_example_that_takes_one),
        cmocka_unit_test(each_mistake_is_reported),
        cmocka_unit_test(a_pattern_matches_whole_identifiers_in_order),
        cmocka_unit_test(a_pattern_can_match_a_whole_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
