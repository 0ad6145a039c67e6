/* The results of `check`, printed as text or as JSON. */
#pragma once

#include "proof/load.h"
#include "report/output.h"

typedef struct {
    Target target;
    Judgement judgement;
    KernelList left_out; /* if it runs partly */
} TargetFinding;

typedef struct {
    const char *kernel;        /* NULL for a load */
    const LocalGpu *local_gpu; /* NULL if there is none to try it on */
    Proof proof;
} ProofFinding;

typedef struct {
    DeviceCode code;
    Containers containers; /* those in use */
    LIST_OF(TargetFinding) targets;
    LIST_OF(ProofFinding) proofs;
    bool was_found; /* in a directory or a zip file, so the text reports it with its package */
} FileFindings;

typedef struct {
    int status;
    Version driver;
    LIST_OF(FileFindings) files;
    Messages messages;
} Findings;

/* Prints the files that the command line named. */
void findings_print_files(const Findings *findings);

/* "load on GPU 0, NVIDIA H100: skipped: it is busy". */
const char *proof_finding_text(const ProofFinding *finding);

json_t *json_of_findings(const Findings *findings);
