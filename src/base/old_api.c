#include "base/old_api.h"

#include "base/embedded.h"

#define DEFINITIONS "nvcc_safe_old_api.h"

/* cl.exe has no #include_next. Our directory is not beside one that is named `include`, so the
 * relative path finds the toolkit's header. */
#define EXTENSION                                                                                  \
    "#ifdef _MSC_VER\n"                                                                            \
    "#include <../include/%s>\n"                                                                   \
    "#else\n"                                                                                      \
    "#pragma GCC system_header\n"                                                                  \
    "#include_next <%s>\n"                                                                         \
    "#endif\n"                                                                                     \
    "#include \"" DEFINITIONS "\"\n"

Strings old_api_groups(void) {
    Strings groups = STRINGS(STANDARD_HEADERS_GROUP);
    Rows rows = embedded_table("conf/old_api.tsv");
    EACH (const Row, row, rows)
        strings_add_new(&groups, row_cell(row, "group"));
    return groups;
}

const char *file_that_includes(const char *standard_header) {
    return text_format("nvcc_safe_%s.h", standard_header);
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

FileCopies old_api_files(const char *group) {
    if (text_equal(group, STANDARD_HEADERS_GROUP))
        return standard_header_files();
    FileCopies files = {0};
    Rows rows = embedded_table("conf/old_api.tsv");
    EACH (const Row, row, rows) {
        if (!text_equal(row_cell(row, "group"), group))
            continue;
        EACH_STRING (name, text_split(row_cell(row, "extends"), " "))
            PUSH(files, (FileCopy){name, text_format(EXTENSION, name, name)});
        EACH_STRING (name, text_split(row_cell(row, "headers"), "|"))
            PUSH(files,
                 (FileCopy){name, text_format("#include <%s>\n",
                                              text_replace(row_cell(row, "moved"), "*", name))});
    }
    const char *definitions = embedded_text(text_format("conf/old_api/%s.h", group));
    if (definitions)
        PUSH(files,
             (FileCopy){DEFINITIONS, text_format("%s\n%s", embedded_text("conf/old_api/common.h"),
                                                 definitions)});
    return files;
}
