/* Calls supply_toolchain() once for each argument, as exec --fix does in one process. An argument
 * is "yes OLDEST NEWEST LIBRARY,..." or "ask ...", with - for no limit. A line of stdout answers
 * each. */
#include "provision/supply.h"

#include "os/console.h"

#include <stdio.h>

int main(int count, char **vector) {
    os_start();
    EACH_STRING (request, os_arguments(count, vector)) {
        Strings words = text_split(request, " ");
        ToolchainNeeds needs = {version_read(words.items[1]), version_read(words.items[2]),
                                .libraries =
                                    text_split(strings_join(strings_after(words, 3), " "), ",")};
        Supplied supplied =
            supply_toolchain((Build){0}, (Strings){0}, needs, text_equal(words.items[0], "yes"));
        if (supplied.toolkit) {
            printf("%s %s\n", supplied.has_installed ? "installed" : "found",
                   supplied.toolkit->home);
        } else {
            printf("%s\n", message_code(supplied.refusal));
            message_print(supplied.refusal);
        }
    }
    return 0;
}
