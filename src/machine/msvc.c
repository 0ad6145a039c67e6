#include "machine/msvc.h"

#include "base/embedded.h"
#include "machine/aliases.h"
#include "machine/probe.h"
#include "os/code_page.h"
#include "os/search.h"
#include "os/standard_paths.h"
#include "os/system.h"

enum {
    TIMEOUT_SECONDS = 30,
    HEADER_BYTE_LIMIT = 1 << 20,
    FIRST_SDK_PAST_2015 = 26100,
};

/* Where one cl.exe lies in its toolset. */
typedef struct {
    const char *cl;
    const char *root;      /* the parent of `include`; NULL in a layout that is not Microsoft's */
    const char *processor; /* the target processor, or NULL */
    const char *host;      /* the processor that cl.exe runs on */
    const char *libraries; /* the library directory, relative to the root */
    const char *kit_name;  /* the Windows SDK's name for the processor */
    const char *helpers;   /* the directory of the DLLs that a cross compiler needs */
} Toolset;

/* Layouts, by the end of cl.exe's directory. The last four are Visual Studio 2015 and older. */
static const struct {
    const char *ending, *host, *processor, *libraries, *kit_name, *helpers;
} layouts[] = {
    {"bin/hostx64/x64", "x86_64", "x86_64", "lib/x64", "x64", "bin/Hostx64/x64"},
    {"bin/hostx64/x86", "x86_64", "i686", "lib/x86", "x86", "bin/Hostx64/x64"},
    {"bin/hostx64/arm64", "x86_64", "aarch64", "lib/arm64", "arm64", "bin/Hostx64/x64"},
    {"bin/hostx86/x64", "i686", "x86_64", "lib/x64", "x64", "bin/Hostx86/x86"},
    {"bin/hostx86/x86", "i686", "i686", "lib/x86", "x86", "bin/Hostx86/x86"},
    {"bin/hostarm64/arm64", "aarch64", "aarch64", "lib/arm64", "arm64", "bin/Hostarm64/arm64"},
    {"bin/hostarm64/x64", "aarch64", "x86_64", "lib/x64", "x64", "bin/Hostarm64/arm64"},
    {"vc/bin", "i686", "i686", "lib", "x86", "../Common7/IDE"},
    {"vc/bin/amd64", "x86_64", "x86_64", "lib/amd64", "x64", "bin/amd64"},
    {"vc/bin/amd64_x86", "x86_64", "i686", "lib", "x86", "bin/amd64"},
    {"vc/bin/x86_amd64", "i686", "x86_64", "lib/amd64", "x64", "../Common7/IDE"},
};

static Toolset toolset_of(const char *cl) {
    const char *real = os_real_path(cl);
    const char *directory = os_path_parent(real ? real : cl);
    const char *spelling = text_lower(text_replace(directory, "\\", "/"));
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        if (!text_ends_with(spelling, text_format("/%s", layouts[i].ending)))
            continue;
        while (!text_equal(text_lower(os_path_name(directory)), "bin"))
            directory = os_path_parent(directory);
        const char *root = os_path_parent(directory);
        return (Toolset){cl,
                         root,
                         layouts[i].processor,
                         layouts[i].host,
                         layouts[i].libraries,
                         layouts[i].kit_name,
                         os_path_join(root, layouts[i].helpers)};
    }
    return (Toolset){.cl = cl};
}

typedef struct {
    Strings headers, libraries;
    bool lacks_windows;
} Kit;

static Strings list_in(const char *variable) {
    return os_split_path_list(os_variable(variable));
}

static bool is_active_toolset(Toolset toolset) {
    Strings found = search_program("cl", path_directories());
    if (found.count == 0 || !os_same_file(found.items[0], toolset.cl))
        return false;
    EACH_STRING (directory, list_in("INCLUDE"))
        if (os_same_file(directory, os_path_join(toolset.root, "include")))
            return true;
    return false;
}

static void add_existing(Strings *list, const char *root, Strings patterns) {
    EACH_STRING (pattern, patterns)
        EACH_STRING (path, search_under(root, pattern))
            if (os_file_kind(path) == FILE_DIRECTORY)
                PUSH(*list, path);
}

/* A full SDK ranks above one with only the C library, which is all that Visual Studio 2015
 * installs. That compiler cannot parse <wchar.h> in the newest SDKs, so they rank last for it. */
static int sdk_rank(const char *directory, Version compiler) {
    int build = text_number(text_after_first(os_path_name(directory), "10.0."));
    if (compiler.major == 19 && compiler.minor == 0 && build >= FIRST_SDK_PAST_2015)
        return 0;
    return os_file_kind(os_path_join(directory, "um")) == FILE_DIRECTORY ? 2 : 1;
}

