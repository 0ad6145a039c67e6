/* A package report, as text and as JSON. The text is a table of packages and GPUs, then what it
 * comes to for each GPU. Lists of names are shortened, so that it fits a screen. */
#include "check/python_packages.h"
#include "os/system.h"
#include "text_index.h"

#include <stdio.h>
#include <string.h>

enum {
    SCREEN_WIDTH = 100,
    TABLE_LINES = 15,       /* so that the table and the summary fit a screen */
    LINES_OF_A_ROW = 4,     /* at most, if the table has room */
    LABEL_WIDTH_LIMIT = 40, /* a longer label gets a line of its own */
    NAMES_WIDTH = 28,       /* the least that is kept for the names of libraries */
    GAP = 2,

    FIX_LIMIT = 3, /* for one GPU */
    NAMES_ROOM = 40,
    RPATH_WARNING_LIMIT = 3,
    RPATH_NAMES_ROOM = 80,
};

typedef struct {
    LIST_OF(Strings) rows; /* the first is the heading, and each starts with its label */
    size_t *widths;
    size_t width; /* of all the columns, with their gaps */
} Grid;

/* "a, b and 7 more", in at most `room` bytes. The first name is given even if it is longer. */
static const char *names_abridged(Strings names, size_t room) {
    const char *phrase = "";
    for (size_t count = 1; count <= names.count; count++) {
        Strings shown = {0};
        strings_extend(&shown, (Strings){names.items, count, count});
        if (count < names.count)
            PUSH(shown, text_format("%zu more", names.count - count));
        const char *longer = strings_phrase(shown, "and");
        if (count > 1 && strlen(longer) > room)
            break;
        phrase = longer;
    }
    return phrase;
}

/* The distinct last parts of these paths. */
static Strings file_names_of(Strings paths) {
    TextIndex names = {0};
    EACH_STRING (path, paths)
        (void)text_index_add(&names, os_path_name(path));
    return names.texts;
}

/* A UTF-8 continuation byte takes no column. */
static size_t columns_of(const char *text) {
    size_t columns = 0;
    for (; *text; text++)
        columns += ((unsigned char)*text & 0xc0) != 0x80;
    return columns;
}

static const char *cell_of(const CheckedPackage *package, const PackageVerdict *verdict,
                           bool is_short) {
    static const char *const short_names[] = {"-", "yes", "JIT", "partly", "NO"};
    if (verdict->is_by_design && verdict->fit == FIT_PARTLY)
        return is_short ? "yes" : "runs";
    if (verdict->is_by_design)
        return "optional";
    if (verdict->fit == FIT_WILL_NOT_RUN && verdict->library_count < package->library_count)
        return text_format(is_short ? "NO %zu/%zu" : "%zu of %zu fail", verdict->library_count,
                           package->library_count);
    return is_short ? short_names[verdict->fit] : fit_name(verdict->fit);
}

static const char *name_and_version(const Owner *owner) {
    return strings_join(STRINGS(owner->name, owner->version), " ");
}

/* Wheels for several Pythons have the same name and version, and differ only in their paths. */
static Strings labels_of(const PackageReport *report) {
    TextIndex names = {0};
    size_t *uses = memory_allocate(report->packages.count, sizeof *uses);
    EACH (const CheckedPackage, package, report->packages)
        uses[text_index_add(&names, name_and_version(&package->owner))]++;
    Strings labels = {0};
    EACH (const CheckedPackage, package, report->packages) {
        const char *name = name_and_version(&package->owner);
        PUSH(labels,
             text_printable(uses[text_index_find(&names, name)] > 1 ? package->owner.path : name));
    }
    return labels;
}

static Grid grid_of(const PackageReport *report, bool is_short) {
    size_t column_count = 1 + report->targets.count;
    Grid grid = {.widths = memory_allocate(column_count, sizeof *grid.widths)};
    PUSH(grid.rows, STRINGS("Package"));
    EACH (const Target, target, report->targets)
        PUSH(LAST(grid.rows), image_name(IMAGE_MACHINE_CODE, target->arch));
    EACH_STRING (label, labels_of(report)) {
        const CheckedPackage *package = &report->packages.items[grid.rows.count - 1];
        PUSH(grid.rows, STRINGS(label));
        EACH (const PackageVerdict, verdict, package->verdicts)
            PUSH(LAST(grid.rows), cell_of(package, verdict, is_short));
    }
    for (size_t i = 0; i < column_count; i++) {
        EACH (const Strings, row, grid.rows) {
            size_t width = columns_of(row->items[i]);
            if (width <= LABEL_WIDTH_LIMIT && width + GAP > grid.widths[i])
                grid.widths[i] = width + GAP;
        }
        grid.width += grid.widths[i];
    }
    return grid;
}

