/* Sorts a compile's messages into the links of the chain. Doctor adds only what a compile does not
 * check. Where a compile warns that programs will not run, doctor counts the link as broken. */
#include "doctor/diagnosis.h"

#include "base/cuda_errors.h"
#include "os/system.h"
#include "proof/judge.h"
#include "toolchain/pytorch.h"
#include "toolchain/rank.h"

#define BIT(link) (1U << (link))

/* Sets the link's summary, and adds the messages that only doctor prints. It leaves the summary
 * NULL if a refusal ended the plan before this step. */
typedef void Judge(const DoctorFindings *found, Link *link);

/* The link that each of a compile's messages belongs to. Any other is about the settings. */
static const struct {
    MessageCode code;
    LinkId link;
    bool breaks; /* it breaks the link even if it is only a warning */
} message_links[] = {
    {NVS_NO_TOOLKIT, LINK_TOOLKIT, false},
    {NVS_NAMED_TOOLKIT_MISSING, LINK_TOOLKIT, false},
    {NVS_TOOLKIT_SWITCHED, LINK_TOOLKIT, false},
    {NVS_TOOLKITS_DISAGREE, LINK_TOOLKIT, false},
    {NVS_FOREIGN_HEADERS, LINK_TOOLKIT, false},
    {NVS_GPU_TOO_OLD, LINK_TARGETS, true},
    {NVS_DRIVER_TOO_OLD, LINK_TARGETS, true},
    {NVS_GPU_TOO_NEW, LINK_TARGETS, true},
    {NVS_NO_GPU, LINK_TARGETS, false},
    {NVS_STALE_TARGET, LINK_TARGETS, false},
    {NVS_MISSING_TARGET, LINK_TARGETS, false},
    {NVS_TARGET_NOT_ADDED, LINK_TARGETS, false},
    {NVS_NO_COMPILER_FITS, LINK_COMPILER, false},
    {NVS_NAMED_COMPILER_MISSING, LINK_COMPILER, false},
    {NVS_COMPILER_REPLACED, LINK_COMPILER, false},
    {NVS_COMPILER_FAILS, LINK_COMPILER, false},
    {NVS_COMPILER_IS_SELF, LINK_COMPILER, false},
    {NVS_DIALECT_IGNORED, LINK_COMPILER, false},
    {NVS_UNSUPPORTED_COMPILER, LINK_COMPILER, false},
    {NVS_FLAG_FORWARDED, LINK_COMPILER, false},
    {NVS_ABI_FLAG, LINK_COMPILER, false},
    {NVS_AWKWARD_PATH, LINK_COMPILER, false},
    {NVS_HEADER_CONFLICT, LINK_COMPILER, false},
    {NVS_NO_TEMP, LINK_TEMP, true},
    {NVS_TEMP_SETTING_UNUSABLE, LINK_TEMP, false},
    {NVS_SMOKE_FAILED, LINK_SMOKE, true},
    {NVS_SMOKE_SKIPPED, LINK_SMOKE, false},
    /* These two belong to no link here, because add_driver_warning() adds them. */
    {NVS_DRIVER_BROKEN, LINK_COUNT, false},
    {NVS_VISIBLE_DEVICES, LINK_COUNT, false},
};

static void add(Link *link, Message message, bool breaks) {
    if (breaks && message.severity == SEVERITY_WARNING)
        message.severity = SEVERITY_ERROR;
    PUSH(link->messages, message);
}

static void add_compile_messages(const DoctorFindings *found, LinkId id, Link *link) {
    EACH (const Message, message, found->messages) {
        size_t row = 0;
        while (row < COUNT_OF(message_links) && message_links[row].code != message->code)
            row++;
        if (id == (row < COUNT_OF(message_links) ? message_links[row].link : LINK_SETTINGS))
            add(link, *message, row < COUNT_OF(message_links) && message_links[row].breaks);
    }
}

static const char *chosen(const DoctorFindings *found, Topic topic) {
    Choice choice = choice_on(found->decisions, topic);
    return choice.value ? text_format("%s: %s [%s]", choice.value, choice.reason, choice.origin)
                        : NULL;
}

/* A container or a login node needs no GPU if gpu.targets is set. */
static bool builds_for_another_machine(const DoctorFindings *found) {
    return found->driver->gpus.count == 0 &&
           !setting_is(found->settings, SETTING_GPU_TARGETS, KEYWORD_AUTO);
}

/* A compile prints these only if it detects its targets and has a toolkit. Doctor always does. */
static void add_driver_warning(const DoctorFindings *found, MessageCode code, bool breaks,
                               Link *link) {
    Messages warnings = driver_warnings(found->settings, found->driver);
    EACH (const Message, message, warnings)
        if (message->code == code)
            add(link, *message, breaks && !builds_for_another_machine(found));
}

