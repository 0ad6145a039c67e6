#include "proof/run_verdict.h"

#include "base/cuda_errors.h"

/* Errors that programs provoke on purpose to find something out. No work is lost by them. */
static const char *const usual[] = {
    "NOT_READY",     /* polling a stream or an event */
    "DEINITIALIZED", /* a static object's destructor, after the runtime has gone */
    "PEER_ACCESS_ALREADY_ENABLED",
    "PEER_ACCESS_NOT_ENABLED",
    "HOST_MEMORY_ALREADY_REGISTERED",
    "HOST_MEMORY_NOT_REGISTERED",
    "PRIMARY_CONTEXT_ACTIVE",
    "GRAPH_EXEC_UPDATE_FAILURE",           /* tells the program to instantiate the graph again */
    "INVALID_VALUE:cuPointerGetAttribute", /* is this a device pointer? */
    "INVALID_CONTEXT:cuCtxGet*",           /* is there a context yet? */
    "*:cuGetProcAddress",                  /* does this driver have the function? */
    /* A log in the older format names no error, so the calls that cause those above are listed. */
    "UNSPECIFIED:cuStreamQuery",
    "UNSPECIFIED:cuEventQuery",
    "UNSPECIFIED:cuCtx*ablePeerAccess",
    "UNSPECIFIED:cuMemHost*egister",
    "UNSPECIFIED:cuDevicePrimaryCtxSetFlags",
    "UNSPECIFIED:cuGraphExecUpdate",
    NULL,
};

/* The runtime's error names that differ from the driver's by more than style. */
static const struct {
    const char *name;
    int code;
} runtime_names[] = {
    {"cudaErrorMemoryAllocation", 2},         {"cudaErrorInitializationError", 3},
    {"cudaErrorCudartUnloading", 4},          {"cudaErrorDevicesUnavailable", 46},
    {"cudaErrorInvalidKernelImage", 200},     {"cudaErrorDeviceUninitialized", 201},
    {"cudaErrorNoKernelImageForDevice", 209}, {"cudaErrorInvalidResourceHandle", 400},
    {"cudaErrorSymbolNotFound", 500},         {"cudaErrorSetOnActiveProcess", 708},
    {"cudaErrorLaunchFailure", 719},
};

/* Gives the same text for CUDA_ERROR_NOT_READY, cudaErrorNotReady and NOT_READY. */
static const char *normalized(const char *name) {
    const char *plain = text_replace(text_lower(name), "_", "");
    return text_starts_with(plain, "cudaerror") ? text_after(plain, "cudaerror") : plain;
}

static bool names_error(const char *word, const Failure *failure) {
    for (size_t i = 0; i < COUNT_OF(runtime_names); i++)
        if (text_equal(normalized(word), normalized(runtime_names[i].name)))
            return runtime_names[i].code == failure->code;
    return text_matches(normalized(failure->name), normalized(word)) ||
           text_equal(word, text_format("%d", failure->code));
}

/* The log has cuMemAlloc_v2 or cuLaunchKernel_ptsz where the source has neither suffix. */
static const char *bare_call(const char *call) {
    return text_until(call, "_");
}

static bool entry_allows(const char *entry, const Failure *failure) {
    if (text_equal(text_lower(entry), "usual"))
        return run_allows(strings_from(usual), failure);
    const char *call = text_after_first(entry, ":");
    bool may_be_any_error = failure->code == 0 && call;
    return (may_be_any_error || names_error(text_until(entry, ":"), failure)) &&
           (!call || text_matches(bare_call(failure->call), bare_call(call)));
}

bool run_allows(Strings entries, const Failure *failure) {
    EACH_STRING (entry, entries)
        if (entry_allows(entry, failure))
            return true;
    return false;
}

const char *run_allow_entry(const Failure *failure) {
    return text_format("%s:%s", text_replace(failure->name, "CUDA_ERROR_", ""),
                       bare_call(failure->call));
}

enum {
    REPORT_LIMIT = 5
};

static const Version first_driver_with_log = {12, 8}; /* r570 */
static const Version first_runtime_with_log = {12, 9};
static const Version first_ptx_isa_with_log = {8, 8};

#define SEE_IMAGES "rebuild it for this GPU with nvcc-safe"
#define SEE_LIMITS                                                                                 \
    "keep the grid, block and shared memory within the limits that nvcc-safe doctor lists"
#define SEE_SANITIZER "build with -lineinfo, and find the line with compute-sanitizer"

/* The first row that matches a failure explains it. */
static const struct {
    int code;
    const char *call, *meaning, *fix;
} causes[] = {
    {1, "cuLaunch*", "a kernel was launched with a bad size", SEE_LIMITS},
    {9, "*", "a kernel was launched with a bad size", SEE_LIMITS},
    {101, "*", "there is no GPU of that number", "count the GPUs with cudaGetDeviceCount"},
    {2, "*", "the GPU ran out of memory", "allocate less, or stop other programs on the GPU"},
    {209, "*", "there is no kernel image for this GPU", SEE_IMAGES},
    {218, "*", "the driver cannot compile the PTX", SEE_IMAGES},
    {222, "*", "the PTX is newer than the driver", "update the driver, or " SEE_IMAGES},
    {700, "*", "a kernel used an illegal address", SEE_SANITIZER},
    {701, "*", "a block needs more registers than the GPU has",
     "use fewer threads in a block, or give the kernel __launch_bounds__"},
    {702, "*", "the display's watchdog stopped a kernel", "split the work into shorter kernels"},
    {710, "*", "an assertion failed in a kernel", "see the assertion in the program's output"},
    {714, "*", "a kernel overran its stack", SEE_SANITIZER},
    {716, "*", "a kernel used a misaligned address", SEE_SANITIZER},
    {719, "*", "a kernel failed", SEE_SANITIZER},
};