/* Those that will not run come first, because the list may be cut short. */
static Strings failing_libraries(const CheckedPackage *package) {
    Strings paths = {0};
    for (Fit fit = FIT_WILL_NOT_RUN; fit >= FIT_PARTLY; fit--)
        EACH (const PackageVerdict, verdict, package->verdicts)
            if (verdict->fit == fit && !verdict->is_by_design)
                strings_extend(&paths, verdict->libraries);
    return file_names_of(paths);
}

static void print_row(const Grid *grid, Strings cells, Strings last_column) {
    size_t padding = 0;
    for (size_t i = 0; i < cells.count; i++) {
        printf("%*s%s", (int)padding, "", cells.items[i]);
        size_t width = columns_of(cells.items[i]);
        bool overflows = width + GAP > grid->widths[i];
        if (overflows)
            putchar('\n');
        padding = grid->widths[i] - (overflows ? 0 : width);
    }
    if (last_column.count == 0)
        putchar('\n');
    EACH_STRING (line, last_column) {
        printf("%*s%s\n", (int)padding, "", text_printable(line));
        padding = grid->width;
    }
}

static Strings names_column(Strings names, size_t width, size_t line_count) {
    for (size_t room = width * line_count;; room--) {
        Strings lines = text_wrap(names_abridged(names, room), width);
        if (lines.count <= line_count || room == 0)
            return lines;
    }
}

/* Returns true if there are so many GPUs that the verdicts had to be shortened. */
static bool print_table(const PackageReport *report) {
    Grid grid = grid_of(report, false);
    bool is_short = grid.width + NAMES_WIDTH > SCREEN_WIDTH;
    if (is_short)
        grid = grid_of(report, true);
    size_t width =
        grid.width + NAMES_WIDTH > SCREEN_WIDTH ? NAMES_WIDTH : SCREEN_WIDTH - grid.width;

    bool has_names = package_report_worst(report) >= FIT_PARTLY;
    print_row(&grid, grid.rows.items[0], has_names ? STRINGS("Libraries") : (Strings){0});
    /* The lines that the table can spare go to the first rows, which are not a vendor's. */
    size_t spare = grid.rows.count < TABLE_LINES ? TABLE_LINES - grid.rows.count : 0;
    for (size_t i = 0; i < report->packages.count; i++) {
        Strings lines = names_column(failing_libraries(&report->packages.items[i]), width,
                                     spare < LINES_OF_A_ROW ? spare + 1 : LINES_OF_A_ROW);
        size_t extra = lines.count > 0 ? lines.count - 1 : 0;
        spare -= extra < spare ? extra : spare;
        print_row(&grid, grid.rows.items[i + 1], lines);
    }
    return is_short;
}

/* Lines of text, each with the names that it applies to, such as GPUs or packages. */
typedef struct {
    TextIndex texts;
    LIST_OF(Strings) names;
} SharedTexts;

static void share_text(SharedTexts *shared, const char *text, const char *name) {
    size_t number = text_index_add(&shared->texts, text);
    if (number >= shared->names.count)
        PUSH(shared->names, (Strings){0});
    PUSH(shared->names.items[number], name);
}

static void print_wrapped(int indent, const char *text) {
    int hanging = 0;
    EACH_STRING (line, text_wrap(text_printable(text), (size_t)(SCREEN_WIDTH - indent - 2))) {
        printf("%*s%s\n", indent + hanging, "", line);
        hanging = 2;
    }
}

static size_t count_packages(const PackageReport *report, size_t target, Fit fit) {
    size_t count = 0;
    EACH (const CheckedPackage, package, report->packages) {
        const PackageVerdict *verdict = &package->verdicts.items[target];
        count += verdict->fit == fit && !verdict->is_by_design;
    }
    return count;
}

