/* What choosing a toolchain, or planning a call, has to ask and to say.
 *
 * Facts cost time, so both start with none. When one needs a fact it returns a question; the caller
 * finds the answer and starts it again. */
#pragma once

#include "base/message.h"
#include "facts/facts.h"

typedef enum {
    TOPIC_MODE,
    TOPIC_TOOLKIT,
    TOPIC_GPUS,
    TOPIC_DRIVER,
    TOPIC_HOST_COMPILER,
    TOPIC_OVERLAY,
    TOPIC_TARGETS,
    TOPIC_LIBRARIES,
    TOPIC_THREADS,
    TOPIC_FLAGS,
    TOPIC_LAUNCHER,
    TOPIC_TEMP,
    TOPIC_CACHE,
    TOPIC_SMOKE_KERNEL,
} Topic;

/* A decision, as `explain` shows it. */
typedef struct {
    Topic topic;
    const char *value, *reason, *origin;
} Choice;

typedef struct {
    Question question;  /* unless this is ASK_NOTHING, nothing else is complete */
    Messages messages;  /* if any is an error, the call is refused */
    Messages if_failed; /* printed after nvcc's output if nvcc fails */
    LIST_OF(Choice) choices;
} Decisions;

/* The result's value is NULL if no choice was made on this topic. */
Choice choice_on(const Decisions *decisions, Topic topic);
