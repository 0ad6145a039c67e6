/* The commands. Each returns the exit status. */
#pragma once

#include "commands/table.h"

int command_check(Invocation invocation);
int command_doctor(Invocation invocation);
int command_env(Invocation invocation);
int command_exec(Invocation invocation);
int command_explain(Invocation invocation);
int command_fingerprint(Invocation invocation);
int command_fixes(Invocation invocation);
int command_help(Invocation invocation);
int command_init(Invocation invocation);
int command_provision(Invocation invocation);
int command_run(Invocation invocation);
int command_version(Invocation invocation);

/* These are not for users. The CMake module runs `linked` after each link, shell completion runs
 * `complete`, Visual Studio runs `msbuild`, and `child` makes our calls to the driver. */
int command_linked(Invocation invocation);
int command_complete(Invocation invocation);
int command_msbuild(Invocation invocation);
int command_child(Invocation invocation);

/* Under `exec`, these run in place of the build's steps. */
int command_exec_ccache(Invocation invocation);
int command_exec_compiler(Invocation invocation);
int command_exec_cmake(Invocation invocation);
int command_exec_tool(Invocation invocation);
int command_exec_python(Invocation invocation);
int command_exec_nvcc(Invocation invocation);
int command_exec_linker(Invocation invocation);
