/* When a compile may start, and which one gives way. Every amount is in MiB. */
#include "support.h"

#include "build/memory_budget.h"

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
    return budget_admits(&budget,
                         &(Claim){.threads = threads, .megabytes = megabytes, .build = "ours"});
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

TEST(a_small_machine_keeps_a_reserve_for_each_compile_that_has_a_core) {
    Claim claims[] = {running(100, 100), running(100, 100), running(100, 100)};
    Budget budget = budget_of(700, claims, 3);
    budget.cores = 2;
    assert_int_equal(budget_reserve(&budget), 128);
    budget.cores = 16;
    assert_int_equal(budget_reserve(&budget), 192);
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

TEST(an_estimate_applies_to_every_compile_of_its_build) {
    Claim claims[] = {running(128, 1000), running(128, 500), running(128, 2000)};
    claims[2].build = "theirs";
    Budget budget = budget_of(4500, claims, 3);
    assert_int_equal(budget_highest_peak(&budget), 1000);
    assert_int_equal(budget_spare(&budget), 4000);
    assert_true(admits(budget, 1, 128));
    budget.estimate = 2000;
    assert_int_equal(budget_spare(&budget), 1500);
    assert_false(admits(budget, 1, 128));
}

/* A letter for each compile, from the oldest on: `x` if it must give way. */
static const char *stops(Budget budget) {
    Buffer marks = {0};
    for (int slot = 0; slot < (int)budget.claims.count; slot++)
        budget.claims.items[slot].slot = slot;
    EACH (const Claim, claim, budget.claims)
        buffer_add_text(&marks, budget_stops(&budget, claim->slot) ? "x" : "-");
    return buffer_text(marks);
}

TEST(as_few_of_the_youngest_give_way_as_free_enough_and_the_oldest_never) {
    Claim claims[] = {running(300, 3000), running(300, 3000), running(300, 900), running(300, 5)};
    Budget budget = budget_of(1000, claims, 4);
    assert_string_equal(stops(budget), "----");
    budget.cap = 6100;
    assert_string_equal(stops(budget), "--x-");
    budget.cap = 100;
    assert_string_equal(stops(budget), "-xx-");
    budget = budget_of(100, claims, 4);
    assert_string_equal(stops(budget), "--x-");
    claims[1].build = claims[2].build = "theirs";
    assert_string_equal(stops(budget), "----");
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_that_a_running_compile_will_still_take_is_not_spare),
        cmocka_unit_test(a_small_machine_keeps_a_reserve_for_each_compile_that_has_a_core),
        cmocka_unit_test(the_cap_counts_only_this_build_and_the_system_counts_all),
        cmocka_unit_test(a_build_with_nothing_running_may_always_start_one),
        cmocka_unit_test(a_compile_that_runs_alone_has_no_company),
        cmocka_unit_test(an_estimate_applies_to_every_compile_of_its_build),
        cmocka_unit_test(as_few_of_the_youngest_give_way_as_free_enough_and_the_oldest_never),
        cmocka_unit_test(the_cap_is_read_as_people_write_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