/* From Visual Studio 2015 on, the C library is part of the SDK. */
static Kit universal_kit(const char *root, Version compiler, const char *processor) {
    Kit kit = {0};
    Strings libraries = {0};
    add_existing(&libraries, root, STRINGS("Include/10.*/ucrt"));
    const char *newest = NULL;
    EACH_STRING (library, libraries)
        if (!newest || sdk_rank(os_path_parent(library), compiler) >= sdk_rank(newest, compiler))
            newest = os_path_parent(library);
    if (!newest)
        return kit;
    kit.lacks_windows = os_file_kind(os_path_join(newest, "um")) != FILE_DIRECTORY;
    add_existing(&kit.headers, newest, STRINGS("ucrt", "um", "shared", "winrt", "cppwinrt"));
    add_existing(&kit.libraries, os_path_join(os_path_join(root, "Lib"), os_path_name(newest)),
                 STRINGS(text_format("ucrt/%s", processor), text_format("um/%s", processor)));
    return kit;
}

static Kit older_kit(const char *root, const char *processor) {
    Kit kit = {0};
    add_existing(&kit.headers, root, STRINGS("Include/um", "Include/shared"));
    add_existing(&kit.libraries, root, STRINGS(text_format("Lib/win*/um/%s", processor)));
    if (os_file_kind(os_path_join(root, "Include/Windows.h")) == FILE_REGULAR) {
        add_existing(&kit.headers, root, STRINGS("Include"));
        add_existing(&kit.libraries, root,
                     STRINGS(text_equal(processor, "x86") ? "Lib" : "Lib/x64"));
    }
    return kit;
}

/* Compilers before Visual Studio 2012 cannot read later SDKs, so they get the oldest. */
static Kit kit_for(Version version, const char *processor) {
    Kit chosen = {0};
    Strings roots = os_standard_paths(PATHS_WINDOWS_KITS);
    EACH_STRING (root, roots) {
        Kit kit = version.major >= 19 ? universal_kit(root, version, processor)
                                      : older_kit(root, processor);
        if (kit.headers.count > 0 && (chosen.headers.count == 0 || version.major < 17))
            chosen = kit;
    }
    EACH_STRING (root, roots) {
        Kit rest = chosen.lacks_windows ? older_kit(root, processor) : (Kit){0};
        strings_extend(&chosen.headers, rest.headers);
        strings_extend(&chosen.libraries, rest.libraries);
        chosen.lacks_windows &= rest.headers.count == 0;
    }
    return chosen;
}

/* Whether an entry of INCLUDE or LIB belongs to any toolset, or to another processor. */
static bool should_drop(const char *entry, Toolset toolset) {
    const char *spelling = text_lower(text_replace(os_path_join(entry, ""), "\\", "/"));
    EACH_STRING (pattern,
                 STRINGS("*/vc/tools/msvc/*", "*/vc/include/", "*/vc/lib/*", "*/vc/atlmfc/*"))
        if (text_matches(spelling, pattern))
            return true;
    /* SDKs before 8.0 keep their x86 libraries directly in Lib, with no x86 subdirectory. */
    if (text_matches(spelling, "*/microsoft sdks/windows/*/lib/"))
        return !text_equal(toolset.kit_name, "x86");
    EACH_STRING (processor, STRINGS("x86", "win32", "x64", "arm64"))
        if (text_ends_with(spelling, text_format("/%s/", processor)))
            return !text_equal(toolset.kit_name, text_replace(processor, "win32", "x86"));
    return false;
}

/* Entries that the user or the project added are kept, ahead of the SDK that we chose. */
static Variable merged(const char *name, Toolset toolset, const char *part, Strings of_kit) {
    Strings list = {0};
    add_existing(&list, toolset.root, STRINGS(part, text_format("atlmfc/%s", part)));
    EACH_STRING (entry, list_in(name))
        if (!should_drop(entry, toolset))
            strings_add_new(&list, entry);
    EACH_STRING (entry, of_kit)
        strings_add_new(&list, entry);
    return (Variable){name, os_join_path_list(list)};
}

/* Builds PATH, INCLUDE and LIB for one toolset, whichever prompt we were started from.
 *
 * Otherwise nvcc runs vcvars64.bat. That takes seconds, and it sets up the newest toolset even if
 * another cl.exe was named. */
static void set_up_environment(Compiler *compiler, Toolset toolset) {
    compiler->is_set_up = is_active_toolset(toolset);
    if (compiler->is_set_up)
        return;
    Strings path = STRINGS(compiler->directory, toolset.helpers);
    if (compiler->version.major < 19 || compiler->version.minor == 0)
        PUSH(path, os_path_join(toolset.root, "bin"));
    strings_extend(&path, path_directories());
    PUSH(compiler->environment, (Variable){"PATH", os_join_path_list(path)});

    /* If we find no SDK, let nvcc run vcvars, which may still know of one. */
    Kit kit = kit_for(compiler->version, toolset.kit_name);
    compiler->is_set_up = kit.headers.count > 0 || list_in("INCLUDE").count > 0;
    if (!compiler->is_set_up)
        return;
    PUSH(compiler->environment, merged("INCLUDE", toolset, "include", kit.headers));
    PUSH(compiler->environment, merged("LIB", toolset, toolset.libraries, kit.libraries));
}

