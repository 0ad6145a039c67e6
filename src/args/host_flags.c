#include "args/host_flags.h"

#include <string.h>

#define ALONE false, false
#define AND_NEXT_WORD true, false
#define MISREAD false, true

/* The first match wins. A word is looked up here only if it is not one of nvcc's own options. */
static const HostFlag host_flags[] = {
    {"-std=* --std=*", HOST_DIALECT, MISREAD},
    {"--sysroot -isysroot", HOST_PLATFORM, AND_NEXT_WORD},
    {"--sysroot=* --gcc-toolchain=* --gcc-install-dir=* -stdlib=* -m32", HOST_PLATFORM, ALONE},
    {"--target=*", HOST_PLATFORM_NAMED, ALONE},
    {"-target", HOST_PLATFORM_NAMED, AND_NEXT_WORD},

    {"-Wl,*", HOST_LINKER_LIST, ALONE},
    {"-z -u -T -rpath", HOST_LINKER, AND_NEXT_WORD},
    {"-z* -T*.ld*", HOST_LINKER, ALONE},

    {"-pedantic -pedantic-errors -Wpedantic -flto -flto=*", HOST_NOT_FOR_CUDA, ALONE},

    {"-isystem* -include* -MF* -MT* -xc -xc++ -xcu* -o*.o", HOST_RESPELLED, ALONE},
    {"-MQ", HOST_RESPELLED, AND_NEXT_WORD},

    {"-O -Os -Oz -Og -Ofast -Werror -Werror=*", HOST_COMPILER, MISREAD},
    {"-Xassembler -Xclang -Xpreprocessor -mllvm --param", HOST_COMPILER, AND_NEXT_WORD},
    {"-framework -idirafter -imacros -iquote -B", HOST_COMPILER, AND_NEXT_WORD},

    {"-W* -f* -m* -ansi -pipe -Qunused-arguments --param=*", HOST_COMPILER, ALONE},
    {"-g# -gcolumn-info -gdwarf* -ggdb* -gline-* -gno-* -grecord-*", HOST_COMPILER, ALONE},
    {"-gsplit-dwarf -gz* -coverage --coverage -openmp -qopenmp -pthread", HOST_COMPILER, ALONE},
    {"-B* -idirafter* -iquote* -no-canonical-prefixes -specs=* --specs=*", HOST_COMPILER, ALONE},
    {"-rtlib=* -unwindlib=* -nodefaultlibs -nostartfiles -nostd*", HOST_COMPILER, ALONE},
    {"-pie -no-pie -rdynamic -s -shared-lib* -static -static-lib* -static-pie", HOST_COMPILER,
     ALONE},
};

#define BIT_FIELDS "int*:*;|unsigned*:*;|char*:*;|short*:*;|long*:*;|bool*:*;|*_t * : *;"
static const AbiRule enum_size = {"the size of enums",
                                  "give each enum a type, as in enum E : unsigned char", "enum"};
static const AbiRule struct_packing = {"the layout of structs",
                                       "put #pragma pack around the structs", "struct|class"};
static const AbiRule packing_limit = {"the alignment of struct members",
                                      "put #pragma pack around the structs", "struct|class"};
static const AbiRule char_sign = {"the sign of char", "write signed char or unsigned char", NULL};
static const AbiRule wchar_size = {"the size of wchar_t", "use char16_t", "wchar_t"};
static const AbiRule bit_field_sign = {"the sign of bit-fields", "declare them unsigned",
                                       BIT_FIELDS};
static const AbiRule bit_field_layout = {"the layout of bit-fields", NULL, BIT_FIELDS};
static const AbiRule double_size = {"the size of double", "use float", "double"};
static const AbiRule long_double_size = {"the size of long double", "use double", "long double"};
static const AbiRule double_alignment = {"the alignment of floating-point types", NULL, "double"};
static const AbiRule nullptr_alignment = {"the alignment of std::nullptr_t", NULL, "nullptr_t"};
static const AbiRule data_model = {"the calling convention or the size of pointers", NULL,
                                   "__global__"};
static const AbiRule byte_order = {"the byte order", NULL, "__global__"};

/* nvcc does not tell its device compiler about any of these flags. Those of cl.exe are listed with
 * a dash, but may be written with a slash. The first match wins. */
