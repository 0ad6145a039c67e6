/* Decides whether a link may do without -lnvToolsExt, which newer toolkits no longer have. */
#include "checks.h"

#include "diagnose/source_line.h"
#include "machine/link_objects.h"
#include "os/system.h"

#include <string.h>

/* A source or an object that has one of these is a real part of a project. */
#define SIGNS_OF_USE "nvtx|nvToolsExt|__global__|__cudaRegisterFunction|cudaMalloc|#include \""

static bool shows_use(const char *path) {
    Buffer bytes;
    if (os_file_kind(path) != FILE_REGULAR ||
        os_read_file(path, SOURCE_BYTE_LIMIT, &bytes) != READ_OK)
        return true;
    const char *start = buffer_text(bytes);
    EACH_STRING (sign, text_split(SIGNS_OF_USE, "|"))
        for (const char *at = start; at < start + bytes.size; at += strlen(at) + 1)
            if (strstr(at, sign))
                return true;
    return false;
}

bool may_be_library_test(Strings inputs) {
    size_t own = 0;
    EACH_STRING (input, inputs)
        if (!text_matches_any(os_path_name(input), "*crt*.o libgcc*.a libcudart* libcudadevrt.a") &&
            (++own > 1 || shows_use(input)))
            return false;
    return true;
}

Cause review_dropped_libraries(Strings written, Question inputs) {
    /* A shared library may leave its own calls for this link to satisfy. */
    Strings callers = {0};
    strings_extend(&callers, written);
    EACH_STRING (path, link_input_paths(&inputs))
        if (text_matches_any(path, "*.so *.so.#*"))
            PUSH(callers, path);
    EACH_STRING (path, callers) {
        DeviceCode code = device_code_read_with_imports(path, "nvtx");
        EACH (const Imports, imports, code.imports)
            if (imports->names.count > 0)
                return refusal(
                    NVS_OLD_API,
                    text_format("%s calls %s in the nvToolsExt library, which this toolkit "
                                "no longer has",
                                path, imports->names.items[0]),
                    "make its sources include <nvtx3/nvToolsExt.h>, which needs no "
                    "library, in place of an old copy of nvToolsExt.h");
    }
    return (Cause){0};
}
