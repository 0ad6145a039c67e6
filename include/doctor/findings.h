/* What doctor finds out: the build's toolchain, and the facts too slow for a compile. */
#pragma once

#include "build/setup.h"
#include "doctor/compatibility.h"
#include "doctor/properties.h"
#include "doctor/pytorch.h"
#include "doctor/toolkit_files.h"
#include "proof/smoke.h"

typedef struct {
    const Toolkit *toolkit;
    Strings defects;
    MatrixCells cells; /* one for each compiler */
} FoundToolkit;

typedef struct {
    const Settings *settings;
    const Toolchain *toolchain;
    const Decisions *decisions;
    Messages messages; /* those that the compile would print */

    const Driver *driver;
    const char *driver_release;     /* "580.65.06", or NULL */
    LIST_OF(Properties) properties; /* one for each GPU */

    LIST_OF(FoundToolkit) toolkits;
    const FoundToolkit *chosen;   /* NULL if no toolkit was chosen */
    const char *how_to_reinstall; /* the chosen one */
    Compilers compilers;
    const Compiler *host; /* the chosen one among them, or NULL */

    const char *link_error;     /* why the smoke kernel's program cannot be linked, or NULL */
    Runtime runtime;            /* the chosen toolkit's */
    const char *loaded_runtime; /* where the loader finds its shared form, or NULL */

    const char *unaware_ccache; /* a ccache on PATH that ignores --safe-fingerprint, or NULL */

    const PyTorchFindings *pytorch; /* NULL if the active Python environment has no PyTorch */

    const char *temp, *cache; /* NULL if there is none */
    SmokeResults smoke;
} DoctorFindings;

/* `try_all` compiles with every toolkit and compiler. */
DoctorFindings *examine(const Setup *setup, bool try_all);

/* Whether a compile gets as far as nvcc, with a toolkit and a host compiler that work together. */
static inline bool can_compile(const DoctorFindings *found) {
    return found->chosen && version_known(found->chosen->toolkit->version) &&
           !messages_have_error(found->decisions->messages) &&
           found->decisions->if_failed.count == 0;
}
