/* Workarounds for paths that nvcc would garble, and for CUDA code in files named like C++.
 *
 * nvcc pastes paths into shell commands between double quotes, and names temporary files after
 * them. A backslash protects a directory, but a bad file name needs a wrapper source.
 */
#pragma once

#include "../planner.h"

/* Has nvcc write into a temporary directory, from which its outputs are then moved. */
void use_temp_output_directory(Planner *planner);

/* Returns NULL if nvcc.exe can open the path as it is. */
const Alias *alias_for(const Planner *planner, const char *path);

/* The paths that plan_path_workarounds() needs facts about. */
Strings paths_for_workarounds(const Planner *planner);

bool compiles_host_source_as_cuda(const Job *job);
