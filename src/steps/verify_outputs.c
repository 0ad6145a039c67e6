#include "steps/verify_outputs.h"

#include "base/message_table.h"
#include "build/events.h"
#include "objfile/device_code.h"
#include "os/system.h"
#include "proof/early_load.h"
#include "proof/load.h"
#include "proof/outputs.h"
#include "proof/run_verdict.h"

typedef struct {
    Machine *machine;
    const Settings *settings;
    Outputs outputs;
    bool is_required;
    Targets targets; /* empty for gpu.fallback, since the user did not ask for those */
    Version driver;
    LocalGpus local_gpus;
    const char *why_no_gpu_here; /* why `local_gpus` is empty */
    Launch launch;

    /* The output that is being verified, with and without the code from archives. */
    DeviceCode whole, own;
    bool is_refused;
} Verifier;

/* Under smoke.mode = require, every message becomes an error, except a `once` message. */
static void report(Verifier *verifier, Severity severity, Message message) {
    message.severity = verifier->is_required && !message.once ? SEVERITY_ERROR : severity;
    verifier->is_refused |= message.severity == SEVERITY_ERROR;
    if (message.severity == SEVERITY_WARNING)
        message.fix = text_format("%s; check.outputs = off skips the check", message.fix);
    if (message.severity == SEVERITY_ERROR)
        message.fix =
            text_format("%s; to keep the output file anyway, set smoke.mode = auto", message.fix);
    message.once |= message.severity == SEVERITY_NOTE;
    emit(verifier->settings, messages_due(verifier->machine, (Messages){&message, 1, 1}), false);
}

/* Whether the plan has already warned that the output will not run on some GPU. */
static bool was_warned(Messages printed) {
    EACH (const Message, message, printed)
        if (message->severity == SEVERITY_WARNING &&
            message_has_class(*message, MESSAGE_UNSERVED_GPU))
            return true;
    return false;
}

static void report_will_not_run(Verifier *verifier, const Judgement *first, Strings labels,
                                Strings fixes) {
    bool is_partial = first->fit == FIT_PARTLY;
    const char *loss =
        is_partial ? text_format("cannot run %s", kernels_phrase(kernels_list(first->left_out)))
                   : "will not run";
    report(verifier, SEVERITY_WARNING,
           message_error(is_partial ? NVS_RUNS_PARTLY : NVS_WILL_NOT_RUN,
                         text_format("%s %s on %s: %s", verifier->own.path, loss,
                                     strings_phrase(labels, "or"), first->reason),
                         strings_join(fixes, "; ")));
}

static Judgement judge_file(DeviceCode *code, GpuTarget gpu) {
    device_code_inspect(code);
    return judge(code, gpu, container_lacks_kernels);
}

/* If all the kernels come from archives, the output is wrong only if none of them runs. */
static Judgement judge_output(Verifier *verifier, GpuTarget gpu) {
    Judgement own = judge_file(&verifier->own, gpu);
    if (own.fit != FIT_NO_KERNELS)
        return own;
    Judgement whole = judge_file(&verifier->whole, gpu);
    return whole.fit == FIT_WILL_NOT_RUN ? whole : own;
}

/* Reads only the headers, unless some container lacks an image for a target. */
static void check_images(Verifier *verifier) {
    Judgement first = {0};
    Strings labels = {0};
    Strings fixes = {0};
    EACH (const Target, target, verifier->targets) {
        GpuTarget gpu = {target->arch, verifier->driver};
        if (has_image_in_every_container(&verifier->whole, gpu))
            continue;
        Judgement judgement = judge_output(verifier, gpu);
        if (judgement.fit < FIT_PARTLY)
            continue;
        first = labels.count == 0 ? judgement : first;
        PUSH(labels, target->label);
        strings_add_new(&fixes, judgement.fix);
    }
    /* A cubin or a PTX file has one arch, so it is not expected to run on every target. */
    bool is_bare = verifier->own.kind == DEVICE_FILE_CUBIN || verifier->own.kind == DEVICE_FILE_PTX;
    if (labels.count == 0 || (is_bare && labels.count < verifier->targets.count))
        return;
    /* The summary of exec lists each final output, since one warning may cover many of them. */
    bool is_listed =
        verifier->settings->build.directory && verifier->outputs.origin.mode != MODE_COMPILE;
    if (verifier->is_required || is_listed || !was_warned(verifier->outputs.printed))
        report_will_not_run(verifier, &first, labels, fixes);
}

typedef struct {
    MessageCode failed, skipped;
} ProofCodes;

static const ProofCodes load_codes = {NVS_LOAD_FAILED, NVS_LOAD_SKIPPED};
static const ProofCodes launch_codes = {NVS_LAUNCH_FAILED, NVS_LAUNCH_SKIPPED};

