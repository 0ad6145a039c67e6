#include "steps/nvcc/source_probe.h"

#include "machine/probe.h"
#include "objfile/device_code.h"
#include "os/system.h"
#include "steps/nvcc/path_workarounds.h"

/* The options that would write a file or hide what a probe looks for, besides those with a role. */
#define DROPPED_OPTIONS                                                                            \
    "keep save-temps disable-warnings Werror generate-line-info fdevice-time-trace"

static bool is_counted(const Input *input, bool only_cuda) {
    return input->kind == INPUT_CUDA ||
           (!only_cuda && input->kind <= INPUT_INTERMEDIATE && input->kind != INPUT_UNKNOWN &&
            !text_matches_any(input->arg->value, "*.c *.i *.ii *.gpu *.ptx"));
}

size_t probe_source_count(SourceProbe probe, bool only_cuda) {
    size_t count = 0;
    EACH (const Input, input, probe.step->job.inputs)
        count += is_counted(input, only_cuda);
    return count;
}

static bool is_dropped(const Arg *arg, bool has_own_dialect) {
    static const OptionRole roles[] = {
        ROLE_ARCH,
        ROLE_CODE,
        ROLE_GENCODE,
        ROLE_LTO,
        ROLE_OUTPUT,
        ROLE_OUTPUT_DIRECTORY,
        ROLE_KEEP_DIRECTORY,
        ROLE_DEPENDENCIES_WITH_COMPILE,
        ROLE_DEPENDENCY_FILE,
        ROLE_DEPENDENCY_TARGET,
        ROLE_THREADS,
        ROLE_DEBUG,
        ROLE_TIME_FILE,
    };
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (arg->role == roles[i])
            return true;
    return (arg->role >= ROLE_QUERY && arg->role <= ROLE_DRY_RUN) ||
           (arg->role == ROLE_DIALECT && has_own_dialect) ||
           (arg->option && text_matches_any(arg->option->long_name, DROPPED_OPTIONS));
}

/* Returns the call's text after the edits, with its options files written. */
static CallText edited(const Call *call, Edits edits, const char *prefix, CallText before) {
    Rewritten rewritten = call_rewrite(call, edits, prefix);
    (void)rewritten_save(&rewritten);
    before.arguments = rewritten.arguments;
    EACH (const Variable, variable, rewritten.environment) {
        if (text_equal(variable->name, "NVCC_PREPEND_FLAGS"))
            before.prepended = variable->value;
        if (text_equal(variable->name, "NVCC_APPEND_FLAGS"))
            before.appended = variable->value;
    }
    return before;
}

/* The plan may have replaced any argument, so its command is parsed again, and edited as a call. */
static ProbeResult run_probe(SourceProbe probe, size_t source, bool makes_ptx, Strings flags) {
    const Step *step = probe.step;
    const char *prefix = machine_scratch_file(step->machine, "probe");
    if (!prefix || !prepare_path_workarounds(&step->plan.workarounds, &(Messages){0}))
        return (ProbeResult){.text = "", .diagnostics = ""};
    CallText text = {.prepended = os_variable("NVCC_PREPEND_FLAGS"),
                     .appended = os_variable("NVCC_APPEND_FLAGS"),
                     .read_file = step->call.read_file};
    text = edited(&step->call, step->plan.edits, text_format("%s-planned-", prefix), text);
    Call call = call_parse(text);
    Job job = job_of(&call);

    const char *output = text_format("%s.out", prefix);
    Edits edits = {.appended = makes_ptx ? STRINGS("-ptx", "-o", output) : STRINGS("-E")};
    strings_extend(&edits.appended, STRINGS(job.relocatable || job.lto ? "-rdc=true" : NULL));
    strings_extend(&edits.appended, flags);
    bool has_own_dialect = false;
    EACH_STRING (flag, flags)
        has_own_dialect |= text_starts_with(flag, "-std=");
    EACH (const Arg, arg, call.args)
        if (is_dropped(arg, has_own_dialect))
            edits_drop(&edits, arg);
    size_t counted = 0;
    EACH (const Input, input, job.inputs) {
        if (!is_counted(input, makes_ptx) || counted++ != source)
            edits_drop(&edits, input->arg);
        else if (os_file_kind(input->arg->value) == FILE_SPECIAL) /* a pipe is read only once */
            return (ProbeResult){.text = "", .diagnostics = ""};
    }
    text = edited(&call, edits, text_format("%s-options-", prefix), text);

    Command command =
        machine_probe(step->machine, STRINGS(step->plan.toolchain.toolkit->command), 0);
    strings_extend(&command.words, text.arguments);
    PUSH_ALL(command.environment, step->plan.edits.environment);
    PUSH(command.environment, (Variable){"NVCC_PREPEND_FLAGS", text.prepended});
    PUSH(command.environment, (Variable){"NVCC_APPEND_FLAGS", text.appended});
    if (!call_last(&call, ROLE_CCBIN))
        PUSH(command.environment, (Variable){"NVCC_CCBIN", step->machine->facts.ccbin_variable});
    command.input = probe.input;
    /* GCC would remove a file of its own after an #error, although it goes on to the end. */
    command.output = makes_ptx ? NULL : output;
    os_remove_tree(output);
    Outcome outcome = os_run(command);

    Buffer made = {0};
    bool is_read = os_read_file(output, IMAGE_SIZE_LIMIT, &made) == READ_OK;
    return (ProbeResult){is_read && outcome_ok(outcome), buffer_text(made),
                         buffer_text(outcome.output)};
}

ProbeResult probe_preprocessed(SourceProbe probe, size_t source, Strings flags) {
    return run_probe(probe, source, false, flags);
}

ProbeResult probe_ptx(SourceProbe probe, size_t source, Arch arch) {
    Archs known = probe.step->plan.toolchain.toolkit->archs;
    Arch nearest = known.items[0];
    EACH (const Arch, each, known)
        nearest = arch_equal(*each, arch) ||
                          (!each->suffix && each->sm <= arch.sm && nearest.sm != arch.sm)
                      ? *each
                      : nearest;
    Strings flags = STRINGS(text_format("-arch=%s", image_name(IMAGE_PTX, nearest)));
    if (nearest.sm != arch.sm)
        strings_extend(&flags,
                       STRINGS("-U__CUDA_ARCH__", text_format("-D__CUDA_ARCH__=%d0", arch.sm)));
    return run_probe(probe, source, true, flags);
}
