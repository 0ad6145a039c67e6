/* The text of a package report: the table, then what it comes to for each GPU. */
#include "abridge.h"
#include "os/system.h"
#include "table.h"
#include "text_index.h"

#include <stdio.h>

enum {
    FIX_LIMIT = 3, /* for one GPU */
    NAMES_ROOM = 40,
};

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
    bool has_many_gpus = package_table_print(report);
    putchar('\n');
    SharedTexts summaries = {0};
    for (size_t i = 0; i < report->targets.count; i++)
        share_text(&summaries, summary_for(report, i, !has_many_gpus),
                   report->targets.items[i].label);
    print_shared(&summaries, SIZE_MAX);
    print_proofs(report);
}
