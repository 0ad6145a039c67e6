#include "proof/load.h"

#include "base/cuda_errors.h"
#include "machine/digests.h"
#include "machine/driver_child.h"
#include "machine/probe.h"
#include "os/system.h"
#include "proof/early_load.h"
#include "proof/load_child.h"
#include "toolchain/arch_support.h"

#include <inttypes.h>

enum {
    /* The rough speed of the driver's PTX compiler. A load that would time out is not started. */
    JIT_BYTES_A_SECOND = 200 * 1000,
};

#define ALLOW_MORE_TIME "raise smoke.timeout, or build machine code for this GPU"

Proof proof_skipped(const char *cause, const char *fix) {
    return (Proof){.result = PROOF_SKIPPED, .cause = cause, .fix = fix};
}

static Proof failed(const char *cause, const char *fix) {
    return (Proof){.result = PROOF_FAILED, .cause = cause, .fix = fix};
}

static Proof awaiting_link(const char *cause) {
    return (Proof){PROOF_SKIPPED, cause, "check the linked file instead", .awaits_link = true};
}

static void add_container(Record *request, const char *use, const Container *container) {
    record_add(request, use,
               text_format("%" PRIu64 " %" PRIu64 " %s", container->offset, container->size,
                           container->file));
}

static Proof proof_of_error(Record answer, LoadStage stage) {
    int code = record_number(answer, "error");
    CudaError error = cuda_error(code);
    const char *log = record_get(answer, "log");
    const char *cause =
        log ? text_format("%s (%s)", cuda_error_text(code), log) : cuda_error_text(code);
    /* A failure to open the GPU does not show that the file is wrong. */
    return (error.is_transient || stage == STAGE_OPEN ? proof_skipped : failed)(cause, error.fix);
}

static Proof proof_without_answer(Outcome outcome, LoadStage stage, int seconds) {
    if (outcome.end == END_TIMED_OUT && stage == STAGE_RUN)
        return failed(text_format("it was still running after %d s, and was stopped", seconds),
                      "check that the kernel ends with these arguments, or raise smoke.timeout");
    if (outcome.end == END_TIMED_OUT)
        return proof_skipped(text_format("the driver did not finish in %d s", seconds),
                             ALLOW_MORE_TIME);
    return (stage == STAGE_OPEN ? proof_skipped : failed)(
        text_format("the driver's process ended early: %s", summarize_error(outcome)),
        cuda_error(0).fix);
}

static Proof proof_of(Outcome outcome, int seconds) {
    Record answer = driver_child_answer(outcome);
    Strings stages = record_all(answer, "stage");
    LoadStage stage = stages.count > 0 ? (LoadStage)text_number(LAST(stages)) : STAGE_OPEN;
    if (record_get(answer, "unlinked"))
        return awaiting_link(record_get(answer, "unlinked"));
    if (record_get(answer, "unable"))
        return proof_skipped(record_get(answer, "unable"), "run the program itself to test it");
    if (record_get(answer, "error"))
        return proof_of_error(answer, stage);
    if (record_get(answer, "wrong"))
        return failed(strings_join(record_all(answer, "wrong"), "; "),
                      "correct the kernel, launch.expect or launch.tolerance");
    if (stage != STAGE_DONE)
        return proof_without_answer(outcome, stage, seconds);
    return (Proof){.result = PROOF_PASSED};
}

static int time_limit(const Machine *machine) {
    return machine->settings->values[SETTING_SMOKE_TIMEOUT].number;
}

static Proof ask_child(Machine *machine, int ordinal, Record request) {
    record_add_number(&request, "ordinal", ordinal);
    Buffer bytes = record_encode(request);
    const char *path = machine_scratch_file(machine, "load");
    const char *self = os_own_path();
    if (!path || !os_replace_file(path, bytes.data, bytes.size))
        return proof_skipped("no temporary file can be written",
                             "set temp.dir to a writable directory");

    Command command = machine_probe(machine, STRINGS(self ? self : "", CHILD_FLAG, "load", path),
                                    time_limit(machine));
    PUSH(command.environment, EAGER_LOADING);
    return proof_of(os_run(command), command.timeout_seconds);
}

static bool is_relinked(const Judgement *judgement) {
    return judgement->linkable.count > 0 && judgement->linkable.items[0]->leftover;
}

bool judgement_can_load(const Judgement *judgement) {
    return judgement->loadable.count > 0 || is_relinked(judgement);
}

