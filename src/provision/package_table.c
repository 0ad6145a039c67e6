#include "provision/package_table.h"

#include "base/embedded.h"

const SourceNames source_names[SOURCE_COUNT] = {
    [INSTALL_WITH_CONDA] = {"conda", "conda-forge", "micromamba mamba conda"},
    [INSTALL_WITH_PIP] = {"pip", "PyPI", "uv pip pip3"},
    [INSTALL_FROM_ARCHIVES] = {"archives", "NVIDIA's archives", "curl"},
};

int megabytes_of_archives(Archives archives) {
    const uint64_t megabyte = 1000000;
    uint64_t bytes = 0;
    EACH (const Archive, archive, archives)
        bytes += archive->bytes;
    return (int)((bytes + megabyte - 1) / megabyte);
}

static Strings versions_in(const Catalog *catalog, InstallSource source, const Row *row) {
    Strings versions = {0};
    EACH (const Archive, archive, catalog->archives)
        if (source == INSTALL_FROM_ARCHIVES && text_equal(archive->component, "cuda_nvcc"))
            strings_add_new(&versions, version_text(archive->release));
    if (strings_contain(text_split(row_cell(row, "platforms"), " "), catalog->platform))
        return text_split(row_cell(row, "versions"), " ");
    return versions;
}

Packages available_packages(const Catalog *catalog, InstallSource source, const char *part) {
    Packages packages = {0};
    Rows rows = embedded_table("conf/conda_packages.tsv");
    EACH (const Row, row, rows) {
        if (!text_equal(row_cell(row, "source"), source_names[source].key) ||
            !text_equal(row_cell(row, "part"), part))
            continue;
        const char *specs = row_cell(row, "packages");
        Strings versions = versions_in(catalog, source, row);
        Strings sizes = text_split(row_cell(row, "megabytes"), " ");
        for (size_t i = 0; i < versions.count; i++) {
            const char *version = versions.items[i];
            Package package = {text_format("%s-%s", text_lower(part), version),
                               text_format("%s %s", part, version), version_read_ceiling(version),
                               source,
                               .specs = text_split(text_replace(specs, "{}", version), " ")};
            if (source == INSTALL_FROM_ARCHIVES)
                package.archives = archives_named(catalog->archives, package.version, specs);
            package.megabytes = i < sizes.count ? text_number(sizes.items[i])
                                                : megabytes_of_archives(package.archives);
            PUSH(packages, package);
        }
    }
    return packages;
}

Strings common_library_names(void) {
    Rows rows = embedded_table("conf/conda_packages.tsv");
    EACH (const Row, row, rows)
        if (text_equal(row_cell(row, "part"), "libraries") && !row_cell(row, "versions"))
            return text_split(row_cell(row, "packages"), " ");
    return (Strings){0};
}

const Package *package_of_version(Packages packages, Version version) {
    EACH (const Package, package, packages)
        if (version_compare(package->version, version) == 0)
            return package;
    return NULL;
}
