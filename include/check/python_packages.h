/* Sums up the files that a search found, as one verdict for each package and GPU. */
#pragma once

#include "check/search.h"

typedef struct {
    Fit fit; /* the worst of its libraries */
    /* It is `partly` or `will not run` only because of how a vendor designed a library. */
    bool is_by_design;
    size_t library_count;     /* how many have this verdict */
    Strings libraries;        /* their paths, if it is `partly` or worse */
    const char *reason, *fix; /* for the first of them, or for the first that runs by JIT */
} PackageVerdict;

typedef struct {
    Owner owner;
    LIST_OF(const FileFindings *) files;
    size_t library_count;             /* builds of one library for different GPUs count as one */
    bool is_vendors;                  /* all of its files are vendor libraries */
    LIST_OF(PackageVerdict) verdicts; /* one for each target */
} CheckedPackage;

typedef struct {
    Strings paths;   /* those that were searched without an error */
    bool has_errors; /* so some device code may not have been found */
    bool has_import_faults;
    Targets targets;
    LIST_OF(CheckedPackage) packages; /* those with device code; vendors' packages come last */
} PackageReport;

/* Every file that was found must have been judged for these targets. */
PackageReport package_report(const PackageSearch *search, Targets targets);

/* The worst verdict that is not by design. */
Fit package_report_worst(const PackageReport *report);

/* Warns of the libraries whose rpath points into the machine that built them. */
Messages rpath_warnings(FoundFiles found);

void package_report_print(const PackageReport *report);
json_t *json_of_packages(const PackageReport *report);
json_t *json_of_rpaths(FoundFiles found);
