/* Loads a file's kernels on a real GPU, or launches one. Each of these proofs runs in a child
 * process, which is stopped after smoke.timeout. */
#pragma once

#include "machine/machine.h"
#include "proof/judge.h"
#include "proof/kernels.h"
#include "toolchain/target_spec.h"

typedef enum {
    PROOF_PASSED,
    PROOF_FAILED,
    PROOF_SKIPPED,
} ProofResult;

typedef struct {
    ProofResult result;
    const char *cause, *fix; /* NULL if it passed */
    bool awaits_link; /* it was skipped because the code can be tried only after it is linked */
} Proof;

Proof proof_skipped(const char *cause, const char *fix);

/* `judgement` is for the GPU with this ordinal. Only code that it expects to run is loaded. */
Proof prove_load(Machine *machine, int ordinal, const Judgement *judgement);
Proof prove_launch(Machine *machine, int ordinal, const Judgement *judgement, const Kernel *kernel);

/* Like prove_load(), but skips device code that has already passed on this GPU and driver. */
Proof prove_load_once(Machine *machine, int ordinal, const Judgement *judgement);

/* Whether prove_load() has work to do. It skips relocatable code, which may need other files. */
bool judgement_can_load(const Judgement *judgement);

/* "passed". */
const char *proof_result_name(ProofResult result);

typedef struct {
    int ordinal;
    const Gpu *gpu;
    GpuTarget target;
} LocalGpu;

typedef LIST_OF(LocalGpu) LocalGpus;

/* One GPU of each arch that can run the machine code of some target. */
LocalGpus local_gpus_for(const Driver *driver, Targets targets);

/* The reason why local_gpus_for() found none. */
const char *why_no_local_gpu(const Driver *driver);