static void report_proof(Verifier *verifier, ProofCodes codes, const char *action, Proof proof) {
    if (proof.result == PROOF_FAILED)
        report(verifier, SEVERITY_WARNING,
               message_error(codes.failed, text_format("%s failed: %s", action, proof.cause),
                             proof.fix));
    else if (proof.result == PROOF_SKIPPED && !proof.awaits_link)
        report(verifier, SEVERITY_NOTE,
               message_error(codes.skipped, text_format("%s was skipped: %s", action, proof.cause),
                             proof.fix));
}

static void report_no_local_gpu(Verifier *verifier, ProofCodes codes, const char *action) {
    report_proof(
        verifier, codes, action,
        proof_skipped(verifier->why_no_gpu_here, "build on a machine with a working target GPU"));
}

static const char *on_local_gpu(const char *action, const LocalGpu *local_gpu) {
    return text_format("%s on GPU %d, %s,", action, local_gpu->ordinal, local_gpu->gpu->name);
}

static bool has_linked_kernels(const DeviceCode *code) {
    Containers in_use = containers_in_use(code);
    EACH (const Container *, container, in_use)
        if (!(*container)->relocatable && !container_lacks_kernels(*container))
            return true;
    return false;
}

/* Returns false if a load failed. */
static bool load(Verifier *verifier) {
    bool has_failed = false;
    const char *action = text_format("loading %s", verifier->own.path);
    if (verifier->local_gpus.count == 0 && verifier->is_required &&
        has_linked_kernels(&verifier->own))
        report_no_local_gpu(verifier, load_codes, action);
    EACH (const LocalGpu, local_gpu, verifier->local_gpus) {
        Judgement judgement = judge_file(&verifier->own, local_gpu->target);
        if (!judgement_can_load(&judgement))
            continue;
        Proof proof = prove_load_once(verifier->machine, local_gpu->ordinal, &judgement);
        report_proof(verifier, load_codes, on_local_gpu(action, local_gpu), proof);
        has_failed |= proof.result == PROOF_FAILED;
    }
    return !has_failed;
}

/* Most files of a project lack the kernel, and that is normal. But every file lacks it if the name
 * is mistyped, so a linked file gets a warning. It is printed once, and is never an error. */
static void report_missing_kernel(Verifier *verifier, const DeviceCode *code) {
    if (code->kind != DEVICE_FILE_OBJECT && has_linked_kernels(code))
        report(
            verifier, SEVERITY_WARNING,
            message_once(kernel_missing(verifier->settings, code->path, containers_in_use(code))));
}

static void launch(Verifier *verifier) {
    const Settings *settings = verifier->settings;
    DeviceCode *code = &verifier->own;
    Kernel kernel = kernel_to_launch(code, settings, &verifier->launch);
    if (!kernel.container && !kernel.refusal.text &&
        verifier->whole.containers.count > code->containers.count) {
        code = &verifier->whole;
        kernel = kernel_to_launch(code, settings, &verifier->launch);
    }
    if (kernel.refusal.text)
        report(verifier, SEVERITY_WARNING, kernel.refusal);
    else if (!kernel.container)
        report_missing_kernel(verifier, code);
    if (!kernel.container)
        return;

    const char *action = text_format("launching %s of %s", kernel.signature.name, code->path);
    if (verifier->local_gpus.count == 0)
        report_no_local_gpu(verifier, launch_codes, action);
    EACH (const LocalGpu, local_gpu, verifier->local_gpus) {
        Judgement judgement = judge_file(code, local_gpu->target);
        /* check_images() has already reported this for code that is not from an archive. */
        if (code == &verifier->own && containers_include(judgement.left_out, kernel.container))
            continue;
        report_proof(verifier, launch_codes, on_local_gpu(action, local_gpu),
                     prove_launch(verifier->machine, local_gpu->ordinal, &judgement, &kernel));
    }
}

/* An output that cannot be read, such as /dev/null or an -flto object, is not verified. */
static void verify_output(Verifier *verifier, const char *path) {
    verifier->is_refused = false;
    verifier->whole = device_code_read(path);
    if (verifier->whole.containers.count == 0)
        return;
    verifier->own = output_without_archives(verifier->outputs.origin, &verifier->whole);
    check_images(verifier);
    if (verifier->is_refused || setting_is(verifier->settings, SETTING_SMOKE_MODE, KEYWORD_OFF) ||
        verifier->outputs.toolchain->is_cross)
        return;
    bool is_loadable = verifier->own.kind == DEVICE_FILE_OBJECT || load(verifier);
    if (is_loadable && !verifier->is_refused && verifier->launch.kernel)
        launch(verifier);
}

