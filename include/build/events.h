/* What the calls under one `nvcc-safe exec` leave for its summary. Outside exec, nothing is logged.
 */
#pragma once

#include "base/message.h"

#include <stdint.h>

/* From here on, messages go to the log. Errors, and the hints after a failure, are printed too. */
void exec_log_start(void);

/* Starts the log as above, and counts the call. `nvcc` is NULL unless it compiles CUDA. */
void exec_log_call(const char *nvcc);

/* Says that a host compile may have used CUDA, so that the build's links are checked. */
void exec_log_host_compile(void);
/* The call has failed, so the messages that follow explain that. It counts among the failed nvcc
 * calls unless it is a linker's, or one that a build system made only to see whether it fails. */
void exec_log_failure(bool counts);

/* What a call, or a whole build, has cost that the user could avoid. */
typedef struct {
    int64_t ms_for_other_gpus; /* CPU time that gpu.only would have saved, by estimate */
    int64_t waited_ms;         /* for memory, while cores were idle */
    int reruns;                /* compiles that were stopped or killed for memory */
} Usage;

void exec_log_usage(Usage usage);

/* The nvcc that the build's first compile used, or NULL. */
const char *exec_log_first_nvcc(void);

typedef struct {
    Message message;
    bool explains_failure;
    size_t count;
} LoggedMessage;

typedef struct {
    size_t calls, failed_calls;
    Usage usage;
    bool has_compiled;               /* some call had a CUDA source */
    LIST_OF(LoggedMessage) messages; /* each once, in the order of their first appearance */
} ExecLog;

ExecLog exec_log_read(const char *directory);

/* Adds the log of an inner exec to that of the one which this process runs under. */
void exec_log_pass_on(const char *directory);