static const char *success_summary(const PackageReport *report, size_t target) {
    Strings parts =
        STRINGS(report->has_errors ? "all that could be read runs" : "every package runs");
    if (report->has_import_faults)
        parts = STRINGS("the device code suits it, but an import will fail");
    size_t compiled = count_packages(report, target, FIT_BY_JIT);
    if (compiled > 0)
        PUSH(parts, text_format("the driver must first compile PTX for %zu of them", compiled));
    Strings optional = {0};
    EACH (const CheckedPackage, package, report->packages)
        if (package->verdicts.items[target].fit == FIT_WILL_NOT_RUN)
            strings_extend(&optional, package->verdicts.items[target].libraries);
    if (optional.count > 0)
        PUSH(parts, text_format("only newer GPUs can use the optional %s",
                                names_abridged(file_names_of(optional), NAMES_ROOM)));
    return text_printable(strings_join(parts, "; "));
}

/* Returns a line for the GPU's worst verdict, followed by a line for each reason and fix. */
static const char *summary_for(const PackageReport *report, size_t target, bool gives_reason) {
    Fit worst =
        count_packages(report, target, FIT_WILL_NOT_RUN) > 0 ? FIT_WILL_NOT_RUN : FIT_PARTLY;
    size_t count = count_packages(report, target, worst);
    if (count == 0)
        return success_summary(report, target);

    size_t total = report->packages.count;
    Strings lines = STRINGS(text_format(
        "%zu of %zu %s %s %s that will not run", count, total, total == 1 ? "package" : "packages",
        count == 1 ? "has" : "have", worst == FIT_PARTLY ? "some kernels" : "libraries"));
    SharedTexts fixes = {0};
    EACH (const CheckedPackage, package, report->packages) {
        const PackageVerdict *verdict = &package->verdicts.items[target];
        if (verdict->fit != worst || verdict->is_by_design)
            continue;
        if (gives_reason && lines.count == 1)
            PUSH(lines, text_printable(text_format(
                            "%s: %s", os_path_name(verdict->libraries.items[0]), verdict->reason)));
        share_text(&fixes, verdict->fix, package->owner.name);
    }
    for (size_t i = 0; i < fixes.names.count && i < FIX_LIMIT; i++)
        PUSH(lines, text_format("fix: for %s, %s",
                                text_printable(names_abridged(fixes.names.items[i], NAMES_ROOM)),
                                fix_printable(fixes.texts.texts.items[i])));
    return strings_join(lines, "\n");
}

static void print_shared(const SharedTexts *shared, size_t names_room) {
    for (size_t i = 0; i < shared->names.count; i++) {
        Strings lines = text_split(shared->texts.texts.items[i], "\n");
        print_wrapped(0, text_format("%s: %s", names_abridged(shared->names.items[i], names_room),
                                     lines.items[0]));
        EACH_STRING (line, strings_after(lines, 1))
            print_wrapped(2, line);
    }
}

/* A test that gives the same result for many libraries is printed once. */
static void print_proofs(const PackageReport *report) {
    SharedTexts proofs = {0};
    EACH (const CheckedPackage, package, report->packages)
        EACH (const FileFindings *, file, package->files)
            EACH (const ProofFinding, finding, (*file)->proofs) {
                const char *text = text_printable(proof_finding_text(finding));
                if (finding->proof.fix)
                    text = text_format("%s\nfix: %s", text, finding->proof.fix);
                share_text(&proofs, text, os_path_name((*file)->code.path));
            }
    print_shared(&proofs, NAMES_ROOM);
}

void package_report_print(const PackageReport *report) {
    if (report->packages.count == 0) {
        if (report->paths.count > 0)
            printf("%s: no device code was found\n",
                   text_printable(strings_phrase(report->paths, "and")));
        return;
    }
    bool has_many_gpus = print_table(report);
    putchar('\n');
    SharedTexts summaries = {0};
    for (size_t i = 0; i < report->targets.count; i++)
        share_text(&summaries, summary_for(report, i, !has_many_gpus),
                   report->targets.items[i].label);
    print_shared(&summaries, SIZE_MAX);
    print_proofs(report);
}

