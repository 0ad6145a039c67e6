#include "base/releases.h"

#include "base/embedded.h"

static Release release_from(const Row *row) {
    return (Release){
        .version = version_read(row_cell(row, "release")),
        .default_sm = text_number(row_cell(row, "default_sm")),
        .warns_below_sm = text_number(row_cell(row, "warns_below_sm")),
        .gcc_min = version_read_ceiling(row_cell(row, "gcc_min")),
        .gcc_max = version_read_ceiling(row_cell(row, "gcc_max")),
        .clang_max = version_read_ceiling(row_cell(row, "clang_max")),
        .msvc_min = text_number(row_cell(row, "msvc_min")),
        .msvc_max = text_number(row_cell(row, "msvc_max")),
        .driver_branch = text_number(row_cell(row, "linux_driver")),
        .ptx_isa = version_read(row_cell(row, "ptx_isa")),
    };
}

static Chip chip_from(const Row *row) {
    return (Chip){
        .sm = text_number(row_cell(row, "sm")),
        .first_toolkit = version_read(row_cell(row, "first_toolkit")),
        .last_toolkit = version_read(row_cell(row, "last_toolkit")),
        .a_from = version_read(row_cell(row, "a_from")),
        .f_from = version_read(row_cell(row, "f_from")),
        .last_driver_branch = text_number(row_cell(row, "last_driver")),
        .virtual_sm = text_number(row_cell(row, "virtual_sm")),
        .other_name = text_number(row_cell(row, "other_name")),
        .is_tegra = row_cell(row, "tegra") != NULL,
    };
}

/* The tables are parsed once, into storage that memory_release() does not touch. */
enum {
    ROW_LIMIT = 128,
    RECENT_CHIPS = 23
};

Releases releases(void) {
    static Release parsed[ROW_LIMIT];
    static size_t count;
    Rows rows = count == 0 ? embedded_table("conf/toolkits.tsv") : (Rows){0};
    for (size_t i = 0; i < rows.count && i < ROW_LIMIT; i++)
        parsed[count++] = release_from(&rows.items[i]);
    return (Releases){parsed, count, count};
}

Chips chips(void) {
    static Chip parsed[ROW_LIMIT];
    static size_t count;
    Rows rows = count == 0 ? embedded_table("conf/archs.tsv") : (Rows){0};
    for (size_t i = 0; i < rows.count && i < ROW_LIMIT; i++)
        parsed[count++] = chip_from(&rows.items[i]);
    return (Chips){parsed, count, count};
}

/* Every compile looks up the same one or two rows many times, so recent results are cached. */
Release release_of(Version version) {
    static Release last;
    Row row;
    if (version_compare(last.version, version) != 0)
        last = embedded_row("conf/toolkits.tsv", version_text(version), &row) ? release_from(&row)
                                                                              : (Release){0};
    return last;
}

Chip chip_of(Arch arch) {
    static Chip recent[RECENT_CHIPS];
    Chip *chip = &recent[(unsigned)arch.sm % RECENT_CHIPS];
    Row row;
    if (chip->sm != arch.sm)
        *chip = embedded_row("conf/archs.tsv", text_format("%d", arch.sm), &row) ? chip_from(&row)
                                                                                 : (Chip){0};
    return *chip;
}

Version first_toolkit_for(Arch arch) {
    Chip chip = chip_of(arch);
    if (!arch.suffix)
        return chip.first_toolkit;
    return arch.suffix == 'a' ? chip.a_from : chip.f_from;
}

const Release *release_for_driver(int branch) {
    const Release *newest = NULL;
    Releases known = releases();
    EACH (const Release, release, known)
        if (release->driver_branch != 0 && release->driver_branch <= branch)
            newest = release;
    return newest;
}

static bool has_reached(Version version, Version since) {
    return version_known(since) && version_compare(version, since) >= 0;
}

Archs release_archs(Version version) {
    Archs archs = {0};
    Chips known = chips();
    EACH (const Chip, chip, known) {
        if (version_known(chip->last_toolkit) && version_compare(version, chip->last_toolkit) > 0)
            continue;
        if (has_reached(version, chip->first_toolkit))
            archs_insert(&archs, (Arch){chip->sm, 0});
        if (has_reached(version, chip->a_from))
            archs_insert(&archs, (Arch){chip->sm, 'a'});
        if (has_reached(version, chip->f_from))
            archs_insert(&archs, (Arch){chip->sm, 'f'});
    }
    return archs;
}

static const char *install_command(const Row *row, Version ceiling) {
    EACH_STRING (version, text_split(row_cell(row, "versions"), " "))
        if (!version_known(ceiling) || version_compare(version_read(version), ceiling) <= 0)
            return text_replace(row_cell(row, "command"), "{}", version);
    return NULL;
}

const char *gcc_install_command(Strings distributions, Version ceiling) {
    const Row *match = NULL;
    Rows rows = embedded_table("conf/installers.tsv");
    EACH_STRING (distribution, distributions)
        EACH (const Row, row, rows)
            if (!match && text_equal(row_cell(row, "system"), distribution))
                match = row;
    const char *command = match ? install_command(match, ceiling) : NULL;
    return command || !rows.items ? command : install_command(&LAST(rows), ceiling);
}

const char *wheels_requirement(const char *extras, Version version) {
    return text_format("cuda-toolkit[%s]==%s.*", extras, version_text(version));
}

const char *wheels_install_command(const char *python, bool has_pip, const char *extras,
                                   Version version) {
    return text_format(has_pip ? "%s -m pip install \"%s\"" : "uv pip install --python %s \"%s\"",
                       python, wheels_requirement(extras, version));
}
