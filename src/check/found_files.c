/* Decides what a file is, reads it, and records it or its problem. */
#include "objfile/zip.h"
#include "os/system.h"
#include "search_state.h"

/* A damaged file with such a name is an error. Any other may be test data, or no binary at all. */
#define LIBRARY_NAMES "*.so *.so.#* *.pyd *.dll *.a *.lib *.cubin *.fatbin *.ptx *.whl"

/* Every system has these. */
#define SYSTEM_DIRECTORIES                                                                         \
    "/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/local/lib64 /lib/*-linux-gnu "            \
    "/usr/lib/*-linux-gnu"

enum {
    UNREADABLE_WARNING_LIMIT = 3
};

SearchMark search_mark(const PackageSearch *search) {
    return (SearchMark){memory_mark(), search->state->kept_count};
}

void search_release(const PackageSearch *search, SearchMark mark) {
    if (search->state->kept_count == mark.kept_count)
        memory_release(mark.memory);
}

/* A wheel that is empty or is an error page is a failed download. A conda package is a zip file
 * too, but its libraries are in a compressed tar file, so a search would miss them. */
ContentKind content_kind(const char *path, Buffer head) {
    const char *name = text_lower(os_path_name(path));
    /* A full disk or a crash leaves a library that is empty, or is all zeros. */
    if (may_hold_device_code(head) ||
        (!*buffer_text(head) && text_matches_any(name, "*.so *.so.#* *.pyd *.dll")))
        return CONTENT_BINARY;
    return text_ends_with(name, ".whl") || (is_zip(head) && !text_ends_with(name, ".conda"))
               ? CONTENT_ZIP
               : CONTENT_OTHER;
}

ContentKind content_kind_of_file(const char *path) {
    MemoryMark mark = memory_mark();
    ContentKind kind = CONTENT_BINARY;
    OsFile *file = os_open(path);
    if (file) {
        size_t size =
            os_size(file) < DEVICE_CODE_HEAD_SIZE ? (size_t)os_size(file) : DEVICE_CODE_HEAD_SIZE;
        Buffer head = {memory_allocate(size + 1, 1), size, size + 1};
        if (os_read_at(file, 0, head.data, size))
            kind = content_kind(path, head);
        os_close(file);
    }
    memory_release(mark);
    return kind;
}

bool search_first_visit(PackageSearch *search, const char *path) {
    const char *identity = os_file_identity(path);
    size_t known = search->state->visited.texts.count;
    search->state->kept_count++;
    return !identity || text_index_add(&search->state->visited, identity) == known;
}

void search_add_message(PackageSearch *search, Message message) {
    search->state->kept_count++;
    PUSH(search->findings->messages, message);
    if (message.severity == SEVERITY_ERROR) {
        search->findings->status = EXIT_BAD_INPUT;
        search->error_count++;
    }
}

void search_report_problem(PackageSearch *search, const SearchItem *item, const char *problem) {
    const char *path = item->file.path;
    const char *text = text_format("%s %s", path, problem);
    search->state->kept_count++;
    PUSH(search->findings->files,
         (FileFindings){.code = {.path = path, .problem = problem}, .was_found = true});
    const char *fix = "make sure that you may read it, and download, install or build it again";
    if (item->must_be_readable || text_matches_any(text_lower(os_path_name(path)), LIBRARY_NAMES)) {
        search_add_message(search, message_error(NVS_FILE_UNREADABLE, text, fix));
    } else if (++search->state->warning_count <= UNREADABLE_WARNING_LIMIT) {
        fix = "ignore this unless it has device code; --json lists every file that was not read";
        search_add_message(search, message_warning(NVS_FILE_UNREADABLE, text, fix));
    }
}

/* The entries of the rpath that point into the machine that built the item.
 * A wheel is meant for other machines. Any other file only has to work on this one. */
static Strings stray_rpath_of(const SearchItem *item, const SharedObject *object) {
    Strings stray = {0};
    EACH_STRING (entry, object->rpath) {
        const char *directory = text_ends_with(entry, "/") ? os_path_parent(entry) : entry;
        if (directory[0] == '/' && !text_matches_any(directory, SYSTEM_DIRECTORIES) &&
            (item->file.owner.source == SOURCE_WHEEL || os_file_kind(entry) == FILE_MISSING))
            PUSH(stray, entry);
    }
    return stray;
}

/* A member is read now, while it is on the disk. PyTorch's own wheel replaces the installed one. */
static void note_extension(PackageSearch *search, const SearchItem *item,
                           const SharedObject *object) {
    const FoundFile *file = &item->file;
    ImportedFile extension = {.path = file->path};
    if (file->owner.source == SOURCE_WHEEL && !text_equal(file->owner.name, "torch") && object &&
        is_python_extension(text_format("site-packages/%s", os_path_name(file->path)), object))
        extension.member = shared_object_read(item->contents, true);
    if (item->zip_depth > 0 ? extension.member != NULL : is_python_extension(file->path, object)) {
        search->state->kept_count++;
        PUSH(search->extensions, extension);
    }
}

static void search_binary(PackageSearch *search, const SearchItem *item) {
    DeviceCode code = device_code_read(item->contents);
    if (code.problem) {
        search_report_problem(search, item, code.problem);
        return;
    }
    const SharedObject *object = shared_object_read(item->contents, false);
    FoundFile file = item->file;
    file.has_device_code = containers_in_use(&code).count > 0;
    /* The other libraries of an environment are many, and have nothing to do with its GPUs. */
    if (object && (file.has_device_code || file.owner.source == SOURCE_WHEEL))
        file.stray_rpath = stray_rpath_of(item, object);
    note_extension(search, item, object);
    if (file.has_device_code) {
        code.path = file.path;
        file.index = search->findings->files.count;
        FileFindings findings = search->check(search->context, code);
        PUSH(search->findings->files, findings);
    }
    if (file.has_device_code || file.stray_rpath.count > 0) {
        search->state->kept_count++;
        PUSH(search->found, file);
    }
}

void search_item(PackageSearch *search, const SearchItem *item, ContentKind kind) {
    SearchMark mark = search_mark(search);
    if (kind == CONTENT_ZIP)
        search_zip(search, *item);
    else
        search_binary(search, item);
    search_release(search, mark);
}

bool search_for_device_code(PackageSearch *search, const char *path) {
    bool is_directory = os_file_kind(path) == FILE_DIRECTORY;
    if (!is_directory && content_kind_of_file(path) != CONTENT_ZIP)
        return false;
    if (!search->state) {
        search->state = NEW(SearchState);
        search->state->progress = progress_start();
    }
    size_t error_count = search->error_count;
    FoundFile zip = {path, path, .owner = {SOURCE_WHEEL, os_path_name(path), NULL, path}};
    if (is_directory)
        search_directory(search, path);
    else if (search_first_visit(search, path))
        search_item(search, &(SearchItem){zip, path, .must_be_readable = true}, CONTENT_ZIP);
    if (search->error_count == error_count)
        PUSH(search->paths, path);
    progress_erase(&search->state->progress);
    os_stop_if_interrupted();
    return true;
}
