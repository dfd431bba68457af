/* The writing end of a thread's ring. */
#ifndef RECORD_AGENT_RING_H
#define RECORD_AGENT_RING_H

#include "record/agent/host.h"

/* Takes a free ring for a thread of this process. Returns its number, or -1. */
int ring_claim(int32_t pid);
void ring_release(int ring);

/* These return false, at once, if the ring is full. The first drops the event while recording is paused. */
bool ring_send(int ring, const struct shm_event *event);
bool ring_send_always(int ring, const struct shm_event *event);
bool ring_send_repeat(int ring, int64_t since_last);

static inline void count_lost(enum trace_lost what, int64_t count) {
    atomic_fetch_add_explicit(&shm->lost[what], count, memory_order_relaxed);
}

#endif
