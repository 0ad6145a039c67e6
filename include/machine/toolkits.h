/* Where toolkits are looked for. */
#pragma once

#include "machine/machine.h"

ToolkitHints find_toolkit_hints(Machine *machine);
Toolkits find_toolkits(Machine *machine);
Toolkits find_named_toolkits(Machine *machine, const Toolkit *chosen);
const Toolkit *find_callers_toolkit(Machine *machine, const Question *question,
                                    const Toolkit *hints);
/* The toolkit that one of these directories of headers or libraries belongs to, or NULL. */
const Toolkit *find_owning_toolkit(Machine *machine, Strings directories);
/* For exec's folder of links, the toolkit that they lead to. Otherwise the toolkit itself. */
const Toolkit *toolkit_behind_links(Machine *machine, const Toolkit *toolkit);
