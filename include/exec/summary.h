/* What `exec` says when the command has ended. */
#pragma once

#include "build/events.h"

#include <jansson.h>

/* Whether a check refused an output. A build can ignore that failure, and exec must not. */
bool log_has_refused_output(const ExecLog *log);

void summary_print(const ExecLog *log, bool has_failed);

/* Adds the same to a JSON object. */
void summary_add_json(json_t *document, const ExecLog *log, bool has_failed);

/* Notes on what made the build slow. `build_cpu_ms` is the CPU time of the whole command. */
Messages usage_notes(Usage usage, int64_t build_cpu_ms);