static const struct {
    const char *patterns;
    const AbiRule *rule;
    AbiDifference difference;
} abi_flags[] = {
    {"-fshort-enums", &enum_size, DIFFERS_EVERYWHERE},
    {"-fno-short-enums", &enum_size, DIFFERS_NOWHERE},
    {"-fpack-struct", &struct_packing, DIFFERS_EVERYWHERE},
    {"-fno-pack-struct", &struct_packing, DIFFERS_NOWHERE},
    /* Even a large limit applies to members with a larger __align__. */
    {"-fpack-struct=*", &packing_limit, DIFFERS_EVERYWHERE},
    {"-funsigned-char -fno-signed-char", &char_sign, DIFFERS_WHERE_CHAR_IS_SIGNED},
    {"-fsigned-char -fno-unsigned-char", &char_sign, DIFFERS_WHERE_CHAR_IS_UNSIGNED},
    {"-fshort-wchar", &wchar_size, DIFFERS_EVERYWHERE},
    {"-fno-short-wchar", &wchar_size, DIFFERS_NOWHERE},
    {"-funsigned-bitfields -fno-signed-bitfields", &bit_field_sign, DIFFERS_EVERYWHERE},
    {"-fsigned-bitfields -fno-unsigned-bitfields", &bit_field_sign, DIFFERS_NOWHERE},
    {"-mms-bitfields", &bit_field_layout, DIFFERS_EVERYWHERE},
    {"-mno-ms-bitfields", &bit_field_layout, DIFFERS_NOWHERE},
    {"-fshort-double", &double_size, DIFFERS_EVERYWHERE},
    {"-mlong-double-64", &long_double_size, DIFFERS_EVERYWHERE},
    {"-mlong-double-*", &long_double_size, DIFFERS_NOWHERE},
    {"-m128bit-long-double", &long_double_size, DIFFERS_ON_32_BIT_X86},
    /* In clang, this lowers the alignment of long double to 8. */
    {"-malign-double", &double_alignment, DIFFERS_WITH_CLANG},
    {"-mno-align-double", &double_alignment, DIFFERS_ON_32_BIT_X86},
    {"-fabi-version=0 -fabi-version=9 -fabi-version=##", &nullptr_alignment, DIFFERS_NOWHERE},
    {"-fabi-version=#", &nullptr_alignment, DIFFERS_EVERYWHERE},
    {"-mabi=ms -mabi=ilp32", &data_model, DIFFERS_EVERYWHERE},
    {"-mabi=sysv -mabi=lp64", &data_model, DIFFERS_NOWHERE},
    {"-mbig-endian", &byte_order, DIFFERS_EVERYWHERE},
    {"-mlittle-endian", &byte_order, DIFFERS_NOWHERE},

    {"-J", &char_sign, DIFFERS_EVERYWHERE},
    /* Only __declspec(align) aligns a type to more than 8, and /Zp does not override that. */
    {"-Zp8 -Zp16", &packing_limit, DIFFERS_NOWHERE},
    {"-Zp*", &packing_limit, DIFFERS_EVERYWHERE},
    {"-Zc:enumTypes", &enum_size, DIFFERS_EVERYWHERE},
    {"-Zc:enumTypes-", &enum_size, DIFFERS_NOWHERE},
};

static const struct {
    const char *gcc, *nvcc;
} dialect_years[] = {
    {"98", "03"}, {"0x", "11"}, {"1y", "14"}, {"1z", "17"}, {"2a", "20"}, {"2b", "23"},
};

const HostFlag *host_flag_find(const char *word) {
    for (size_t i = 0; i < COUNT_OF(host_flags); i++)
        if (text_matches_any(word, host_flags[i].patterns))
            return &host_flags[i];
    return NULL;
}

bool option_is_host_flag(const Option *option, const char *value) {
    if (text_equal(option->long_name, "Werror"))
        return !value || *value == '-' || strpbrk(value, "./");
    bool is_number = value && *value && !value[strspn(value, "0123456789")];
    return text_equal(option->long_name, "optimize") && !is_number;
}

const char *dialect_for_nvcc(const char *name) {
    const char *year = text_after_first(name, "++");
    for (size_t i = 0; i < COUNT_OF(dialect_years); i++)
        if (text_equal(year, dialect_years[i].gcc))
            year = dialect_years[i].nvcc;
    const char *spelling = year ? text_format("c++%s", year) : name;
    return text_equal(spelling, name) ? NULL : spelling;
}

