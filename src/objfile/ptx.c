#include "ptx.h"

#include "scan.h"

#include <string.h>

enum {
    /* The most bytes of comments that may come before `.version`. */
    PREAMBLE_LIMIT = DEVICE_CODE_HEAD_SIZE
};

#define PUNCTUATION "(){},;\"/"

/* A word, a string or a mark of punctuation. At the end of the text, its length is 0. */
typedef struct {
    const char *start;
    size_t length;
} Token;

static const char *skip_space_and_comments(const char *text) {
    for (;;) {
        text += strspn(text, WHITE_SPACE);
        if (text[0] != '/' || (text[1] != '/' && text[1] != '*'))
            return text;
        const char *end = text[1] == '/' ? "\n" : "*/";
        for (text += 2; *text && strncmp(text, end, strlen(end)) != 0;)
            text++;
        if (*text)
            text += strlen(end);
    }
}

static Token first_token(const char *text) {
    text = skip_space_and_comments(text);
    size_t length = strcspn(text, WHITE_SPACE PUNCTUATION);
    if (*text == '"') {
        length = 1 + strcspn(text + 1, "\"\n");
        length += text[length] == '"';
    }
    return (Token){text, length == 0 && *text ? 1 : length};
}

static Token next_token(Token token) {
    return first_token(token.start + token.length);
}

static bool token_is(Token token, const char *word) {
    return token.length == strlen(word) && memcmp(token.start, word, token.length) == 0;
}

static const char *token_text(Token token) {
    return text_slice(token.start, token.length);
}

#define IDLE_INSTRUCTIONS                                                                          \
    "ret ret.* exit trap brkpt bra bra.* mov.* cvta.* setp.* ld.param* st.param*"

/* A call counts, since the callee may read for it. */
#define READING_INSTRUCTIONS "ld* atom.* red.* tex.* tld4.* suld.* cp.* wmma.load* call*"

/* The number that follows "NAME_param_" in a token, or -1. */
static int parameter_in(Token token, const char *function) {
    const char *name = token.start + (*token.start == '[');
    const char *rest = text_after(name, function);
    return rest && text_starts_with(rest, "_param_") ? text_number(rest + strlen("_param_")) : -1;
}

/* Starts at the opening brace, and returns the closing one. An instruction is the first word of its
 * statement that is not a directive, a label or a predicate. */
static Token read_body(Token token, PtxFunction *function) {
    uint64_t read = 0;
    bool starts_statement = true;
    for (int depth = 1; depth > 0 && (token = next_token(token)).length > 0;) {
        char first = *token.start;
        depth += (first == '{') - (first == '}');
        int parameter = parameter_in(token, function->name);
        uint64_t bit = parameter >= 0 && parameter < 64 ? (uint64_t)1 << parameter : 0;
        function->parameters_read += (bit & ~read) != 0;
        read |= bit;
        function->traps |= token_is(token, "trap") || token_is(token, "__assertfail");
        if (!strchr(".$_", token.start[first == '[']))
            function->code_hash = 31 * function->code_hash + text_hash(token.start, token.length);
        if (token_is(token, ".loc")) /* this one ends with its line */
            token.length = strcspn(token.start, "\n");
        else if (first == ';')
            starts_statement = true;
        else if (starts_statement && !strchr("{}@", first) &&
                 token.start[token.length - 1] != ':') {
            const char *instruction =
                first == '.' || function->reads_memory ? "ret" : token_text(token);
            bool has_effect = !text_matches_any(instruction, IDLE_INSTRUCTIONS);
            function->has_effect |= has_effect;
            function->reads_memory |=
                has_effect && text_matches_any(instruction, READING_INSTRUCTIONS);
            starts_statement = false;
        }
    }
    return token;
}