static Compiler identify(Toolset toolset) {
    const char *directory = os_path_parent(toolset.cl);
    const char *alias = alias_of(directory);
    Compiler compiler = {.path = toolset.cl,
                         .family = FAMILY_MSVC,
                         .version = os_program_version(toolset.cl),
                         .processor = toolset.processor,
                         .system = "windows",
                         .directory = alias ? alias : directory};
    Record files = {0};
    cache_watch(&files, toolset.cl);
    if (toolset.root) {
        const char *path = os_path_join(toolset.root, "include/yvals_core.h");
        Buffer header;
        cache_watch(&files, path);
        if (os_read_file(path, HEADER_BYTE_LIMIT, &header) == READ_OK)
            compiler.min_cuda =
                version_read(text_after_first(buffer_text(header), "expected CUDA "));
        set_up_environment(&compiler, toolset);
    }
    EACH (const Variable, variable, compiler.environment)
        record_add(&files, "stamp", variable->value);
    compiler.fingerprint = cache_fingerprint(files);
    return compiler;
}

Compiler find_requested_msvc(const char *ccbin) {
    bool is_directory = ccbin && os_file_kind(ccbin) == FILE_DIRECTORY;
    const char *name = is_directory ? os_path_join(ccbin, "cl") : ccbin;
    Strings found = search_program(name ? name : "cl", path_directories());
    if (found.count == 0)
        return (Compiler){.defect = ccbin ? "there is no such program" : "cl.exe is not on PATH"};
    const char *path = os_path_join(os_working_directory(), found.items[0]);
    if (text_equal(text_lower(os_path_name(path)), "cl.exe"))
        return identify(toolset_of(path));
    return (Compiler){.path = path, .system = "windows", .fingerprint = os_file_stamp(path)};
}

static Strings ask_vswhere(Machine *machine) {
    Strings programs = search_expand(os_standard_paths(PATHS_VSWHERE));
    Strings key = STRINGS("studios");
    strings_extend(&key, programs);
    Record record;
    if (cache_find(&machine->cache, key, &record))
        return record_all(record, "studio");

    cache_watch_all(&record, programs);
    cache_watch_all(&record, search_expand(os_standard_paths(PATHS_PACKAGE_DATABASE)));
    cache_expire(&record, CACHE_HOUR);
    EACH_STRING (program, programs) {
        Strings words = STRINGS(program, "-all", "-prerelease", "-products", "*", "-property",
                                "installationPath", "-utf8");
        Outcome outcome = os_run(machine_probe(machine, words, TIMEOUT_SECONDS));
        if (outcome_ok(outcome)) {
            record_add_all(&record, "studio", text_split(buffer_text(outcome.output), "\r\n"));
            break;
        }
    }
    cache_store(&machine->cache, key, record);
    return record_all(record, "studio");
}

static Strings visual_studio_roots(Machine *machine) {
    Strings roots = ask_vswhere(machine);
    strings_extend(&roots, search_expand(os_standard_paths(PATHS_COMPILERS)));
    Rows rows = embedded_table("conf/toolsets.tsv");
    EACH (const Row, row, rows) {
        const char *variable = row_cell(row, "variable");
        const char *tools = variable ? os_nonempty_variable(variable) : NULL;
        if (tools)
            PUSH(roots, os_path_parent(os_path_parent(tools)));
    }
    return roots;
}

/* The cl.exe on PATH comes first, because the environment may already be set up for it. */
static Strings every_cl(Machine *machine) {
    Strings paths = search_program("cl", path_directories());
    Strings places = {0};
    strings_extend(&places, machine->settings->values[SETTING_HOST_SEARCH].list);
    strings_extend(&places, visual_studio_roots(machine));
    EACH_STRING (place, places) {
        PUSH(paths, place);
        /* The place may be cl.exe's directory, a toolset, or a Visual Studio installation. */
        EACH_STRING (pattern,
                     STRINGS("cl.exe", "bin/Host*/*/cl.exe", "VC/Tools/MSVC/*/bin/Host*/*/cl.exe",
                             "VC/bin/cl.exe", "VC/bin/*/cl.exe"))
            strings_extend(&paths, search_under(place, pattern));
    }
    return paths;
}

Compilers find_msvcs(Machine *machine) {
    Compilers compilers = {0};
    Strings seen = {0};
    EACH_STRING (path, every_cl(machine)) {
        Toolset toolset = os_is_program(path) ? toolset_of(path) : (Toolset){0};
        /* Windows on Arm runs x64 programs too. */
        bool runs_here =
            text_equal(toolset.host, os_processor()) || text_equal(toolset.host, "i686") ||
            (text_equal(toolset.host, "x86_64") && text_equal(os_processor(), "aarch64"));
        if (!toolset.root || !runs_here)
            continue;
        const char *identity = text_format("%s %s", toolset.root, toolset.processor);
        if (!strings_contain(seen, identity))
            PUSH(compilers, identify(toolset));
        PUSH(seen, identity);
    }
    return compilers;
}
