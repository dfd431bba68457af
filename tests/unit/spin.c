/* Telling a spin-wait from work, by made-up signal contexts. */
#include "record/agent/spin.h"
#include "tests/support/test.h"

#include <string.h>

enum { LOOKS = 100000, STEP = 4, STEPS_IN_LOOP = 4, LOOP_SPACING = 64, LOOPS = 3 * SPIN_LOOPS };

static const _Alignas(STEP) unsigned char code[(LOOPS + 1) * LOOP_SPACING]; /* with no hint in it */
static uint64_t stack[64], *const stack_pointer = stack + 32;
static struct spin_watch watch;

static uint64_t random_below(uint64_t limit) {
    static uint64_t count;
    return (scramble(++count) >> 24) % limit;
}

static bool look_at(int loop, uint64_t step, uint64_t value) {
    static ucontext_t context;
    const unsigned char *pc = code + (loop + 1) * LOOP_SPACING + step * STEP;
    memcpy((char *)&context + CONTEXT_PC_AT, &pc, sizeof pc);
    memcpy((char *)&context + CONTEXT_SP_AT, &stack_pointer, sizeof stack_pointer);
    memcpy((void *)general_registers(&context).first, &value, sizeof value);
    return spin_check(&watch, &context);
}

/* These two return how many of the looks found a spin. */
static int wait_in(int loop, uint64_t value, int looks) {
    int found = 0;
    for (int i = 0; i < looks; i++) found += look_at(loop, (uint64_t)i % STEPS_IN_LOOP, value);
    return found;
}

static int work_in(int loop, uint64_t turns, int looks) {
    int found = 0;
    for (int i = 0; i < looks; i++) found += look_at(loop, random_below(STEPS_IN_LOOP), random_below(turns));
    return found;
}

TEST(a_loop_that_changes_no_register_is_a_spin_after_three_matches) {
    ck_assert_int_eq(wait_in(0, 7, 100), 97);
}

TEST(one_match_asks_for_a_closer_look) {
    look_at(0, 0, 7);
    ck_assert(!watch.wants_look);
    ck_assert(!look_at(0, 1, 7));
    ck_assert(watch.wants_look);
    ck_assert(!look_at(0, 1, 8));
    ck_assert(!watch.wants_look);
}

TEST(work_that_is_repeated_on_the_same_data_is_not_a_spin) {
    ck_assert_int_lt(work_in(0, 256, LOOKS), LOOKS / 1000);
    ck_assert_int_lt(work_in(1, 32, LOOKS), LOOKS / 100);
}

TEST(work_that_counts_on_the_stack_is_not_a_spin) {
    int found = 0;
    for (int i = 0; i < LOOKS; i++) {
        stack_pointer[1] = random_below(256);
        found += look_at(0, random_below(STEPS_IN_LOOP), 0);
    }
    ck_assert_int_lt(found, LOOKS / 1000);
}

TEST(a_sure_spin_stays_one_when_each_wait_is_for_a_new_value) {
    wait_in(0, 7, 13);
    ck_assert_int_eq(work_in(0, UINT32_MAX, 100), 100);
}

TEST(short_waits_in_two_loops_add_up) {
    for (uint64_t round = 0; round < 12; round++)
        for (int loop = 0; loop < 2; loop++) wait_in(loop, round, 2);
    ck_assert_int_eq(wait_in(0, 100, 2) + wait_in(1, 100, 2), 4);
}

TEST(a_spin_may_reuse_a_register_within_a_turn) {
    int found = 0;
    for (int i = 0; i < 1000; i++) {
        uint64_t step = random_below(STEPS_IN_LOOP);
        found += look_at(0, step, step == 1);
    }
    ck_assert_int_gt(found, 900);
}

TEST(chance_matches_do_not_push_out_a_sure_spin) {
    wait_in(0, 7, 13);
    for (int loop = 1; loop < LOOPS; loop++) wait_in(loop, 7, 2);
    ck_assert(look_at(0, 0, 8));
}
