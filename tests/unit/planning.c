/* What the recorder chooses to try, and for how long. */
#include "record/balance.h"
#include "record/code/scope.h"
#include "record/pace.h"
#include "record/planner.h"
#include "record/targets.h"
#include "tests/support/test.h"

static const int speedups[] = {50, 80, 20};

TEST(experiments_go_to_the_target_that_pays_and_not_the_hottest) {
    struct planner planner = {.speedups = speedups, .speedup_count = 3};
    struct choice choice;
    ck_assert(!planner_choose(&planner, SECOND, &choice));
    planner_saw(&planner, 1, TARGET_LINE, 900 * MILLISECOND);
    planner_saw(&planner, 2, TARGET_LINE, 400 * MILLISECOND);
    for (uint32_t cold = 3; cold < 2000; cold++) planner_saw(&planner, cold, TARGET_LINE, MILLISECOND / 10);

    int sped_up_first = 0;
    for (int i = 0; i < 60; i++) {
        ck_assert(planner_choose(&planner, SECOND, &choice));
        planner_learn(&planner, choice.target,
                      (struct effect){choice.speedup_pct, 100,
                                      100 - (choice.target == 2 ? 0.4 * choice.speedup_pct : 0)});
        if (choice.target == 2) sped_up_first += choice.begins_sped_up ? 1 : -1;
    }
    ck_assert_uint_eq(planner_leader(&planner), 2);
    ck_assert_uint_ge(planner.candidates.items[1].chosen, 4);
    ck_assert_uint_ge(planner.candidates.items[2].chosen, 30);
    assert_near(sped_up_first, 0, 1);
}

static struct slice_lengths lengths_for(int64_t gap, int burst) {
    struct pace pace = {0};
    for (int64_t i = 1; i <= 100; i++)
        for (int j = 0; j < burst; j++)
            pace_visit(&pace, &(struct trace_visit){.time = i * gap + j, .point = 1, .count = 1});
    ck_assert_uint_eq(pace_lead(&pace, 100 * gap), 1);
    ck_assert_uint_eq(pace_lead(&pace, 100 * gap + 60 * SECOND), 0);
    return pace_slice_lengths(&pace, 1, 100 * gap);
}

TEST(slices_lengthen_until_they_hold_enough_visits) {
    ck_assert_int_eq(lengths_for(MILLISECOND, 1).measure, 40 * MILLISECOND);
    ck_assert_int_eq(lengths_for(30 * MILLISECOND, 1).measure, 120 * MILLISECOND);
    assert_near(lengths_for(30 * MILLISECOND, 500).measure, 120 * MILLISECOND, MILLISECOND);
    ck_assert_int_eq(lengths_for(SECOND, 1).measure, 2 * SECOND);
}

TEST(a_target_is_named_by_any_whole_suffix_of_its_path) {
    ck_assert(target_pattern_matches("main.c:7", "/src/app/main.c:7"));
    ck_assert(target_pattern_matches("./app/main.c:07", "/src/app/main.c:7"));
    ck_assert(target_pattern_matches("/src/app/main.c:7", "/src/app/main.c:7"));
    ck_assert(target_pattern_matches("func:sort", "func:shop::Sorter::sort"));
    ck_assert(!target_pattern_matches("func:sort", "func:qsort"));
    ck_assert(!target_pattern_matches("ain.c:7", "/src/app/main.c:7"));
    ck_assert(!target_pattern_matches("main.c:7", "/src/app/main.c:77"));
}

TEST(system_code_is_out_of_scope_unless_chosen) {
    struct scope scope = {0};
    ck_assert(scope_has_file(&scope, "/home/me/include/list.h"));
    ck_assert(!scope_has_file(&scope, "/usr/include/c++/12/bits/stl_algo.h"));
    ck_assert(!scope_has_file(&scope, "/rustc/abc/library/core/src/iter.rs"));
    ck_assert(!scope_has_module(&scope, "/opt/gcc/lib/libstdc++.so.6"));

    vec_push(&scope.skip, "vendor/");
    ck_assert(!scope_has_file(&scope, "/home/me/vendor/zip/zip.c"));
    vec_push(&scope.only, "*.h");
    ck_assert(scope_has_file(&scope, "/usr/include/c++/12/bits/stl_algo.h"));
    ck_assert(!scope_has_file(&scope, "/home/me/main.c"));
    ck_assert(!scope_has_file(&scope, "/home/me/vendor/zip.h"));
}

TEST(lines_get_most_of_the_experiments_and_other_kinds_some) {
    struct planner planner = {.speedups = speedups, .speedup_count = 3};
    for (enum target_kind kind = 0; kind < TARGET_KINDS; kind++)
        planner_saw(&planner, 3 - kind, kind, SECOND / 2);
    struct choice choice;
    for (int i = 0; i < 40; i++) {
        planner_choose(&planner, SECOND, &choice);
        if (!i) ck_assert_uint_eq(choice.target, 3);
    }
    assert_between(planner.chosen[TARGET_LINE], 26, 34);
    assert_between(planner.chosen[TARGET_WAIT], 3, 7);
}

TEST(a_draining_queue_shows_as_less_work_for_each_visit) {
    struct balance balance = {0};
    for (int i = 0; i < 50; i++)
        ck_assert(!balance_is_off(&balance, (struct effect){50, 100, 70 + (i % 2 ? 3 : -3)},
                                  (struct effect){50, 100, 70}));
    balance = (struct balance){0};
    ck_assert(balance_is_off(&balance, (struct effect){50, 100, 50}, (struct effect){50, 100, 66}));
}

TEST(a_queue_that_has_proved_deep_is_doubted_on_less_evidence) {
    struct effect on_visits = {50, 100, 65}, on_work = {50, 100, 70};
    struct balance balance = {0};
    ck_assert(!balance_is_off(&balance, on_visits, on_work));
    balance_stretch(&balance);
    ck_assert(balance_is_off(&balance, on_visits, on_work));
    balance_stretch(&balance);
    ck_assert(!balance_is_off(&balance, (struct effect){50, 100, 69}, on_work));
}

TEST(an_experiment_is_made_to_fit_a_short_run) {
    struct slice_lengths lengths = lengths_for(MILLISECOND, 1);
    ck_assert_int_eq(slice_lengths_fit(&lengths, SECOND), 4);
    ck_assert_int_eq(slice_lengths_fit(&lengths, 60 * MILLISECOND), 2);
    assert_between(2 * (lengths.settle + lengths.measure), 45 * MILLISECOND, 59 * MILLISECOND);
}