static void add_no_gpu(const DoctorFindings *found, Link *link, const char *text, const char *fix) {
    if (builds_for_another_machine(found))
        link->state = STATE_SKIPPED;
    else if (link->messages.count == 0)
        PUSH(link->messages,
             message_error(NVS_NO_USABLE_GPU, text,
                           text_format("%s; to build for another machine, set gpu.targets", fix)));
}

static void judge_settings(const DoctorFindings *found, Link *link) {
    Strings profiles = found->settings->profiles;
    link->summary = profiles.count > 0 ? strings_join(profiles, ", ") : "no profile";
    if (found->unaware_ccache)
        PUSH(
            link->messages,
            message_note(NVS_CCACHE_UNAWARE,
                         text_format("%s cannot be put in front of nvcc-safe, because it would not "
                                     "hash the GPUs and the toolkit",
                                     found->unaware_ccache),
                         "set build.launcher = ccache instead, or run ccache --set-config "
                         "'compiler_check=%compiler% --version; nvcc-safe --safe-fingerprint'"));
}

static void judge_driver(const DoctorFindings *found, Link *link) {
    const Driver *driver = found->driver;
    Strings parts = STRINGS(driver->library ? driver->library : "no libcuda");
    if (found->driver_release)
        PUSH(parts, text_format("release %s", found->driver_release));
    if (version_known(driver->cuda))
        PUSH(parts, text_format("for CUDA %s", version_text(driver->cuda)));
    link->summary = strings_join(parts, ", ");

    add_driver_warning(found, NVS_DRIVER_BROKEN, true, link);
    if (driver->state == DRIVER_ABSENT)
        add_no_gpu(found, link, "there is no NVIDIA driver",
                   "install one, or start the container with --gpus all");
    else if (driver->error == CUDA_STUB_LIBRARY)
        add_no_gpu(
            found, link,
            text_format("%s is the toolkit's stub, which cannot run kernels", driver->library),
            cuda_error(CUDA_STUB_LIBRARY).fix);
}

static void judge_gpus(const DoctorFindings *found, Link *link) {
    const Driver *driver = found->driver;
    size_t count = driver->gpus.count;
    const char *filter = driver->visible_devices
                             ? text_format(" with CUDA_VISIBLE_DEVICES=%s", driver->visible_devices)
                             : "";
    link->summary = text_format("%zu visible%s", count, filter);
    add_driver_warning(found, NVS_VISIBLE_DEVICES, count == 0, link);
    if (count == 0)
        add_no_gpu(found, link, text_format("the driver finds no GPU%s", filter),
                   *filter ? "unset CUDA_VISIBLE_DEVICES, or set it to a GPU's index"
                           : cuda_error(CUDA_NO_DEVICE).fix);
}

static void judge_temp(const DoctorFindings *found, Link *link) {
    link->summary = found->temp ? found->temp : "none";
}

static void judge_toolkit(const DoctorFindings *found, Link *link) {
    link->summary = chosen(found, TOPIC_TOOLKIT);
    if (!found->chosen)
        return;
    const Toolkit *toolkit = found->chosen->toolkit;
    if (!version_known(toolkit->version))
        PUSH(
            link->messages,
            message_error(NVS_TOOLKIT_INCOMPLETE,
                          text_format("%s does not report its version", toolkit->nvcc),
                          "run it with --version to see why, or set toolkit.nvcc to another nvcc"));
    if (found->chosen->defects.count > 0)
        PUSH(link->messages,
             message_error(NVS_TOOLKIT_INCOMPLETE,
                           text_format("%s is incomplete: %s", toolkit_label(toolkit),
                                       strings_join(found->chosen->defects, "; ")),
                           found->how_to_reinstall));
}

static void judge_targets(const DoctorFindings *found, Link *link) {
    link->summary = chosen(found, TOPIC_GPUS);
}

static void judge_compiler(const DoctorFindings *found, Link *link) {
    link->summary = can_compile(found) ? chosen(found, TOPIC_HOST_COMPILER) : NULL;
}

static Message runtime_not_found(Runtime runtime) {
    const char *variable = os_library_search_variable();
    const char *fix = platform_traits()->uses_shell
                          ? text_format(RUN "export %s=%s\"${%s:+:$%s}\"", variable,
                                        text_quote(runtime.directory), variable, variable)
                          : text_format("add %s to %s", runtime.directory, variable);
    return message_warning(
        NVS_RUNTIME_NOT_FOUND,
        text_format("the loader does not find %s, so %s will not start", runtime.name,
                    runtime.has_static ? "programs linked with -cudart shared" : "programs"),
        fix);
}

