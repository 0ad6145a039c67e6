/* Applies a plan's path workarounds around one run of nvcc. Each adds a message if it fails. */
#pragma once

#include "plan/plan.h"

/* Adds the error that `path` cannot be written, with the system's reason. Returns false. */
bool add_write_error(Messages *messages, const char *path);

bool prepare_path_workarounds(const PathWorkarounds *workarounds, Messages *messages);
bool finish_path_workarounds(const PathWorkarounds *workarounds, Outcome *outcome,
                             Messages *messages);
