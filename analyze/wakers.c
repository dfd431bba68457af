#include "analyze/wakers.h"

/* Of a longer wait, only the end is looked at. */
#define LOOK_BACK SECOND

static int by_thread(const void *left, const void *right) {
    const struct waker_sample *a = left, *b = right;
    return a->thread != b->thread ? ORDER(a->thread, b->thread) : ORDER(a->time, b->time);
}

static void settle(struct wakers *wakers, struct woken_wait wait) {
    struct waker_sample first = {.thread = wait.waker, .time = MAX(wait.from, wait.to - LOOK_BACK)};
    size_t low = 0;
    for (size_t high = wakers->samples.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (by_thread(&wakers->samples.items[middle], &first) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < wakers->samples.count && budget_spend(1); low++) {
        struct waker_sample sample = wakers->samples.items[low];
        if (sample.thread != wait.waker || sample.time > wait.to) break;
        profile_add_waker_time(wakers->profile, wait.target, sample.owner, (double)sample.weight);
    }
}

void wakers_advance(struct wakers *wakers, int64_t watermark) {
    budget_spend(wakers->waits.count + (wakers->waits.count ? 20 : 1) * wakers->samples.count);
    if (wakers->waits.count) vec_sort(&wakers->samples, by_thread);
    size_t kept = 0;
    vec_each (wait, &wakers->waits) {
        if (wait->to < watermark)
            settle(wakers, *wait);
        else
            wakers->waits.items[kept++] = *wait;
    }
    wakers->waits.count = kept;

    kept = 0;
    vec_each (sample, &wakers->samples)
        if (sample->time >= watermark - LOOK_BACK) wakers->samples.items[kept++] = *sample;
    wakers->samples.count = kept;
    if (watermark != INT64_MAX) return;
    vec_deinit(&wakers->samples);
    vec_deinit(&wakers->waits);
}
