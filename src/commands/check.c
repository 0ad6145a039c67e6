/* nvcc-safe check PATH...: whether each file, wheel or directory will run on each target. */
#include "commands/commands.h"

#include "base/releases.h"
#include "build/setup.h"
#include "check/environments.h"
#include "check/python_packages.h"
#include "commands/options.h"
#include "os/console.h"

#include <stdio.h>

typedef struct {
    bool is_strict, loads, launches, prints_json;
    Strings paths;
    Settings settings;
    Machine machine;
    TargetSpec spec;
    Launch launch;
    bool has_found_kernel;
    Findings findings;
    PackageSearch search;
    PackageReport packages;
    ImportFaults import_faults;
} Checker;

static void fail(Checker *checker, int status) {
    if (status > checker->findings.status)
        checker->findings.status = status;
}

static void refuse(Checker *checker, Message message) {
    PUSH(checker->findings.messages, message);
    fail(checker, EXIT_BAD_INPUT);
}

static void fail_if_unfit(Checker *checker, Fit fit) {
    if (fit >= (checker->is_strict ? FIT_PARTLY : FIT_WILL_NOT_RUN))
        fail(checker, EXIT_REFUSED);
}

static void read_request(Checker *checker, Invocation invocation) {
    checker->paths = invocation.operands;
    checker->is_strict = option_value(invocation, "--strict") != NULL;
    checker->loads = option_value(invocation, "--load") != NULL;
    checker->launches = option_value(invocation, "--launch") != NULL;
    checker->settings = settings_load(invocation.build, invocation.setting_flags);
    messages_extend(&checker->findings.messages, checker->settings.messages);
    if (messages_have_error(checker->findings.messages)) {
        fail(checker, EXIT_BAD_INPUT);
        return;
    }
    checker->launch = launch_read(&checker->settings, &checker->findings.messages);
    if (checker->paths.count == 0)
        refuse(checker, message_error(NVS_USAGE, "check needs a file, a wheel or a directory",
                                      "write nvcc-safe check PATH..."));
    else if (checker->launches && !checker->launch.kernel)
        refuse(checker, message_error(NVS_USAGE, "--launch needs a kernel to launch",
                                      "name one under [launch] in nvcc-safe.ini"));
}

/* `all-major` expands to the archs of this toolkit, or of the newest if it is unknown. */
static Targets targets_for(const Checker *checker, Version toolkit) {
    Releases known = releases();
    Version version = version_known(toolkit) ? toolkit : LAST(known).version;
    return spec_targets(&checker->spec, &(Toolkit){.archs = release_archs(version)});
}

/* Packages come from many toolkits, and their table has one set of columns. `all-major` leaves out
 * Tegra chips here, because their packages are separate builds. */
static Targets package_targets(const Checker *checker) {
    Targets all = targets_for(checker, (Version){0, 0});
    Targets targets = {0};
    EACH (const Target, target, all)
        if (!checker->spec.all_major || !chip_of(target->arch).is_tegra)
            PUSH(targets, *target);
    return targets;
}

static void judge_file(Checker *checker, FileFindings *file, Targets targets) {
    EACH (const Target, target, targets) {
        GpuTarget gpu = {target->arch, checker->spec.driver};
        TargetFinding finding = {
            *target, judge(&file->code, gpu, container_lacks_kernels), {.is_complete = true}};
        if (finding.judgement.fit == FIT_PARTLY && (checker->prints_json || !file->was_found))
            finding.left_out = kernels_list(finding.judgement.left_out);
        if (!file->was_found)
            fail_if_unfit(checker, finding.judgement.fit);
        PUSH(file->targets, finding);
    }
}

static void add_proof(Checker *checker, FileFindings *file, ProofFinding finding) {
    ProofResult result = finding.proof.result;
    if (result == PROOF_FAILED || (result == PROOF_SKIPPED && checker->is_strict))
        fail(checker, EXIT_REFUSED);
    PUSH(file->proofs, finding);
}

/* Launches the kernel on each kind of GPU or, if there is no kernel, loads the file. */
static void prove(Checker *checker, FileFindings *file, Targets targets, const Kernel *kernel) {
    Machine *machine = &checker->machine;
    const char *name = kernel ? signature_text(kernel->signature) : NULL;
    LocalGpus local_gpus = local_gpus_for(machine_driver(machine), targets);
    if (local_gpus.count == 0)
        add_proof(checker, file,
                  (ProofFinding){name, NULL,
                                 proof_skipped(why_no_local_gpu(machine->facts.driver),
                                               "run this on a machine with a working target GPU")});
    EACH (const LocalGpu, local_gpu, local_gpus) {
        Judgement judgement = judge(&file->code, local_gpu->target, container_lacks_kernels);
        /* Its package may have another build for this GPU, and fails the check if it has none. */
        if (file->was_found && judgement.fit == FIT_WILL_NOT_RUN)
            continue;
        Proof proof = kernel ? prove_launch(machine, local_gpu->ordinal, &judgement, kernel)
                             : prove_load(machine, local_gpu->ordinal, &judgement);
        add_proof(checker, file, (ProofFinding){name, local_gpu, proof});
    }
}

