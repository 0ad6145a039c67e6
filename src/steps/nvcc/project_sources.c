#include "steps/nvcc/project_sources.h"

#include "args/search_paths.h"
#include "diagnose/diagnostics.h"
#include "diagnose/source_line.h"
#include "machine/runtime_directories.h"
#include "os/system.h"

#include <string.h>

enum {
    FILE_LIMIT = 4000
};

/* These belong to the toolkit, even where a project has its own copy. They suit every arch. */
#define TOOLKIT_HEADERS "thrust/* cub/* cuda/* nv/* crt/*"

typedef struct {
    ProjectSources sources;
    Strings directories;
    Strings seen; /* the names in angle brackets, and the paths of the files */
    bool includes_thrust;
    FileReader read;
} Reader;

static bool add_file(Reader *reader, const char *path) {
    Buffer text;
    if (strings_contain(reader->seen, path))
        return true;
    if (reader->sources.files.count >= FILE_LIMIT ||
        reader->read(path, SOURCE_BYTE_LIMIT, &text) != READ_OK)
        return false;
    PUSH(reader->seen, path);
    /* A header can be reached by endlessly many paths, such as ../a/../a/a.h. */
    const char *identity = os_file_identity(path);
    if (!identity || !strings_contain(reader->seen, identity))
        PUSH(reader->sources.files, (SourceText){path, buffer_text(text)});
    strings_extend(&reader->seen, STRINGS(identity));
    return true;
}

static void add_header(Reader *reader, const char *name, const char *beside) {
    reader->includes_thrust |= text_starts_with(name, "thrust/");
    const char *key = text_format("<%s>", name);
    if (text_matches_any(name, TOOLKIT_HEADERS) ||
        (beside && add_file(reader, os_path_join(beside, name))) ||
        strings_contain(reader->seen, key))
        return;
    PUSH(reader->seen, key);
    EACH_STRING (directory, reader->directories)
        if (add_file(reader, os_path_join(directory, name)))
            return;
}

static void add_includes(Reader *reader, SourceText file) {
    for (const char *at = strchr(file.text, '#'); at; at = strchr(at + 1, '#')) {
        const char *name = text_after(at + 1 + strspn(at + 1, " \t"), "include");
        name = name ? name + strspn(name, " \t") : "";
        if (*name == '"' || *name == '<')
            add_header(reader, text_until(name + 1, "\">\r\n"),
                       *name == '"' ? os_path_parent(file.path) : NULL);
    }
}

static int thrust_version_in(Strings directories, FileReader read) {
    Buffer text;
    EACH_STRING (directory, directories)
        EACH_STRING (name, STRINGS("thrust/version.h", "cccl/thrust/version.h"))
            if (read(os_path_join(directory, name), SOURCE_BYTE_LIMIT, &text) == READ_OK)
                return text_number(text_after_first(buffer_text(text), "#define THRUST_VERSION "));
    return 0;
}

ProjectSources project_sources(const Call *call, const Job *job, Strings toolkit_directories,
                               FileReader read) {
    Reader reader = {.read = read};
    Strings named = search_paths_of(call).header_directories;
    EACH_STRING (variable, STRINGS("CPATH", "CPLUS_INCLUDE_PATH"))
        strings_extend(&named, os_split_path_list(os_nonempty_variable(variable)));
    EACH (const Input, input, job->inputs)
        if (input->kind == INPUT_CUDA)
            (void)add_file(&reader, input->arg->value);
    bool has_includes = false;
    EACH (const SourceText, file, reader.sources.files)
        has_includes |= strstr(file->text, "include") != NULL;
    EACH (const Arg, arg, call->args)
        has_includes |=
            arg->role == ROLE_INCLUDE && text_equal(arg->option->long_name, "pre-include");
    EACH_STRING (directory, has_includes ? named : (Strings){0})
        if (read(os_path_join(directory, RUNTIME_HEADER), 0, &(Buffer){0}) == READ_FAILED)
            PUSH(reader.directories, directory);

    EACH (const Arg, arg, call->args) {
        if (arg->role == ROLE_INCLUDE && text_equal(arg->option->long_name, "pre-include"))
            EACH_STRING (name, words_of_list(arg->value))
                add_header(&reader, name, ".");
        reader.sources.has_arch_in_flags |=
            arg->role == ROLE_DEFINE && strstr(arg->value, "__CUDA_ARCH__");
    }
    for (size_t i = 0; i < reader.sources.files.count; i++)
        add_includes(&reader, reader.sources.files.items[i]);
    strings_extend(&named, toolkit_directories);
    reader.sources.thrust_version = reader.includes_thrust ? thrust_version_in(named, read) : 0;
    return reader.sources;
}

