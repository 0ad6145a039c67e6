#include "exec/tree_switch.h"

#include "exec/reconfigure.h"
#include "exec/set_aside.h"
#include "exec/trees.h"
#include "os/console.h"
#include "os/files.h"
#include "os/resources.h"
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

static bool switch_tree(TreeSwitch *change, const char *tree, Products products,
                        const BuildRequest *request) {
    strings_add_new(&change->trees, tree);
    size_t count = products.rebuildable.count + products.uncertain.count;
    if (count > 0)
        os_write_errors(text_format("nvcc-safe: Setting aside %zu %s of earlier builds in %s.\n",
                                    count, count == 1 ? "product" : "products",
                                    text_printable(tree)));
    if (!set_aside(tree, products))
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
    change->start = wait_for_next_second();
    EACH_STRING (tree, all) {
        if (is_covered(all, tree, tree))
            continue;
        Products products = find_products(tree, is_project(tree));
        products.configured.count = reconfigures ? products.configured.count : 0;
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

bool switch_late_files(TreeSwitch *change, Strings trees, Strings linked,
                       const BuildRequest *request, bool *has_any) {
    EACH_STRING (tree, trees) {
        Products products = is_covered(change->trees, tree, NULL)
                                ? (Products){0}
                                : find_products(tree, is_project(tree));
        products.rebuildable = older_than_switch(change, products.rebuildable);
        products.uncertain = older_than_switch(change, products.uncertain);
        if (products.rebuildable.count + products.uncertain.count == 0)
            continue;
        *has_any = true;
        if (!switch_tree(change, tree, products, request))
            return false;
    }
    /* One that cannot be moved is not this build's to make. */
    EACH_STRING (path, older_than_switch(change, linked)) {
        const char *directory = os_path_parent(path);
        if (!os_can_write_directory(directory))
            continue;
        *has_any = true;
        if (!switch_tree(change, directory, (Products){.uncertain = STRINGS(path)}, request))
            return false;
    }
    return true;
}

void end_switch(TreeSwitch *change, bool has_succeeded) {
    EACH_STRING (tree, change->trees)
        put_back(tree, has_succeeded);
    change->trees = (Strings){0};
}
