/* What `exec` says when the command has ended. */
#pragma once

#include "build/events.h"

#include <jansson.h>

/* Whether a check refused an output. A build can ignore that failure, and exec must not. */
bool log_has_refused_output(const ExecLog *log);

typedef struct {
    ExecLog log;
    bool has_failed;
    const char *cure; /* from build/cure.h, or NULL */
} Summary;

/* What would remove the causes of the failure. */
Remedies summary_remedies(const Summary *summary);

void summary_print(const Summary *summary);
/* For a run that is not the last, only what has a remedy. */
void summary_print_causes(const Summary *summary);

/* Adds the same to a JSON object. */
void summary_add_json(json_t *document, const Summary *summary);
