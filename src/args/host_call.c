#include "args/host_call.h"

#include "args/outputs.h"
#include "args/words.h"

#include <string.h>

#define SOURCE_NAMES "*.c *.cc *.cp *.cpp *.cxx *.c++ *.C *.CPP *.cu"
/* The options whose next word might be taken for a source or for another option. */
#define TAKES_NEXT_WORD                                                                            \
    "-o --output -MF -MT -MQ -MJ -include -imacros -x -Xlinker -Xclang -Xpreprocessor"
/* The options that write a file, or that would hide a system header from the list. */
#define WRITES_FILES                                                                               \
    "-o* -M -MM -MD -MMD -MP -MG -MF* -MT* -MQ* -MJ* -Wp,-M* -c -S -save-temps* --save-temps* "    \
    "--output* --compile --assemble --*dependencies"

enum {
    RESPONSE_BYTE_LIMIT = 16 << 20,
    RESPONSE_FILE_LIMIT = 2000, /* GCC's own, which ends a file that names itself */
};

static void add_words(Strings *words, const char *argument, int *files) {
    Buffer text;
    if (*argument != '@' || os_file_kind(argument + 1) != FILE_REGULAR ||
        ++*files > RESPONSE_FILE_LIMIT ||
        os_read_file(argument + 1, RESPONSE_BYTE_LIMIT, &text) != READ_OK) {
        PUSH(*words, argument);
        return;
    }
    Words inner = words_of_response(buffer_text(text));
    EACH (const Word, word, inner)
        add_words(words, word->text, files);
}

Strings with_response_files(Strings arguments) {
    Strings words = {0};
    int files = 0;
    EACH_STRING (argument, arguments)
        add_words(&words, argument, &files);
    return words;
}

const char *response_file_text(Strings words) {
    Buffer text = {0};
    EACH_STRING (word, words)
        buffer_add_text(
            &text,
            text_format("\"%s\"\n", text_replace(text_replace(word, "\\", "\\\\"), "\"", "\\\"")));
    return buffer_text(text);
}

static Strings dependency_files_named(const HostCall *call, Strings arguments) {
    Strings files = {0};
    bool has_list = false;
    const char *previous = "";
    EACH_STRING (word, arguments) {
        has_list |= text_matches_any(word, "-M -MM -MD -MMD");
        if (text_equal(previous, "-MF"))
            PUSH(files, word);
        else if (text_matches_any(word, "-MF* -Wp,-MD,* -Wp,-MMD,*") && !text_equal(word, "-MF"))
            PUSH(files, word[1] == 'M' ? word + 3
                                       : text_until(strchr(strchr(word, ',') + 1, ',') + 1, ","));
        previous = word;
    }
    if (files.count > 0 || !has_list)
        return files;
    if (call->output && (strings_contain(arguments, "-M") || strings_contain(arguments, "-MM")))
        return STRINGS(call->output);
    if (call->output)
        return STRINGS(text_format(
            "%.*s.d", (int)(strlen(call->output) - strlen(suffix_of(call->output))), call->output));
    EACH_STRING (source, call->sources)
        PUSH(files, text_format("%s%s.d", call->links ? "a-" : "", stem_of(source)));
    return files;
}

static bool names_pipe(const char *word) {
    return text_equal(word, "-") || is_pipe(*word == '@' ? word + 1 : word) ||
           is_pipe(text_after(word, "-include")) || is_pipe(text_after(word, "-imacros"));
}

HostCall host_call_of(Strings arguments) {
    HostCall call = {.links = true, .listing_headers = STRINGS("-M")};
    const char *option = NULL; /* the one whose value this word is */
    bool has_language = false;
    EACH_STRING (word, arguments) {
        if (option && text_matches_any(option, "-o --output"))
            call.output = word;
        else if (!option && text_matches_any(word, "-o* --output=*") && word[2])
            call.output = word[1] == 'o' ? word + 2 : text_after_first(word, "=");
        if (text_equal(option, "-x") || (!option && text_matches(word, "-x*")))
            has_language = text_matches_any(word, "c c++ cuda -xc -xc++ -xcuda");
        if (!option && *word != '-' && os_file_kind(word) == FILE_REGULAR &&
            (has_language || text_matches_any(word, SOURCE_NAMES)))
            PUSH(call.sources, word);
        call.is_cxx |=
            text_matches_any(word, "c++ -xc++") ||
            (call.sources.count > 0 && LAST(call.sources) == word && !text_ends_with(word, ".c"));
        call.writes_stdout |= !option && text_matches_any(word, "-E -M -MM");
        call.links &= option || !text_matches_any(word, "-c -S -E -M -MM -fsyntax-only");
        if (!text_matches_any(option ? option : word, WRITES_FILES))
            PUSH(call.listing_headers, word);
        option = !option && text_matches_any(word, TAKES_NEXT_WORD) ? word : NULL;
    }
    /* A pipe gives its text only once, so the listing would take it from the compile. */
    EACH_STRING (word, call.listing_headers)
        if (names_pipe(word))
            call.sources = (Strings){0};
    EACH_STRING (source, strings_contain(arguments, "-c") ? call.sources : (Strings){0})
        PUSH(call.objects, call.output ? call.output : text_format("%s.o", stem_of(source)));
    call.writes_stdout = call.output ? names_stdout(call.output) : call.writes_stdout;
    call.dependency_files = dependency_files_named(&call, arguments);
    return call;
}

const char *linker_output(Strings arguments) {
    const char *output = "a.out";
    const char *previous = "";
    EACH_STRING (word, arguments) {
        if (text_matches_any(word, "-r -i --relocatable -Ur --version --help"))
            return NULL;
        if (text_matches_any(previous, "-o --output"))
            output = word;
        else if (text_starts_with(word, "--output="))
            output = text_after_first(word, "=");
        else if (text_starts_with(word, "-o") && word[2])
            output = word + 2;
        previous = word;
    }
    return output;
}

const char *last_dialect(Strings arguments) {
    const char *dialect = NULL;
    EACH_STRING (word, arguments)
        dialect = text_matches_any(word, "-std=* --std=*") ? text_after_first(word, "=")
                  : text_equal(word, "-ansi")              ? "c++98"
                                                           : dialect;
    return dialect;
}
