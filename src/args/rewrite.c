#include "args/rewrite.h"

#include "base/command_line.h"
#include "os/code_page.h"

#include <string.h>

typedef struct {
    const Call *call;
    const char *copy_prefix;
    const Replacement **replacements; /* for each argument, or NULL */
    size_t next_arg; /* both lists are in nvcc's reading order, so one pass is enough */
    size_t next_source;
    Rewritten result;
} Writer;

void edits_replace(Edits *edits, const Arg *arg, Strings words) {
    PUSH(edits->replaced, (Replacement){arg, words});
}

void edits_drop(Edits *edits, const Arg *arg) {
    edits_replace(edits, arg, (Strings){0});
}

void edits_drop_role(Edits *edits, const Call *call, OptionRole role) {
    EACH (const Arg, arg, call->args)
        if (arg->role == role)
            edits_drop(edits, arg);
}

/* Added flags come after NVCC_PREPEND_FLAGS, whose -I may name the toolkit's original headers. */
void edits_include_first(Edits *edits, const Call *call, const char *directory) {
    Strings words = STRINGS(text_format("-I%s", directory));
    EACH (const Arg, arg, call->args) {
        if (arg->source->kind == SOURCE_ARGUMENTS)
            break;
        if (arg->role != ROLE_INCLUDE)
            continue;
        Strings current = arg_words(arg);
        EACH (const Replacement, earlier, edits->replaced)
            current = earlier->arg == arg ? earlier->words : current;
        strings_extend(&words, current);
        edits_replace(edits, arg, words);
        return;
    }
    strings_extend(&edits->added, words);
}

Edits edits_merge(Edits a, Edits b) {
    Edits merged = {0};
    for (size_t i = 0; i < 2; i++) {
        const Edits *part = i == 0 ? &a : &b;
        PUSH_ALL(merged.replaced, part->replaced);
        strings_extend(&merged.added, part->added);
        strings_extend(&merged.appended, part->appended);
        PUSH_ALL(merged.environment, part->environment);
    }
    return merged;
}

static const char *write_source(Writer *writer, Strings *words);

static bool next_source_is_named_by(const Writer *writer, size_t index) {
    if (writer->next_source == writer->call->sources.count)
        return false;
    const Source *source = writer->call->sources.items[writer->next_source];
    return source->kind == SOURCE_FILE && source->named_by == index;
}

/* Rewrites the files that an argument names. Returns true if any of them needed an edited copy. */
static bool write_named_files(Writer *writer, size_t index, Strings *replacement) {
    Strings paths = words_of_list(writer->call->args.items[index].value);
    bool copied = false;
    EACH (const char *, path, paths) {
        bool was_read = next_source_is_named_by(writer, index) &&
                        text_equal(writer->call->sources.items[writer->next_source]->name, *path);
        const char *text = was_read ? write_source(writer, NULL) : NULL;
        if (text) {
            *path = text_format("%s%zu", writer->copy_prefix, writer->result.copies.count);
            PUSH(writer->result.copies, (FileCopy){*path, text});
            copied = true;
        }
        strings_extend(
            replacement,
            STRINGS("--options-file", strchr(*path, ',') ? text_format("\"%s\"", *path) : *path));
    }
    return copied;
}

/* Returns true if the next argument changes, and then sets `words` to its replacement. */
static bool write_arg(Writer *writer, Strings *words) {
    size_t index = writer->next_arg++;
    const Arg *arg = &writer->call->args.items[index];
    if (arg->role == ROLE_OPTIONS_FILE && write_named_files(writer, index, words))
        return true;
    if (arg->role == ROLE_RESPONSE_FILE)
        (void)write_source(writer, words);
    else if (writer->replacements[index])
        *words = writer->replacements[index]->words;
    return arg->role == ROLE_RESPONSE_FILE || arg->role == ROLE_OURS || writer->replacements[index];
}

/* The reverse of words_of_options_file() and words_of_variable(). */
static const char *quote_and_join(Strings words, SourceKind kind, const PlatformTraits *traits) {
    if (kind == SOURCE_FILE && traits->uses_msvc)
        return windows_options_file_text(words);
    Strings quoted = {0};
    EACH_STRING (word, words) {
        const char *text = kind == SOURCE_FILE ? text_replace(word, "\\", "\\\\") : word;
        bool needs_quotes = strpbrk(text, " \t") && *text != '"';
        PUSH(quoted, needs_quotes ? text_format("\"%s\"", text) : text);
    }
    return strings_join(quoted, " ");
}

