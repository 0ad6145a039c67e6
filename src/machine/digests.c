#include "machine/digests.h"

#include "machine/compiler.h"
#include "os/search.h"
#include "os/system.h"

#include <inttypes.h>

enum {
    PROGRAM_BYTE_LIMIT = 1 << 30,
    PIECE_BYTES = 1 << 20,
};

const char *file_part_digest(const char *path, uint64_t offset, uint64_t size) {
    MemoryMark mark = memory_mark();
    OsFile *file = os_open(path);
    char *piece = memory_allocate(PIECE_BYTES, 1);
    uint64_t hash = 0;
    for (uint64_t at = 0; file && at < size; at += PIECE_BYTES) {
        size_t length = size - at < PIECE_BYTES ? (size_t)(size - at) : PIECE_BYTES;
        if (os_read_at(file, offset + at, piece, length))
            hash = 31 * hash + text_hash(piece, length);
    }
    if (file)
        os_close(file);
    memory_release(mark);
    return text_format("%016" PRIx64, hash);
}

static const char *read_digest(const char *path) {
    MemoryMark mark = memory_mark();
    Buffer contents;
    bool is_read = os_read_file(path, PROGRAM_BYTE_LIMIT, &contents) == READ_OK;
    uint64_t hash = is_read ? text_hash(contents.data, contents.size) : 0;
    memory_release(mark);
    return is_read ? text_format("%016" PRIx64, hash) : os_file_stamp(path);
}

const char *file_digest(Cache *cache, const char *path) {
    Strings key = STRINGS("digest", path);
    Record record;
    if (!cache_find(cache, key, &record)) {
        cache_watch(&record, path);
        record_add(&record, "digest", read_digest(path));
        cache_store(cache, key, record);
    }
    return record_get(record, "digest");
}

/* pip and conda install these from several packages, so nvcc's own contents say too little. */
static Strings toolkit_files(const Toolkit *toolkit) {
    Strings directories = STRINGS(os_path_join(toolkit->home, "bin"));
    strings_extend(&directories, toolkit->program_directories);
    strings_extend(&directories, STRINGS(toolkit->device_library_directory));
    Strings files = STRINGS(toolkit->nvcc);
    EACH_STRING (name, STRINGS("nvcc", "nvcc.profile", "cudafe++", "cicc", "ptxas", "tileiras",
                               "fatbinary", "libdevice.10.bc"))
        strings_extend(&files, STRINGS(first_file(directories, STRINGS(name))));
    return files;
}

/* The compiler's real programs and its header directories, even if it is behind a script. */
static Strings compiler_files(Machine *machine, const char *compiler) {
    Strings key = STRINGS("compiler-files", compiler);
    cache_key_variables(&key, compiler_variables());
    Record record;
    if (!cache_find(&machine->cache, key, &record)) {
        (void)compiler_identify(machine, compiler, &record);
        cache_store(&machine->cache, key, record);
    }
    return record_all(record, "watches");
}

ToolIdentity find_tool_identity(Machine *machine, const Toolkit *toolkit, const char *compiler) {
    /* clang and clang++ are one file, and act differently. */
    ToolIdentity identity = {.digests = STRINGS(os_path_name(compiler))};
    strings_extend(&identity.header_directories, toolkit->header_directories);
    Strings paths = toolkit_files(toolkit);
    strings_extend(&paths, compiler_files(machine, compiler));
    EACH_STRING (path, paths) {
        if (os_file_kind(path) == FILE_REGULAR)
            PUSH(identity.digests, file_digest(&machine->cache, path));
        else
            PUSH(identity.header_directories, path);
    }
    return identity;
}
