/* The checks of a review. Each returns a cause with no name if it finds nothing. */
#pragma once

#include "objfile/device_code.h"
#include "steps/nvcc/review.h"

/* kernels.c */
Cause check_chosen_archs(Review review);
Cause check_default_arch(Review review);
Cause check_calls_to_host(Review review, const Attempt *attempt);
bool narrowing_drops_kernels(Review review);

/* dialect.c */
Cause check_dialect(Review review);

static inline SourceProbe probe_of(Review review) {
    return (SourceProbe){review.step, review.input};
}

static inline const ProjectSources *sources_of(Review review) {
    return review.sources(review.context);
}

static inline Cause refusal(MessageCode code, const char *text, const char *fix) {
    return (Cause){"review", .message = message_error(code, text, fix)};
}