static void judge_runtime(const DoctorFindings *found, Link *link) {
    Runtime runtime = found->runtime;
    link->summary = "programs link";
    if (found->link_error) {
        link->summary = "programs do not link";
        PUSH(
            link->messages,
            message_error(NVS_CANNOT_LINK,
                          text_format("a CUDA program cannot be linked: %s", found->link_error),
                          "install the toolkit's cudart and cudadevrt, with the static libraries"));
    } else if (found->loaded_runtime) {
        link->summary =
            text_format("programs link, and the loader finds %s", found->loaded_runtime);
    } else if (runtime.name) {
        /* nvcc links the static runtime if there is one, and then most programs still start. */
        add(link, runtime_not_found(runtime), !runtime.has_static);
    }
}

static void judge_smoke(const DoctorFindings *found, Link *link) {
    Strings parts = {0};
    EACH (const SmokeResult, result, found->smoke) {
        PUSH(parts,
             text_format("%s on GPU %d", smoke_verdict_name(result->verdict), result->ordinal));
        if (result->verdict != SMOKE_PASSED)
            link->state = STATE_SKIPPED;
    }
    link->summary = strings_join(parts, ", ");
    if (found->toolchain->smoke.skipped) {
        link->summary = found->toolchain->smoke.skipped;
        link->state = STATE_SKIPPED;
    }
}

/* Only someone who has activated the environment is sure to be using its PyTorch. */
static void judge_pytorch(const DoctorFindings *found, Link *link) {
    const Python *python = found->pytorch->python;
    const PyTorch *pytorch = python->pytorch;
    link->summary =
        text_format("%s %s [%s]", pytorch->version,
                    cuda_pytorch(python) ? text_format("for CUDA %s", version_text(pytorch->cuda))
                                         : "without CUDA",
                    python->interpreter);
    EACH (const Message, message, found->pytorch->faults)
        add(link, *message, python->is_activated);
    messages_extend(&link->messages, found->pytorch->warnings);
}

/* A link is skipped if one that it depends on is broken. It would only repeat the same fault. */
static const struct {
    const char *name;
    Judge *judge;
    unsigned depends_on;
} chain[LINK_COUNT] = {
    [LINK_SETTINGS] = {"settings", judge_settings, 0},
    [LINK_DRIVER] = {"driver", judge_driver, 0},
    [LINK_GPUS] = {"gpus", judge_gpus, BIT(LINK_DRIVER)},
    [LINK_TEMP] = {"temp", judge_temp, 0},
    [LINK_TOOLKIT] = {"toolkit", judge_toolkit, 0},
    [LINK_TARGETS] = {"targets", judge_targets, BIT(LINK_TOOLKIT)},
    [LINK_COMPILER] = {"compiler", judge_compiler, BIT(LINK_TEMP) | BIT(LINK_TOOLKIT)},
    [LINK_RUNTIME] = {"runtime", judge_runtime, BIT(LINK_COMPILER)},
    [LINK_SMOKE] = {"smoke", judge_smoke, BIT(LINK_COMPILER) | BIT(LINK_RUNTIME)},
    [LINK_PYTORCH] = {"pytorch", judge_pytorch, 0},
};

static LinkState state_of(const Link *link) {
    LinkState state = link->summary ? link->state : STATE_SKIPPED;
    EACH (const Message, message, link->messages)
        if (message->severity == SEVERITY_WARNING)
            state = STATE_WARNING;
    return messages_have_error(link->messages) ? STATE_BROKEN : state;
}

Diagnosis *diagnose(const DoctorFindings *found) {
    Diagnosis *diagnosis = NEW(Diagnosis);
    unsigned failed_links = 0;
    diagnosis->link_count = found->pytorch ? LINK_COUNT : LINK_PYTORCH;
    for (LinkId id = 0; (size_t)id < diagnosis->link_count; id++) {
        Link *link = &diagnosis->links[id];
        link->name = chain[id].name;
        if (!(chain[id].depends_on & failed_links)) {
            add_compile_messages(found, id, link);
            chain[id].judge(found, link);
        }
        link->state = state_of(link);
        if (!link->summary || link->state == STATE_BROKEN)
            failed_links |= BIT(id);
        if (!link->summary)
            link->summary = link->state == STATE_BROKEN ? "none" : "another part is broken";
        if (link->state == STATE_BROKEN && !diagnosis->first_broken)
            diagnosis->first_broken = link;
    }
    return diagnosis;
}

const char *link_state_name(LinkState state) {
    static const char *const names[] = {"ok", "skipped", "warning", "broken"};
    return names[state];
}

const char *smoke_verdict_name(SmokeVerdict verdict) {
    return verdict == SMOKE_PASSED ? "passed" : verdict == SMOKE_FAILED ? "failed" : "skipped";
}
