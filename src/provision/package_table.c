#include "provision/package_table.h"

#include "base/embedded.h"

const char *source_key(InstallSource source) {
    return source == INSTALL_WITH_CONDA ? "conda" : "pip";
}

const char *source_label(InstallSource source) {
    return source == INSTALL_WITH_CONDA ? "conda-forge" : "PyPI";
}

Packages available_packages(InstallSource source, const char *part, const char *platform) {
    Packages packages = {0};
    Rows rows = embedded_table("conf/conda_packages.tsv");
    EACH (const Row, row, rows) {
        if (!text_equal(row_cell(row, "source"), source_key(source)) ||
            !text_equal(row_cell(row, "part"), part) ||
            !text_equal(row_cell(row, "platform"), platform))
            continue;
        const char *specs = row_cell(row, "packages");
        bool is_addition = text_equal(part, "libraries");
        const char *prefix = is_addition ? "CUDA" : part;
        Strings versions = text_split(row_cell(row, "versions"), " ");
        Strings sizes = text_split(row_cell(row, "megabytes"), " ");
        for (size_t i = 0; i < versions.count; i++) {
            const char *version = versions.items[i];
            PUSH(packages,
                 (Package){text_format("%s-%s", text_lower(prefix), version),
                           text_format("%s%s %s", is_addition ? "the libraries of " : "", prefix,
                                       version),
                           version_read_ceiling(version),
                           text_split(text_replace(specs, "{}", version), " "),
                           i < sizes.count ? text_number(sizes.items[i]) : 0, is_addition, source});
        }
    }
    return packages;
}

const char *packages_range(Packages packages) {
    return text_format("%s to %s", LAST(packages).label, version_text(packages.items[0].version));
}
