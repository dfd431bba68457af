#include "record/agent/ring.h"

#include <string.h>

/* Held back from other events, so that a thread can always say that it started and ended, and a flood
 * of marks cannot crowd its samples out. */
enum { RESERVED_BYTES = 4 * sizeof(struct shm_thread_event), SAMPLE_BYTES = SHM_RING_BYTES / 16 };

static uint64_t room(const struct shm_ring *ring) {
    return SHM_RING_BYTES - (LOAD(ring->written) - LOAD(ring->drained));
}

int ring_claim(int32_t pid) {
    for (uint32_t number = 0; number < SHM_THREADS; number++) {
        struct shm_ring *ring = &shm->rings[number];
        int32_t nobody = 0;
        if (LOAD(ring->owner) || room(ring) < SHM_RING_BYTES / 2) continue;
        if (!atomic_compare_exchange_strong(&ring->owner, &nobody, pid)) continue;
        uint32_t used = LOAD(shm->rings_used);
        while (used <= number && !atomic_compare_exchange_weak(&shm->rings_used, &used, number + 1)) {
        }
        return (int)number;
    }
    count_lost(LOST_THREADS, 1);
    return -1;
}

void ring_release(int ring) {
    STORE(shm->rings[ring].owner, 0);
}

bool ring_send(int number, const struct shm_event *event) {
    struct shm_ring *ring = &shm->rings[number];
    bool reserved = event->type == SHM_THREAD_START || event->type == SHM_THREAD_END;
    if (room(ring) < event->size + (reserved                    ? 0U
                                    : event->type == SHM_SAMPLE ? RESERVED_BYTES
                                                                : SAMPLE_BYTES))
        return false;

    uint64_t written = LOAD(ring->written);
    for (unsigned at = 0; at < event->size; at += sizeof(uint64_t))
        memcpy(&shm->ring_bytes[number][(written + at) % SHM_RING_BYTES], (const char *)event + at,
               sizeof(uint64_t));
    STORE(ring->written, written + event->size);
    return true;
}