static void launch(Checker *checker, FileFindings *file, Targets targets) {
    Kernel kernel = kernel_to_launch(&file->code, &checker->settings, &checker->launch);
    checker->has_found_kernel |= kernel.container || kernel.refusal.text;
    if (kernel.refusal.text)
        refuse(checker, kernel.refusal);
    if (kernel.container)
        prove(checker, file, targets, &kernel);
}

static void check_code(Checker *checker, FileFindings *file) {
    file->containers = containers_in_use(&file->code);
    if (file->containers.count == 0)
        return;

    device_code_inspect(&file->code);
    Targets targets =
        file->was_found ? checker->packages.targets : targets_for(checker, file->code.toolkit);
    judge_file(checker, file, targets);
    if (checker->loads && file->targets.count > 0 &&
        file->targets.items[0].judgement.fit != FIT_NO_KERNELS)
        prove(checker, file, targets, NULL);
    if (checker->launches)
        launch(checker, file, targets);
}

static FileFindings check_found_file(void *checker, DeviceCode code) {
    FileFindings file = {.code = code, .was_found = true};
    check_code(checker, &file);
    return file;
}

static void check_named_file(Checker *checker, const char *path) {
    FileFindings file = {.code = device_code_read(path)};
    if (file.code.problem)
        refuse(checker, message_error(
                            NVS_FILE_UNREADABLE, text_format("%s %s", path, file.code.problem),
                            "name a complete program, library, object, fatbin, cubin or PTX file"));
    check_code(checker, &file);
    PUSH(checker->findings.files, file);
    note_named_file(&checker->search.extensions, path);
}

static void check_extensions(Checker *checker) {
    checker->import_faults = check_imports(checker->search.extensions);
    messages_extend(&checker->findings.messages, import_fault_messages(checker->import_faults));
    checker->packages.has_import_faults = checker->import_faults.count > 0;
    if (checker->packages.has_import_faults)
        fail(checker, EXIT_REFUSED);
}

static void check_files(Checker *checker) {
    checker->machine = machine_open(&checker->settings);
    checker->spec = find_target_spec(&checker->machine, true);
    checker->findings.driver = checker->spec.driver;
    if (checker->spec.kind == TARGETS_FALLBACK)
        PUSH(checker->findings.messages,
             message_note(
                 NVS_NO_GPU, "no GPU was found or listed in gpu.targets, so gpu.fallback is used",
                 "name the GPUs that will run the program, as in NVCC_SAFE_GPU_TARGETS=8.6"));

    checker->packages.targets = package_targets(checker);
    checker->search = (PackageSearch){.machine = &checker->machine,
                                      .findings = &checker->findings,
                                      .check = check_found_file,
                                      .context = checker};
    EACH_STRING (path, checker->paths) {
        if (os_interrupted())
            os_exit_like((Outcome){.end = END_EXITED, .code = EXIT_BAD_INPUT});
        if (!search_for_device_code(&checker->search, path))
            check_named_file(checker, path);
    }
    checker->packages = package_report(&checker->search, checker->packages.targets);
    fail_if_unfit(checker, package_report_worst(&checker->packages));
    messages_extend(&checker->findings.messages, rpath_warnings(checker->search.found));
    check_extensions(checker);

    Containers all = {0};
    EACH (const FileFindings, file, checker->findings.files)
        PUSH_ALL(all, file->containers);
    if (checker->launches && !checker->has_found_kernel)
        refuse(checker,
               kernel_missing(&checker->settings,
                              checker->paths.count == 1 ? checker->paths.items[0] : "these files",
                              all));
}

static void print_json(const Checker *checker) {
    json_t *report = json_of_findings(&checker->findings);
    json_object_set_new(report, "packages", json_of_packages(&checker->packages));
    json_object_set_new(report, "build_machine_rpaths", json_of_rpaths(checker->search.found));
    json_object_set_new(report, "import_faults", json_of_import_faults(checker->import_faults));
    json_print(report);
}

static void print_text(const Checker *checker) {
    findings_print_files(&checker->findings);
    package_report_print(&checker->packages);
    (void)fflush(stdout);
    messages_print(checker->findings.messages);
}

int command_check(Invocation invocation) {
    Checker checker = {.prints_json = option_value(invocation, "--json") != NULL};
    if (invocation.error.text)
        refuse(&checker, invocation.error);
    else
        read_request(&checker, invocation);
    if (checker.findings.status == 0)
        check_files(&checker);
    (checker.prints_json ? print_json : print_text)(&checker);
    return finish_output(checker.findings.status);
}