bool sources_have(const ProjectSources *sources, const char *patterns) {
    EACH (const SourceText, file, sources->files) {
        SourceLines lines = source_lines(file->text, 0);
        EACH (const SourceLine, line, lines)
            if (patterns_match(line->code, patterns, false))
                return true;
    }
    return false;
}

bool sources_define_empty(const ProjectSources *sources, const char *function) {
    EACH (const SourceText, file, sources->files) {
        SourceLines lines =
            strstr(file->text, function) ? source_lines(file->text, 0) : (SourceLines){0};
        Buffer code = {0};
        EACH (const SourceLine, line, lines)
            EACH_STRING (word, text_split(line->code, WHITE_SPACE))
                buffer_add(&code, word, strlen(word));
        const char *head = text_format("%s(", function);
        for (const char *at = text_after_first(buffer_text(code), head); at;
             at = text_after_first(at, head)) {
            at += strcspn(at, ";{");
            bool is_empty = *at == '{';
            EACH_STRING (statement, text_split(is_empty ? text_until(at + 1, "}") : NULL, ";"))
                is_empty &= text_matches_any(statement, "return (void)*");
            if (is_empty)
                return true;
        }
    }
    return false;
}

/* Follows the braces of a file, to tell a function's body from what is around it. */
typedef struct {
    int depth;           /* of braces inside a function, or 0 outside any */
    bool has_parameters; /* the declaration so far has a parenthesis before any word such as struct
                          */
    bool names_type;
    bool is_in_both; /* both archs compile the start of the function */
    /* Since the last line that both compile: the first line that only the first arch compiles, or
     * 0, and whether there is one that only the second compiles. */
    int lost_line;
    bool has_gained;
    bool has_returned; /* the last such line returns, so what follows takes its place */
} Scope;

static void read_braces(Scope *scope, const char *code, bool is_in_both) {
    for (const char *at = code; *at; at++) {
        if (scope->depth > 0) {
            scope->depth += (*at == '{') - (*at == '}');
        } else if (strchr(";{}", *at)) {
            scope->depth = *at == '{' && scope->has_parameters;
            scope->is_in_both = scope->depth > 0 ? is_in_both : scope->is_in_both;
            scope->has_parameters = scope->names_type = false;
        } else if (*at == '>') {
            scope->names_type = false; /* that was the `class` of a template's parameter */
        } else if (*at == '(') {
            scope->has_parameters |= !scope->names_type;
        } else if (at == code || strchr(" \t<,", at[-1])) {
            scope->names_type |= text_starts_with(at, "struct ") || text_starts_with(at, "class ");
        }
    }
}

/* A branch with only these lines stands for "not supported", so it is neither a loss nor a gain. */
#define PLACEHOLDERS                                                                               \
    "{ } return; return0; return0.*0f; return0.0; returnfalse; return{}; assert(* "                \
    "static_assert(* printf(* __trap(); asm(); asmvolatile(); (void)* *unused(* *UNUSED*"
/* These serve other lines, so losing them alone loses no computation. */
#define SUPPORTING_LINES                                                                           \
    "__shared__* extern__shared__* const* using* typedef* __sync* __threadfence*"

/* Other code counts as a replacement only if no line that both archs compile lies between them. */
static void end_branches(Scope *scope, ArchEffect *effect, const char *path) {
    if (scope->is_in_both && scope->lost_line && !scope->has_gained && !effect->lost_branch)
        effect->lost_branch = text_format("%s(%d)", path, scope->lost_line);
    scope->lost_line = 0;
    scope->has_gained = scope->has_returned = false;
}