/* Writes the next source. Arguments and a response file go to `words`. For a variable or an
 * options file, returns the new text, or NULL if it is unchanged. */
static const char *write_source(Writer *writer, Strings *words) {
    const Call *call = writer->call;
    const Source *source = call->sources.items[writer->next_source++];
    Buffer text = {0};
    size_t copied_to = 0;
    while (writer->next_arg < call->args.count &&
           call->args.items[writer->next_arg].source == source) {
        const Arg *arg = &call->args.items[writer->next_arg];
        Strings replacement = {0};
        bool changed = write_arg(writer, &replacement);
        if (words && (source->kind == SOURCE_ARGUMENTS || source->kind == SOURCE_RESPONSE_FILE)) {
            strings_extend(words, changed ? replacement : arg_words(arg));
        } else if (changed) {
            buffer_add(&text, source->text + copied_to, arg->first->start - copied_to);
            buffer_add_text(&text, quote_and_join(replacement, source->kind, call->traits));
            copied_to = arg->last->end;
        }
    }
    if (copied_to == 0)
        return NULL;
    buffer_add_text(&text, source->text + copied_to);
    return buffer_text(text);
}

Rewritten call_rewrite(const Call *call, Edits edits, const char *copy_prefix) {
    Writer writer = {.call = call, .copy_prefix = copy_prefix};
    writer.replacements = memory_allocate(call->args.count, sizeof *writer.replacements);
    EACH (const Replacement, replacement, edits.replaced)
        writer.replacements[replacement->arg - call->args.items] = replacement;

    strings_extend(&writer.result.arguments, edits.added);
    while (writer.next_source < call->sources.count) {
        const char *name = call->sources.items[writer.next_source]->name;
        const char *text = write_source(&writer, &writer.result.arguments);
        if (text)
            PUSH(writer.result.environment, (Variable){name, *text_trim(text) ? text : NULL});
    }
    strings_extend(&writer.result.arguments, edits.appended);
    PUSH_ALL(writer.result.environment, edits.environment);
    rewritten_spill(&writer.result, call->traits, copy_prefix);
    return writer.result;
}

static ReadStatus read_nothing(const char *path, size_t limit, Buffer *contents) {
    (void)path, (void)limit, (void)contents;
    return READ_FAILED;
}

/* An options file cannot hold an empty word, a plain quote or a space at either end of a word, and
 * its encoding is the code page. */
static bool is_safe_in_file(const Arg *arg) {
    const char *text = strings_join(arg_words(arg), " ");
    return arg->role != ROLE_OPTIONS_FILE && *arg->last->text &&
           text_equal(arg->last->text, text_trim(arg->last->text)) && text_is_ascii(text) &&
           !strpbrk(text, "\"\r\n");
}

static void spill_run(Rewritten *rewritten, Strings *run, const char *copy_prefix) {
    const char *path = text_format("%s%zu", copy_prefix, rewritten->copies.count);
    const char *text = windows_options_file_text(*run);
    if (strlen(text) > 2 * strlen(path)) {
        PUSH(rewritten->copies, (FileCopy){path, text});
        *run = STRINGS("--options-file", path);
    }
    strings_extend(&rewritten->arguments, *run);
    *run = (Strings){0};
}

void rewritten_spill(Rewritten *rewritten, const PlatformTraits *traits, const char *copy_prefix) {
    if (traits->command_limit == 0 ||
        strlen(command_line_join(rewritten->arguments)) <= traits->command_limit)
        return;
    Call call = call_parse(
        (CallText){.arguments = rewritten->arguments, .read_file = read_nothing, .traits = traits});
    rewritten->arguments = (Strings){0};
    Strings run = {0};
    EACH (const Arg, arg, call.args) {
        if (!is_safe_in_file(arg))
            spill_run(rewritten, &run, copy_prefix);
        strings_extend(is_safe_in_file(arg) ? &run : &rewritten->arguments, arg_words(arg));
    }
    spill_run(rewritten, &run, copy_prefix);
}

bool rewritten_save(const Rewritten *rewritten) {
    EACH (const FileCopy, copy, rewritten->copies) {
        const char *narrow = os_text_to_narrow(copy->text);
        const char *text = narrow ? narrow : copy->text;
        if (!os_replace_file(copy->path, text, strlen(text)))
            return false;
    }
    return true;
}
