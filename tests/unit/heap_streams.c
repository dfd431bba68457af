/* Sampling by bytes, on a simulated clock. */
#include "analyze/estimate/random.h"
#include "record/agent/heap/streams.h"
#include "tests/support/test.h"

static struct heap_streams streams;
static int64_t now = 1, samples;

/* Returns the bytes that the sample stands for, if the block is one. */
static double allocate(uintptr_t site, size_t size) {
    struct heap_stream *stream = heap_streams_pass(&streams, site, size);
    now += 50;
    samples += stream != NULL;
    return stream ? (double)heap_streams_weigh(&streams, stream, size, 0, now) : 0;
}

TEST(a_small_block_stands_for_its_size_on_average) {
    double bytes = 0;
    for (int run = 0; run < 200000; run++) {
        streams.all[0] = (struct heap_stream){0};
        for (int i = 0; i < 3; i++) bytes += allocate(-(uintptr_t)(100 / 32), 100);
    }
    assert_near(bytes / 200000, 300, 6);
}

TEST(callers_that_take_turns_through_one_site_keep_their_shares) {
    double bytes[16] = {0};
    for (int i = 0; i < 1600000; i++) bytes[i % 16] += allocate(7, 64);
    for (int caller = 0; caller < 16; caller++) assert_near(bytes[caller], 6400000, 640000);
}

TEST_EACH(churn_takes_a_bounded_number_of_samples_and_spares_a_quiet_site, 2) {
    uint64_t random = 1;
    double churned = 0, truly_churned = 0, quiet = 0;
    for (int i = 0; i < 40000000; i++) {
        size_t size = (_i ? 100000 : 16) + random_below(&random, 500);
        churned += allocate(1000 + 16 * (size % 20), size);
        truly_churned += (double)size;
        if (i % 4000 == 0) quiet += allocate(7, 100);
    }
    assert_between(samples, 20000, 80000);
    assert_near(churned / truly_churned, 1, 0.02);
    assert_near(quiet, 1000000, 20000);
}
