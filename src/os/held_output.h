/* Keeps a child's stream in memory, up to a limit. Both platforms share this. */
#pragma once

#include "os/process.h"

typedef struct {
    Outcome *outcome;
    bool is_stderr;
    bool drops_overflow; /* output beyond the limit is not written through */
    bool is_shown;       /* output is written through, and a copy is kept */
    bool is_passed_on;   /* the limit was exceeded, so output is now written through */
} HeldStream;

/* Returns false once nothing more can be written. The caller should then close the child's pipe. */
bool held_stream_add(HeldStream *stream, const char *bytes, size_t size);

typedef enum {
    WRITE_DONE,
    WRITE_ABANDONED, /* the reader closed the pipe, or a signal told us to stop */
    WRITE_FAILED,    /* os_error() says why */
} WriteStatus;

/* Each platform implements this. */
WriteStatus write_to_own_stream(bool is_stderr, const char *bytes, size_t size);
