/* The passes of planning, in their order. A pass returns false to stop the plan, because it has
 * asked for a fact or has refused the call. */
#pragma once

#include "planner.h"

void plan_host_compiler(Planner *planner);    /* flags/host.c */
bool plan_targets(Planner *planner);          /* targets/choose.c */
bool plan_specific_targets(Planner *planner); /* targets/retries.c */
bool plan_older_arch(Planner *planner);       /* targets/retries.c */
bool plan_narrowing(Planner *planner);        /* targets/narrow.c */
bool plan_thrust_names(Planner *planner);     /* targets/retries.c */
bool plan_forwarding(Planner *planner);       /* flags/forwarding.c */
bool plan_libraries(Planner *planner);        /* flags/libraries.c */
bool plan_old_source(Planner *planner);       /* flags/old_source.c */
bool plan_code_page(Planner *planner);        /* paths/code_page.c */
bool plan_path_workarounds(Planner *planner); /* paths/workarounds.c */
bool plan_gpu_detection(Planner *planner);    /* gpu_detection.c */
bool plan_host_only_call(Planner *planner);   /* targets/choose.c */
void plan_resources(Planner *planner);        /* flags/threads.c */
void plan_launcher(Planner *planner);         /* flags/launcher.c */
void plan_dependency_files(Planner *planner); /* paths/workarounds.c */
