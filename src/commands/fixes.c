/* nvcc-safe fixes [--forget] [DIR...]: what exec --fix has chosen for each build tree. */
#include "commands/commands.h"
#include "commands/options.h"
#include "exec/fixed_tree.h"
#include "exec/set_aside.h"
#include "exec/trees.h"
#include "os/files.h"
#include "report/output.h"

#include <stdio.h>

/* Forgetting in a home directory must not forget every project below it. */
static bool is_meant(const FixedTree *fixed, Strings directories) {
    EACH_STRING (directory, directories) {
        const char *real = os_real_path(directory) ? os_real_path(directory) : directory;
        if (text_equal(fixed->tree, real) || strings_contain(fixed->directories, real) ||
            (is_project(real) && is_within(fixed->tree, real)))
            return true;
    }
    return directories.count == 0;
}

int command_fixes(Invocation invocation) {
    bool forgets = option_value(invocation, "--forget") != NULL;
    Strings directories =
        forgets && invocation.operands.count == 0 ? STRINGS(".") : invocation.operands;
    FixedTrees trees = fixed_trees();
    size_t count = 0;
    EACH (const FixedTree, fixed, trees) {
        if (!is_meant(fixed, directories))
            continue;
        count++;
        printf("%s%s\n", forgets ? "Forgot " : "", text_printable(fixed->tree));
        EACH_STRING (line, fixed_tree_settings(fixed))
            printf("    %s\n", text_printable(line));
        if (forgets) {
            put_back(fixed->tree, false);
            fixed_tree_forget(fixed);
        }
    }
    if (count == 0)
        printf("exec --fix has chosen nothing%s.\n", directories.count > 0 ? " there" : "");
    else if (forgets)
        printf("Its objects were made with that toolchain, so clean the build before you use "
               "another.\n");
    return finish_output(0);
}
