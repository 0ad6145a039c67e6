#include "machine/link_objects.h"

#include "base/releases.h"
#include "machine/libraries.h"
#include "objfile/device_code.h"
#include "os/search.h"
#include "os/system.h"

/* A cubin records the release that made it. PTX has only an ISA version, which maps to a
 * release. */
static Version toolkit_of(const Container *container) {
    Version isa = {0};
    const Image *smallest = NULL;
    EACH (const Image, image, container->images) {
        if (image->kind == IMAGE_PTX)
            isa = image->ptx_isa;
        else if (image->kind == IMAGE_MACHINE_CODE &&
                 (!smallest || image->decompressed_size < smallest->decompressed_size))
            smallest = image;
    }
    if (smallest && !image_is_large(smallest))
        return image_toolkit(container, smallest);
    Version version = {0};
    MemoryMark mark = memory_mark();
    Releases known = version_known(isa) ? releases() : (Releases){0};
    EACH (const Release, release, known)
        if (version_compare(release->ptx_isa, isa) == 0)
            version = release->version;
    memory_release(mark);
    return version;
}

static void add_file(LinkFiles *files, const char *path) {
    MemoryMark mark = memory_mark();
    DeviceCode code = device_code_read_with_imports(path, "cuda");
    bool is_linked_in = code.kind == DEVICE_FILE_OBJECT || code.kind == DEVICE_FILE_ARCHIVE;
    if (!is_linked_in || code.imports.count == 0) {
        memory_release(mark);
        return;
    }
    LinkFile file = {.path = path};
    EACH (const Imports, imports, code.imports) {
        size_t first = imports->first_container;
        bool has_code =
            first < code.containers.count && code.containers.items[first].member == imports->member;
        Version toolkit = has_code ? toolkit_of(&code.containers.items[first]) : (Version){0};
        PUSH(file.objects, (LinkObject){imports->member, imports->names, toolkit});
    }
    PUSH(*files, file);
}

/* The toolkit's libraries are skipped, because they are large and always match its runtime. */
static bool is_in_toolkit(const Toolkit *toolkit, const char *path) {
    const char *real = text_ends_with(path, ".a") ? os_real_path(path) : NULL;
    return real && toolkit->root && text_starts_with(real, os_path_join(toolkit->root, ""));
}

Strings link_input_paths(const Question *question) {
    const SearchPaths *paths = &question->paths;
    Strings inputs = {0};
    strings_extend(&inputs, question->files);
    strings_extend(&inputs, paths->objects);

    Strings directories = {0};
    strings_extend(&directories, paths->library_directories);
    strings_extend(&directories, os_split_path_list(os_nonempty_variable("LIBRARY_PATH")));
    directories = directories_to_search(directories, paths->libraries);
    EACH_STRING (library, paths->libraries) {
        Strings names =
            paths->may_link_statically ? (Strings){0} : STRINGS(library_file_name(library, ".so"));
        PUSH(names, platform_traits()->uses_msvc ? text_format("%s.lib", library)
                                                 : library_file_name(library, ".a"));
        strings_extend(&inputs, STRINGS(first_file(directories, names)));
    }

    Strings own = {0};
    EACH_STRING (path, inputs)
        if (!is_in_toolkit(question->toolkit, path))
            PUSH(own, path);
    return own;
}

/* A shared library has its own runtime, so it is not checked against the link's. */
LinkFiles find_link_files(const Question *question) {
    LinkFiles files = {0};
    EACH_STRING (path, link_input_paths(question))
        if (!text_matches_any(path, "*.so *.so.#*"))
            add_file(&files, path);
    return files;
}

static void add_units(LinkUnits *units, const char *path) {
    /* A file that cannot be read has no containers, and the linker will say what is wrong. */
    MemoryMark mark = memory_mark();
    size_t count_before = units->count;
    DeviceCode file = device_code_read(path);
    bool is_image = file.kind == DEVICE_FILE_CUBIN || file.kind == DEVICE_FILE_FATBIN;
    EACH (const Container, container, file.containers) {
        if (!container->relocatable && !is_image)
            continue;
        const char *member = container->member;
        LinkUnit unit = {member ? text_format("%s(%s)", path, member) : path, {0}, member != NULL};
        EACH (const Image, image, container->images)
            PUSH(unit.gencodes, (Gencode){image->arch, image->kind, image->arch});
        PUSH(*units, unit);
    }
    if (units->count == count_before)
        memory_release(mark);
}

LinkUnits find_link_units(const Question *question) {
    LinkUnits units = {0};
    EACH_STRING (path, question->files)
        add_units(&units, path);
    Strings directories = directories_to_search(question->library_directories, question->libraries);
    EACH_STRING (library, question->libraries) {
        const char *archive = first_file(directories, STRINGS(library_file_name(library, ".a")));
        if (archive)
            add_units(&units, archive);
    }
    return units;
}