/* nvcc splits the value at commas and removes backslashes from it, and then a shell parses it. */
const char *flag_for_host(const char *word) {
    Buffer flag = {0};
    buffer_add_text(&flag, "-Xcompiler=");
    for (const char *at = text_quote(word); *at; at++) {
        if (strchr("\\,\"", *at))
            buffer_add_text(&flag, "\\");
        buffer_add(&flag, at, 1);
    }
    return buffer_text(flag);
}

/* -Xlinker keeps the words in order, and nvcc escapes a dollar there. Quotes, backslashes and
 * newlines cannot be escaped, so such words go through -Xcompiler, to the front of the link. */
const char *flag_for_linker(Strings words) {
    Strings quoted = {0};
    EACH_STRING (word, words) {
        if (strpbrk(word, "\"'`\\\n"))
            return flag_for_host(text_format("-Wl,%s", strings_join(words, ",")));
        PUSH(quoted, strpbrk(word, " \t;&|<>()*?[]{}#~!") ? text_format("\"%s\"", word) : word);
    }
    return text_format("-Xlinker=%s", strings_join(quoted, ","));
}

/* nvcc passes -Xcompiler's value to a shell unquoted, so spaces split it as well as commas. */
static Strings words_for_host(const Arg *arg) {
    if (arg->role == ROLE_HOST_FLAG || arg->role == ROLE_MSVC_FLAG)
        return arg_words(arg);
    Strings words = {0};
    EACH_STRING (item, arg->role == ROLE_HOST_OPTIONS ? words_of_list(arg->value) : (Strings){0})
        strings_extend(&words, text_split(item, " \t"));
    return words;
}

static void note_abi_flag(AbiFlags *flags, const Arg *arg, const char *word) {
    /* PyTorch puts the flags for -Xcompiler in quotes, which nvcc's shell removes. */
    const char *name = text_until(word + strspn(word, "'"), "'");
    const char *dashed = *name == '/' ? text_format("-%s", name + 1) : name;
    for (size_t i = 0; i < COUNT_OF(abi_flags); i++) {
        if (!text_matches_any(dashed, abi_flags[i].patterns))
            continue;
        AbiFlag flag = {arg, name, abi_flags[i].rule, abi_flags[i].difference};
        EACH (AbiFlag, earlier, *flags)
            if (earlier->rule == flag.rule) {
                *earlier = flag;
                return;
            }
        PUSH(*flags, flag);
        return;
    }
}

AbiFlags host_abi_flags(const Call *call) {
    AbiFlags flags = {0};
    EACH (const Arg, arg, call->args)
        EACH_STRING (word, words_for_host(arg))
            note_abi_flag(&flags, arg, word);
    return flags;
}

static void collect_forwarded(Strings words, Job *job) {
    for (size_t i = 0; i < words.count; i++) {
        const HostFlag *flag = host_flag_find(words.items[i]);
        if (!flag || flag->kind < HOST_DIALECT || flag->kind > HOST_PLATFORM_NAMED)
            continue;
        Strings *into = flag->kind == HOST_DIALECT ? &job->dialect_flags : &job->platform_flags;
        PUSH(*into, flag_for_host(words.items[i]));
        const char *value = text_after_first(words.items[i], "=");
        if (flag->takes_next_word && i + 1 < words.count) {
            value = words.items[++i];
            PUSH(*into, flag_for_host(value));
        }
        if (flag->kind == HOST_PLATFORM_NAMED)
            job->platform = value;
    }
}

void host_flags_collect(const Call *call, Job *job) {
    Strings forwarded = {0};
    EACH (const Arg, arg, call->args) {
        if (arg->role != ROLE_MSVC_FLAG)
            strings_extend(&forwarded, words_for_host(arg));
        if (arg->role == ROLE_DIALECT && strstr(arg->value, "++")) {
            job->dialect = dialect_for_nvcc(arg->value) ? dialect_for_nvcc(arg->value) : arg->value;
            job->dialect_flags = STRINGS(text_format("--std=%s", job->dialect));
        }
        if (call->traits->uses_msvc && strstr(arg->value, &ALLOW_STL_MISMATCH[2]))
            strings_add_new(&job->platform_flags, ALLOW_STL_MISMATCH);
        if (arg->role != ROLE_AFFECTS_TRIAL && arg->role != ROLE_TARGET_DIRECTORY)
            continue;
        /* Use one spelling, so that every way of writing a flag finds the same cached trial. */
        const char *name = arg->option->long_name;
        const char *flag = arg->option->form == FORM_FLAG
                               ? text_format("--%s", name)
                               : text_format("--%s=%s", name, arg->value);
        if (text_matches_any(flag, "--m## --machine=##"))
            job->bits = text_number(flag + strlen(flag) - 2);
        if (!text_equal(flag, "--m64") && !text_equal(flag, "--machine=64"))
            strings_add_new(&job->platform_flags, flag);
        if (arg->role == ROLE_TARGET_DIRECTORY)
            job->platform = arg->value;
    }
    collect_forwarded(forwarded, job);
}

