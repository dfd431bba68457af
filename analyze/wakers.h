/* Finds what the wakers were running while threads waited for them. */
#ifndef ANALYZE_WAKERS_H
#define ANALYZE_WAKERS_H

#include "analyze/profile.h"

struct waker_sample {
    int64_t thread, time, weight;
    uint32_t owner;
};

struct woken_wait {
    int64_t waker, from, to;
    uint32_t target; /* its kind of wait */
};

/* Zero it, and set the profile. */
struct wakers {
    struct profile *profile;
    VEC(struct waker_sample) samples;
    VEC(struct woken_wait) waits;
};

/* Settles the waits that ended before `watermark`. INT64_MAX is the end of the trace. */
void wakers_advance(struct wakers *wakers, int64_t watermark);

#endif
