#include "report/check.h"

#include <stdio.h>

enum {
    NAMES_IN_TEXT = 10
};

static void print_line(int indent, const char *text) {
    printf("%*s%s\n", indent, "", text_printable(text));
}

static void print_fix(const char *fix) {
    if (fix)
        print_line(4, text_format("fix: %s", fix_printable(fix)));
}

static void print_target(const TargetFinding *finding) {
    const Judgement *judgement = &finding->judgement;
    const char *verdict = fit_name(judgement->fit);
    print_line(2, strings_join(STRINGS(finding->target.label, verdict, judgement->reason), ": "));
    if (judgement->fit == FIT_PARTLY)
        EACH_STRING (name, kernels_abridged(finding->left_out, NAMES_IN_TEXT))
            print_line(4, text_format("left out: %s", name));
    print_fix(judgement->fix);
}

const char *proof_finding_text(const ProofFinding *finding) {
    const LocalGpu *local_gpu = finding->local_gpu;
    const char *subject = finding->kernel ? text_format("launch of %s", finding->kernel) : "load";
    if (local_gpu)
        subject =
            text_format("%s on GPU %d, %s", subject, local_gpu->ordinal, local_gpu->gpu->name);
    const char *verdict = proof_result_name(finding->proof.result);
    return strings_join(STRINGS(subject, verdict, finding->proof.cause), ": ");
}

static void print_file(const FileFindings *file) {
    const DeviceCode *code = &file->code;
    Strings images = containers_image_names(file->containers);
    const char *maker = version_known(code->toolkit)
                            ? text_format(" from CUDA %s", version_text(code->toolkit))
                            : "";
    print_line(0,
               text_format("%s: %s%s with %s", code->path, device_file_kind_name(code->kind), maker,
                           images.count > 0 ? strings_join(images, ", ") : "no device code"));
    EACH (const TargetFinding, finding, file->targets)
        print_target(finding);
    EACH (const ProofFinding, finding, file->proofs) {
        print_line(2, proof_finding_text(finding));
        print_fix(finding->proof.fix);
    }
}

void findings_print_files(const Findings *findings) {
    EACH (const FileFindings, file, findings->files)
        if (!file->code.problem && !file->was_found)
            print_file(file);
}

static json_t *json_of_target(const TargetFinding *finding) {
    const Judgement *judgement = &finding->judgement;
    return json_pack("{s:s, s:s, s:o, s:o, s:o, s:b}",                               //
                     "target", image_name(IMAGE_MACHINE_CODE, finding->target.arch), //
                     "verdict", fit_name(judgement->fit),                            //
                     "reason", json_of_text(judgement->reason),                      //
                     "fix", json_of_text(judgement->fix),                            //
                     "left_out", json_of_strings(finding->left_out.names),           //
                     "left_out_is_complete", finding->left_out.is_complete);
}

static json_t *json_of_proof(const ProofFinding *finding) {
    const LocalGpu *local_gpu = finding->local_gpu;
    return json_pack("{s:s, s:o, s:o, s:s, s:o, s:o}",                                  //
                     "proof", finding->kernel ? "launch" : "load",                      //
                     "kernel", json_of_text(finding->kernel),                           //
                     "gpu", local_gpu ? json_integer(local_gpu->ordinal) : json_null(), //
                     "result", proof_result_name(finding->proof.result),                //
                     "reason", json_of_text(finding->proof.cause),                      //
                     "fix", json_of_text(finding->proof.fix));
}

static json_t *json_of_file(const FileFindings *file) {
    json_t *targets = json_array();
    EACH (const TargetFinding, finding, file->targets)
        json_array_append_new(targets, json_of_target(finding));
    json_t *proofs = json_array();
    EACH (const ProofFinding, finding, file->proofs)
        json_array_append_new(proofs, json_of_proof(finding));

    const DeviceCode *code = &file->code;
    const char *kind = code->problem ? NULL : device_file_kind_name(code->kind);
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}",                               //
                     "path", json_of_text(code->path),                                    //
                     "problem", json_of_text(code->problem),                              //
                     "kind", json_of_text(kind),                                          //
                     "toolkit", json_of_version(code->toolkit),                           //
                     "images", json_of_strings(containers_image_names(file->containers)), //
                     "targets", targets, "proofs", proofs);
}

json_t *json_of_findings(const Findings *findings) {
    json_t *files = json_array();
    EACH (const FileFindings, file, findings->files)
        json_array_append_new(files, json_of_file(file));
    return json_pack("{s:i, s:o, s:o, s:o}", "status", findings->status,          //
                     "driver", json_of_version(findings->driver), "files", files, //
                     "messages", json_of_messages(findings->messages));
}
