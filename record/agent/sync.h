/* What happens to virtual time when threads meet. Wrappers are built from these. */
#ifndef RECORD_AGENT_SYNC_H
#define RECORD_AGENT_SYNC_H

#include "record/agent/stamp.h"
#include "record/agent/thread.h"

/* For a thread that has entered the agent: ends its segment at `site` and pays all its debt, so that what it
 * does next happens at the same virtual time as everyone else. Returns the time afterwards. */
int64_t sync_arrive(struct thread *thread, uintptr_t site);

/* Makes the new segment's promise, and leaves the agent. */
void sync_depart(struct thread *thread, int64_t now);

/* Forgives the waits that the thread's work clock has found. */
void sync_forgive_unseen(struct thread *thread, int64_t now);

/* Call before anything that may wake a thread waiting on `stamp`, or, with NULL, just to meet. */
void sync_wake(const struct wrapper_frame *caller, struct shm_stamp *stamp);

/* One of this process's stamps, or NULL. */
static inline struct shm_stamp *own_stamp(enum key_space space) {
    return this_thread ? stamp_for(space, (uint64_t)this_thread->pid) : NULL;
}

/* Ends the calling thread, which wakes whoever waits on these stamps. The list ends with NULL. */
void sync_exit(uintptr_t site, struct shm_stamp *const *stamps);

struct wait wait_begin(const struct wrapper_frame *caller, enum wait_kind kind);

/* For a sleep. `length` is 0 if it runs until a deadline. */
struct wait wait_begin_sleep(const struct wrapper_frame *caller, int64_t length);

/* Says that the wait keeps its CPU. That time is then neither work nor part of a segment. */
void wait_spins(const struct wait *wait);

/* For a call that wakes others as it starts to wait. The stamp may be NULL. */
void wait_wakes(const struct wait *wait, struct shm_stamp *stamp);
void wait_at_barrier(const struct wait *wait, struct shm_stamp *stamp);

/* Who ended a wait, if nobody left the stamp. */
enum unstamped {
    ENDED_INSIDE,    /* a thread of the tree, by a call that no wrapper saw */
    ENDED_BY_CLOCK,  /* reported as a sleep */
    ENDED_BY_DEVICE, /* reported as I/O */
    ENDED_BY_PEER,   /* I/O too, with a process outside the tree */
};

/* The stamp may be NULL. */
void wait_end(const struct wait *wait, const struct shm_stamp *stamp, enum unstamped otherwise);

/* For a wait on another thread that may have timed out instead. */
static inline void wait_end_timed(const struct wait *wait, const struct shm_stamp *stamp, bool timed_out) {
    wait_end(wait, timed_out ? NULL : stamp, timed_out ? ENDED_BY_CLOCK : ENDED_INSIDE);
}

/* Whether wait_end needs to know how this wait ended; finding out may be dear. */
bool wait_has_lasted(const struct wait *wait);

#endif
