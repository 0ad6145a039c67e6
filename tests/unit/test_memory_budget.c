/* When a compile may start, and which one gives way. Every amount is in MiB. */
#include "support.h"

#include "build/memory_budget.h"
#include "exec/summary.h"

static Claim running(int expected, int in_use) {
    return (Claim){.threads = 1,
                   .megabytes = expected,
                   .build = "ours",
                   .usage = {.total = in_use, .largest_peak = in_use}};
}

static Budget budget_of(int available, Claim *claims, size_t count) {
    return (Budget){.claims = {claims, count, count}, .build = "ours", .available = available};
}

static bool admits(Budget budget, int threads, int megabytes) {
    return budget_admits(&budget, &(Claim){.threads = threads, .megabytes = megabytes});
}

TEST(memory_that_a_running_compile_will_still_take_is_not_spare) {
    Claim claims[] = {running(4000, 1000), running(4000, 4000)};
    Budget budget = budget_of(11000, claims, 2);
    assert_int_equal(budget_reserve(&budget), 1000);
    assert_int_equal(budget_spare(&budget), 7000);
    assert_true(admits(budget, 1, 7000));
    assert_false(admits(budget, 2, 4000));
    claims[0].threads = 2;
    assert_int_equal(budget_spare(&budget), 3000);
}

TEST(the_cap_counts_only_this_build_and_the_system_counts_all) {
    Claim claims[] = {running(1000, 0), running(8000, 0)};
    claims[1].build = "theirs";
    Budget budget = budget_of(16000, claims, 2);
    assert_int_equal(budget_spare(&budget), 6000);
    budget.cap = 3000;
    assert_int_equal(budget_spare(&budget), 2000);
    budget.available = 0;
    assert_int_equal(budget_spare(&budget), 2000);
}

TEST(a_build_with_nothing_running_may_always_start_one) {
    Claim claim = running(4000, 4000);
    assert_true(admits(budget_of(1, NULL, 0), 8, 5000));
    assert_false(admits(budget_of(1, &claim, 1), 1, 100));
    claim.usage.is_suspended = true;
    assert_true(admits(budget_of(1, &claim, 1), 1, 100));
    claim = running(4000, 4000);
    claim.build = "theirs";
    assert_true(admits(budget_of(1, &claim, 1), 1, 100));
}

TEST(a_compile_that_runs_alone_has_no_company) {
    Claim claim = running(100, 100);
    Budget budget = budget_of(64000, &claim, 1);
    assert_false(budget_admits(&budget, &(Claim){.threads = 1, .is_alone = true}));
    claim.is_alone = true;
    assert_false(admits(budget, 1, 100));
}

TEST(on_busy_cores_the_waiting_compiles_start_only_if_they_all_fit) {
    Claim claims[] = {running(1000, 1000), running(1000, 1000)};
    Budget budget = budget_of(14000, claims, 2);
    budget.cores = 2;
    budget.runnable = 3;
    budget.others_waiting = 12;
    assert_true(admits(budget, 1, 1000));
    budget.others_waiting = 13;
    assert_false(admits(budget, 1, 1000));
    budget.runnable = 1;
    assert_true(admits(budget, 1, 1000));
    budget.runnable = 9;
    claims[1].build = "theirs";
    assert_true(admits(budget, 1, 1000));
    assert_true(budget_has_busy_cores(&budget));
}

TEST(the_estimate_follows_the_finished_compiles_and_the_running_ones) {
    Claim claim = running(4096, 100);
    Budget budget = budget_of(64000, &claim, 1);
    assert_int_equal(budget_estimate(&budget, 0), 4096);
    assert_int_equal(budget_estimate(&budget, 300), 300);
    claim = running(4096, 2000);
    assert_int_equal(budget_estimate(&budget, 300), 2000);
    claim = running(300, 2000);
    assert_int_equal(budget_estimate(&budget, 300), 4000);
}

TEST(the_youngest_compile_that_holds_memory_gives_way_and_the_oldest_never) {
    Claim claims[] = {running(300, 3000), running(300, 3000), running(300, 900), running(300, 5)};
    Budget budget = budget_of(1000, claims, 4);
    assert_null(budget_claim_to_stop(&budget));
    budget.cap = 6000;
    assert_ptr_equal(budget_claim_to_stop(&budget), &claims[2]);
    budget = budget_of(100, claims, 4);
    assert_ptr_equal(budget_claim_to_stop(&budget), &claims[2]);
    claims[1].build = claims[2].build = "theirs";
    assert_null(budget_claim_to_stop(&budget));
}

static Settings with_memory(const char *text) {
    Settings settings = settings_initial();
    settings_assign(&settings, &setting_table[SETTING_BUILD_MEMORY],
                    (Written){text, "a test", NULL});
    return settings;
}

TEST(the_cap_is_read_as_people_write_it) {
    EACH_STRING (text, STRINGS("1536M", "1536 MB", "1.5G", "1.5 GiB", "1.5gb", "1536Mi"))
        assert_int_equal(with_memory(text).values[SETTING_BUILD_MEMORY].number, 1536);
    assert_has(messages_text(with_memory("16").messages), "did you mean '16G'");
    assert_has(messages_text(with_memory("8000").messages), "did you mean '8000M'");
    EACH_STRING (text, STRINGS("0G", "-1G", "1,5G", "50%", "16 G B", "1e99G", "lots"))
        assert_has(messages_text(with_memory(text).messages), "such as 16G");
}

TEST(the_summary_says_that_memory_was_short_only_after_a_rerun) {
    assert_int_equal(usage_notes((Usage){.waited_ms = 5000}, 0).count, 0);
    assert_has(messages_text(usage_notes((Usage){.waited_ms = 60000}, 0)), "might not have fit");
    assert_has(messages_text(usage_notes((Usage){.reruns = 2}, 0)), "ran short, so 2 compiles");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_that_a_running_compile_will_still_take_is_not_spare),
        cmocka_unit_test(the_cap_counts_only_this_build_and_the_system_counts_all),
        cmocka_unit_test(a_build_with_nothing_running_may_always_start_one),
        cmocka_unit_test(a_compile_that_runs_alone_has_no_company),
        cmocka_unit_test(on_busy_cores_the_waiting_compiles_start_only_if_they_all_fit),
        cmocka_unit_test(the_estimate_follows_the_finished_compiles_and_the_running_ones),
        cmocka_unit_test(the_youngest_compile_that_holds_memory_gives_way_and_the_oldest_never),
        cmocka_unit_test(the_cap_is_read_as_people_write_it),
        cmocka_unit_test(the_summary_says_that_memory_was_short_only_after_a_rerun),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
