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

/* A call that may block. It lives on the stack, so cancellation and longjmp leave nothing behind. */
struct wait {
    struct thread *thread; /* NULL if the agent stays out of this call */
    const struct wrapper_frame *caller;
    enum wait_kind kind;
    int64_t since;
};

struct wait wait_begin(const struct wrapper_frame *caller, enum wait_kind kind);

/* For a call that wakes others as it starts to wait. */
void wait_wakes(const struct wait *wait, struct shm_stamp *stamp);
void wait_at_barrier(const struct wait *wait, struct shm_stamp *stamp);

/* Ends a wait that another thread of the tree ended. */
void wait_end_woken(const struct wait *wait, const struct shm_stamp *stamp);

/* Ends a wait that the clock or the outside world ended. */
void wait_end_outside(const struct wait *wait);

#endif
