#include "exec/tree_switch.h"

#include "exec/reconfigure.h"
#include "exec/set_aside.h"
#include "exec/trees.h"
#include "os/console.h"
#include "os/files.h"
#include "os/resources.h"
#include "os/search.h"
#include "os/system.h"

#include <time.h>

static bool reconfigure(const char *tree, const BuildRequest *request) {
    os_write_errors(text_format("nvcc-safe: %s will be configured again, with its options kept.\n",
                                text_printable(tree)));
    BuildRequest setup = *request;
    setup.command = forget_toolkit(tree);
    if (setup.command.count == 0)
        return true;
    BuildRun run = run_build(&setup, choose_build_toolkit(request));
    if (run.summary.has_failed)
        summary_print(&run.summary);
    return !run.summary.has_failed;
}

static bool set_aside_in(TreeSwitch *change, const char *tree, Products products) {
    strings_add_new(&change->trees, tree);
    size_t count = product_count(&products);
    change->file_count += count;
    if (count > 0)
        os_write_errors(text_format("nvcc-safe: Setting aside %zu %s of earlier builds in %s.\n",
                                    count, count == 1 ? "product" : "products",
                                    text_printable(tree)));
    return set_aside(tree, products);
}

static bool switch_tree(TreeSwitch *change, const char *tree, Products products,
                        const BuildRequest *request) {
    PUSH(change->scans, products);
    if (!set_aside_in(change, tree, products))
        return false;
    EACH_STRING (configured, products.configured)
        if (!reconfigure(configured, request))
            return false;
    return true;
}

/* A directory with no build file, such as a home, may have other projects below it. */
static bool covers(const char *tree, const char *directory) {
    return is_project(tree) ? is_within(directory, tree) : text_equal(directory, tree);
}

static bool is_covered(Strings trees, const char *directory, const char *apart_from) {
    EACH_STRING (tree, trees)
        if (!text_equal(tree, apart_from) && covers(tree, directory))
            return true;
    return false;
}

/* A project may hold build directories that this command does not use, and those keep their
 * toolkit. One that a later run reaches is refused, and is configured again then. */
static Strings configured_within(Strings configured, Strings used) {
    Strings within = {0};
    EACH_STRING (directory, configured)
        EACH_STRING (tree, used)
            if (strings_contain(configured, tree) && is_within(directory, tree))
                strings_add_new(&within, directory);
    return within;
}

/* File times count in seconds, so no second may have files of both toolchains. */
static int64_t wait_for_next_second(void) {
    for (time_t first = time(NULL); time(NULL) == first;)
        os_pause(20);
    return time(NULL);
}

bool switch_trees(TreeSwitch *change, Strings trees, const BuildRequest *request,
                  bool reconfigures) {
    Strings all = {0};
    strings_extend(&all, change->trees);
    end_switch(change, false);
    EACH_STRING (tree, trees)
        strings_add_new(&all, tree);
    Strings used = directories_named_by(request->command);
    strings_extend(&used, all);
    change->start = wait_for_next_second();
    EACH_STRING (tree, all) {
        if (is_covered(all, tree, tree))
            continue;
        Products products = find_products(tree, is_project(tree));
        products.configured =
            configured_within(products.configured, reconfigures ? used : (Strings){0});
        if (!switch_tree(change, tree, products, request))
            return false;
    }
    return true;
}

static Strings older_than_switch(const TreeSwitch *change, Strings paths) {
    Strings older = {0};
    EACH_STRING (path, paths) {
        int64_t elapsed = time(NULL) - change->start;
        if (os_file_kind(path) == FILE_REGULAR && os_file_age(path) > elapsed &&
            !is_backdated(path))
            PUSH(older, path);
    }
    return older;
}

static bool switch_late_tree(TreeSwitch *change, const char *tree, const BuildRequest *request) {
    if (is_covered(change->trees, tree, NULL))
        return true;
    Products products = find_products(tree, is_project(tree));
    products.rebuildable = older_than_switch(change, products.rebuildable);
    products.programs = older_than_switch(change, products.programs);
    products.uncertain = older_than_switch(change, products.uncertain);
    products.configured = configured_within(products.configured, STRINGS(tree));
    return product_count(&products) == 0 || switch_tree(change, tree, products, request);
}

/* A CUDA library that no tree has the sources of is the system's, unless it lies in a project. */
static bool switch_linked_file(TreeSwitch *change, const char *path, const BuildRequest *request) {
    const char *directory = os_path_parent(path);
    Products products = {0};
    for (size_t i = 0; i < change->scans.count && products.rebuildable.count == 0; i++)
        products = product_outside(&change->scans.items[i], path);
    if (product_count(&products) == 0 || !os_can_write_directory(directory))
        return true;
    if (products.rebuildable.count > 0 || text_ends_with(path, ".o"))
        return set_aside_in(change, directory, products);
    const char *project = is_project(directory) ? directory : os_path_parent(directory);
    return !is_project(project) || switch_late_tree(change, project, request);
}

bool switch_late_files(TreeSwitch *change, Strings trees, Strings linked,
                       const BuildRequest *request, bool *has_any) {
    size_t count_before = change->file_count;
    EACH_STRING (tree, trees)
        if (!switch_late_tree(change, tree, request))
            return false;
    Strings distinct = {0};
    EACH_STRING (path, older_than_switch(change, linked))
        strings_add_new(&distinct, path);
    EACH_STRING (path, distinct)
        if (older_than_switch(change, STRINGS(path)).count > 0 &&
            !switch_linked_file(change, path, request))
            return false;
    *has_any = change->file_count > count_before;
    return true;
}

void end_switch(TreeSwitch *change, bool has_succeeded) {
    EACH_STRING (tree, change->trees)
        put_back(tree, has_succeeded);
    change->trees = (Strings){0};
    change->scans.count = 0;
}