static Message describe(const Settings *settings, const Run *run, const Failure *failure) {
    bool has_code = failure->code != 0;
    const char *meaning = has_code ? cuda_error(failure->code).meaning : NULL;
    const char *fix = meaning ? cuda_error(failure->code).fix : "check the result of that call";
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (causes[i].code == failure->code && text_matches(failure->call, causes[i].call)) {
            meaning = causes[i].meaning;
            fix = causes[i].fix;
            break;
        }
    }
    const char *code = has_code ? text_format(" %d (%s)", failure->code, failure->name) : "";
    const char *error =
        text_format("CUDA error%s from %s%s", code, failure->call,
                    failure->count > 1 ? text_format(", %zu times", failure->count) : "");
    return message_error(
        NVS_RUN_CUDA_ERROR,
        strings_join(
            STRINGS(run->program, meaning ? meaning : "a call failed", error, failure->detail),
            ": "),
        text_format("%s; if the program handles this error, set run.allow = %s, %s", fix,
                    settings->values[SETTING_RUN_ALLOW].text, run_allow_entry(failure)));
}

/* Every later call repeats a fault, so each error is reported only for the first call. */
static Messages report_failures(const Settings *settings, const Run *run) {
    LIST_OF(int) reported = {0};
    Messages messages = {0};
    EACH (const Failure, failure, run->log.failures) {
        bool is_new = messages.count < REPORT_LIMIT;
        EACH (const int, code, reported)
            is_new &= *code != failure->code;
        if (is_new && !run_allows(settings->values[SETTING_RUN_ALLOW].list, failure)) {
            PUSH(reported, failure->code);
            PUSH(messages, describe(settings, run, failure));
        }
    }
    return messages;
}

const char *why_no_error_log(const Driver *driver) {
    if (driver->state != DRIVER_READY)
        return "no GPU works here";
    if (version_compare(driver->cuda, first_driver_with_log) < 0)
        return text_format(
            "error logging needs a driver for CUDA %s or later, and this driver supports only %s",
            version_text(first_driver_with_log), version_text(driver->cuda));
    return NULL;
}

static void report_no_error_log(const Settings *settings, const Run *run, Messages *messages) {
    const char *reason = why_no_error_log(&run->driver);
    const char *fix = run->driver.state == DRIVER_READY
                          ? "update the driver, or run the program under compute-sanitizer"
                          : "see nvcc-safe doctor";
    if (!reason) {
        reason = run->log.overflowed
                     ? text_format("the log has over %d kinds of error", LOG_FAILURE_LIMIT)
                     : run->why_no_log;
        fix = "run it with CUDA_LOG_FILE=stderr, and read the log yourself";
    }
    if (!reason)
        return;
    const char *text = text_format("cannot see the CUDA errors of %s: %s", run->program, reason);
    PUSH(*messages, setting_is(settings, SETTING_SMOKE_MODE, KEYWORD_REQUIRE)
                        ? message_error(NVS_RUN_UNWATCHED, text, fix)
                        : message_warning(NVS_RUN_UNWATCHED, text, fix));
}

static bool is_before(Version version, Version bound) {
    return version_known(version) && version_compare(version, bound) < 0;
}

static Message cannot_start(const Run *run) {
    const char *reason = run->why_not_started;
    const char *fix = "name a program that can run on this machine";
    if (!reason) {
        reason = text_format("neither the loader nor any toolkit has %s",
                             strings_phrase(run->missing_libraries, "or"));
        fix =
            "add the library's directory to the library path, or add its toolkit to toolkit.search";
    }
    return message_error(NVS_RUN_CANNOT_START,
                         text_format("cannot run %s: %s", run->program, reason), fix);
}

Messages run_verdict(const Settings *settings, const Run *run) {
    Messages messages = {0};
    if (run->why_not_started || (run->missing_libraries.count > 0 && !outcome_ok(run->outcome))) {
        PUSH(messages, cannot_start(run));
        return messages;
    }
    messages = report_failures(settings, run);
    if (run->outcome.end == END_TIMED_OUT)
        PUSH(messages,
             message_error(NVS_RUN_TIMED_OUT,
                           text_format("%s did not end in %s s, and was stopped", run->program,
                                       settings->values[SETTING_RUN_TIMEOUT].text),
                           "if it is only slow, raise run.timeout or set it to off"));
    if (messages.count == 0)
        report_no_error_log(settings, run, &messages);
    /* An old runtime checks a launch's size itself, and reports an error only to the program. */
    if (messages.count == 0 && (is_before(run->built_by, first_runtime_with_log) ||
                                is_before(run->ptx_isa, first_ptx_isa_with_log)))
        PUSH(messages,
             message_note(NVS_RUN_UNWATCHED,
                          text_format("cannot detect a bad grid or block size in %s: runtimes "
                                      "before CUDA %s do not log that error",
                                      run->program, version_text(first_runtime_with_log)),
                          "call cudaGetLastError after each launch, or use a newer toolkit"));
    return messages;
}