static void add_file_effect(ArchEffect *effect, SourceText file, int from_sm, int to_sm) {
    SourceLines from = source_lines(file.text, from_sm);
    SourceLines to = source_lines(file.text, to_sm);
    Scope scope = {0};
    bool is_directive = false;
    for (size_t i = 0; i < from.count; i++) {
        const SourceLine *line = &from.items[i];
        const char *code = strings_join(text_split(line->code, WHITE_SPACE), "");
        bool is_lost = !line->is_skipped_by_default && to.items[i].is_skipped_by_default;
        bool is_gained = line->is_skipped_by_default && !to.items[i].is_skipped_by_default;
        is_directive |= *code == '#';
        bool is_macro = *code == '#' && text_matches_any(code + 1, "define* undef*");
        bool is_code = *code && (!is_directive || is_macro || text_starts_with(code, "#include"));
        bool is_indirect = line->uses_arch || (is_code && line->has_unknown_arch_test) ||
                           (is_macro && (is_lost || is_gained));
        effect->differs |= is_indirect || line->has_unknown_arch_test || is_lost || is_gained;
        effect->is_indirect |= is_indirect;
        effect->drops_code |= is_indirect || (is_code && is_lost);
        effect->drops_declaration |= scope.depth == 0 && (is_indirect || (is_code && is_lost));
        effect->drops_kernel |= is_lost && strstr(code, "__global__");

        if (is_code && !is_macro && scope.depth > 0 && !text_matches_any(code, PLACEHOLDERS)) {
            if (is_lost && !scope.lost_line && !text_matches_any(code, SUPPORTING_LINES))
                scope.lost_line = (int)i + 1;
            scope.has_gained |= is_gained || (!is_lost && scope.has_returned);
            if (!line->is_in_arch_block)
                end_branches(&scope, effect, file.path);
        }
        if (is_lost && is_code && *code != '}')
            scope.has_returned = text_starts_with(code, "return");
        if (!is_directive && !line->is_skipped_by_default)
            read_braces(&scope, text_trim(line->code), !is_lost);
        is_directive &= text_ends_with(code, "\\");
        if (scope.depth == 0)
            end_branches(&scope, effect, file.path);
    }
}

/* The number that the sources give to a macro, or NULL if they give it none, or several. */
static const char *constant_named(const ProjectSources *sources, const char *name) {
    const char *head = text_format("define %s", name);
    const char *value = NULL;
    EACH (const SourceText, file, sources->files)
        for (const char *at = text_after_first(file->text, head); at;
             at = text_after_first(at, head)) {
            Strings words = text_split(text_until(at, "\r\n/"), " \t()");
            if (!strchr(" \t", *at))
                continue;
            if (words.count != 1 || (value && !text_equal(value, words.items[0])))
                return NULL;
            value = words.items[0];
        }
    return value && !value[strspn(value, "0123456789")] ? value : NULL;
}

/* Puts the numbers into tests such as `#if __CUDA_ARCH__ < CC_AMPERE`. */
static const char *with_constants(const ProjectSources *sources, const char *text) {
    Buffer changed = {0};
    for (const char *at = text, *mark; (mark = text_after_first(at, "_ARCH")) != NULL;) {
        mark += strspn(mark, "_) \t");
        size_t comparison = strspn(mark, "<>=!");
        const char *name = mark + comparison + strspn(mark + comparison, "( \t");
        const char *word = text_until(name, WHITE_SPACE "()&|;,\\");
        const char *number = comparison > 0 && *word > '9' ? constant_named(sources, word) : NULL;
        buffer_add(&changed, at, (size_t)(name - at));
        buffer_add(&changed, number ? number : "", number ? strlen(number) : 0);
        text = at = name + (number ? strlen(word) : 0);
    }
    return text_format("%s%s", buffer_text(changed), text);
}

ArchEffect arch_effect(const ProjectSources *sources, int from_sm, int to_sm) {
    ArchEffect effect = {0};
    if (from_sm == to_sm)
        return effect;
    effect.differs = effect.is_indirect = effect.drops_code = effect.drops_declaration =
        sources->has_arch_in_flags;
    EACH (const SourceText, file, sources->files)
        if (strstr(file->text, "_ARCH") || strstr(file->text, "_SM_"))
            add_file_effect(&effect, (SourceText){file->path, with_constants(sources, file->text)},
                            from_sm, to_sm);
    return effect;
}
