/* CUDA_VISIBLE_DEVICES, applied to what NVML lists. */
#include "machine/driver.h"
#include "support.h"

static const char *visible(const char *value, bool in_bus_order) {
    Gpus all = {0};
    PUSH(all, (Gpu){"a", "GPU-aa11", {61, 0}});
    PUSH(all, (Gpu){"b", "GPU-bb22", {86, 0}});
    PUSH(all, (Gpu){"c", "GPU-cc33", {90, 0}});
    size_t used = 0;
    Gpus gpus = visible_gpus(all, value, in_bus_order, &used);
    Strings names = {0};
    EACH (const Gpu, gpu, gpus)
        PUSH(names, gpu->name);
    const char *bad = visible_bad_entry(value, used);
    return text_format("%s%s%s", strings_join(names, ""), bad ? " bad " : "", bad ? bad : "");
}

TEST(indices_and_uuids) {
    assert_string_equal(visible(NULL, true), "abc");
    assert_string_equal(visible("2, 0", true), "ac");
    assert_string_equal(visible("GPU-bb", false), "b");
    assert_string_equal(visible("MIG-GPU-cc33/1/0", false), "c");
}

TEST(what_only_cuda_could_resolve_keeps_every_gpu) {
    assert_string_equal(visible("1", false), "abc");
    assert_string_equal(visible("MIG-0123", true), "abc");
}

TEST(the_list_ends_at_its_first_bad_entry) {
    assert_string_equal(visible("0,7,1", true), "a bad 7");
    assert_string_equal(visible("all", true), " bad all");
    assert_string_equal(visible("GPU-ff", true), " bad GPU-ff");
}

TEST(hiding_on_purpose_is_no_mistake) {
    assert_string_equal(visible("", true), "");
    assert_string_equal(visible("-1", true), "");
    assert_string_equal(visible("NoDevFiles", true), "");
    assert_string_equal(visible("1,", true), "b");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indices_and_uuids),
        cmocka_unit_test(what_only_cuda_could_resolve_keeps_every_gpu),
        cmocka_unit_test(the_list_ends_at_its_first_bad_entry),
        cmocka_unit_test(hiding_on_purpose_is_no_mistake),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
