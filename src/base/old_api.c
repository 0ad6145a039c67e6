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
    "#endif\n"                                                                                     \
    "#include \"%s" DEFINITIONS "\"\n"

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

/* The toolkit's cccl/ is itself on the search path, so sources leave it out. */
static FileCopy extended_header(const char *in_toolkit) {
    const char *name =
        text_starts_with(in_toolkit, "cccl/") ? text_after(in_toolkit, "cccl/") : in_toolkit;
    const char *to_group = text_after_first(name, "/") ? "../" : "";
    return (FileCopy){name, text_format(EXTENSION, in_toolkit, name, to_group)};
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
            PUSH(files,
                 (FileCopy){name, text_format(REPLACEMENT,
                                              text_replace(row_cell(row, "moved"), "*", name))});
    }
    const char *definitions = definitions_of(group);
    if (definitions)
        PUSH(files,
             (FileCopy){DEFINITIONS, text_format("%s\n%s", embedded_text("conf/old_api/common.h"),
                                                 definitions)});
    return files;
}
