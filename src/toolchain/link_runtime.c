#include "toolchain/link_runtime.h"

#include "link_objects.h"

enum {
    OLDEST_MAJOR = 11 /* conf/runtime_symbols.tsv goes no further back */
};

Messages judge_link_runtime(const char *output, LinkFiles files, RuntimeDirectory runtime) {
    Messages messages = {0};
    int linked = runtime.version.major;
    for (int other = linked + 1; other >= OLDEST_MAJOR && messages.count == 0; other--) {
        Mismatch mismatch = other != linked ? find_mismatch(files, linked, other) : (Mismatch){0};
        if (!mismatch.name || mismatch.is_left_to_linker)
            continue;
        if (mismatch.is_only_a_name) {
            PUSH(messages,
                 message_error(NVS_OLD_API, text_format("%s %s", mismatch.name, mismatch.evidence),
                               "make its source include cuda_runtime.h, and compile it again under "
                               "nvcc-safe exec"));
            continue;
        }
        /* A prebuilt archive from an older toolkit can look the same, and links correctly. */
        bool may_be_prebuilt = mismatch.may_be_older && text_ends_with(mismatch.name, ")");
        const char *text = text_format(
            "%s mixes two toolkits: it is linked with the runtime of CUDA %d in %s, but %s %s; "
            "such a mix can corrupt data%s",
            output, linked, runtime.path, mismatch.name, mismatch.evidence,
            may_be_prebuilt ? text_format(", unless that archive is older than CUDA %d", linked)
                            : "");
        Message mix = (may_be_prebuilt ? message_warning : message_error)(
            NVS_FOREIGN_OBJECT, text, text_format(ONE_TOOLKIT_FIX, linked, other));
        PUSH(messages,
             message_with_remedy(mix, may_be_prebuilt ? REMEDY_NONE : REMEDY_REBUILD, NULL));
    }
    return messages;
}
