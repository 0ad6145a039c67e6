#include "proof/outputs.h"

#include "args/outputs.h"

Strings outputs_with_device_code(const Call *call, const Job *job) {
    /* The other phases write source or an IR. */
    const Arg *ptx = call_last(call, ROLE_PTX);
    bool has_device_code = job->mode > MODE_PREPROCESS && !call_last(call, ROLE_CUDA) &&
                           (!ptx || text_equal(ptx->option->long_name, "ptx"));
    return has_device_code && !call->why_unreadable ? outputs_of(call, job) : (Strings){0};
}

static size_t count_whole_containers(const char *object) {
    DeviceCode code = device_code_read(object);
    size_t count = 0;
    EACH (const Container, container, code.containers)
        count += container->relocatable ? 0 : 1;
    return count;
}

/* The linker keeps its inputs in order: the device link, the named files, then -l libraries. */
static size_t count_before_archives(OutputOrigin origin) {
    size_t count = origin.has_device_link ? 1 : 0;
    EACH_STRING (input, origin.inputs) {
        if (text_ends_with(input, ".a") || text_ends_with(input, ".lib"))
            return count;
        if (origin.language ? text_equal(origin.language, "cu") : text_ends_with(input, ".cu"))
            count += origin.is_relocatable ? 0 : 1;
        else if (text_ends_with(input, ".o") || text_ends_with(input, ".obj"))
            count += count_whole_containers(input);
    }
    return origin.names_libraries ? count : SIZE_MAX;
}

OutputOrigin output_origin_of(const Call *call, const Job *job) {
    const Arg *language = call_last(call, ROLE_LANGUAGE);
    return (OutputOrigin){job->mode,
                          call_values(call, ROLE_INPUT),
                          language ? language->value : NULL,
                          call_last(call, ROLE_LIBRARY) != NULL,
                          job->relocatable,
                          job->links_device_code};
}

DeviceCode output_without_archives(OutputOrigin origin, const DeviceCode *output) {
    size_t own_count = origin.mode >= MODE_LINK ? count_before_archives(origin) : SIZE_MAX;
    /* The headers of a PTX or fatbin file do not always show that its code is relocatable. */
    bool awaits_link = origin.is_relocatable && !origin.has_device_link &&
                       (output->kind == DEVICE_FILE_PTX || output->kind == DEVICE_FILE_FATBIN);
    DeviceCode own = {.path = output->path, .kind = output->kind};
    size_t position = 0;
    EACH (const Container, container, output->containers)
        if (container->leftover || position++ < own_count) {
            PUSH(own.containers, *container);
            LAST(own.containers).relocatable |= awaits_link;
        }
    return own;
}