static void add_digest(Buffer *digests, const Container *container) {
    buffer_add_text(digests, file_part_digest(container->file, container->offset, container->size));
}

Proof prove_load_once(Machine *machine, int ordinal, const Judgement *judgement) {
    const Driver *driver = machine->facts.driver;
    const Gpu *gpu = &driver->gpus.items[ordinal];
    Strings key = STRINGS("load", gpu->name, arch_text(gpu->arch), os_file_stamp(driver->library),
                          version_text(driver->cuda));
    cache_key_variables(&key, STRINGS("CUDA_DISABLE_PTX_JIT", "CUDA_FORCE_PTX_JIT"));
    Buffer digests = {0};
    EACH (const Container *, container, judgement->loadable)
        add_digest(&digests, *container);
    EACH (const Container *, container, judgement->linkable)
        add_digest(&digests, *container);
    PUSH(key, text_digest(buffer_text(digests)));

    Record record = {0};
    if (cache_peek(&machine->cache, key, &record))
        return (Proof){.result = PROOF_PASSED};
    Proof proof = prove_load(machine, ordinal, judgement);
    if (proof.result == PROOF_PASSED)
        cache_store(&machine->cache, key, (Record){0});
    return proof;
}

Proof prove_load(Machine *machine, int ordinal, const Judgement *judgement) {
    if (judgement->fit == FIT_WILL_NOT_RUN)
        return failed(judgement->reason, judgement->fix);
    if (!judgement_can_load(judgement))
        return awaiting_link("its code has not been device-linked yet");
    if (judgement->jit_size > (uint64_t)time_limit(machine) * JIT_BYTES_A_SECOND)
        return proof_skipped(text_format("%.1f MB of PTX is too much to compile in %d s",
                                         (double)judgement->jit_size / 1e6, time_limit(machine)),
                             ALLOW_MORE_TIME);

    Record request = {0};
    EACH (const Container *, container, judgement->loadable)
        add_container(&request, "load", *container);
    if (is_relinked(judgement))
        EACH (const Container *, container, judgement->linkable)
            add_container(&request, "link", *container);
    EarlyLoadResult early = early_load_finish(machine, ordinal, record_encode(request));
    if (early == EARLY_LOAD_TIMED_OUT)
        return proof_without_answer((Outcome){.end = END_TIMED_OUT}, STAGE_LOAD,
                                    time_limit(machine));
    return early == EARLY_LOAD_PASSED ? (Proof){.result = PROOF_PASSED}
                                      : ask_child(machine, ordinal, request);
}

Proof prove_launch(Machine *machine, int ordinal, const Judgement *judgement,
                   const Kernel *kernel) {
    if (containers_include(judgement->left_out, kernel->container))
        return failed(judgement->reason, judgement->fix);

    Record request = {0};
    record_add(&request, "symbol", kernel->signature.symbol);
    for (SettingId id = SETTING_LAUNCH_KERNEL; id <= SETTING_LAUNCH_TOLERANCE; id++)
        record_add(&request, setting_table[id].name, machine->settings->values[id].text);
    if (containers_include(judgement->loadable, kernel->container))
        add_container(&request, "load", kernel->container);
    else
        EACH (const Container *, container, judgement->linkable)
            add_container(&request, "link", *container);
    record_add(&request, "may_lack_symbols", kernel->container->relocatable ? "1" : NULL);
    return ask_child(machine, ordinal, request);
}

const char *proof_result_name(ProofResult result) {
    static const char *const names[] = {"passed", "failed", "skipped"};
    return names[result];
}

LocalGpus local_gpus_for(const Driver *driver, Targets targets) {
    LocalGpus local_gpus = {0};
    Archs taken = {0};
    for (size_t i = 0; driver->state == DRIVER_READY && i < driver->gpus.count; i++) {
        const Gpu *gpu = &driver->gpus.items[i];
        bool is_wanted = false;
        EACH (const Target, target, targets)
            is_wanted |= image_runs_on(IMAGE_MACHINE_CODE, target->arch, gpu->arch);
        if (is_wanted && !archs_contain(taken, gpu->arch))
            PUSH(local_gpus, (LocalGpu){(int)i, gpu, {gpu->arch, driver->cuda}});
        archs_insert(&taken, gpu->arch);
    }
    return local_gpus;
}

const char *why_no_local_gpu(const Driver *driver) {
    const char *why = why_no_gpu(driver);
    return why ? why : "no GPU of this machine is a target";
}
