#include "base/old_api.h"

#include "base/embedded.h"

#define DEFINITIONS "nvcc_safe_old_api.h"
#define ENTRY_POINTS "entry-points"

/* cl.exe has no #include_next. Our directory is not beside one that is named `include`, so the
 * relative path finds the toolkit's header. */
#define EXTENSION                                                                                  \
    "#ifdef _MSC_VER\n"                                                                            \
    "#include <../include/%s>\n"                                                                   \
    "#else\n"                                                                                      \
    "#pragma GCC system_header\n"                                                                  \
    "#include_next <%s>\n"                                                                         \
    "#endif\n"

/* As a system header, the replacement adds no warnings of its own. NVTX 3 has some with -pedantic.
 */
#define REPLACEMENT                                                                                \
    "#ifndef _MSC_VER\n"                                                                           \
    "#pragma GCC system_header\n"                                                                  \
    "#endif\n"                                                                                     \
    "#include <%s>\n"

#define BY_DEFAULT_STREAM                                                                          \
    "#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM\n"                                                  \
    "#define %s %s_v%s\n"                                                                          \
    "#else\n"                                                                                      \
    "#define %s %s_v%s\n"                                                                          \
    "#endif\n"

Strings old_api_groups(void) {
    Strings groups = STRINGS(STANDARD_HEADERS_GROUP);
    Rows rows = embedded_table("conf/old_api.tsv");
    EACH (const Row, row, rows)
        strings_add_new(&groups, row_cell(row, "group"));
    return groups;
}

const char *file_that_includes(const char *standard_header) {
    return text_format("nvcc_safe_%s.h", text_replace(text_until(standard_header, "."), "/", "_"));
}

static FileCopies standard_header_files(void) {
    FileCopies files = {0};
    Rows rows = embedded_table("conf/failures/standard_headers.tsv");
    EACH (const Row, row, rows) {
        const char *header = row_cell(row, "header");
        PUSH(files, (FileCopy){file_that_includes(header), text_format("#include <%s>\n", header)});
    }
    return files;
}

/* Each group has a file of that name, so the path is relative to the header. */
static const char *include_definitions(const char *header) {
    const char *path = DEFINITIONS;
    for (size_t parts = text_split(header, "/").count; parts > 1; parts--)
        path = text_format("../%s", path);
    return text_format("#include \"%s\"\n", path);
}

/* The toolkit's cccl/ is itself on the search path, so sources leave it out. */
static FileCopy extended_header(const char *in_toolkit) {
    const char *name =
        text_starts_with(in_toolkit, "cccl/") ? text_after(in_toolkit, "cccl/") : in_toolkit;
    return (FileCopy){name,
                      text_format(EXTENSION "%s", in_toolkit, name, include_definitions(name))};
}

static FileCopy replaced_header(const char *name, const char *moved) {
    return (FileCopy){name, moved ? text_format(REPLACEMENT, text_replace(moved, "*", name))
                                  : include_definitions(name)};
}

static const char *entry_point_macro(const Row *row, const char *entry) {
    const char *other = text_after_first(entry, "=");
    const char *name = text_format("PFN_%s", text_until(entry, "="));
    const char *type = other ? text_format("PFN_%s", other) : name;
    const char *version = row_cell(row, "version");
    const char *per_thread = row_cell(row, "per-thread");
    const char *definition =
        per_thread ? text_format(BY_DEFAULT_STREAM, name, type, per_thread, name, type, version)
                   : text_format("#define %s %s_v%s\n", name, type, version);
    return text_format("#ifndef %s\n%s#endif\n", name, definition);
}

static const char *definitions_of(const char *group) {
    if (!text_equal(group, ENTRY_POINTS))
        return embedded_text(text_format("conf/old_api/%s.h", group));
    Buffer macros = {0};
    Rows rows = embedded_table("conf/old_api/entry_points.tsv");
    EACH (const Row, row, rows)
        EACH_STRING (entry, text_split(row_cell(row, "names"), " "))
            buffer_add_text(&macros, entry_point_macro(row, entry));
    return buffer_text(macros);
}

FileCopies old_api_files(const char *group) {
    if (text_equal(group, STANDARD_HEADERS_GROUP))
        return standard_header_files();
    FileCopies files = {0};
    Rows rows = embedded_table("conf/old_api.tsv");
    EACH (const Row, row, rows) {
        if (!text_equal(row_cell(row, "group"), group))
            continue;
        EACH_STRING (name, text_split(row_cell(row, "extends"), " "))
            PUSH(files, extended_header(name));
        EACH_STRING (name, text_split(row_cell(row, "headers"), "|"))
            PUSH(files, replaced_header(name, row_cell(row, "moved")));
    }
    const char *definitions = definitions_of(group);
    if (definitions)
        PUSH(files,
             (FileCopy){DEFINITIONS, text_format("%s\n%s", embedded_text("conf/old_api/common.h"),
                                                 definitions)});
    return files;
}