const char *abi_flag_fault(const AbiFlag *flag) {
    return text_format(
        "%s changes %s in host code but not in device code, so the two would misread "
        "the data that they share",
        flag->word, flag->rule->subject);
}

const char *abi_flag_fix(const AbiFlag *flag) {
    const char *alternative = flag->rule->alternative;
    return text_format("remove %s%s%s", flag->word, alternative ? ", and " : "",
                       alternative ? alternative : "");
}

/* The flags of cl.exe and link.exe. nvcc treats a word that starts with a slash as a file.
 * The flags are listed without their leading slash or dash. The first match wins. */
static const struct {
    const char *patterns;
    HostFlagKind kind;
    const char *in_nvcc; /* the nvcc option that replaces the fixed part of a single pattern */
} msvc_flags[] = {
    {"DEBUG DEBUG:* DEF:* DEFAULTLIB:* DELAYLOAD:* DLL DYNAMICBASE DYNAMICBASE:*", HOST_LINKER,
     NULL},
    {"IGNORE:* IMPLIB:* INCLUDE:* INCREMENTAL INCREMENTAL:*", HOST_LINKER, NULL},
    {"MACHINE:* NODEFAULTLIB* OPT:* STACK:* SUBSYSTEM:*", HOST_LINKER, NULL},
    {"D*", HOST_RESPELLED, "-D"},
    {"U*", HOST_RESPELLED, "-U"},
    {"I*", HOST_RESPELLED, "-I"},
    {"FI*", HOST_RESPELLED, "--pre-include="},
    {"std:c++##", HOST_RESPELLED, "-std=c++"},
    {"LIBPATH:*", HOST_RESPELLED, "-L"},
    {"EH* FC FS Fd* GF GL GR* GS* Gd Gm- Gw Gy* J JMC MD MDd MP* MT MTd", HOST_COMPILER, NULL},
    {"O# Ob# Od Oi* Os Ot Ox Oy* RTC* Z7 ZI Zc:* Zi Zm#* Zp*", HOST_COMPILER, NULL},
    {"W# WX* Wall w##### wd#### we#### diagnostics:* external:* nologo", HOST_COMPILER, NULL},
    {"arch:* bigobj favor:* fp:* guard:* openmp* permissive* sdl* std:*", HOST_COMPILER, NULL},
    {"Brepro GT QIntel-jcc-erratum Qpar Qspectre* Wv:* Zl constexpr:* fsanitize=*", HOST_COMPILER,
     NULL},
    {"utf-8 *-charset:*", HOST_COMPILER, NULL},
};

const HostFlag *msvc_flag_find(const char *word) {
    /* Under MSYS, a word such as /Data/k.cu is a file and not a /D flag. */
    if (text_matches_any(word, "*.cu *.c *.cc *.cpp *.cxx *.obj *.lib") && !strpbrk(word, ":="))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(msvc_flags); i++)
        if (text_matches_any(word + 1, msvc_flags[i].patterns)) {
            HostFlag *flag = NEW(HostFlag);
            *flag = (HostFlag){msvc_flags[i].patterns, msvc_flags[i].kind, false, *word == '/'};
            return flag;
        }
    return NULL;
}

const char *msvc_flag_for_nvcc(const char *word, const HostFlag *flag) {
    for (size_t i = 0; i < COUNT_OF(msvc_flags); i++)
        if (flag->patterns == msvc_flags[i].patterns && msvc_flags[i].in_nvcc)
            return text_format("%s%s", msvc_flags[i].in_nvcc,
                               word + 1 + strcspn(flag->patterns, "*#"));
    /* nvcc splits the value at commas, and pastes it into a command without quoting it. */
    const char *value = strpbrk(word, ", \t") ? text_format("\"%s\"", word) : word;
    return text_format("-X%s=%s", flag->kind == HOST_LINKER ? "linker" : "compiler", value);
}