static Messages run_and_judge(Machine *machine, const Toolkit *toolkit, const char *program) {
    Run *run = run_watched(machine, toolkit, STRINGS(program), CHILD_PROBE);
    /* The program's output goes to stderr, because stdout must hold only what nvcc printed. */
    os_replay(&(Outcome){.errors = run->outcome.output});
    Messages messages = run_verdict(machine->settings, run);
    if (!outcome_ok(run->outcome) && !messages_have_error(messages))
        PUSH(messages, message_error(NVS_RUN_FAILED,
                                     text_format(run->outcome.end == END_SIGNALLED
                                                     ? "%s was killed by signal %d"
                                                     : "%s exited with status %d",
                                                 program, run->outcome.code),
                                     "if it needs arguments or input, set build.run = off and use "
                                     "nvcc-safe run"));
    return messages;
}

/* For build.run. Returns the status to exit with. */
static int run_linked_program(Machine *machine, Outputs outputs) {
    if (!setting_is(machine->settings, SETTING_BUILD_RUN, KEYWORD_ON) ||
        outputs.origin.mode != MODE_LINK || outputs.toolchain->is_cross)
        return 0;
    /* The path always has a directory, so that the program is not looked for on PATH. */
    const char *program = os_path_join(".", outputs.paths.items[0]);
    /* Too many options can ask for a shared library to list them, so the file itself is read. */
    if (device_code_read(program).kind != DEVICE_FILE_PROGRAM)
        return 0;

    Messages messages = {0};
    if (machine_driver(machine)->state == DRIVER_READY)
        messages = run_and_judge(machine, outputs.toolchain->toolkit, program);
    else
        PUSH(messages, message_error(NVS_RUN_UNWATCHED,
                                     text_format("%s was not run: no GPU works here", program),
                                     "see nvcc-safe doctor, or set build.run = off"));

    /* As for every proof, only smoke.mode decides whether a failure stops the build. */
    if (!setting_is(machine->settings, SETTING_SMOKE_MODE, KEYWORD_REQUIRE))
        EACH (Message, message, messages)
            if (message->severity == SEVERITY_ERROR)
                message->severity = SEVERITY_WARNING;
    /* A failed program is removed, or the next make would consider it up to date. */
    const char *refused = messages_have_error(messages) ? os_real_path(program) : NULL;
    if (refused)
        os_remove_tree(refused);
    emit(machine->settings, messages, false);
    return messages_have_error(messages) ? EXIT_REFUSED : 0;
}

void verify_outputs_prepare(const Step *step) {
    const Job *job = &step->job;
    const SmokePlan *smoke = &step->plan.toolchain.smoke;
    /* A link of objects alone is too short to hide the driver's start, and often loads nothing. */
    if (job->mode == MODE_LINK && job->has_cuda_source && !job->dry_run && !job->is_compiler_test &&
        !smoke->skipped && smoke->ordinals.count > 0 &&
        !setting_is(&step->settings, SETTING_CHECK_OUTPUTS, KEYWORD_OFF))
        early_load_start(step->machine, smoke->ordinals.items[0]);
}

int verify_outputs(Machine *machine, Outputs outputs) {
    const Settings *settings = machine->settings;
    const Toolchain *toolchain = outputs.toolchain;
    if (outputs.paths.count == 0 || !version_known(toolchain->toolkit->version))
        return 0;
    if (setting_is(settings, SETTING_CHECK_OUTPUTS, KEYWORD_OFF))
        return run_linked_program(machine, outputs);
    Verifier verifier = {
        machine,
        settings,
        outputs,
        .is_required = setting_is(settings, SETTING_SMOKE_MODE, KEYWORD_REQUIRE),
        .driver = toolchain->spec.driver,
        .why_no_gpu_here = toolchain->smoke.skipped,
        .launch = launch_read(settings, &(Messages){0}),
    };
    if (toolchain->spec.kind != TARGETS_FALLBACK)
        verifier.targets = spec_targets(&toolchain->spec, toolchain->toolkit);
    if (!verifier.why_no_gpu_here) {
        verifier.local_gpus = local_gpus_for(machine->facts.driver, verifier.targets);
        verifier.why_no_gpu_here = why_no_local_gpu(machine->facts.driver);
    }
    int status = 0;
    EACH_STRING (path, outputs.paths) {
        verify_output(&verifier, path);
        /* A failed output is removed, or the next make would consider it up to date. */
        const char *refused = verifier.is_refused ? os_real_path(path) : NULL;
        if (refused)
            os_remove_tree(refused);
        status = verifier.is_refused ? EXIT_REFUSED : status;
    }
    return status != 0 ? status : run_linked_program(machine, outputs);
}