/* Only definitions count. They have a body, whereas a declaration ends in a semicolon. */
PtxFunctions ptx_functions(const char *text) {
    PtxFunctions functions = {0};
    PtxFunction function = {0};
    for (Token token = first_token(text); token.length > 0; token = next_token(token)) {
        if (token_is(token, ".entry") || token_is(token, ".func")) {
            bool is_kernel = token_is(token, ".entry");
            if (token_is(next_token(token), "(")) /* the declaration of its result */
                while (token.length > 0 && !token_is(token, ")"))
                    token = next_token(token);
            function = (PtxFunction){token_text(next_token(token)), .is_kernel = is_kernel};
        } else if (token_is(token, ".param")) {
            function.parameters++;
        } else if (token_is(token, ".pragma")) {
            token = next_token(next_token(token)); /* this semicolon does not end a declaration */
        } else if (token_is(token, ";") || token_is(token, "{")) {
            if (function.name && token_is(token, "{")) {
                token = read_body(token, &function);
                PUSH(functions, function);
            }
            function.name = NULL;
        }
    }
    return functions;
}

Strings ptx_kernels(const char *text) {
    Strings kernels = {0};
    PtxFunctions functions = ptx_functions(text);
    EACH (const PtxFunction, function, functions)
        if (function->is_kernel)
            PUSH(kernels, function->name);
    return kernels;
}

/* Each parameter is written like `.param .u64 name` or `.param .align 4 .b8 name[20]`. */
Sizes ptx_parameters(const char *text, const char *kernel) {
    Token token = first_token(text);
    while (token.length > 0 && !(token_is(token, ".entry") && token_is(next_token(token), kernel)))
        token = next_token(token);

    Sizes sizes = {0};
    for (; token.length > 0 && !strchr("){", *token.start); token = next_token(token)) {
        const char *word = token_text(token);
        if (token_is(token, ".param"))
            PUSH(sizes, 0);
        else if (sizes.count > 0 && word[0] == '.' && word[1] && strchr("bfsu", word[1]))
            LAST(sizes) += (size_t)text_number(word + 2) / 8;
        else if (sizes.count > 0 && strchr(word, '['))
            LAST(sizes) *= (size_t)text_number(text_after_first(word, "["));
    }
    return sizes;
}

/* PTX states no size, so a bracket left open is the only sign that the rest is missing. */
static bool is_truncated(const char *text) {
    int64_t depth = 0;
    for (Token token = first_token(text); token.length > 0; token = next_token(token))
        depth += (*token.start == '{' || *token.start == '(') -
                 (*token.start == '}' || *token.start == ')');
    return depth > 0;
}

/* The target is a list such as "sm_90a, debug". */
static Arch read_target(Token token) {
    do {
        Arch arch = {0};
        token = next_token(token);
        if (arch_parse(token_text(token), &arch))
            return arch;
        token = next_token(token);
    } while (token_is(token, ","));
    return (Arch){0};
}

bool is_ptx(Region file) {
    MemoryMark mark = memory_mark();
    Buffer preamble = region_load(region_head(file, PREAMBLE_LIMIT), PREAMBLE_LIMIT);
    bool found = token_is(first_token(preamble.data), ".version");
    memory_release(mark);
    return found;
}

DeviceFileKind scan_ptx(Scan *scan, Region file) {
    MemoryMark mark = memory_mark();
    const char *text = region_load(file, IMAGE_SIZE_LIMIT).data;
    Token version = next_token(first_token(text));
    Token target = next_token(version);
    const char *comments = text_slice(text, (size_t)(version.start - text));
    Image image = {
        .kind = IMAGE_PTX,
        .arch = read_target(target),
        .ptx_isa = version_read(version.start),
        .toolkit = version_read(text_after_first(comments, ", release ")),
    };
    if (!version_known(image.ptx_isa) || !token_is(target, ".target"))
        region_fail(file, "is corrupt: PTX must start with its version and target");
    if (is_truncated(text))
        region_fail(file, "is truncated: its PTX ends in the middle of a definition");
    memory_release(mark);
    (void)scan_add_bare_image(scan, file, image);
    return DEVICE_FILE_PTX;
}