static Message rpath_warning(FoundFiles found, const Owner *owner, size_t other_packages) {
    Strings libraries = {0};
    TextIndex directories = {0};
    EACH (const FoundFile, file, found) {
        if (file->stray_rpath.count == 0 || !text_equal(file->owner.path, owner->path))
            continue;
        PUSH(libraries, file->path);
        EACH_STRING (directory, file->stray_rpath)
            (void)text_index_add(&directories, directory);
    }
    const char *text = text_format(
        "%s: the rpath of %s points into the machine that built it: %s%s",
        owner->source == SOURCE_WHEEL ? owner->path : owner->name,
        names_abridged(file_names_of(libraries), RPATH_NAMES_ROOM),
        names_abridged(directories.texts, RPATH_NAMES_ROOM),
        other_packages > 0 ? text_format("; --json lists %zu more such packages", other_packages)
                           : "");
    return message_warning(NVS_BUILD_MACHINE_RPATH, text,
                           owner->source == SOURCE_INSTALLED
                               ? "if it fails to load, add the directory of the missing library to "
                                 "LD_LIBRARY_PATH"
                               : "if you build it, link with an rpath that starts with $ORIGIN, or "
                                 "run auditwheel repair on its wheel");
}

/* An absolute rpath is a directory of the machine that built the library. The library then loads
 * there, and on another machine fails to, or takes whatever is in that directory. */
Messages rpath_warnings(FoundFiles found) {
    TextIndex paths = {0};
    LIST_OF(const Owner *) owners = {0};
    EACH (const FoundFile, file, found)
        if (file->stray_rpath.count > 0 && text_index_add(&paths, file->owner.path) == owners.count)
            PUSH(owners, &file->owner);
    Messages warnings = {0};
    for (size_t i = 0; i < owners.count && i < RPATH_WARNING_LIMIT; i++)
        PUSH(warnings,
             rpath_warning(found, owners.items[i],
                           i + 1 == RPATH_WARNING_LIMIT ? owners.count - RPATH_WARNING_LIMIT : 0));
    return warnings;
}

static json_t *json_of_verdict(const Target *target, const PackageVerdict *verdict) {
    return json_pack("{s:s, s:s, s:b, s:o, s:o, s:o}",                       //
                     "target", image_name(IMAGE_MACHINE_CODE, target->arch), //
                     "verdict", fit_name(verdict->fit),                      //
                     "by_design", verdict->is_by_design,                     //
                     "libraries", json_of_strings(verdict->libraries),       //
                     "reason", json_of_text(verdict->reason),                //
                     "fix", json_of_text(verdict->fix));
}

static json_t *json_of_package(const CheckedPackage *package, Targets targets) {
    static const char *const sources[] = {
        [SOURCE_FOLDER] = "folder", [SOURCE_WHEEL] = "wheel", [SOURCE_INSTALLED] = "installed"};
    json_t *files = json_array();
    EACH (const FileFindings *, file, package->files)
        json_array_append_new(files, json_of_text((*file)->code.path));
    json_t *verdicts = json_array();
    for (size_t i = 0; i < targets.count; i++)
        json_array_append_new(verdicts,
                              json_of_verdict(&targets.items[i], &package->verdicts.items[i]));
    const Owner *owner = &package->owner;
    return json_pack("{s:o, s:o, s:s, s:o, s:o, s:o}",        //
                     "name", json_of_text(owner->name),       //
                     "version", json_of_text(owner->version), //
                     "kind", sources[owner->source],          //
                     "path", json_of_text(owner->path),       //
                     "files", files, "targets", verdicts);
}

json_t *json_of_packages(const PackageReport *report) {
    json_t *packages = json_array();
    EACH (const CheckedPackage, package, report->packages)
        json_array_append_new(packages, json_of_package(package, report->targets));
    return packages;
}

json_t *json_of_rpaths(FoundFiles found) {
    json_t *rpaths = json_array();
    EACH (const FoundFile, file, found)
        if (file->stray_rpath.count > 0)
            json_array_append_new(rpaths,
                                  json_pack("{s:o, s:o}", "path", json_of_text(file->path),
                                            "directories", json_of_strings(file->stray_rpath)));
    return rpaths;
}
