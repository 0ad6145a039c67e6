#include "exec/set_aside.h"

#include "machine/standard_layout.h"
#include "os/console.h"
#include "os/files.h"
#include "os/search.h"
#include "os/system.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

/* The layout is a stored format. These two mirror the tree. */
#define REBUILDABLE "rebuildable"
#define COPIED "copied"
#define LOCK "lock"
#define PARTIAL_COPY "partial"

typedef struct {
    const char *tree;
    OsLock *lock;
} HeldTree;

static LIST_OF(HeldTree) held;

static const char *in_aside(const char *tree, const char *name) {
    return os_path_join(os_path_join(tree, ASIDE_DIRECTORY), name);
}

static bool hold(const char *tree) {
    EACH (const HeldTree, known, held)
        if (text_equal(known->tree, tree))
            return true;
    OsLock *lock = os_lock(in_aside(tree, LOCK), 0);
    if (lock)
        PUSH(held, (HeldTree){tree, lock});
    return lock != NULL;
}

static void release(const char *tree) {
    EACH (HeldTree, known, held)
        if (text_equal(known->tree, tree)) {
            os_unlock(known->lock);
            known->tree = NULL;
        }
}

static bool move(const char *from, const char *to) {
    return os_make_directories(os_path_parent(to)) && os_rename(from, to);
}

/* The copy appears whole or not at all. */
static bool leave_copy(const char *tree, const char *original, const char *path) {
    const char *partial = in_aside(tree, PARTIAL_COPY);
    os_remove_tree(partial);
    return os_copy_file(original, partial) && os_backdate(partial) && os_rename(partial, path);
}

static bool set_file_aside(const char *tree, const char *part, const char *path, bool leaves_copy) {
    const char *aside =
        os_path_join(in_aside(tree, part), text_after(path, os_path_join(tree, "")));
    if (move(path, aside) && (!leaves_copy || leave_copy(tree, aside, path)))
        return true;
    return report_error(NVS_CANNOT_SET_ASIDE,
                        text_format("cannot set %s aside: %s", path, os_error()),
                        "free some space, or clean the build yourself; then run it again");
}

bool set_aside(const char *tree, Products products) {
    if (product_count(&products) == 0)
        return true;
    if (!os_make_directories(os_path_join(tree, ASIDE_DIRECTORY)) || !hold(tree))
        return report_error(
            NVS_CANNOT_SET_ASIDE, text_format("cannot use %s", os_path_join(tree, ASIDE_DIRECTORY)),
            "wait for any other exec --fix in that tree to end, and make the tree writable");
    (void)os_save_file(in_aside(tree, ".gitignore"), "*\n", false);
    EACH_STRING (path, products.rebuildable)
        if (!set_file_aside(tree, REBUILDABLE, path, false))
            return false;
    EACH_STRING (path, products.programs)
        if (!set_file_aside(tree, REBUILDABLE, path, true))
            return false;
    EACH_STRING (path, products.uncertain)
        if (!set_file_aside(tree, COPIED, path, true))
            return false;
    return true;
}

/* The files of one mirror, by their paths in the tree. A downloaded project may bring a directory
 * of this name, so no link in it is followed. */
static void list_files(const char *mirror, const char *relative, Strings *files) {
    const char *path = *relative ? os_path_join(mirror, relative) : mirror;
    if (os_is_link(path) || os_is_link(os_path_parent(mirror)))
        return;
    if (os_file_kind(path) == FILE_REGULAR)
        PUSH(*files, relative);
    EACH_STRING (name, os_list_directory(path))
        list_files(mirror, *relative ? os_path_join(relative, name) : name, files);
}

static Strings files_in(const char *tree, const char *part) {
    Strings files = {0};
    list_files(in_aside(tree, part), "", &files);
    return files;
}

static size_t copy_back(const char *tree, const char *patterns, const char *named_in) {
    size_t count = 0;
    EACH_STRING (file, files_in(tree, REBUILDABLE)) {
        const char *path = os_path_join(tree, file);
        const char *name = os_path_name(file);
        const char *library = text_after(text_until(name, "."), "lib");
        if (os_file_kind(path) == FILE_MISSING && text_matches_any(name, patterns) &&
            !strstr(file, "CMakeFiles") &&
            (!named_in || strstr(named_in, name) ||
             (library && strstr(named_in, text_format("-l%s", library)))))
            count += leave_copy(tree, os_path_join(in_aside(tree, REBUILDABLE), file), path);
    }
    return count;
}

/* Libraries come last, because many rules make one only if it is missing. */
size_t copy_back_missing(const char *tree, const char *named_in) {
    size_t count = copy_back(tree, "*.o *.obj", named_in);
    return count > 0 ? count : copy_back(tree, "*.a *.so *.so.#*", named_in);
}

/* PTX is text, which its owner may have edited. */
static bool keep_replaced(const char *original, const char *path) {
    const char *directory = exec_data_directory("replaced");
    const char *kept = os_path_join(directory ? directory : "",
                                    text_format("%" PRId64 "-%s-%s", (int64_t)time(NULL),
                                                text_digest(path), os_path_name(path)));
    if (!directory || !os_move_file(original, kept))
        return false;
    os_write_errors(text_format("nvcc-safe: The build has made %s again. The earlier file is %s.\n",
                                text_printable(path), text_printable(kept)));
    return true;
}

/* Whether a path stays inside the tree, whatever links the tree has by now. */
static bool stays_inside(const char *tree, const char *file) {
    for (; strchr(file, '/'); file = os_path_parent(file))
        if (os_is_link(os_path_join(tree, os_path_parent(file))))
            return false;
    return true;
}

void put_back(const char *tree, bool has_succeeded) {
    const char *directory = os_path_join(tree, ASIDE_DIRECTORY);
    if (os_file_kind(directory) != FILE_DIRECTORY || os_is_link(directory) || !hold(tree))
        return;
    bool is_empty = true;
    EACH_STRING (file, files_in(tree, COPIED)) {
        const char *path = os_path_join(tree, file);
        bool is_made_again = os_file_kind(path) != FILE_MISSING && !is_backdated(path);
        const char *original = os_path_join(in_aside(tree, COPIED), file);
        /* One that the build has begun to make again is out of date. */
        if (!is_made_again || !has_succeeded)
            is_empty &= stays_inside(tree, file) && (!is_made_again || os_backdate(original)) &&
                        move(original, path);
        else if (text_ends_with(file, ".ptx"))
            is_empty &= keep_replaced(original, path);
    }
    /* These are dated back, so that a later build makes them again before it links them. */
    EACH_STRING (file, files_in(tree, REBUILDABLE)) {
        const char *path = os_path_join(tree, file);
        const char *original = os_path_join(in_aside(tree, REBUILDABLE), file);
        if (os_file_kind(path) == FILE_MISSING ||
            (file_size(path) == 0 && file_size(original) > 0)) {
            (void)os_backdate(original);
            is_empty &= stays_inside(tree, file) && move(original, path);
        }
    }
    release(tree);
    if (is_empty)
        os_remove_tree(directory);
    else
        message_print(message_warning(
            NVS_CANNOT_SET_ASIDE,
            text_format("some files are still in %s: %s", directory, os_error()),
            "free some space; the next nvcc-safe exec in that tree puts them back"));
}
