#include "commands/commands.h"

#include "msbuild/project.h"

int command_msbuild(Invocation invocation) {
    return msbuild_update_project(invocation.build, invocation.operands);
}
