/* Empties the rings into the trace, and shows the experimenter what it needs. */
#ifndef RECORD_DRAIN_H
#define RECORD_DRAIN_H

#include "record/code/code_map.h"
#include "record/experimenter.h"

/* The thread that a ring's events come from. */
struct ring_thread {
    int64_t id; /* 0 between threads */
    uint64_t drained;
    int64_t started;
    int32_t pid, tid;
    enum shm_sampler sampler;
    bool ignored; /* --processes does not name its program */
    char name[SHM_NAME_BYTES + 1], program[4 * SHM_NAME_BYTES + 1];
};

/* Zero it, and set the first four. */
struct drain {
    struct shm *shm;
    struct journal *journal;
    struct code_map *code;
    struct experimenter *experimenter;

    VEC(struct ring_thread) threads; /* by ring */
    struct interner tids;
    VEC(int64_t) thread_ids; /* by tid: the latest thread to have it */
    uint32_t point_ids[SHM_POINTS], point_count;
    int64_t thread_count, chosen_thread_count, samples, visits, lost[LOST_KINDS];
    int64_t reaped_at;
    bool met_nonsense; /* a ring has been overwritten */
};

void drain_deinit(struct drain *drain);

/* Returns how full the fullest ring was, in percent. */
int drain_rings(struct drain *drain, int64_t now);

#endif
