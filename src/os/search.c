#include "os/search.h"

#include "os/code_page.h"
#include "os/files.h"
#include "os/system.h"

#include <string.h>

Strings search_under(const char *directory, const char *pattern) {
    Strings paths = STRINGS(directory);
    EACH_STRING (step, text_split(pattern, "/")) {
        bool is_literal = !strchr(step, '*');
        Strings deeper = {0};
        EACH_STRING (path, paths)
            EACH_STRING (name, is_literal ? STRINGS(step) : os_list_directory(path))
                if (is_literal || text_matches(name, step))
                    PUSH(deeper, os_path_join(path, name));
        paths = deeper;
    }
    return paths;
}

Strings search_expand(Strings patterns) {
    Strings paths = {0};
    EACH_STRING (pattern, patterns) {
        const char *variable = text_after(pattern, "$");
        const char *start = variable ? os_variable(text_until(variable, "/")) : "/";
        if (start && os_path_is_absolute(start))
            strings_extend(&paths, search_under(start, text_after_first(pattern, "/")));
    }
    return paths;
}

Strings path_directories(void) {
    return os_split_path_list(os_variable("PATH"));
}

Strings search_program(const char *name, Strings directories) {
    name = os_program_name(name);
    if (!text_equal(os_path_name(name), name))
        return os_is_program(name) ? STRINGS(name) : (Strings){0};
    Strings found = {0};
    EACH_STRING (directory, directories) {
        const char *path = os_path_join(directory, name);
        if (os_is_program(path))
            PUSH(found, path);
    }
    return found;
}

bool is_compiler_cache_link(const char *path) {
    const char *real = os_real_path(path);
    return real && strings_contain(STRINGS("ccache", "sccache", "buildcache", "distcc", "icecc"),
                                   os_path_name(real));
}

const char *file_head(const char *path, size_t limit) {
    OsFile *file = os_open(path);
    if (!file)
        return "";
    size_t size = os_size(file) < limit ? (size_t)os_size(file) : limit;
    char *head = memory_allocate(size + 1, 1);
    (void)os_read_at(file, 0, head, size);
    os_close(file);
    return head;
}

const char *first_file(Strings directories, Strings names) {
    EACH_STRING (directory, directories) {
        EACH_STRING (name, names) {
            MemoryMark mark = memory_mark();
            bool exists = os_file_kind(os_path_join(directory, name)) == FILE_REGULAR;
            memory_release(mark);
            if (exists)
                return os_path_join(directory, name);
        }
    }
    return NULL;
}

uint64_t file_size(const char *path) {
    OsFile *file = os_open(path);
    if (!file)
        return 0;
    uint64_t size = os_size(file);
    os_close(file);
    return size;
}

int megabytes_of(Strings paths) {
    uint64_t bytes = 0;
    EACH_STRING (path, paths)
        bytes += file_size(path);
    return (int)(bytes >> 20);
}

bool is_elf_file(const char *path) {
    return text_equal(file_head(path, 4), "\177ELF");
}

bool is_backdated(const char *path) {
    return os_file_age(path) > (int64_t)40 * 365 * 24 * 3600;
}
