/* The errors for what cannot be installed. Each says why, and what the user can do by hand. */
#pragma once

#include "provision/install_plan.h"

Message no_toolkit_package(const Inventory *inventory);
Message no_compiler_package(const Inventory *inventory, const Toolkit *toolkit, const char *reason);

/* For a plan that would work with one of these programs, or without download.offline. */
Message no_installer(const Inventory *inventory, const InstallPlan *install_plan, Strings programs);

/* The distribution's command, or the component of Visual Studio. */
const char *advise_host_compiler(const Inventory *inventory, const Toolkit *toolkit);

/* "sm_61 and NVIDIA H100 (sm_90) on a driver for CUDA 12.4". */
const char *target_spec_phrase(const TargetSpec *spec);

/* "CUDA 11.8", "CUDA 11.8 or older", or NULL if any release will do. */
const char *needed_releases_phrase(Version oldest, Version newest);
